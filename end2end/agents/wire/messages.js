// Anthropic's Messages API.

import { textOf } from "./content.js";

export const ROUTE = /^\/v1\/messages$/;

const ERRORS = {
  401: "authentication_error",
  402: "billing_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export function errorBody(status, message) {
  return { type: "error", error: { type: ERRORS[status] ?? "invalid_request_error", message } };
}

const fault = (status, words) => ({ status, body: errorBody(status, words) });

export const FAULTS = {
  overloaded: fault(529, "Overloaded"),
  noCredit: fault(
    400,
    "Your credit balance is too low to access the Anthropic API. " +
      "Please go to Plans & Billing to upgrade or purchase credits.",
  ),
};

export function read({ model, messages, tools = [] }, { headers }) {
  const said = messages.filter((message) => message.role === "user").map((message) => message.content);
  const results = said.flat().filter((part) => part.type === "tool_result");
  return {
    model,
    key: headers["x-api-key"] ?? headers.authorization?.replace("Bearer ", ""),
    text: said.map(textOf).join("\n"),
    toolResults: results.map((part) => textOf(part.content)),
    isSideCall: tools.length === 0,
  };
}

export function* events({ id, model, pieces, tool }, { input, output }) {
  const usage = { input_tokens: input, output_tokens: 0 };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage };
  const block = tool
    ? { type: "tool_use", id: `toolu_${id}`, name: tool.name, input: {} }
    : { type: "text", text: "" };
  const deltas = tool
    ? [{ type: "input_json_delta", partial_json: JSON.stringify(tool.input) }]
    : pieces.map((text) => ({ type: "text_delta", text }));

  yield { type: "message_start", message };
  yield { type: "content_block_start", index: 0, content_block: block };
  for (const delta of deltas) yield { type: "content_block_delta", index: 0, delta };
  yield { type: "content_block_stop", index: 0 };
  const ending = { stop_reason: tool ? "tool_use" : "end_turn" };
  yield { type: "message_delta", delta: ending, usage: { output_tokens: output } };
  yield { type: "message_stop" };
}
