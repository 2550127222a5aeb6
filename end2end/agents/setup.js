// Sets up a server whose only agent is a real one, pointed at a scripted model.

import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";

import { Scratch } from "../support/index.js";
import { PROJECT_ROOT } from "../support/programs.js";
import { requireLoopbackOnly } from "./isolation.js";
import { ScriptedModel } from "./model.js";

export const DUMMY_KEY = "not-a-real-key";

export const programOf = (agent) => path.join(PROJECT_ROOT, ".tools/agents/node_modules", agent.program);

/** Points the agent's own settings at the model. */
export function writeSettings(agent, home, url) {
  for (const [name, settings] of Object.entries(agent.settings(url))) {
    const file = path.join(home, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, typeof settings === "string" ? settings : JSON.stringify(settings));
  }
}

/** Starts a server that has `variables`, and `agent` as its only agent. `changes(url)` go into its settings. */
async function start(t, agent, script, { variables, changes, hasBubblewrap = true }) {
  requireLoopbackOnly();
  const tools = [programOf(agent), "bash", ...(hasBubblewrap ? ["bwrap"] : [])];
  const scratch = new Scratch({ tools, env: variables });
  t.after(() => scratch.remove());

  // Like a real model, this one knows the working directory only from what the agent tells it.
  const worktrees = new RegExp(`${RegExp.escape(scratch.dataDir)}/worktrees/[\\w-]+/[\\w-]+`, "g");
  const worktreeIn = ({ body }) => JSON.stringify(body).match(worktrees)?.at(-1);
  const model = new ScriptedModel(agent.wire, (seen) => script({ ...seen, worktree: worktreeIn(seen) }));
  await model.start();
  t.after(() => model.stop());
  writeSettings(agent, scratch.home, model.url);

  const repository = scratch.repository();
  const server = await scratch.serve(repository);
  const api = server.api();
  // The first request detects the agent and the gate.
  const { version } = await api.get("config");
  await api.post("config", { version, changes: { "review.autoAcceptUpTo": "R2", ...changes(model.url) } });
  return { scratch, repository, server, api, model };
}

/** For a user whose sign-in matters: the server has no key but `variables`, and the sandbox is on. */
export function serveAccount(t, agent, script, { variables, config } = {}) {
  const changes = (url) => ({ "execution.sandbox": "require", ...config?.(url) });
  return start(t, agent, script, { variables, changes });
}

/**
 * `agent` is one of presets/, and `profile` adds to the workspace's profile of that name. `sandbox` and
 * `permissions` are the settings under `execution`. Without `hasBubblewrap`, the sandbox is Landlock.
 */
export function serve(t, agent, script, { profile, sandbox = "off", permissions = "auto", hasBubblewrap } = {}) {
  const variables = { [agent.keyVariable]: DUMMY_KEY, UNLISTED_VARIABLE: "for the server alone" };
  const changes = (url) => ({
    [`agents.${agent.name}`]: { preset: agent.name, passEnv: [agent.keyVariable], env: agent.env?.(url), ...profile },
    "execution.permissions": permissions,
    "execution.sandbox": sandbox,
  });
  return start(t, agent, script, { variables, changes, hasBubblewrap });
}

const asksPerson = ({ task }) => task.waitingOn === "person";
const isAtRest = (detail) =>
  ["DONE", "FAILED", "ESCALATED", "CANCELLED"].includes(detail.task.state) ||
  ["person", "review", "rate_limit"].includes(detail.task.waitingOn);

/**
 * Waits until the task can go no further by itself, and returns its detail. Throws unless it is then in the
 * state `wanted`, or waits on `wanted`.
 */
export async function settle(api, id, wanted) {
  const detail = await api.waitForTask(id, isAtRest, { timeout: 240_000 });
  const { task, events, escalations } = detail;
  if (task.state === wanted || task.waitingOn === wanted) return detail;

  const story = [...events.map((event) => event.message), JSON.stringify(task.failure)];
  if (asksPerson(detail)) story.push(JSON.stringify(escalations));
  const found = `${task.state}, waiting on ${task.waitingOn}`;
  throw new Error(`Expected ${wanted}, but ${id} is ${found}, after:\n  ${story.join("\n  ")}`);
}
