// Prints each figure beside its target, as a Markdown table. Arguments name the benchmarks to run. Linux only.

import { cpus, totalmem } from "node:os";

import * as night from "./night.js";
import * as pipeline from "./pipeline.js";
import { size } from "./size.js";
import { crowd, workers } from "./workers.js";
import * as worktrees from "./worktrees.js";

const BENCHMARKS = { ...pipeline, ...worktrees, ...night, size, crowd, workers };
// The other two need a binary with the feature `temporal`.
const names = process.argv.length > 2 ? process.argv.slice(2) : [...Object.keys({ ...pipeline, ...worktrees, ...night }), "size"];
const unknown = names.find((name) => !(name in BENCHMARKS));
if (unknown) throw new Error(`There is no benchmark ${unknown}. Name any of: ${Object.keys(BENCHMARKS).join(", ")}.`);

console.log(`${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB\n`);
console.log("| What | Measured | At most | Target | Detail |\n|---|---|---|---|---|");
for (const name of names) await BENCHMARKS[name]();
