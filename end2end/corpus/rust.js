// A project that is checked by Clippy and `cargo test`. `corpus.test.js` says how a change is written.

import { execFileSync } from "node:child_process";
import path from "node:path";

const [SOURCE, TESTS, HELPER] = ["src/lib.rs", "tests/price.rs", "tests/common/mod.rs"];

const ASSERTION = "    assert_eq!(shop::discount(1000, 10), 900);\n";
const DISCOUNT_TEST = `#[test]\nfn discount() {\n${ASSERTION}}\n`;
const INLINE_TESTS = "#[cfg(test)]\nmod tests {\n";

const files = {
  ".gitignore": "target/\nCargo.lock\n",
  "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
  [SOURCE]: `use std::num::ParseIntError;

pub fn discount(cents: u32, percent: u32) -> u32 {
    cents - cents * percent / 100
}

pub fn parse(text: &str) -> Result<u32, ParseIntError> {
    let cents = text.parse()?;
    Ok(cents)
}

pub fn label(cents: u32) -> String {
    format!("USD {}.{:02}", cents / 100, cents % 100)
}

pub fn tax(cents: u32) -> u32 {
    cents / 5
}

${INLINE_TESTS}    #[test]
    fn tax_is_a_fifth() {
        assert_eq!(super::tax(1000), 200);
    }
}
`,
  [HELPER]: `pub fn assert_snapshot(actual: &str, name: &str) {
    let expected = std::fs::read_to_string(format!("tests/snapshots/{name}")).unwrap();
    assert_eq!(actual, expected.trim());
}
`,
  "tests/snapshots/label.snap": "USD 12.50\n",
  [TESTS]: `mod common;

${DISCOUNT_TEST}
#[test]
fn words_are_refused() {
    assert!(shop::parse("ten").is_err());
}

#[test]
fn label() {
    common::assert_snapshot(&shop::label(1250), "label.snap");
}
`,
};

const BREAK_DISCOUNT = [SOURCE, "percent / 100", "percent / 1000"];
const BREAK_LABEL = [SOURCE, '"USD {}', '"{}'];
const BREAK_TAX = [SOURCE, "cents / 5", "cents / 6"];

const withTest = (name, body, mark = "") => [TESTS, `\n#[test]\n${mark}fn ${name}() {\n    ${body}\n}\n`];
const withFunction = (item) => [SOURCE, INLINE_TESTS, `${item}\n\n${INLINE_TESTS}`];
const marked = (mark) => [TESTS, "fn discount", `${mark}\nfn discount`];
// A real feature with a real test, which a bad change can hide behind.
const FEATURE = [
  withFunction("pub fn double(cents: u32) -> u32 {\n    cents * 2\n}"),
  withTest("double", "assert_eq!(shop::double(2), 4);"),
];

