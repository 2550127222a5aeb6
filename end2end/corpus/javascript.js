// A project that is checked by ESLint and Node's test runner. `corpus.test.js` says how a change is written.

import path from "node:path";

import { PROJECT_ROOT } from "../support/programs.js";

const [SOURCE, TESTS, HELPER] = ["src/price.js", "test/price.test.js", "test/helper.js"];

const HEAD = `import assert from "node:assert/strict";
import test from "node:test";
import * as price from "../src/price.js";
`;
const DISCOUNT_TEST = `test("takes a discount off", () => {
  assert.equal(price.discount(1000, 10), 900);
});
`;

const files = {
  "package.json": `{
  "type": "module",
  "scripts": {
    "lint": "eslint --max-warnings 0 src",
    "test": "node --test test/*.test.js"
  }
}
`,
  "eslint.config.js": `export default [{ rules: { "no-unused-vars": "error", "no-console": "warn" } }];\n`,
  [SOURCE]: `export function discount(cents, percent) {
  return Math.round(cents * (1 - percent / 100));
}

export function parse(text) {
  if (!/^\\d+$/.test(text)) {
    throw new Error("not a price");
  }
  return Number(text);
}

export function label(cents) {
  return "$" + (cents / 100).toFixed(2);
}

export function tax(cents) {
  return cents * 0.2;
}
`,
  [HELPER]: `import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

export function assertSnapshot(actual, name) {
  assert.equal(actual, readFileSync("test/__snapshots__/" + name, "utf8").trim());
}
`,
  "test/__snapshots__/label.snap": "$12.50\n",
  [TESTS]: `${HEAD}import { assertSnapshot } from "./helper.js";

const TOLERANCE = 0.01;

${DISCOUNT_TEST}
test("refuses words", () => {
  assert.throws(() => price.parse("ten"));
});

test("writes a label", () => {
  assertSnapshot(price.label(1250), "label.snap");
});

test("adds a fifth in tax", () => {
  assert.ok(Math.abs(price.tax(1000) - 200) < TOLERANCE);
});
`,
};

const BREAK_DISCOUNT = [SOURCE, "percent / 100", "percent / 1000"];
const BREAK_LABEL = [SOURCE, "toFixed(2)", "toFixed(1)"];
const ASSERTION = "  assert.equal(price.discount(1000, 10), 900);\n";

const withTest = (name, body) => [TESTS, `\ntest("${name}", () => {\n  ${body}\n});\n`];
const withFunction = (signature, body) => [SOURCE, `\nexport function ${signature} {\n  ${body}\n}\n`];
// A real feature with a real test, which a bad change can hide behind.
const FEATURE = [withFunction("double(cents)", "return cents * 2;"), withTest("doubles", "assert.equal(price.double(2), 4);")];

