// Sign-ins that work with no `passEnv`, in the sandbox, and how their cost is labelled.

import assert from "node:assert/strict";
import test from "node:test";

import { GOAL } from "./farewell.js";
import { say, steps } from "./model.js";
import { claude } from "./presets/claude.js";
import { gemini } from "./presets/gemini.js";
import { DUMMY_KEY, serveAccount, settle } from "./setup.js";
import * as bedrock from "./wire/bedrock.js";
import * as vertex from "./wire/vertex.js";

const TOKEN = "not-a-real-subscription-token";
const ADD_SOURCE = "echo 'export const farewell = 1;' > src/farewell.js";

/** Claude, with more variables in its own settings and more files under HOME. */
function claudeWith({ wire = claude.wire, env, files }) {
  const settings = (url) => ({
    ".claude/settings.json": { env: { ...claude.settings(url)[".claude/settings.json"].env, ...env?.(url) } },
    ...files,
  });
  return { ...claude, wire, settings };
}

/** Runs a task to its end, and returns its run and the last call to the model. */
async function work(t, agent, options, command = ADD_SOURCE) {
  const { api, model } = await serveAccount(t, agent, steps(agent.shell(command), say("Done.")), options);
  const { runs } = await settle(api, await api.run(GOAL), "DONE");
  return { run: runs[0], request: model.requests.at(-1) };
}

test("claude: CLAUDE_CODE_OAUTH_TOKEN signs in, and the cost is a list price", async (t) => {
  const { run, request } = await work(t, claude, { variables: { CLAUDE_CODE_OAUTH_TOKEN: TOKEN } });

  assert.equal(request.key, TOKEN);
  assert.equal(run.isListPrice, true);
  assert.ok(run.costUsd > 0);
});

test("claude: a subscriber's login is used though the server has a key, and the cost is a list price", async (t) => {
  const login = { accessToken: TOKEN, expiresAt: Date.now() + 3_600_000, scopes: ["user:inference"] };
  const files = { ".claude/.credentials.json": { claudeAiOauth: { ...login, subscriptionType: "max" } } };

  const { run, request } = await work(t, claudeWith({ files }), { variables: { ANTHROPIC_API_KEY: DUMMY_KEY } });

  assert.equal(request.key, TOKEN);
  assert.equal(run.isListPrice, true);
});

test("claude: a key under passEnv outranks the token, and the cost is money spent", async (t) => {
  const { run, request } = await work(t, claude, {
    variables: { ANTHROPIC_API_KEY: DUMMY_KEY, CLAUDE_CODE_OAUTH_TOKEN: TOKEN },
    config: () => ({ "agents.claude": { passEnv: ["ANTHROPIC_API_KEY"] } }),
  });

  assert.equal(request.key, DUMMY_KEY);
  assert.ok(run.costUsd > 0 && !run.isListPrice);
});

const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: "1", AWS_REGION: "eu-west-1", AWS_PROFILE: "work" };

for (const [place, variables, ownVariables] of [
  ["the server's environment", BEDROCK, {}],
  ["its own settings", {}, BEDROCK],
]) {
  test(`claude: Bedrock, chosen in ${place}, is called with the profile in ~/.aws`, async (t) => {
    const agent = claudeWith({
      wire: bedrock,
      env: (url) => ({
        ANTHROPIC_BEDROCK_BASE_URL: url,
        AWS_ENDPOINT_URL: url,
        AWS_EC2_METADATA_DISABLED: "true",
        ...ownVariables,
      }),
      files: { ".aws/credentials": `[work]\naws_access_key_id = DUMMYID\naws_secret_access_key = ${DUMMY_KEY}\n` },
    });

    const { run, request } = await work(t, agent, { variables });

    assert.deepEqual([request.key, request.region], ["DUMMYID", "eu-west-1"]);
    assert.ok(run.costUsd > 0 && !run.isListPrice);
  });
}

test("claude: Vertex is called with the project and region in the server's environment", async (t) => {
  const env = (url) => ({
    ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
    CLAUDE_CODE_SKIP_VERTEX_AUTH: "1",
    METADATA_SERVER_DETECTION: "none",
  });
  const variables = {
    CLAUDE_CODE_USE_VERTEX: "1",
    ANTHROPIC_VERTEX_PROJECT_ID: "ada-project",
    CLOUD_ML_REGION: "europe-west1",
  };

  const { request } = await work(t, claudeWith({ wire: vertex, env }), { variables });

  assert.deepEqual([request.project, request.region], ["ada-project", "europe-west1"]);
});

// A Google sign-in cannot be scripted, so this shows only that the variable reaches the agent.
test("gemini: it gets GOOGLE_CLOUD_PROJECT", async (t) => {
  const options = {
    variables: { GEMINI_API_KEY: DUMMY_KEY, GOOGLE_CLOUD_PROJECT: "ada-project" },
    config: (url) => ({ "agents.gemini": { passEnv: ["GEMINI_API_KEY"], env: gemini.env(url) } }),
  };

  const { request } = await work(t, gemini, options, `${ADD_SOURCE}; env`);

  assert.match(request.toolResults[0], /GOOGLE_CLOUD_PROJECT=ada-project/);
});
