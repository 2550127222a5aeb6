// A folder that holds everything one test touches: HOME, the data directory, PATH and the repositories.
//
// Nothing is inherited from the machine's environment, so the server can find no agent and no key but
// those that the test gives it.

import { execFile } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

import { requireProgram, sdlcBinary } from "./programs.js";
import { NPM_PROJECT, Repository } from "./repository.js";
import { Server } from "./server.js";

const TOOLS = ["cat", "env", "git", "grep", "mkdir", "mv", "npm", "rm", "sed", "sh", "sleep", "touch"];

export class Scratch {
  #bin;
  #servers = [];
  /** More arguments for `sdlc serve`. */
  serveOptions = [];

  /** `tools` names more programs to put on PATH, and `env` adds variables for the server. */
  constructor({ tools = [], env = {} } = {}) {
    this.root = realpathSync(mkdtempSync(path.join(tmpdir(), "sdlc-test-")));
    this.home = this.folder("home");
    this.dataDir = path.join(this.root, "data");
    this.#bin = this.folder("bin");
    this.env = {
      PATH: this.#bin,
      HOME: this.home,
      TMPDIR: this.folder("tmp"),
      LANG: "C.UTF-8",
      SDLC_DATA_DIR: this.dataDir,
      GIT_CONFIG_NOSYSTEM: "1",
      ...env,
    };
    for (const tool of new Set([process.execPath, ...TOOLS, ...tools])) {
      symlinkSync(requireProgram(tool), path.join(this.#bin, path.basename(tool)));
    }
    writeFileSync(path.join(this.home, ".gitconfig"), "[user]\nname = Ada\nemail = ada@example.com\n");
    writeFileSync(path.join(this.home, ".npmrc"), "offline=true\nupdate-notifier=false\n");
  }

  folder(name) {
    const dir = path.join(this.root, name);
    mkdirSync(dir, { recursive: true });
    return dir;
  }

  /** Puts a shell script on PATH, such as a scripted agent, and returns its name. */
  program(name, script) {
    // Writing through a link to a real program would overwrite that.
    rmSync(path.join(this.#bin, name), { force: true });
    writeFileSync(path.join(this.#bin, name), `#!/bin/sh\nset -e\n${script}\n`, { mode: 0o755 });
    return name;
  }

  /** The command lines of all that runs with this HOME, whoever started it. Linux only. */
  processes() {
    const read = (pid, name) => {
      try {
        return readFileSync(`/proc/${pid}/${name}`, "utf8");
      } catch {
        return "";
      }
    };
    const ours = readdirSync("/proc").filter((pid) => read(pid, "environ").includes(`HOME=${this.home}\0`));
    return ours.map((pid) => read(pid, "cmdline").replaceAll("\0", " "));
  }

  repository(files = NPM_PROJECT, name = "project") {
    return new Repository(path.join(this.root, name), this.env, files);
  }

  /** Starts the server with these repositories, or none, as its workspaces. */
  async serve(...repositories) {
    const server = new Server(this, repositories);
    this.#servers.push(server);
    await server.start();
    return server;
  }

  /** Runs the command line. Returns `{ status, stdout, stderr }`, whatever the status. */
  cli(args, { cwd = this.root, input = "" } = {}) {
    return new Promise((resolve) => {
      const child = execFile(sdlcBinary(), args, { cwd, env: this.env, maxBuffer: Infinity }, (_, stdout, stderr) =>
        resolve({ status: child.exitCode, stdout, stderr }),
      );
      // A command that reads no input may be gone before it is written.
      child.stdin.on("error", () => {}).end(input);
    });
  }

  /** Stops its servers and deletes the folder, which SDLC_KEEP_SCRATCH=1 leaves for a look. */
  async remove() {
    try {
      await Promise.all(this.#servers.map((server) => server.stop()));
    } finally {
      if (process.env.SDLC_KEEP_SCRATCH) console.log(`Kept ${this.root}`);
      else rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    }
  }
}
