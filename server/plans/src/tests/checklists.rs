//! Markdown with checkboxes, as Kiro, OpenSpec, Conductor and people write it.

use domain::board::import::import;
use domain::graph::Graph;
use proptest::prelude::*;

use super::*;

pub(super) const KIRO: &str = "# Implementation Plan

- [x] 1. Model the shelves
    - Add a table
    - _Requirements: 1.1, 2.2_

- [-] 2. Lend books
- [ ] 2.1 Record loans
- [ ]* 2.2 Test fines
- [ ] 3. Report
";

#[test]
fn dotted_numbers_nest_and_bullets_are_details() {
    let plan = pasted(KIRO);
    assert_eq!((plan.ids(), plan.finished()), (vec!["1", "2", "2.1", "2.2", "3"], vec!["1"]));
    assert_eq!((plan.parent_of("2.1"), plan.parent_of("2.2")), (Some("2"), Some("2")));
    assert_eq!(plan.edges(), "1~2 2.1~2.2 2~3");
    assert_eq!(plan.step("1").objective, "Model the shelves\n\n- Add a table\n- _Requirements: 1.1, 2.2_");
    assert_eq!(plan.step("2.2").objective, "Test fines\n\nThis task is optional.");
    assert!(plan.warnings.is_empty());
}

#[test]
fn boxes_without_ids_nest_and_are_named_by_their_titles() {
    let plan = pasted(
        "* [ ] Loans\n\t+ [X] Test it\n\t+ [ ] Ship\n- Fines\n  1. [ ] Test it\n[ ] 3 retries\n☐ UTF-8 names",
    );
    assert_eq!(plan.ids(), ["loans", "test-it", "ship", "fines", "1", "3-retries", "utf-8-names"]);
    assert_eq!((plan.parent_of("ship"), plan.parent_of("1")), (Some("loans"), Some("fines")));
    assert_eq!((plan.finished(), plan.objective.as_str()), (vec!["test-it"], "Plan: Loans"));
}

#[test]
fn a_repeated_title_or_number_is_another_task() {
    let plan = pasted("## Loans\n- [ ] 1. Build\n- [ ] Test\n## Fines\n### API\n- [ ] 1. Design\n- [ ] Test");
    assert_eq!(plan.ids(), ["1", "test", "design", "test-2"]);
    assert_eq!(plan.step("test-2").objective, "Test\n\nPart of: Fines › API");
}

#[test]
fn a_title_loses_its_marks_but_not_its_words() {
    for (line, title) in [
        ("- [ ] **1.1 Lint** `**` in src/**/*.rs", "Lint `**` in src/**/*.rs"),
        ("- [x] Task: Lend books 1e23d87", "Lend books"),
        ("- [ ] **US-12:** [Web] Lend books", "[Web] Lend books"),
        ("- [ ] 2.1 (P) Lend books", "Lend books"),
        ("- [ ] Show a ✅ when done", "Show a ✅ when done"),
        ("## [~] Lend books", "Lend books"),
    ] {
        assert_eq!(api::text::title(&pasted(line).steps[0].objective), title);
    }
}

#[test]
fn criteria_are_not_tasks() {
    let plan = pasted(
        "- [ ] Lend\n  - Acceptance criteria:\n    - [ ] It lends\n\n## Success Criteria\n- [ ] Members are happy",
    );
    assert_eq!(plan.ids(), ["lend"]);
    assert_eq!(plan.step("lend").acceptance, ["It lends"]);
    assert_eq!(plan.acceptance, ["Members are happy"]);
}

#[test]
fn the_boxes_under_a_task_heading_are_its_procedure() {
    let plan = pasted(
        "# Loans\n### Task 1: Model\n- [x] **Step 1: Write a test**\n- [x] **Step 2: Commit**\n\
         ### Task 2: Lend\n- [ ] **Step 1: Write a test**\n\n```sh\nmake\n```",
    );
    assert_eq!((plan.ids(), plan.finished()), (vec!["1", "2"], vec!["1"]));
    assert!(plan.step("2").objective.ends_with("```sh\nmake\n```"));
}

