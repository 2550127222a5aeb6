// An empty home directory, with this machine's toolchains and none of its coding agents or keys.

import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { sdlcBinary } from "../support/programs.js";

const AGENT = /^(claude|codex|gemini|opencode|qwen|copilot|cline|kilo|vibe)/;
/** What says how this machine reaches its package registries. */
export const NETWORK = /^(SSL_CERT_|NODE_EXTRA_CA_CERTS|\w+_CA_BUNDLE|PIP_|UV_|COREPACK_|npm_config_registry|\w+_proxy$)/i;
const VERSION_MANAGERS = { RUSTUP_HOME: ".rustup", PYENV_ROOT: ".pyenv" };

export class NewUser {
  goal;

  constructor() {
    // Not in /tmp, which the sandbox treats apart.
    this.root = mkdtempSync("/var/tmp/sdlc-trial-");
    this.home = path.join(this.root, "home");
    this.clone = path.join(this.home, "code/project");
    this.bin = path.join(this.root, "bin");
    for (const dir of [this.home, this.bin]) mkdirSync(dir);

    const linked = new Set();
    for (const dir of process.env.PATH.split(path.delimiter).filter(existsSync)) {
      for (const name of readdirSync(dir).filter((name) => !AGENT.test(name) && !linked.has(name))) {
        symlinkSync(path.resolve(dir, name), path.join(this.bin, name));
        linked.add(name);
      }
    }
    const place = ([name, dir]) => [name, process.env[name] ?? path.join(homedir(), dir)];
    const usual = Object.entries(VERSION_MANAGERS).map(place);
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK.test(name))),
      ...Object.fromEntries(usual.filter(([, dir]) => existsSync(dir))),
      PATH: this.bin,
      HOME: this.home,
      LANG: "C.UTF-8",
      SDLC_BIN: sdlcBinary(),
      ...(process.platform === "linux" && { SDLC_OUTER_NETWORK: readlinkSync("/proc/self/ns/net") }),
    };
    const theirs = process.env.GIT_CONFIG_GLOBAL ?? path.join(homedir(), ".gitconfig");
    this.write(".gitconfig", `[include]\npath = ${theirs}\n`);
  }

  write(name, text) {
    const file = path.join(this.home, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text);
  }

  read(name) {
    return readFileSync(path.join(this.clone, name), "utf8");
  }

  program(name, script) {
    writeFileSync(path.join(this.bin, name), `#!/bin/sh\nset -e\n${script}\n`, { mode: 0o755, flag: "wx" });
  }

  /** `repository` is `owner/name` on GitHub, a URL or a path. */
  cloneFrom(repository) {
    const isOnGitHub = /^[\w.-]+\/[\w.-]+$/.test(repository) && !existsSync(repository);
    const url = isOnGitHub ? `https://github.com/${repository}` : repository;
    if (spawnSync("git", ["clone", "--quiet", "--", url, this.clone], { stdio: "inherit" }).status !== 0) {
      throw new Error(`${url} could not be cloned.`);
    }
  }

  /** An agent that runs the shell command `edit`, and then says `words`. Its name gets it found with no config. */
  scriptedAgent(edit, words) {
    const speaker = fileURLToPath(new URL("../support/acp-agent.js", import.meta.url));
    const steps = JSON.stringify([{ say: words }]);
    this.program("claude-agent-acp", `${edit}\nexec '${process.execPath}' '${speaker}' '${steps}'`);
  }

  goOffline() {
    this.write(".npmrc", "offline=true\n");
    this.write(".config/uv/uv.toml", "offline = true\n");
    this.write(".cargo/config.toml", "[net]\noffline = true\n");
  }

  /** Its progress goes to the terminal. */
  run(program, args) {
    const stdio = ["ignore", "pipe", "inherit"];
    return spawnSync(program, args, { cwd: this.clone, env: this.env, stdio, encoding: "utf8", maxBuffer: Infinity });
  }

  sdlc(...args) {
    return this.run(sdlcBinary(), args);
  }

  remove() {
    if (process.env.SDLC_KEEP_SCRATCH) console.log(`Kept ${this.root}`);
    else rmSync(this.root, { recursive: true, force: true });
  }
}
