// How soon an agent can start: in a large repository, with submodules, and with dependencies to install.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { requireProgram } from "../support/programs.js";
import { NETWORK } from "../trial/new-user.js";
import { follow, reportRatio, sideBySide, time, withServer } from "./measure.js";

const FILES_PER_FOLDER = 100;

function grow(repository, count) {
  const folders = count / FILES_PER_FOLDER;
  const file = (_, index) => [`src/${index % folders}/${index}.js`, `export const n = ${index};\n`.repeat(40)];
  repository.write(Object.fromEntries(Array.from({ length: count }, file)));
  repository.git("add", "src");
  repository.git("commit", "--quiet", "--message", "Grow");
}

function warmStart(what, limit, fill, afterAdd = () => {}) {
  return withServer({}, async ({ scratch, repository, server, api }) => {
    fill(repository, scratch);
    const next = await follow(server);
    const ours = async () => {
      const took = await time(() => Promise.all([api.run("Write"), next((event) => event.to === "IN_PROGRESS")]));
      await next((event) => event.to === "DONE");
      await sleep(1000);
      return took;
    };
    const theirs = (round) =>
      time(() => {
        repository.git("worktree", "add", "--quiet", "--detach", `../plain-${round}`);
        afterAdd((...args) => repository.git("-C", `../plain-${round}`, ...args));
      });
    await ours();
    reportRatio(`Warm start with ${what}, against \`git worktree add\``, await sideBySide(7, [ours, theirs]), limit);
  });
}

export async function start() {
  await warmStart("20,000 files", 0.2, (repository) => grow(repository, 20_000));
  await warmStart("100,000 files", 0.15, (repository) => grow(repository, 100_000));
  const addSubmodules = (repository, scratch) => {
    repository.git("config", "--global", "protocol.file.allow", "always");
    grow(repository, 5000);
    for (const name of ["one", "two", "three"]) {
      const library = scratch.repository({ "README.md": name }, name);
      grow(library, 5000);
      repository.git("submodule", "--quiet", "add", library.path, name);
    }
    repository.git("commit", "--quiet", "--message", "Add the libraries");
  };
  await warmStart("three submodules", 0.15, addSubmodules, (git) => git("submodule", "--quiet", "update", "--init"));
}

const own = (name) => readFileSync(new URL(`../${name}`, import.meta.url), "utf8");

/** Each round's agent keeps its worktree, so that the next needs a new one. */
function secondWorktree(what, { files, setup, gate, inAgent, cold }) {
  const ROUNDS = 3;
  const variables = Object.entries(process.env).filter(([name]) => NETWORK.test(name));
  const env = {
    ...Object.fromEntries(variables),
    CARGO_HOME: process.env.CARGO_HOME ?? path.join(homedir(), ".cargo"),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(homedir(), ".rustup"),
  };
  const execution = { maxParallelWorkers: ROUNDS + 1, passEnv: Object.keys(env), sandbox: "off", checkBase: true };
  const config = { setup, gates: [{ name: "check", command: gate }], execution };
  const agent = `${inAgent}\ntouch ~/"$SDLC_TASK_ID"; exec sleep 3600`;
  const tools = ["cp", "find", "cargo", "rustc", "cc", "ld"].filter(requireProgram);
  return withServer({ files, agent, config, scratch: { tools, env } }, async ({ scratch, repository, api }) => {
    rmSync(path.join(scratch.home, ".npmrc"));
    const ours = () =>
      time(async () => {
        const ready = path.join(scratch.home, await api.run("Work"));
        while (!existsSync(ready)) await sleep(5);
      });
    const theirs = (round) => {
      repository.git("worktree", "add", "--quiet", "--detach", `../plain-${round}`);
      const options = { cwd: path.join(scratch.root, `plain-${round}`), env: scratch.env, stdio: "pipe" };
      return time(() => execFileSync("sh", ["-c", cold], options));
    };
    await ours();
    reportRatio(`A second worktree's dependencies, against a cold \`${what}\``, await sideBySide(ROUNDS, [ours, theirs]), 0.3);
  });
}

const CARGO_TOML = `[package]
name = "bench"
edition = "2024"

[dependencies]
regex = "1"
serde = { version = "1", features = ["derive"] }
serde_json = "1"
`;

/** The npm packages are those of these tests. Both kinds come from this machine's registries. */
export async function dependencies() {
  const npm = { ".gitignore": "node_modules\n", "package.json": own("package.json"), "package-lock.json": own("package-lock.json") };
  const install = "npm ci --no-audit";
  await secondWorktree("npm ci", { files: npm, setup: [install], gate: "true", inAgent: "", cold: `${install} --cache "$PWD/../cache-$$"` });
  const cargo = { ".gitignore": "target\nCargo.lock\n", "Cargo.toml": CARGO_TOML, "src/lib.rs": "pub use regex::Regex;\n" };
  await secondWorktree("cargo build", { files: cargo, setup: [], gate: "cargo build", inAgent: "cargo build", cold: "cargo build" });
}