#[test]
fn a_phase_without_boxes_is_a_task_and_a_listed_one_adds_details() {
    let plan = pasted("## Phase 1: Shelves\n- [ ] Model\n## Phase 2: Loans\nLend books.");
    assert_eq!(plan.ids(), ["model", "phase-2"]);
    let plan = pasted("- [x] Task 1: Model\n- [ ] Task 2: Lend\n## Task 2: Lend\nFor a week.");
    assert_eq!(plan.ids(), ["1", "2"]);
    assert_eq!(plan.step("2").objective, "Lend\n\nFor a week.");
}

#[test]
fn a_note_names_prerequisites_by_number() {
    for (note, edges) in [
        ("_Depends: 1.1, 1.3_", "1.1>2 1.3>2"),
        ("Depends on tasks 1.1-1.3", "1.1>2 1.2>2 1.3>2"),
        ("**Blocked by:** Task 1.2 (the model) and Task 1.3", "1.2>2 1.3>2"),
        ("It depends on 3 services and on version 1.1", ""),
    ] {
        let plan =
            pasted(format!("- [ ] 1.1 (P) A\n- [ ] 1.2 (P) B\n- [ ] 1.3 (P) C\n- [ ] 2. (P) D\n  - {note}"));
        assert_eq!((plan.edges().as_str(), plan.warnings.len()), (edges, 0), "{note}");
    }
}

#[test]
fn one_id_by_chance_does_not_hide_a_checklist() {
    assert_eq!(pasted("- [ ] Buy milk\n- [ ] T5 model support\n- [ ] Lend books").steps.len(), 3);
}

#[test]
fn an_open_comment_is_named() {
    let plan = pasted("- [ ] One\n<!--\n- [ ] Two");
    assert_eq!(plan.warnings[0], "line 2: this comment is never closed, so no task below it was read.");
}

proptest! {
    #[test]
    fn any_nesting_and_notes_give_tasks_that_can_all_finish(
        tasks in prop::collection::vec((0..3_usize, prop::option::of(0..8_usize)), 1..8)
    ) {
        let line = |(id, &(depth, after)): (usize, &(usize, Option<usize>))| {
            let note = after.map(|other| format!("(depends on {other})")).unwrap_or_default();
            format!("{}- [ ] {id}. Work {note}\n", "  ".repeat(depth))
        };
        let plan = pasted(tasks.iter().enumerate().map(line).collect::<String>());
        let imported = import(&mut empty_board(), plan, "/repo", &[], false, &domain::BaseBranch::USUAL).unwrap();
        let prerequisites = imported.edges.iter().map(|edge| (edge.from, edge.to));
        let parts = imported.tasks.iter().map(|task| (task.id, task.parent_id.unwrap()));
        prop_assert_eq!(imported.tasks.len(), tasks.len());
        prop_assert_eq!(Graph::new(prerequisites.chain(parts)).cycle(), None);
    }

    #[test]
    fn no_line_is_lost(lines in prop::collection::vec((0..3_usize, 0..OPENINGS.len()), 1..14)) {
        let line = |(number, &(depth, opening)): (usize, &(usize, usize))| {
            format!("{}{}\n", "  ".repeat(depth), OPENINGS[opening].replace('@', &format!("w{number}w")))
        };
        let text: String = lines.iter().enumerate().map(line).collect();
        let has_no_duplicate = |plan: &Plan| !plan.warnings.concat().contains("duplicate id");
        if let Some(plan) = read(&folder(&[("", &text)])).ok().filter(has_no_duplicate) {
            let kept = format!("{plan:?}");
            prop_assert!((0..lines.len()).all(|number| kept.contains(&format!("w{number}w"))), "{text}\n{kept}");
        }
    }
}

const OPENINGS: [&str; 14] = [
    "# @",
    "## @ steps",
    "## @ acceptance criteria",
    "### Task 1: @",
    "### Phase 2: @",
    "### T1 @",
    "- [ ] T1 @",
    "- [ ] @",
    "- [x] 1.1 @",
    "- [ ] Task 1: @",
    "- @",
    "1. @",
    "@:",
    "@",
];
