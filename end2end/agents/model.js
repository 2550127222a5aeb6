// A scripted model: OpenAI's Responses API, streamed, on loopback.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const TOKENS_PER_CALL = 1050;
const USAGE = { input_tokens: 1000, output_tokens: 50, total_tokens: TOKENS_PER_CALL };

export function say(text) {
  return { item: { type: "message", role: "assistant", content: [{ type: "output_text", text }] } };
}

export function exec(cmd, options = {}) {
  const call = { name: "exec_command", arguments: JSON.stringify({ cmd, ...options }) };
  return { item: { type: "function_call", call_id: `call_${randomUUID()}`, ...call } };
}

export function refuse(status, error) {
  return { status, error };
}

/** A script that gives these replies in turn, going by how many tool results the request holds. */
export function steps(...replies) {
  return ({ toolResults }) => replies[Math.min(toolResults.length, replies.length - 1)];
}

export class ScriptedModel {
  /** The requests that were about a task: `{ model, authorization, text, toolResults }`. */
  requests = [];
  #script;
  #server = createServer((request, response) => {
    this.#answer(request, response).catch((error) => response.destroy(error));
  });

  /** `script` maps such a request to a reply. Agents retry and make side calls, so order tells nothing. */
  constructor(script) {
    this.#script = script;
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}/v1`;
  }

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #answer(request, response) {
    if (request.method !== "POST" || request.url !== "/v1/responses") {
      return send(response, refuse(404, { message: "No such route" }));
    }
    const body = await json(request);
    // Codex asks for the conversation's title as JSON.
    if (body.text?.format) return send(response, say('{"title":"A scripted task"}'));

    const parts = body.input.filter((item) => item.role === "user").flatMap((item) => item.content);
    const results = body.input.filter((item) => item.type === "function_call_output");
    const seen = {
      model: body.model,
      authorization: request.headers.authorization,
      text: parts.map((part) => part.text).join("\n"),
      toolResults: results.map(({ output }) =>
        typeof output === "string" ? output : JSON.stringify(output),
      ),
    };
    this.requests.push(seen);
    send(response, this.#script(seen));
  }
}

function send(response, { item, status, error }) {
  if (error) {
    response.writeHead(status, { "content-type": "application/json" });
    return response.end(JSON.stringify({ error }));
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  const emit = (type, fields) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const [id, itemId] = [`resp_${randomUUID()}`, `item_${randomUUID()}`];
  emit("response.created", { response: { id } });
  if (item.type === "message") {
    emit("response.output_item.added", { item: { ...item, id: itemId, content: [] } });
    for (const delta of item.content[0].text.split(/(?<= )/)) {
      emit("response.output_text.delta", { item_id: itemId, delta });
    }
  }
  emit("response.output_item.done", { item: { ...item, id: itemId } });
  emit("response.completed", { response: { id, usage: USAGE } });
  response.end();
}
