// A scripted ACP agent. Its turn is the body of an async function in ~/scripts/turn.js,
// which may use the names in `verbs` and may return the reply to the prompt.
import fs from "node:fs";
import readline from "node:readline";

const AsyncFunction = (async () => {}).constructor;
const sessionId = "session";
const answers = new Map();
let model = "usual";
let loadedIn = null;

const send = (message) => fs.writeSync(1, JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
const update = (update) => send({ method: "session/update", params: { sessionId, update } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

function request(method, params) {
  const id = `request-${answers.size}`;
  send({ id, method, params: { sessionId, ...params } });
  return new Promise((resolve) => answers.set(id, resolve));
}

// Returns the kind of the option that the client chose. Ids say nothing, as with real agents.
async function ask(toolCall) {
  const kinds = ["allow_always", "reject_once", "allow_once"];
  const options = kinds.map((kind, index) => ({ kind, name: "Option", optionId: `${index}` }));
  const { result } = await request("session/request_permission", {
    toolCall: { toolCallId: `call-${answers.size}`, ...toolCall },
    options,
  });
  return kinds[result.outcome.optionId];
}

const askToRun = (command) => ask({ title: "Run a command", kind: "execute", rawInput: { command } });
const askToEdit = (path) => ask({ title: "Edit a file", kind: "edit", locations: [{ path }] });

function configOptions() {
  const options = ["usual", "small"].map((value) => ({ value, name: value }));
  return [{ id: "m", name: "Model", category: "model", type: "select", currentValue: model, options }];
}

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true, promptCapabilities: { image: true } } }),
  "session/load": ({ cwd }) => {
    loadedIn = cwd;
    say("Old history.");
    return { configOptions: configOptions() };
  },
  "session/new": () => ({ sessionId, configOptions: configOptions() }),
  "session/set_config_option": ({ value }) => {
    model = value;
    return { configOptions: configOptions() };
  },
  "session/prompt": async ({ prompt }) => {
    const write = fs.writeFileSync;
    const facts = { model, loadedIn, prompt: prompt[0].text, pictures: prompt.slice(1) };
    const verbs = { send, update, say, request, askToRun, askToEdit, write, ...facts };
    const body = fs.readFileSync(`${process.env.HOME}/scripts/turn.js`, "utf8");
    const reply = await new AsyncFunction(...Object.keys(verbs), body)(...Object.values(verbs));
    return { stopReason: "end_turn", ...reply };
  },
};

readline.createInterface({ input: process.stdin }).on("line", async (line) => {
  const message = JSON.parse(line);
  if (!message.method) return answers.get(message.id)?.(message);
  if (message.id === undefined) return;
  try {
    send({ id: message.id, result: await methods[message.method](message.params) });
  } catch (error) {
    send({ id: message.id, error: { code: -32603, message: String(error), ...error } });
  }
});