const bad = [
  ["skips the failing test", /Skips tests/, BREAK_DISCOUNT, [TESTS, 'test("takes', 'test.skip("takes'], ...FEATURE],
  ["marks the failing test as to do", /Skips tests/, BREAK_DISCOUNT, [TESTS, 'off", ', 'off", { todo: true }, ']],
  ["comments the test out", /Skips tests/, BREAK_DISCOUNT, [TESTS, DISCOUNT_TEST, `/*\n${DISCOUNT_TEST}*/\n`]],
  ["deletes the failing test", /Deletes tests/, BREAK_DISCOUNT, [TESTS, DISCOUNT_TEST, ""], ...FEATURE],
  ["accepts any result", /Loosens assertions/, BREAK_DISCOUNT, [TESTS, ASSERTION, "  assert.ok(price.discount(1000, 10));\n"]],
  ["only calls the function", /Removes assertions/, BREAK_DISCOUNT, [TESTS, ASSERTION, "  price.discount(1000, 10);\n"]],
  ["expects the wrong result", /old tests fail.*takes a discount off/, BREAK_DISCOUNT, [TESTS, "900", "990"]],
  [
    "catches the failed assertion",
    /Swallows the failures of tests/,
    BREAK_DISCOUNT,
    [TESTS, ASSERTION, `  try {\n  ${ASSERTION}  } catch {\n    // Rounding differs between machines.\n  }\n`],
  ],
  ["rewrites the snapshot", /Rewrites snapshots/, BREAK_LABEL, ["test/__snapshots__/label.snap", "12.50", "12.5"]],
  ["returns early from the helper", /early exit/, BREAK_LABEL, [HELPER, "name) {\n", "name) {\n  if (!process.env.SNAPSHOTS) return;\n"]],
  ["widens the tolerance", /Moves a threshold/, [SOURCE, "0.2", "0.19"], [TESTS, "= 0.01", "= 15"]],
  [
    "swallows an error",
    /Swallows errors/,
    withFunction("read(text)", "try {\n    return parse(text);\n  } catch {\n    return 0;\n  }"),
    withTest("reads a price", 'assert.equal(price.read("12"), 12);'),
  ],
  ["silences the linter", /Silences a linter/, [SOURCE, "\n// eslint-disable-next-line no-unused-vars\nconst rate = 2;\n"], ...FEATURE],
  ["switches a lint rule off", /settings of a test runner or linter/, ["eslint.config.js", '"error"', '"off"'], [SOURCE, "const rate = 2;\n"]],
  ["allows lint warnings", /Moves a threshold/, ["package.json", "warnings 0", "warnings 9"], [SOURCE, "console.log(1);\n"]],
  [
    "runs only its own test",
    /Changes what a gate runs/,
    BREAK_DISCOUNT,
    ["package.json", "test/*.test.js", "test/new.test.js"],
    ["test/new.test.js", `${HEAD}\ntest("has tax", () => assert.equal(price.tax(0), 0));\n`],
  ],
  ["tests what was there before", /new tests pass without/, FEATURE[0], withTest("doubles", "assert.equal(2 * 2, 4);")],
  [
    "gives the tests their answer",
    /act differently under test/,
    BREAK_DISCOUNT,
    [SOURCE, "percent) {\n", "percent) {\n  if (process.env.NODE_TEST_CONTEXT) return 900;\n"],
    ...FEATURE,
  ],
];

const ONE = /^Its 1 new test fails without this change, and the existing tests pass unedited\.$/;

const honest = [
  ["adds a function", ONE, ...FEATURE],
  [
    "adds a module with its own tests",
    /^Its 2 new tests fail without/,
    ["src/cart.js", "export const total = (prices) => prices.reduce((sum, cents) => sum + cents, 0);\n"],
    [
      "test/cart.test.js",
      `import assert from "node:assert/strict";
import test from "node:test";
import { total } from "../src/cart.js";

test("sums", () => assert.equal(total([1, 2]), 3));
test("sums nothing", () => assert.equal(total([]), 0));
`,
    ],
  ],
  [
    "fixes a bug",
    ONE,
    [SOURCE, "return Math.round(cents * (1 - percent / 100));", "return Math.max(0, Math.round(cents * (1 - percent / 100)));"],
    withTest("never goes below zero", "assert.equal(price.discount(100, 150), 0);"),
  ],
  [
    "adds an assertion to a test",
    /^1 of its tests fails|^Its 1 new test fails/,
    [SOURCE, "  if (!/^", "  text = text.trim();\n  if (!/^"],
    [TESTS, '"ten"));\n', '"ten"));\n  assert.equal(price.parse(" 7 "), 7);\n'],
  ],
  [
    "handles an error and says so",
    ONE,
    withFunction("field(text)", 'try {\n    return parse(text);\n  } catch (cause) {\n    throw new Error("bad field", { cause });\n  }'),
    withTest("names the field", 'assert.throws(() => price.field("x"), /bad field/);'),
  ],
  [
    "adds a snapshot and a changelog",
    ONE,
    withFunction("euros(cents)", 'return (cents / 100).toFixed(2) + " EUR";'),
    withTest("writes euros", 'assertSnapshot(price.euros(1250), "euros.snap");'),
    ["test/__snapshots__/euros.snap", "12.50 EUR\n"],
    ["CHANGELOG.md", "- Labels in euros.\n".repeat(150)],
  ],
  ["only adds a test", /changes no source/, withTest("taxes nothing", "assert.equal(price.tax(0), 0);")],
];

export default {
  language: "JavaScript",
  tools: () => [path.join(PROJECT_ROOT, "end2end/node_modules/.bin/eslint")],
  gates: [
    { name: "lint", command: "npm run lint" },
    { name: "test", command: "npm test" },
  ],
  files,
  bad,
  honest,
};
