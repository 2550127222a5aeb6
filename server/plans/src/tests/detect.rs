//! Telling formats apart, however their files were saved.

use super::*;

const STEPS: &str = "{\n    \"steps\": [{\"id\": \"A\", \"summary\": \"Write\"}]\n}";

fn examples() -> [(&'static str, Vec<PlanFile>); 10] {
    let misnamed = |text| folder(&[("tasks.json", text)]);
    [
        ("steps", misnamed(STEPS)),
        ("kodr", misnamed(kodr::PLAN)),
        ("taskmaster", misnamed(taskmaster::PLAN)),
        ("speckit", misnamed(speckit::PLAN)),
        ("beads", misnamed(beads::PLAN)),
        ("markdown", misnamed(checklists::KIRO)),
        ("csv", misnamed(tracker::JIRA)),
        ("cursor", misnamed(cursor::PLAN)),
        ("ralph", misnamed(ralph::PLAN)),
        ("task-folder", folder(&task_folder::FILES)),
    ]
}

#[test]
fn content_decides_the_format() {
    for (format, files) in examples() {
        assert_eq!(read(&files).unwrap().format, format);
    }
}

#[test]
fn a_byte_order_mark_crlf_and_tabs_change_nothing() {
    for (format, mut files) in examples() {
        let plain = read(&files).unwrap();
        for file in &mut files {
            file.content = format!("\u{feff}{}", file.content.replace('\n', "\r\n").replace("    ", "\t"));
        }
        let mut saved = read(&files).unwrap();
        // A task file's prose is kept as written.
        saved.steps.iter_mut().for_each(|step| step.objective = step.objective.replace('\t', "    "));
        assert_eq!(saved, plain, "{format}");
    }
}

#[test]
fn no_break_spaces_change_nothing() {
    for (format, mut files) in examples() {
        let plain = read(&files).unwrap();
        files.iter_mut().for_each(|file| file.content = file.content.replace(' ', "\u{a0}"));
        assert_eq!(read(&files).unwrap(), plain, "{format}");
    }
}

#[test]
fn the_usual_name_picks_the_plan_of_a_folder() {
    let files =
        [("old.md", speckit::PLAN), ("tasks.md", speckit::PLAN), ("spec.md", "# Spec"), ("x.json", "{")];
    let plan = read(&folder(&files)).unwrap();
    assert_eq!(plan.warnings[0], "The folder holds other plans, which were not read: old.md.");
}

#[test]
fn a_folder_with_two_equal_plans_is_refused() {
    let error = read(&folder(&[("a/tasks.md", speckit::PLAN), ("b/tasks.md", speckit::PLAN)])).unwrap_err();
    assert!(error.to_string().contains("several plans: a/tasks.md, b/tasks.md"), "{error}");
}

#[test]
fn what_is_no_plan_is_refused_with_the_cause() {
    for (text, cause) in [
        ("", "has nothing to import"),
        ("[1]", "no format that can be imported"),
        ("## T5 is a model\n- Buy milk", "no format that can be imported"),
        ("{\n\"tasks\": [,]}", "line 2"),
        ("```json\n{\n\"tasks\": [,]}\n```", "line 3"),
        ("// Mine\n{}", "no comments"),
        (r#"{"tasks": []}"#, "reads as taskmaster, but has no task"),
    ] {
        let error = refusal(text);
        assert_eq!(error.code, ErrorCode::InvalidPlan);
        assert!(error.detail.contains(cause), "{error}");
    }
}

#[test]
fn only_visible_text_files_are_candidates() {
    let names = ["a/Tasks.MD", ".beads/issues.jsonl", "beads.db", "a/._plan.md"];
    assert_eq!(names.map(PlanFile::is_candidate), [true, true, false, false]);
}

#[test]
fn a_plan_may_be_pasted_in_its_code_fence() {
    assert_eq!(pasted(format!("```json\n{STEPS}\n```\n")), pasted(STEPS));
    assert_eq!(pasted("```\n- [ ] T1 Code\n```\n- [ ] T2 Work\n```\ncode\n```").ids(), ["T2"]);
}

#[test]
fn only_text_that_no_reader_takes_is_not_understood() {
    let is_not_understood = |text| matches!(read(&folder(&[("", text)])), Err(ReadError::NotUnderstood(_)));
    for text in [
        "Let members borrow books.",
        "# Loans\n## 1. Goal\nLend books.\n## 2. Design\n## Acceptance criteria\n- [ ] It lends",
        "## Steps to reproduce\n1. Open it\n2. Wait",
        "name,price\nTea,3",
        r#"{"epics": []}"#,
        r#"{"tasks": [{"name": "No id"}]}"#,
        "{\"todo\": \"One\"}\n{\"todo\": \"Two\"}",
        include_str!("report.md"),
    ] {
        assert!(is_not_understood(text), "{text}");
    }
    for text in [" \n", "PK\u{3}\0\0", "{\"tasks\": [,]}", r#"{"steps": []}"#, "Issue key,Summary\n"] {
        assert!(matches!(read(&folder(&[("", text)])), Err(ReadError::Refused(_))), "{text}");
    }
}

#[test]
fn a_list_in_another_file_does_not_compete_with_the_plan() {
    let list = "- [ ] Read the design";
    for (name, text, format) in
        [("mine.md", speckit::PLAN, "speckit"), ("tasks.md", checklists::KIRO, "markdown")]
    {
        let plan = read(&folder(&[("README.md", list), ("plan.md", list), (name, text)])).unwrap();
        assert_eq!(plan.format, format);
        assert_eq!(
            plan.warnings[0],
            "The folder holds other plans, which were not read: README.md, plan.md."
        );
    }
}

#[test]
fn utf_16_gives_the_same_text_and_other_encodings_are_refused() {
    let units = || "\u{feff}- [ ] Café".encode_utf16();
    let little: Vec<_> = units().flat_map(u16::to_le_bytes).collect();
    let big: Vec<_> = units().flat_map(u16::to_be_bytes).collect();
    for bytes in [&little, &big, "- [ ] Café".as_bytes()] {
        assert_eq!(decode("a.md".into(), bytes).unwrap().content, "- [ ] Café");
    }
    let error = decode("a.csv".into(), b"Caf\xe9;Done").unwrap_err();
    assert!(error.detail.starts_with("a.csv is not readable as text. Save it as UTF-8"), "{error}");
}
