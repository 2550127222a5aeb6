// The harness that the browser tests, the real-agent tests and the screenshots share.

export { NPM_PROJECT } from "./repository.js";
export { Scratch } from "./scratch.js";
export { waitFor } from "./wait.js";
