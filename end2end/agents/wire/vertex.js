// Anthropic's Messages API as Vertex AI serves it: the path names the project, the region and the model.

import * as messages from "./messages.js";

export { errorBody } from "./generate-content.js";
export { events } from "./messages.js";

export const ROUTE =
  /\/projects\/([^/]+)\/locations\/([^/]+)\/publishers\/anthropic\/models\/([^:]+):streamRawPredict$/;

export function read(body, request) {
  const [, project, region, model] = request.url.split("?")[0].match(ROUTE);
  return { ...messages.read(body, request), project, region, model };
}
