//! A long `sdlc/proposed` follows a merge in one step, and still finds what clashes with it.

use crate::harness::*;

const WAITING: usize = 10;

/// The steps T2 to T11 wait for a review, each with a script of its own.
fn with_waiting_changes(project: &Project) -> Server<'_> {
    project.script("any", r#"echo "echo $SDLC_TASK_ID" > "$SDLC_TASK_ID.sh""#);
    let server = project.serve();
    let steps = (0..WAITING).map(|n| json!({"id": n.to_string(), "summary": "Add", "risk": "R4"}));
    server.run_plan(&json!({"steps": Vec::from_iter(steps)}));
    server.wait_for_answer("status", json!({"totals": {"inReview": WAITING, "inFlight": 0}}));
    server
}

fn await_proposed_with(project: &Project, file: &str) {
    wait_until("sdlc/proposed to follow", || {
        let files = project.files("sdlc/proposed");
        files.iter().any(|it| it == file).then_some(()).ok_or(files.join(" "))
    });
}

#[test]
fn a_merge_of_other_files_adds_one_commit_and_a_change_can_still_leave() {
    let project = Project::new();
    let server = with_waiting_changes(&project);
    let before = project.resolve("sdlc/proposed");
    project.script("T12", "echo x > note.md");

    server.wait_for(&server.run("Write a note"), "DONE");

    await_proposed_with(&project, "note.md");
    assert_eq!(project.resolve("sdlc/proposed^1"), project.resolve(INTEGRATION));
    assert_eq!(project.resolve("sdlc/proposed^2"), before);
    assert_eq!(project.files("sdlc/proposed").len(), WAITING + 2);

    server.post("review", server.verdict("T7", "reject"));
    wait_until("T7 to leave", || {
        let files = project.files("sdlc/proposed");
        (files.len() == WAITING + 1).then_some(()).ok_or(files.join(" "))
    });
    await_proposed_with(&project, "note.md");
}

#[test]
fn the_change_that_fails_with_the_merge_is_sent_back_and_no_other() {
    let project = Project::new();
    project.gate("[ ! -e note.md ] || [ ! -e T5.sh ]");
    let server = with_waiting_changes(&project);
    project.script("T12", "echo x > note.md");
    project.script("T5", "rm T5.sh; echo x > mended.sh");

    server.wait_for(&server.run("Write a note"), "DONE");

    await_proposed_with(&project, "mended.sh");
    assert_eq!(server.get("status")["totals"]["spend"]["runs"], WAITING + 2);
}
