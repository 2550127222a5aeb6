//! Telling formats apart, however their files were saved.

use super::*;

const STEPS: &str = "{\n    \"steps\": [{\"id\": \"A\", \"summary\": \"Write\"}]\n}";

fn examples() -> [(&'static str, Vec<PlanFile>); 6] {
    let misnamed = |text| folder(&[("tasks.json", text)]);
    [
        ("steps", misnamed(STEPS)),
        ("kodr", misnamed(kodr::PLAN)),
        ("taskmaster", misnamed(taskmaster::PLAN)),
        ("speckit", misnamed(speckit::PLAN)),
        ("beads", misnamed(beads::PLAN)),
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
fn the_usual_name_picks_the_plan_of_a_folder() {
    let files =
        [("old.md", speckit::PLAN), ("tasks.md", speckit::PLAN), ("spec.md", "# Spec"), ("x.json", "{")];
    let plan = read(&folder(&files)).unwrap();
    assert_eq!(plan.warnings, ["The folder holds other plans, which were not read: old.md."]);
}

#[test]
fn a_folder_with_two_equal_plans_is_refused() {
    let error = read(&folder(&[("a/tasks.md", speckit::PLAN), ("b/tasks.md", speckit::PLAN)])).unwrap_err();
    assert!(error.detail.contains("several plans: a/tasks.md, b/tasks.md"), "{error}");
}

#[test]
fn what_is_no_plan_is_refused_with_the_cause() {
    for (text, cause) in [
        ("", "no format that can be imported"),
        ("[1]", "no format that can be imported"),
        ("## T5 is a model\n- [ ] Buy milk", "no format that can be imported"),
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
