// Finds the programs that tests run.

import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const PROJECT_ROOT = fileURLToPath(new URL("../..", import.meta.url));

function isProgram(file) {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The absolute path of a program, given its path or its name on PATH; undefined when there is none. */
export function findProgram(name) {
  const folders = name.includes("/") ? ["."] : (process.env.PATH ?? "").split(path.delimiter);
  return folders.map((folder) => path.resolve(folder, name)).find(isProgram);
}

export function requireProgram(name) {
  const program = findProgram(name);
  if (!program) throw new Error(`The tests need \`${name}\`, which was not found.`);
  return program;
}

export function sdlcBinary() {
  const target = path.resolve(PROJECT_ROOT, process.env.CARGO_TARGET_DIR || "target");
  const binary = path.resolve(process.env.SDLC_BIN || path.join(target, "debug/sdlc"));
  if (!isProgram(binary)) throw new Error(`${binary} is not built. Run \`make test\`, or set SDLC_BIN.`);
  return binary;
}
