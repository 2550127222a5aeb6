//! The settings form changes only what was edited.

use api::{Changes, ConfigFile};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::form::{Form, Row, Texts};
use super::rebase::Edits;
use crate::server_fns::Settings;

fn form_of(config: Value) -> Form {
    let config = serde_json::from_value(config).unwrap();
    Form::of(&Settings::from(ConfigFile { config, version: String::new(), validation: Vec::new() }).config)
}

fn saved() -> Form {
    form_of(json!({
        "agents": {"mine": {"command": ["agent", "{prompt}"], "env": {"MODE": "ci"}}},
        "gates": [{"name": "test", "command": "[ -f ok ]"}],
        "setup": ["npm ci", ["make", "deps"]],
    }))
}

fn type_in(texts: &mut Texts, key: &str, text: &str) {
    texts.insert(key.to_owned(), text.to_owned());
}

#[test]
fn only_what_was_edited_is_a_change() {
    let mut form = saved();
    assert_eq!(form.changes(&saved()), Changes::new());

    type_in(&mut form.texts, "execution.maxAttempts", " 5 ");
    type_in(&mut form.texts, "preview.command", r#""$HOME/serve""#);
    type_in(&mut form.agents[0].texts, "name", "ours");

    let renamed = json!({"command": ["agent", "{prompt}"], "env": {"MODE": "ci"}});
    assert_eq!(
        json!(form.changes(&saved())),
        json!({"agents.mine": null, "agents.ours": renamed, "execution.maxAttempts": 5, "preview.command": r#""$HOME/serve""#})
    );
}

#[test]
fn an_edit_on_disk_wins_and_other_edits_stay() {
    let (mut edits, mut on_disk) = (Edits { base: saved(), form: saved() }, saved());
    type_in(&mut edits.form.texts, "execution.maxAttempts", "5");
    type_in(&mut edits.form.texts, "budget.taskUsd", "2");
    type_in(&mut on_disk.texts, "execution.maxAttempts", "9");

    let lost = edits.rebase(on_disk.clone());

    assert_eq!(json!(edits.form.changes(&on_disk)), json!({"budget.taskUsd": 2}));
    assert!(matches!(&lost[..], [only] if only.ends_with("You had typed: 5")), "{lost:?}");
}

#[test]
fn an_edited_gate_and_a_new_one_outlast_a_gate_that_the_file_has_gained() {
    let mut edits = Edits { base: saved(), form: saved() };
    type_in(&mut edits.form.gates[0].texts, "command", "make test");
    edits.form.gates.push(Row { id: 1, texts: Texts::from([("name".into(), "docs".into())]) });
    let gates =
        json!([{"name": "lint", "command": "a"}, {"name": "test", "command": "[ -f ok ]", "retries": 3}]);

    assert!(edits.rebase(form_of(json!({"gates": gates}))).is_empty());

    let expected = json!([
        {"name": "lint", "command": "a"},
        {"name": "test", "command": "make test", "retries": 3},
        {"name": "docs", "command": ""},
    ]);
    assert_eq!(json!(edits.form.changes(&edits.base)), json!({"gates": expected}));
}

#[test]
fn nothing_is_unsaved_once_the_file_has_an_added_gate() {
    let texts = Texts::from([("name".into(), "docs".into()), ("command".into(), "make docs".into())]);
    let sent = Form { gates: vec![Row { id: 0, texts }], ..form_of(json!({})) };
    let mut edits = Edits { base: sent.clone(), form: sent };

    edits.rebase(form_of(json!({"gates": [{"name": "docs", "command": "make docs"}]})));

    assert!(edits.form == edits.base);
}

fn any_command() -> impl Strategy<Value = Value> {
    let word = || prop_oneof![r#"[ a1\[\]{}"\\,#\t\r\n]{0,10}"#, r#""[ a]{0,3}"|\["a"\]|true"#];
    prop_oneof![word().prop_map(Value::from), prop::collection::vec(word(), 1..3).prop_map(Value::from)]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_edit_sends_the_commands_beside_it_as_they_were(gate in any_command(), setup in any_command()) {
        let saved = form_of(json!({"gates": [{"name": "test", "command": gate}], "setup": [setup]}));
        let mut form = saved.clone();
        type_in(&mut form.gates[0].texts, "retries", "2");
        type_in(&mut form.texts, "setup", &format!("{}\nmake", saved.texts["setup"]));

        let expected = json!({"gates": [{"name": "test", "command": gate, "retries": 2}], "setup": [setup, "make"]});
        prop_assert_eq!(json!(form.changes(&saved)), expected);
    }
}
