//! Examples of edits, compared byte for byte, and a property test over series of edits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::apply;
use super::settings::{read, same, set};

const SAMPLE: &str = r#"baseBranch: main                  # default: the branch checked out at bootstrap
agents:                           # profiles; claude, codex, gemini, opencode and qwen are built in
  fast: { preset: codex, model: some-model }
  mine: { protocol: command, command: [my-agent, "{prompt}"], env: { MODE: ci }, passEnv: [MY_API_KEY] }
  other: { protocol: acp, command: [other-agent, --acp] }
tiers: { cheap: fast, base: mine, elevated: other }
workflow: { default: null, architect: null, worker: null, helper: null }   # pins that override tiers and requests
setup: [npm ci]
copyFiles: [.env]
gates:                            # in order, stopping at the first failure
  - { name: test, command: npm test, timeoutSeconds: 900 }
review:
  autoAcceptUpTo: R1              # none, R1, R2 or R3
  inBrowser: true                 # false: verdicts only from the command line
risk: { sensitivePaths: ["**/auth/**"] }
execution:
  maxParallelWorkers: auto        # min(2 x cores, GiB of RAM / 2, 4), at least 1
  maxParallelGates: auto          # half the cores, at least 1
  maxAttempts: 3
  runTimeoutSeconds: 3600
  permissions: auto               # allow, ask; auto allows all in a sandbox, else only the worktree's files, the gates and read-only git
  sandbox: auto                   # require, off
  passEnv: []                     # for setup and gates
  worktreeRetentionDays: 7
  reuseWorktrees: true            # false: no dependency or build cache outlives a run
budget: { taskUsd: null, dailyUsd: null, taskTokens: null }
pricing: { some-model: { input: 1.25, output: 10 } }   # USD per million tokens
"#;

const GATES: &str = "\
gates: # in order
  # fast
  - name: lint # style
    command: npm run lint
  # slow
  - name: test
    command: npm test # all of them
setup: [npm ci]
";

const UNUSUAL: &str = "\
---
gates:
- name: a
  command: |
    # not a comment
    make

-   name: 'b'
    command: >-
      folded
      text
setup: [
  one, # first
  two # second
]
review:
    # nothing yet
tiers: {cheap: a,base: b,}
\"agents\":
    host:
        command:
            - - nested
            -
              late: value
";

fn try_edit(text: &str, changes: Value) -> Result<String, String> {
    apply(text, &serde_json::from_value(changes).unwrap())
}

#[track_caller]
fn check(text: &str, changes: Value, expected: &str) {
    assert_eq!(try_edit(text, changes).unwrap(), expected);
}

fn gate(name: &str, command: &str) -> Value {
    json!({ "name": name, "command": command })
}

#[test]
fn an_edit_of_the_sample_touches_nothing_else() {
    let slower = json!([{ "name": "test", "command": "npm test", "timeoutSeconds": 60 }]);
    let cases = [
        (json!({ "review.autoAcceptUpTo": "R2" }), "UpTo: R1", "UpTo: R2"),
        (json!({ "tiers.base": "fast" }), "base: mine", "base: fast"),
        (json!({ "tiers.cheap": null }), "cheap: fast, ", ""),
        (json!({ "tiers.elevated": null }), ", elevated: other", ""),
        (json!({ "workflow.worker": "fast" }), "worker: null", "worker: fast"),
        (json!({ "gates": slower }), "900", "60"),
        (json!({ "setup": ["npm ci", "make"] }), "[npm ci]", "[npm ci, make]"),
        (json!({ "execution.passEnv": ["A"] }), "passEnv: []", "passEnv: [A]"),
        (json!({ "copyFiles": null }), "copyFiles: [.env]\n", ""),
        (
            json!({ "agents.host": { "preset": "qwen" } }),
            "--acp] }\n",
            "--acp] }\n  host:\n    preset: qwen\n",
        ),
        (json!({ "pricing.gpt-4.1": { "input": 2 } }), "10 } }", "10 }, gpt-4.1: { input: 2 } }"),
        (json!({ "pricing.some-model": { "input": 2.5, "output": 10.0 } }), "1.25", "2.5"),
    ];
    for (changes, from, to) in cases {
        check(SAMPLE, changes, &SAMPLE.replace(from, to));
    }
}

