//! `plan.md` beside task files.

use super::*;

pub(super) const FILES: [(&str, &str); 4] = [
    ("plan.md", "---\nstatus: draft\n---\n# Themes\n\nAdd a dark theme.\n\n## Risks\n\n- Low contrast\n"),
    ("task-10-docs.md", "---\nid: docs\ntitle: Docs\ndepends_on: 01, task-02-switch.md\n---\n"),
    ("task-01-tokens.md", "---\nid: 01\ntitle: Tokens\nstatus: Complete\ndepends_on: None\n---\n"),
    (
        "task-02-switch.md",
        "---\nid: switch\ndepends_on:\n    - 01\n---\n# The switch\n\n## Acceptance\n\n1. It is\n    kept\n2. It shows\n",
    ),
];

fn read(files: &[(&str, &str)]) -> Plan {
    crate::read(&folder(files)).unwrap()
}

#[test]
fn a_reference_is_an_id_or_a_file_name_in_a_list_or_not() {
    let plan = read(&FILES);
    assert_eq!(plan.edges(), "01>switch 01>docs switch>docs");
    assert_eq!(plan.finished(), ["01"]);
    assert!(plan.warnings.is_empty());
}

#[test]
fn prose_gives_the_objective_the_risks_and_the_acceptance() {
    let plan = read(&FILES);
    assert!(plan.objective.starts_with("Themes\n\nAdd a dark theme."));
    assert_eq!(plan.notes["risks"], json!(["Low contrast"]));
    assert_eq!(plan.step("switch").acceptance, ["It is kept", "It shows"]);
}

#[test]
fn broken_front_matter_is_named_and_still_read() {
    let plan = read(&[
        ("task-01-a.md", "# No front matter"),
        ("task-02-b.md", "---\nid: b\ntitle: Editor: rows\ndepends_on: [task-01-a]\n---\n"),
        ("task-03-c.md", "---\nid: c\ndepends_on: [b\n\n# Never closed"),
    ]);
    assert_eq!(plan.edges(), "task-01-a>b b>c");
    assert_eq!(plan.step("b").objective, "Editor: rows");
    let places: Vec<_> = plan.warnings.iter().map(|warning| warning.split_once(':').unwrap().0).collect();
    assert_eq!(
        places,
        ["task-01-a.md", "task-02-b.md, line 3", "task-03-c.md, line 1", "task-03-c.md, line 3"]
    );
}

#[test]
fn a_task_that_states_nothing_waits_for_the_wave_before() {
    let plan = read(&[
        ("task-1.md", "---\nid: a\nwave: 1\n---\n"),
        ("task-2.md", "---\nid: b\nwave: 1\n---\n"),
        ("task-3.md", "---\nid: c\nwave: 2\n---\n"),
        ("task-4.md", "---\nid: d\nwave: 2\ndepends_on: []\n---\n"),
    ]);
    assert_eq!(plan.edges(), "a~c b~c");
}

fn backlog_task(id: &str, keys: &str) -> String {
    format!("---\nid: {id}\ntitle: Work\ncreated_date: '2026-01-05'\n{keys}\n---\n")
}

#[test]
fn a_backlog_task_has_a_parent_and_criteria_without_markers() {
    let loans = backlog_task("TASK-1.1", "dependencies: []\nparent_task_id: TASK-1")
        + "## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [x] #1 It lends\n- [ ] #2 It fines\n<!-- AC:END -->\n";
    let plan = read(&[
        ("task-1 - Library.md", &backlog_task("TASK-1", "dependencies: []")),
        ("task-1.1 - Loans.md", &loans),
        (
            "task-1.10 - Fines.md",
            &backlog_task("TASK-1.10", "dependencies: [task-1.1]\nparent_task_id: task-1"),
        ),
    ]);
    assert_eq!((plan.parent_of("TASK-1.1"), plan.parent_of("TASK-1.10")), (Some("TASK-1"), Some("TASK-1")));
    assert_eq!(plan.edges(), "TASK-1.1>TASK-1.10");
    assert_eq!(plan.step("TASK-1.1").acceptance, ["It lends", "It fines"]);
    assert!(!plan.step("TASK-1.1").objective.contains("<!--"));
}

#[test]
fn a_backlog_includes_its_completed_tasks_but_not_its_archive() {
    let plan = read(&[
        ("backlog/archive/tasks/task-3 - Old.md", &backlog_task("task-3", "dependencies: []")),
        ("backlog/completed/lib-1 - Shelves.md", &backlog_task("LIB-1", "status: Done\ndependencies: []")),
        ("backlog/tasks/lib-2 - Loans.md", &backlog_task("LIB-2", "dependencies: [task-1]")),
        ("backlog/tasks/idea.md", "Lend games too."),
    ]);
    assert_eq!((plan.edges().as_str(), plan.finished()), ("LIB-1>LIB-2", vec!["LIB-1"]));
    assert_eq!(
        plan.warnings,
        [
            "The folder holds other plans, which were not read: backlog/archive/tasks/task-3 - Old.md.",
            "These files are not tasks, and were not read: backlog/tasks/idea.md.",
        ]
    );
}
