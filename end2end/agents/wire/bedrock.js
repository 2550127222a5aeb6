// Anthropic's Messages API as Amazon Bedrock serves it: a signed request, and events in AWS's binary frames.

import { crc32 } from "node:zlib";

import * as messages from "./messages.js";

export { events } from "./messages.js";

export const ROUTE = /^\/model\/([^/]+)\/invoke-with-response-stream$/;
export const CONTENT_TYPE = "application/vnd.amazon.eventstream";

const STRING_TYPE = 7;
const HEADERS = Buffer.concat(
  Object.entries({ ":message-type": "event", ":event-type": "chunk" }).flatMap(([name, value]) => [
    Buffer.of(name.length),
    Buffer.from(name),
    Buffer.of(STRING_TYPE, 0, value.length),
    Buffer.from(value),
  ]),
);

export function errorBody(status, message) {
  return { message };
}

export function read(body, request) {
  const [, key, region] = request.headers.authorization?.match(/Credential=([^/]+)\/\d+\/([^/]+)/) ?? [];
  const model = decodeURIComponent(request.url.split("/")[2]);
  return { ...messages.read(body, request), key, region, model };
}

export function frame(event) {
  const payload = Buffer.from(JSON.stringify({ bytes: Buffer.from(JSON.stringify(event)).toString("base64") }));
  // Two lengths and two checksums take 16 bytes.
  const lengths = Buffer.concat([uint32(16 + HEADERS.length + payload.length), uint32(HEADERS.length)]);
  return withChecksum(Buffer.concat([withChecksum(lengths), HEADERS, payload]));
}

function withChecksum(bytes) {
  return Buffer.concat([bytes, uint32(crc32(bytes))]);
}

function uint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
