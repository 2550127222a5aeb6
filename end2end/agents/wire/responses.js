// OpenAI's Responses API.

import * as chat from "./chat.js";
import { textOf } from "./content.js";

export { errorBody } from "./chat.js";

export const ROUTE = /^\/v1\/responses$/;

const OVERLOADED = {
  type: "service_unavailable_error",
  code: "server_is_overloaded",
  message: "Our servers are currently overloaded. Please try again later.",
};

export const FAULTS = { ...chat.FAULTS, overloaded: { status: 503, body: { error: OVERLOADED } } };

export function read({ model, input, text }, { headers }) {
  const said = input.filter((item) => item.role === "user");
  const results = input.filter((item) => item.type === "function_call_output");
  return {
    model,
    key: headers.authorization?.replace("Bearer ", ""),
    text: said.map((item) => textOf(item.content)).join("\n"),
    toolResults: results.map((item) => textOf(item.output)),
    isSideCall: Boolean(text?.format),
  };
}

export function* events({ id, text, pieces, tool }, { input, output, total }) {
  yield { type: "response.created", response: { id: `resp_${id}` } };
  const item = { id: `item_${id}` };
  if (tool) {
    const { input, ...names } = tool;
    Object.assign(item, names, { type: "function_call", call_id: id, arguments: JSON.stringify(input) });
  } else {
    Object.assign(item, { type: "message", role: "assistant", content: [{ type: "output_text", text }] });
    yield { type: "response.output_item.added", item: { ...item, content: [] } };
    for (const delta of pieces) yield { type: "response.output_text.delta", item_id: item.id, delta };
  }
  yield { type: "response.output_item.done", item };
  const usage = { input_tokens: input, output_tokens: output, total_tokens: total };
  yield { type: "response.completed", response: { id: `resp_${id}`, usage } };
}
