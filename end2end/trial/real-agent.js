// The part of a trial that has only loopback: a real agent program, a scripted model, and `sdlc run`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import path from "node:path";

import { requireLoopbackOnly } from "../agents/isolation.js";
import { ScriptedModel, say, steps } from "../agents/model.js";
import { AGENTS } from "../agents/presets/index.js";
import { DUMMY_KEY, programOf, writeSettings } from "../agents/setup.js";
import { sdlcBinary } from "../support/programs.js";

requireLoopbackOnly();
const [name, edit, goal] = process.argv.slice(2);
const agent = AGENTS.find((agent) => agent.name === name);
if (!agent) throw new Error(`AGENT must be one of ${AGENTS.map((agent) => agent.name).join(", ")}.`);

const model = new ScriptedModel(agent.wire, steps((agent.sandboxedShell ?? agent.shell)(edit), say("I added it.")));
await model.start();
writeSettings(agent, process.env.HOME, model.url);

// The key is the program's own business, as a sign-in would be, and it keeps the Node.js that it needs to itself.
const variables = { ...agent.env?.(model.url), [agent.keyVariable]: DUMMY_KEY };
const exports = Object.entries(variables).map(([variable, value]) => `export ${variable}='${value}'`);
const start = `PATH='${path.dirname(process.execPath)}':$PATH exec '${programOf(agent)}' "$@"`;
const wrapper = path.join(process.env.PATH, path.basename(agent.program));
writeFileSync(wrapper, ["#!/bin/sh", ...exports, start, ""].join("\n"), { mode: 0o755, flag: "wx" });

await once(spawn(sdlcBinary(), ["run", goal, "--json"], { stdio: "inherit" }), "exit");
console.error(`The model answered ${model.requests.length} calls from ${name}.`);
model.stop();
