// Holds the layout that docs/architecture.md describes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { faults } from "./imports.js";

const metadata = execFileSync("cargo", ["metadata", "--no-deps", "--format-version=1"], { encoding: "utf8" });
const crates = JSON.parse(metadata).packages;

/** A crate may depend only on those of later rows. */
const ROWS = [
  ["sdlc", "frontend"],
  ["app"],
  ["engine"],
  ["runner"],
  ["git", "forge", "render"],
  ["plans", "detect", "config-file"],
  ["domain"],
  ["api"],
];
const row = (name) => ROWS.findIndex((names) => names.includes(name));
const ownDependencies = (crate) => crate.dependencies.filter((it) => it.path).map((it) => it.name);

for (const crate of crates) {
  test(`${crate.name} depends only on crates below it, and its modules import in one direction`, () => {
    assert.notEqual(row(crate.name), -1, "A new crate needs a row");
    assert.deepEqual(ownDependencies(crate).filter((name) => row(name) <= row(crate.name)), []);
    if (crate.name !== "frontend") assert.deepEqual(faults(dirname(crate.manifest_path)), []);
  });
}

test("the dashboard depends on no rule, so editing one rebuilds no Leptos", () => {
  assert.deepEqual(ownDependencies(crates.find((crate) => crate.name === "app")), ["api"]);
});

test("a circle is found through re-exports and between folders, and so is code in an index", (t) => {
  const crate = mkdtempSync(join(tmpdir(), "sdlc-layout-"));
  t.after(() => rmSync(crate, { recursive: true }));
  mkdirSync(join(crate, "src/b"), { recursive: true });
  const files = {
    "lib.rs": "mod a; mod b; pub use a::*;",
    "a.rs": "use crate::b::{self, One}; pub struct A;",
    "b/mod.rs": "mod one; mod two; pub use one::One; fn stray() {}",
    "b/one.rs": "pub struct One; // use super::two::make;",
    "b/two.rs": "use super::One; fn make() -> crate::A {}",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(crate, "src", name), text);
  assert.deepEqual(faults(crate), [
    "Import circle: crate::a -> crate::b -> crate::a",
    "src/b/mod.rs holds code, and should only list its parts",
  ]);
});
