//! The report, and approving a night's work in one go.

use crate::harness::*;

/// T2 merges, T3 and T4 wait, and T5 fails and holds up T6 and T7.
fn after_a_night() -> Project {
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 1}}));
    project.script("code", "echo : > code.sh");
    project.script("more", "echo : > more.sh");
    project.script("bad", "echo BROKEN > bad.txt");
    let mut steps = plan(&[
        ("note", &[]),
        ("code", &[]),
        ("more", &["code"]),
        ("bad", &[]),
        ("x", &["bad"]),
        ("y", &["x"]),
    ]);
    steps["steps"][0]["summary"] = json!("Add [a link](http://x) \u{1b}[2J");
    project.write("plan.json", &steps.to_string());
    project.sdlc(&["run", "--plan", "plan.json"]).exits(1);
    project
}

#[test]
fn the_report_says_what_merged_what_waits_and_what_is_stuck_and_why() {
    let project = after_a_night();

    let report = project.sdlc(&["report", "--json"]).exits(0).json();
    let lists = json!({
        "merged": [{"id": "T2"}],
        "waiting": [{"id": "T3"}, {"id": "T4"}],
        "stuck": [{"id": "T5", "holdsUp": ["T6", "T7"]}],
        "notStarted": [{"id": "T6"}, {"id": "T7"}],
        "spend": {"runs": 4, "costUsd": null},
    });
    assert_includes(&report, lists);
    let printed = project.sdlc(&["report"]).exits(0).stdout;
    for words in [
        "- Cost: unknown",
        "The check gate",
        "It holds up T6, T7.",
        r"\[a link\]",
        "sdlc review T3 T4 --approve",
    ] {
        assert_mentions(&printed, words);
    }

    let later = project.sdlc(&["report", "--json", "--since", "0s"]).json();
    assert_includes(
        &later,
        json!({"merged": [], "waiting": [{}, {}], "spend": {"runs": 0}, "durationMs": null}),
    );
    assert_mentions(&project.sdlc(&["report", "--since", "last night"]).exits(1).stderr, "is not a time");
}

#[test]
fn one_command_approves_and_merges_them_all_with_no_server_and_starts_no_agent() {
    let project = after_a_night();
    project.sdlc(&["retry", "T5"]).exits(0);
    assert_mentions(
        &project.sdlc(&["review", "T3", "T6", "--approve"]).exits(1).stderr,
        "Nothing was approved",
    );
    assert_eq!(project.sdlc(&["show", "T3", "--json"]).json()["task"]["waitingOn"], "review");

    project.sdlc(&["review", "T4", "T3", "--approve"]).exits(0);

    assert_eq!(project.files(INTEGRATION), ["README.md", "T2.txt", "code.sh", "more.sh"]);
    assert_includes(
        &project.sdlc(&["show", "T5", "--json"]).json(),
        json!({"task": {"state": "READY"}, "runs": [{}]}),
    );
}
