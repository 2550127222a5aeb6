//! Spec Kit's `tasks.md`.

use super::*;

pub(super) const PLAN: &str = "# Tasks: Albums

Sort photos.

## Phase 1: Setup
- [x] T001 Make the project
- [ ] T002 [P] [US1] Add the model
    - Acceptance: it saves
- [ ] T003 [P] Add the store
- [ ] Not a task
```
- [ ] T900 An example
```
<!--
- [ ] T901 A comment
-->
## Phase 2: Screens
- [ ] T004 [P] Show albums (depends on T002)
";

#[test]
fn a_run_of_parallel_tasks_in_one_phase_is_a_group() {
    let plan = pasted(PLAN);
    assert_eq!(plan.ids(), ["T001", "T002", "T003", "T004"]);
    assert_eq!(plan.edges(), "T001~T002 T001~T003 T002>T004 T003~T004");
    assert_eq!(plan.finished(), ["T001"]);
}

#[test]
fn a_task_keeps_its_body_and_phase_but_not_its_labels() {
    let plan = pasted(PLAN);
    assert!(plan.objective.starts_with("Tasks: Albums\n\nSort photos."));
    assert_eq!(
        plan.step("T002").objective,
        "Add the model\n\n- Acceptance: it saves\n\nPart of: Phase 1: Setup"
    );
    assert_eq!(plan.step("T002").acceptance, ["it saves"]);
}

#[test]
fn a_note_names_prerequisites_and_ranges() {
    let earlier: String = (1..=4).map(|number| format!("- [ ] T00{number} [P] Work\n")).collect();
    for (note, edges) in [
        ("(depends on T001–T003)", "T001>T009 T002>T009 T003>T009"),
        ("(depends on T002-004)", "T002>T009 T003>T009 T004>T009"),
        ("**Depends on**: T1 and T004. Like T002.", "T001>T009 T004>T009"),
        ("(depends on T001, not on T002)", "T001>T009"),
        ("(depends on T001; T002 may follow)", "T001>T009"),
        ("(after T003)", "T003>T009"),
        ("like T003", ""),
    ] {
        assert_eq!(pasted(format!("{earlier}- [ ] T009 [P] Last {note}")).edges(), edges, "{note}");
    }
}

#[test]
fn a_priority_is_not_the_parallel_mark() {
    let plan = pasted("- [ ] **T1.1** [P1] One\n - [X] **T1.10** [P1] Two");
    assert_eq!(plan.edges(), "T1.1~T1.10");
    assert_eq!(plan.step("T1.10").objective, "Two");
}

#[test]
fn an_inferred_edge_never_contradicts_a_stated_one() {
    let plan = pasted("- [ ] T1 One (depends on T3)\n- [ ] T2 Two\n- [ ] T3 Three");
    assert_eq!(plan.edges(), "T3>T1 T2~T3");
}

#[test]
fn headings_are_the_tasks_of_a_file_without_task_checkboxes() {
    let plan = pasted(
        "## Phase 1\n### T001: One\n- [x] a\n- [x] b\n### T002 — Two\n- [x] a\n- [ ] b\n\
         ### T003: Three\n- **Status:** Done\n### T004: Four\n**Depends**: T001\n#### Acceptance\n- works\n\
         ## Notes\n- [x] unrelated",
    );
    assert_eq!(plan.finished(), ["T001", "T003"]);
    assert_eq!(plan.edges(), "T001~T002 T002~T003 T001>T004 T002~T004 T003~T004");
    assert_eq!(plan.step("T004").acceptance, ["works"]);
}

#[test]
fn beside_checkboxes_a_heading_adds_details() {
    let plan = pasted("### T0: Setup\n- [ ] T1 One\n- [ ] T2 Two\n### T2: Two\n- **Dependencies:** T1");
    assert_eq!(plan.ids(), ["T1", "T2"]);
    assert_eq!(plan.edges(), "T1>T2");
}

#[test]
fn an_open_code_fence_is_named() {
    let plan = pasted("- [ ] T1 One\n```\n- [ ] T2 Two");
    assert_eq!(plan.warnings, ["line 2: this code fence is never closed, so no task below it was read."]);
}

#[test]
fn what_is_not_a_task_is_kept_in_the_overview_or_named() {
    let plan = pasted(format!("{PLAN}## Notes\nKeep the old albums."));
    assert!(plan.objective.contains("- [ ] Not a task"), "{}", plan.objective);
    assert!(plan.objective.ends_with("## Notes\nKeep the old albums."), "{}", plan.objective);
    assert_eq!(
        plan.warnings,
        [
            "line 10: a checkbox without an id like T001 is not a task. Its text is in the plan's overview.",
            "line 14: an HTML comment was left out.",
        ]
    );
}
