// A scripted model on loopback.
//
// A module in wire/ translates one provider's API. It exports:
//   ROUTE                     the paths on which it takes calls
//   read(body, request)       `{ model, key, text, toolResults, isSideCall }`; `text` is all the user said
//   events(reply, usage)      the server-sent events that give a `say` or a `call`
//   errorBody(status, words)  how that provider words a refusal
// and it may export:
//   FAULTS                    that provider's replies when it is `overloaded`, and when the account has `noCredit`
//   frame, CONTENT_TYPE       the bytes of one event, and their type, where they are not server-sent events

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** What each call about a task is said to use. Side calls are free, so that totals are exact. */
export const USAGE = { input: 1000, output: 50, total: 1050 };
const NO_USAGE = { input: 0, output: 0, total: 0 };

export function say(text) {
  return { text };
}

export function call(name, input, more = {}) {
  return { tool: { name, input, ...more } };
}

/** An error in the provider's usual form. For another form, reply with `{ status, body }`. */
export function refuse(status, words, headers = {}) {
  return { status, words, headers };
}

/** A script that gives these replies in turn, going by how many tool results the request holds. */
export function steps(...replies) {
  return (request) => {
    const reply = replies[Math.min(request.toolResults.length, replies.length - 1)];
    return typeof reply === "function" ? reply(request) : reply;
  };
}

export class ScriptedModel {
  /** The requests that were about a task, as the wire format reads them, each with its whole `body`. */
  requests = [];
  #wire;
  #script;
  #server = createServer((request, response) => {
    this.#answer(request, response).catch((error) => {
      console.error("The scripted model failed:", error);
      response.destroy();
    });
  });

  /** `script` maps such a request to a reply. Agents retry and make side calls, so order tells nothing. */
  constructor(wire, script) {
    this.#wire = wire;
    this.#script = script;
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #answer(request, response) {
    if (request.method !== "POST" || !this.#wire.ROUTE.test(request.url.split("?")[0])) {
      return this.#refuse(response, refuse(404, "No such route"));
    }
    const body = await json(request);
    const seen = { ...this.#wire.read(body, request), body };
    // Claude and Qwen send the whole conversation again, to guess what the user will type next.
    if (seen.isSideCall || seen.text.includes("[SUGGESTION MODE")) {
      // Most other side calls ask for a title, and some want it as JSON.
      return this.#stream(response, say('{"title":"A scripted task"}'), NO_USAGE);
    }

    this.requests.push(seen);
    const reply = this.#script(seen);
    if (reply.status) this.#refuse(response, reply);
    else this.#stream(response, reply, USAGE, seen.model);
  }

  #refuse(response, { status, words, headers, body }) {
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify(body ?? this.#wire.errorBody(status, words)));
  }

  #stream(response, reply, usage, model = "side-model") {
    const id = randomUUID().replaceAll("-", "");
    const pieces = reply.text?.split(/(?<= )/);
    const { CONTENT_TYPE = "text/event-stream", frame = serverSentEvent, events } = this.#wire;
    response.writeHead(200, { "content-type": CONTENT_TYPE });
    for (const event of events({ ...reply, id, model, pieces }, usage)) response.write(frame(event));
    response.end();
  }
}

function serverSentEvent(event) {
  const name = event.type ? `event: ${event.type}\n` : "";
  return `${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
}
