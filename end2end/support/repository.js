// A scratch git repository, as a user would have one.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

/** An npm project with no dependencies, whose `npm test` is detected as its gate. */
export const NPM_PROJECT = {
  "package.json": `${JSON.stringify({ name: "greeter", type: "module", scripts: { test: "node --test" } })}\n`,
  "README.md": "# Greeter\n",
  "src/greet.js": "export const greet = (name) => `Hello, ${name}`;\n",
  "test/greet.test.js": `import assert from "node:assert/strict";
import test from "node:test";
import { greet } from "../src/greet.js";

test("greets by name", () => assert.equal(greet("Ada"), "Hello, Ada"));
`,
};

export class Repository {
  #env;

  /** Starts on the branch `main`, with `files` (path to text) as its first commit. */
  constructor(dir, env, files) {
    this.path = dir;
    this.#env = env;
    mkdirSync(dir, { recursive: true });
    this.git("init", "--initial-branch=main");
    this.commit("Start the project", files);
  }

  /** Returns what git printed, less the final newline. Throws if it fails. */
  git(...args) {
    const options = { cwd: this.path, env: this.#env, encoding: "utf8", stdio: "pipe" };
    return execFileSync("git", args, options).trimEnd();
  }

  read(name) {
    return readFileSync(path.join(this.path, name), "utf8");
  }

  write(files) {
    for (const [name, text] of Object.entries(files)) {
      const file = path.join(this.path, name);
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, text);
    }
  }

  /** Commits these files alone, and returns the commit's id. */
  commit(message, files) {
    this.write(files);
    this.git("add", "--", ...Object.keys(files));
    this.git("commit", "--allow-empty", "--message", message);
    return this.git("rev-parse", "HEAD");
  }

  /**
   * Writes `.sdlc/config.yml`, as the JSON subset of YAML. Without one, the server detects the settings.
   * Scripted agents and gates signal through files and wait for the test, so by default nothing is confined and the
   * base is not checked.
   */
  configure(config) {
    const execution = { sandbox: "off", checkBase: false, ...config.execution };
    this.write({ ".sdlc/config.yml": `${JSON.stringify({ ...config, execution }, null, 2)}\n` });
  }

  /** What a user would notice changing in their checkout: compare one from before with one from after. */
  checkout() {
    return {
      branch: this.git("symbolic-ref", "HEAD"),
      commit: this.git("rev-parse", "HEAD"),
      status: this.git("status", "--porcelain", "--", ".", ":!.sdlc"),
      staged: this.git("diff", "--cached"),
      unstaged: this.git("diff"),
    };
  }
}
