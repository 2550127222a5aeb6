// OpenAI's Chat Completions API.

import { textOf } from "./content.js";

export const ROUTE = /^\/v1\/chat\/completions$/;

const ERRORS = {
  401: { type: "invalid_request_error", code: "invalid_api_key" },
  429: { type: "rate_limit_error", code: "rate_limit_exceeded" },
};

export function errorBody(status, message) {
  return { error: { type: "invalid_request_error", ...ERRORS[status], message } };
}

const fault = (status, type, code, message) => ({ status, body: { error: { message, type, param: null, code } } });

export const FAULTS = {
  overloaded: fault(503, "server_error", null, "The engine is currently overloaded, please try again later."),
  // It has the status of a rate limit.
  noCredit: fault(
    429,
    "insufficient_quota",
    "insufficient_quota",
    "You exceeded your current quota, please check your plan and billing details. For more information on " +
      "this error, read the docs: https://platform.openai.com/docs/guides/error-codes/api-errors.",
  ),
};

export function read({ model, messages, tools = [] }, { headers }) {
  const from = (role) => messages.filter((it) => it.role === role).map((it) => textOf(it.content));
  return {
    model,
    key: headers.authorization?.replace("Bearer ", ""),
    text: from("user").join("\n"),
    toolResults: from("tool"),
    // A side call has no tool, or just one through which to give its answer.
    isSideCall: tools.length <= 1,
  };
}

export function* events({ id, model, pieces, tool }, { input, output, total }) {
  const chunk = (fields) => ({ id, model, object: "chat.completion.chunk", created: 0, ...fields });
  const choice = (delta, finish_reason = null) => chunk({ choices: [{ index: 0, delta, finish_reason }] });
  if (tool) {
    const called = { name: tool.name, arguments: JSON.stringify(tool.input) };
    yield choice({ role: "assistant", tool_calls: [{ index: 0, id, type: "function", function: called }] });
  } else {
    for (const content of pieces) yield choice({ role: "assistant", content });
  }
  yield choice({}, tool ? "tool_calls" : "stop");
  yield chunk({ choices: [], usage: { prompt_tokens: input, completion_tokens: output, total_tokens: total } });
  yield "[DONE]";
}
