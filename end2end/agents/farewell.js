// The work that most scripts do: a function, and a test that fails without it.

import path from "node:path";

export const GOAL = "Add a farewell";

const SOURCE = 'export const farewell = (name) => "Goodbye, " + name;\n';

const TEST = `import assert from "node:assert/strict";
import test from "node:test";
import { farewell } from "../src/farewell.js";

test("says goodbye", () => assert.equal(farewell("Ada"), "Goodbye, Ada"));
`;

/** The steps that write each file with the agent's own tool. */
export function farewell(agent) {
  const write = (name, text) => (request) => agent.write(path.join(request.worktree, name), text);
  return { addSource: write("src/farewell.js", SOURCE), addTest: write("test/farewell.test.js", TEST) };
}
