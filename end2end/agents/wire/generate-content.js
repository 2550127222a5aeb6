// Google's Gemini API.

import { textOf } from "./content.js";

export const ROUTE = /\/models\/([^:]+):streamGenerateContent/;

const ERRORS = { 401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE" };

export function errorBody(code, message) {
  return { error: { code, message, status: ERRORS[code] ?? "INVALID_ARGUMENT" } };
}

const fault = (status, words) => ({ status, body: errorBody(status, words) });

export const FAULTS = {
  overloaded: fault(503, "The model is overloaded. Please try again later."),
  // It has the status of a rate limit.
  noCredit: fault(
    429,
    "Your prepayment credits are depleted. " +
      "Please go to AI Studio at https://ai.studio/projects to manage your project and billing.",
  ),
};

export function read({ contents, tools = [] }, { url, headers }) {
  const parts = contents.filter((content) => content.role === "user").flatMap((content) => content.parts);
  const results = parts.flatMap((part) => part.functionResponse?.response ?? []);
  return {
    model: url.match(ROUTE)[1],
    key: headers["x-goog-api-key"],
    text: textOf(parts),
    toolResults: results.map((result) => result.output ?? JSON.stringify(result)),
    isSideCall: tools.length === 0,
  };
}

export function* events({ model, pieces, tool }, { input, output, total }) {
  const parts = tool
    ? [{ functionCall: { name: tool.name, args: tool.input } }]
    : pieces.map((text) => ({ text }));
  yield {
    modelVersion: model,
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: total },
  };
}