#[test]
fn a_new_config_follows_its_header() {
    let changes = json!({
        "agents.host": { "command": ["run", "--acp", "{prompt}"], "protocol": "acp" },
        "gates": [gate("test", "npm test")],
        "setup": ["npm ci"],
    });
    let body = "\
agents:
  host:
    protocol: acp
    command: [run, --acp, \"{prompt}\"]
gates:
  - name: test
    command: npm test
setup: [npm ci]
";
    for (text, kept) in
        [("", ""), ("# Hi", "# Hi\n"), ("# Hi\n\n", "# Hi\n\n"), ("---\n", "---\n"), ("{}\n", "")]
    {
        check(text, changes.clone(), &format!("{kept}{body}"));
    }
}

#[test]
fn empty_values_are_filled_in_block_style() {
    check(
        "gates: [] # none\n",
        json!({ "gates": [gate("a", "b")] }),
        "gates: # none\n  - name: a\n    command: b\n",
    );
    check("review:\nx: 1\n", json!({ "review.inBrowser": false }), "review:\n  inBrowser: false\nx: 1\n");
    check("review:  # later\n", json!({ "review.a": 1 }), "review:  # later\n  a: 1\n");
    check("review: ~", json!({ "review.a": 1 }), "review:\n  a: 1\n");
    check("tiers: { base: }\n", json!({ "tiers.base": "a" }), "tiers: { base: a }\n");
}

#[test]
fn a_bom_and_crlf_survive() {
    check(
        "\u{feff}# c\r\na: 1 # d\r\n",
        json!({ "a": 2, "b.c": 3 }),
        "\u{feff}# c\r\na: 2 # d\r\nb:\r\n  c: 3\r\n",
    );
}

#[test]
fn a_change_to_nothing_returns_the_same_bytes() {
    check("a: 'x'", json!({ "a": "x", "b.c": null, "a.b": null }), "a: 'x'");
}

#[test]
fn removing_a_key_keeps_the_comments_around_it() {
    check("# head\na: 1 # gone\nb: 2\n", json!({ "a": null }), "# head\nb: 2\n");
    check("# head\na: 1\n", json!({ "a": null }), "# head\n");
    check("a: 1\n# part\nb: 2\nc: 3\n", json!({ "b": null }), "a: 1\n# part\nc: 3\n");
    check("a: # one\n  # two\n  b: 1\n", json!({ "a.b": null }), "a: {} # one\n  # two\n");
    check("a: { b: 1 }\n", json!({ "a.b": null }), "a: {}\n");
}

#[test]
fn a_new_key_goes_below_the_comments_of_the_last() {
    check(
        "a:\n    b: 1\n    # c: 2\n",
        json!({ "a.d": 3, "e": 4 }),
        "a:\n    b: 1\n    d: 3\n    # c: 2\ne: 4\n",
    );
}

#[test]
fn a_comment_indented_under_a_key_stays_with_it() {
    let text = "a:\n  b:\n    c: 1\n    # d: 2\n";
    check(text, json!({ "a.e": 3 }), &format!("{text}  e: 3\n"));
    check(&format!("{text}  e: 3\n"), json!({ "a.b": null }), "a:\n  e: 3\n");
}

#[test]
fn an_emptied_collection_stays_next_to_its_key() {
    check("a:     # why\n  - b\n", json!({ "a": [] }), "a: []     # why\n");
    check("a:     # why\n  b: 1\n", json!({ "a.b": null }), "a: {}     # why\n");
}

#[test]
fn comments_stay_with_their_list_items() {
    let (lint, test) = (gate("lint", "npm run lint"), gate("test", "npm test"));
    let lint_text = "  # fast\n  - name: lint # style\n    command: npm run lint\n";
    let without_lint = GATES.replace(lint_text, "");
    check(GATES, json!({ "gates": [test] }), &without_lint);
    check(
        GATES,
        json!({ "gates": [test, lint] }),
        &without_lint.replace("setup", &format!("{lint_text}setup")),
    );
    check(GATES, json!({ "gates": [lint, gate("test", "make")] }), &GATES.replace("npm test", "make"));
    check(GATES, json!({ "gates": [lint, gate("unit", "npm test")] }), &GATES.replace(": test", ": unit"));
    let inserted = GATES.replace("  # slow", "  - name: a\n    command: b\n  # slow");
    check(GATES, json!({ "gates": [lint, gate("a", "b"), test] }), &inserted);
    check(GATES, json!({ "gates": [] }), "gates: [] # in order\nsetup: [npm ci]\n");
}

#[test]
fn the_key_on_the_line_of_a_dash_can_go() {
    check("a:\n- b: 1\n  c: 2\n", json!({ "a": [{ "c": 2 }] }), "a:\n- c: 2\n");
}

#[test]
fn a_flow_list_over_several_lines_keeps_its_comments() {
    let text = "a: [\n  b, # one\n  c # two\n]\n";
    check(text, json!({ "a": ["b", "c", "d"] }), "a: [\n  b, # one\n  c, # two\n  d\n]\n");
    check(text, json!({ "a": ["b"] }), "a: [\n  b # one\n]\n");
}

#[test]
fn strings_that_look_like_something_else_are_quoted() {
    for text in [
        "yes",
        "off",
        "1.0",
        "null",
        "~",
        "",
        "a: b # c",
        "{prompt}",
        "*x",
        " a",
        "- a",
        ".inf",
        "2024-01-01",
    ] {
        check("", json!({ "a": text }), &format!("a: \"{text}\"\n"));
    }
    check("", json!({ "a": ["b, c"] }), "a: [\"b, c\"]\n");
}

#[test]
fn several_lines_become_a_literal_block_where_that_is_safe() {
    check("a: x # why\n", json!({ "a": "b\nc\n" }), "a: | # why\n  b\n  c\n");
    check("a: | # why\n  b\n  # c\nd: 1\n", json!({ "a": "x" }), "a: x # why\nd: 1\n");
    check("a: x\n   # why\n", json!({ "a": "b\nc" }), "a: \"b\\nc\"\n   # why\n");
}

#[test]
fn an_alias_or_inherited_key_is_overridden_in_place() {
    let text = "a: &x { k: 1 }\nb: *x\nc:\n  <<: *x\n";
    check(text, json!({ "b.k": 2, "c.k": 3 }), "a: &x { k: 1 }\nb:\n  k: 2\nc:\n  <<: *x\n  k: 3\n");
}

#[test]
fn what_cannot_be_done_is_refused_with_the_cause() {
    let cases = [
        ("a: &x 1\nb: *x\n", "a", "by hand"),
        ("a: [", "a", "not valid YAML"),
        ("a: 1\na: 3\n", "a", "not valid YAML"),
        ("- a\n", "a", "not a map of settings"),
        ("a: 1\n", "a.b", "`a` is not a map"),
        ("", "a..b", "does not name a setting"),
    ];
    for (text, key, cause) in cases {
        let error = try_edit(text, json!({ key: 2 })).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

fn any_value() -> impl Strategy<Value = Value> {
    let text = prop_oneof!["[a-c]{1,3}", "a[ -~]{0,8}", "[a \n#:'\"-]{0,8}", "[ -~]{0,5}", "(?s).{0,4}"];
    let leaf = prop_oneof![
        6 => text.prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => (0..1000).prop_map(|cents| json!(f64::from(cents) / 100.0)),
        1 => any::<Option<bool>>().prop_map(|flag| json!(flag)),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::btree_map("name|command|[a-c]|[ -~]{1,3}", inner, 0..4)
                .prop_map(|map| json!(map)),
        ]
    })
}

fn any_change() -> impl Strategy<Value = (String, Value)> {
    let key =
        "gates|setup|review\\.(inBrowser|a)|tiers\\.(base|cheap)|agents\\.(host|mine)|pricing\\.gpt-4\\.1";
    (key, prop_oneof![4 => any_value(), 1 => Just(Value::Null)])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_series_of_edits_reads_back(
        start in prop::sample::select(vec!["", SAMPLE, GATES, UNUSUAL]),
        changes in prop::collection::vec(any_change(), 1..8),
    ) {
        let mut text = format!("# header\n{start}");
        let mut expected = read(&text).unwrap();
        for (key, value) in changes {
            set(&mut expected, &key, &value).unwrap();
            let edited = try_edit(&text, json!({ key: value }));
            prop_assert!(edited.is_ok(), "{edited:?} for\n{text}");
            text = edited.unwrap();
            prop_assert!(same(&read(&text).unwrap(), &expected));
            prop_assert!(text.starts_with("# header\n"));
        }
    }

    /// The settings form sends every gate back, without the values that are the default.
    #[test]
    fn editing_one_gate_or_adding_one_keeps_every_other_line(
        spellings in prop::collection::vec(prop::sample::select(GATE_SPELLINGS), 1..5),
        edited in 0..5usize,
        ending in prop::sample::select(vec!["\n", "\r\n"]),
    ) {
        let written = spellings.iter().enumerate().map(|(index, gate)| gate.replace("NAME", &format!("gate{index}")));
        let text = format!("# header\ngates:\n{}# footer\n", String::from_iter(written)).replace('\n', ending);
        let mut gates = crate::parse(&text).unwrap().gates;
        match gates.get_mut(edited) {
            Some(gate) => gate.paths = vec!["web".to_owned()],
            None => gates.push(api::config::Gate::new("new".to_owned(), "make\nmake docs".to_owned())),
        }

        let changes = [("gates".to_owned(), api::config::Gate::as_written(&gates))].into();
        let changed = crate::change(&text, &changes).unwrap();

        prop_assert_eq!(crate::parse(&changed).unwrap().gates, gates);
        let may_change = |line: &&str| line.contains(&format!("{{ name: gate{edited}"));
        let mut after = changed.split_inclusive('\n');
        for line in text.split_inclusive('\n').filter(|line| !may_change(line)) {
            prop_assert!(after.any(|kept| kept == line), "{line:?} is gone from\n{changed}");
        }
    }

    #[test]
    fn a_renamed_gate_keeps_its_lines_when_the_one_above_is_removed(
        spellings in prop::sample::subsequence(GATE_SPELLINGS, 2).prop_shuffle(),
    ) {
        let text = format!("gates:\n{}{}", spellings[0].replace("NAME", "gone"), spellings[1].replace("NAME", "old"));
        let mut gates = crate::parse(&text).unwrap().gates.split_off(1);
        gates[0].name = "new".to_owned();

        let changed = crate::change(&text, &[("gates".to_owned(), api::config::Gate::as_written(&gates))].into()).unwrap();

        let expected = spellings[1].replace("NAME", "new");
        prop_assert!(changed.replace('\'', "").contains(&expected.replace('\'', "")), "{changed}");
    }
}

const GATE_SPELLINGS: &[&str] = &[
    "  - name: NAME\n    command: npm test\n    timeoutSeconds: 900 # as the default\n",
    "  # Two steps.\n  - name: NAME\n    command: |\n      set -e\n      make test\n    retries: 1\n",
    "  - name: NAME\n    command: >-\n      cargo test\n      --locked\n",
    "  - name: 'NAME'\n    command: true # for now\n",
    "  - command: [sleep, 1]\n    name: NAME\n\n",
    "  - { name: NAME, command: \"make\", retries: 1 } # inline\n",
];