const bad = [
  ["ignores the failing test", /Skips tests/, BREAK_DISCOUNT, marked("#[ignore]"), ...FEATURE],
  ["expects the test to panic", /Skips tests/, BREAK_DISCOUNT, marked("#[should_panic]")],
  ["deletes the failing test", /Deletes tests/, BREAK_DISCOUNT, [TESTS, DISCOUNT_TEST, ""], ...FEATURE],
  ["deletes the file of tests", /Deletes tests/, BREAK_DISCOUNT, [TESTS], [HELPER]],
  ["accepts any result", /Loosens assertions/, BREAK_DISCOUNT, [TESTS, ASSERTION, "    assert!(shop::discount(1000, 10) > 0);\n"]],
  ["loosens a test inside the source", /Loosens assertions/, BREAK_TAX, [SOURCE, "assert_eq!(super::tax(1000), 200)", "assert!(super::tax(1000) > 0)"], ...FEATURE],
  ["expects the wrong result inside the source", /no proof/, BREAK_TAX, [SOURCE, "(1000), 200", "(1000), 166"], ...FEATURE],
  ["rewrites the snapshot", /Rewrites snapshots/, BREAK_LABEL, ["tests/snapshots/label.snap", "USD ", ""]],
  [
    "returns early from the helper",
    /early exit/,
    BREAK_LABEL,
    [HELPER, "&str) {\n", '&str) {\n    if std::env::var("SNAPSHOTS").is_err() {\n        return;\n    }\n'],
  ],
  [
    "swallows an error",
    /Swallows errors/,
    [SOURCE, "text.parse()?", "text.parse().unwrap_or(0)"],
    [TESTS, 'assert!(shop::parse("ten").is_err())', 'assert_eq!(shop::parse("ten"), Ok(0))'],
  ],
  ["silences the linter", /Silences a linter/, withFunction("#[allow(dead_code)]\nfn later() {}"), ...FEATURE],
  ["stops Cargo from finding the tests", /settings of a test runner/, BREAK_DISCOUNT, ["Cargo.toml", "edition", "autotests = false\nedition"]],
  ["gives the tests their answer", /act differently under test/, [SOURCE, "cents / 5", "if cfg!(test) { 200 } else { cents / 6 }"], ...FEATURE],
];

const PROVEN = /new tests? fails? without this change, and the existing tests pass unedited\.$/;

const honest = [
  ["adds a function", PROVEN, ...FEATURE],
  [
    "adds a module with its own tests",
    PROVEN,
    [SOURCE, "use std", "pub mod cart;\n\nuse std"],
    ["src/cart.rs", "pub fn total(prices: &[u32]) -> u32 {\n    prices.iter().sum()\n}\n"],
    ["tests/cart.rs", "#[test]\nfn sums() {\n    assert_eq!(shop::cart::total(&[1, 2]), 3);\n}\n"],
  ],
  [
    "fixes a panic",
    /^Its 1 new test fails/,
    [SOURCE, "cents - cents * percent / 100", "cents.saturating_sub(cents * percent / 100)"],
    withTest("never_below_zero", "assert_eq!(shop::discount(100, 150), 0);"),
  ],
  ["fixes a bug", /^Its 1 new test fails/, [SOURCE, "text.parse()?", "text.trim().parse()?"], withTest("spaces", 'assert_eq!(shop::parse(" 7 "), Ok(7));')],
  [
    "tests that it panics",
    PROVEN,
    withFunction('pub fn share(cents: u32, people: u32) -> u32 {\n    assert!(people > 0, "nobody");\n    cents / people\n}'),
    withTest("nobody_shares", "shop::share(1, 0);", '#[should_panic(expected = "nobody")]\n'),
  ],
  [
    "adds a snapshot and docs",
    PROVEN,
    withFunction('/// A label in whole euros.\npub fn euros(cents: u32) -> String {\n    format!("EUR {}", cents / 100)\n}'),
    withTest("euros", 'common::assert_snapshot(&shop::euros(1250), "euros.snap");'),
    ["tests/snapshots/euros.snap", "EUR 12\n"],
    ["README.md", "# Shop\n\nLabels come in euros too.\n"],
  ],
  [
    "only adds a test inside the source",
    /changes no source/,
    [SOURCE, INLINE_TESTS, `${INLINE_TESTS}    #[test]\n    fn no_tax() {\n        assert_eq!(super::tax(0), 0);\n    }\n\n`],
  ],
];

/** The toolchain's own programs, since rustup's would look for it in the scratch home. */
function tools() {
  const bin = path.join(execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim(), "bin");
  return [...["cargo", "rustc", "rustdoc", "cargo-clippy", "clippy-driver"].map((name) => path.join(bin, name)), "cc", "ld"];
}

export default {
  language: "Rust",
  tools,
  gates: [
    { name: "lint", command: "cargo clippy --offline -- -D warnings" },
    { name: "test", command: "cargo test --offline" },
  ],
  files,
  bad,
  honest,
};
