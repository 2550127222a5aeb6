//! Conversations with the Planner, with and without a model.

use api::{ErrorCode, Speaker, SpecEdit, SpecField};

use super::*;

fn rust() -> Inferred {
    Inferred { languages: vec!["Rust".into()], frameworks: vec!["none".into()], warnings: Vec::new() }
}

fn answered(inferred: &Inferred, answers: &[&str]) -> Session {
    let mut session = Session::open("s".into(), "/repo", inferred, false, 0);
    for answer in answers {
        session.add_user_message(answer, &[], 0).unwrap();
        session.answer_by_rule(0);
    }
    session
}

#[test]
fn the_rules_ask_for_each_missing_field_and_build_the_spec() {
    let answers = ["Add a CSV export", "Go, SQL ", "None", "Quotes commas, and quotes\n\nHas a header"];
    let readiness = [0, 1, 2, 3].map(|count| answered(&Inferred::default(), &answers[..count]).view().ready);
    assert_eq!(readiness, [false, false, false, true]);
    let spec = answered(&Inferred::default(), &answers)
        .submit(api::Submission { confirm: false, version: None })
        .unwrap();
    assert_eq!((&*spec.workspace, &*spec.objective), ("/repo", "Add a CSV export"));
    assert_eq!([spec.languages, spec.frameworks], [vec!["Go", "SQL"], vec!["None"]]);
    assert_eq!(spec.acceptance_criteria, ["Quotes commas, and quotes", "Has a header"]);
}

#[test]
fn a_field_is_marked_as_inferred_until_it_is_changed() {
    let mut session = answered(&rust(), &[]);
    let marked = |session: &Session| {
        session
            .view()
            .checklist
            .into_iter()
            .filter(|item| item.auto_inferred)
            .map(|item| item.field)
            .collect::<Vec<_>>()
    };
    assert_eq!(marked(&session), [SpecField::Languages, SpecField::Frameworks]);
    session.edit(SpecEdit::typed(SpecField::Frameworks, "Axum"));
    assert_eq!(marked(&session), [SpecField::Languages]);
}

#[test]
fn blank_entries_do_not_satisfy_the_checklist() {
    let mut session = answered(&rust(), &["Do it"]);
    session.edit(SpecEdit::typed(SpecField::Languages, " , "));
    let refusal = session.submit(api::Submission { confirm: true, version: None }).unwrap_err();
    assert!(refusal.code == ErrorCode::NotReady && refusal.detail.contains("lacks languages"), "{refusal}");
}

#[test]
fn under_ten_words_with_no_criteria_needs_confirming() {
    let code = |answers: &[&str]| {
        answered(&rust(), answers)
            .submit(api::Submission { confirm: false, version: None })
            .err()
            .map(|error| error.code)
    };
    assert_eq!(code(&["1 2 3 4 5 6 7 8 9", "skip"]), Some(ErrorCode::ConfirmMinimal));
    assert_eq!(code(&["1 2 3 4 5 6 7 8 9 10", "skip"]), None);
    assert_eq!(code(&["Fix it", "The test passes"]), None);
    assert!(answered(&rust(), &["Fix it"]).submit(api::Submission { confirm: true, version: None }).is_ok());
}

#[test]
fn a_model_fills_fields_but_not_the_workspace_or_readiness() {
    let mut session = answered(&Inferred::default(), &[]);
    let reply = r#"Sure {ok}: ```json
        {"message": "All set", "ready": true, "fields": {"objective": "Export", "workspace": "/etc", "languages": []}}```"#;
    session.take_reply(reply, &session.clone(), 0).unwrap();
    let view = session.view();
    assert_eq!(
        (&*view.task_spec.workspace, &*view.task_spec.objective, view.ready),
        ("/repo", "Export", false)
    );
    assert_eq!(
        view.messages.last().map(|last| (last.speaker, &*last.text)),
        Some((Speaker::Planner, "All set"))
    );

    for malformed in [
        "Hello",
        r#"{"message": ""}"#,
        r#"{"message": "Hi", "fields": {"objective": "New", "languages": 3}}"#,
    ] {
        assert!(session.take_reply(malformed, &session.clone(), 0).is_err(), "{malformed}");
        assert_eq!(session.view(), view);
    }
}

#[test]
fn the_model_is_named_or_follows_the_key_that_is_set() {
    let choose = |set: &[(&str, &str)]| {
        let choice = ModelChoice::from_variables(|name| {
            set.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned())
        });
        choice.map(|choice| choice.map(|choice| format!("{}: {}", choice.provider, choice.model)))
    };
    assert_eq!(choose(&[("OPENAI_API_KEY", "")]), Ok(None));
    assert_eq!(choose(&[("ANTHROPIC_API_KEY", "k")]), Ok(Some("anthropic: claude-haiku-4-5".into())));
    assert_eq!(choose(&[("PLANNER_MODEL", "ollama/org/small:1b")]), Ok(Some("ollama: org/small:1b".into())));
    assert!(choose(&[("PLANNER_MODEL", "gemini/flash")]).unwrap_err().contains("GEMINI_API_KEY"));
    assert!(choose(&[("PLANNER_MODEL", "flash")]).unwrap_err().contains("PROVIDER/MODEL"));
    assert!(choose(&[("PLANNER_BASE_URL", "http://localhost"), ("OPENAI_API_KEY", "k")]).is_err());
}
