//! The commits that the user gets: their shape, their author, their message and their tags.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::harness::*;

pub fn squashing(mut history: Value) -> Project {
    let project = Project::new();
    history["style"] = json!("squash");
    project.configure(json!({"history": history}));
    project
}

fn proposing(message: &str) -> String {
    format!(
        "echo \"$SDLC_RUN_ID\" > \"$SDLC_TASK_ID.txt\"; cat <<'END'\nIt is done.\n```commit\n{message}\n```\nEND"
    )
}

fn log(project: &Project, format: &str, range: &str) -> Vec<String> {
    project
        .git(&["log", "--topo-order", "--reverse", &format!("--format={format}"), range])
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_squashed_task_is_one_commit_by_the_user_with_the_agents_message_and_trailers() {
    let project = Project::new();
    project.configure_profiles(&["quick"], json!({"history": {"style": "squash", "tags": false}}));
    project.script("T1", &proposing("feat: greet\n\nPolitely.\nSdlc-Approved-By: Nobody"));
    let server = project.serve();
    server.approve(&server.launch(json!({"goal": "Greet", "risk": "R2", "profile": "quick"})));

    assert_eq!(server.wait_for("T1", "DONE")["runs"][0]["summary"], "It is done.");
    assert_eq!(
        log(&project, "%P %ae %ce", "main..sdlc/integration"),
        [format!("{} ada@example.com ada@example.com", project.resolve("main"))]
    );
    assert_eq!(
        project.git(&["log", "-1", "--format=%B", "sdlc/accepted/T1"]),
        "feat: greet\n\nPolitely.\n\nSdlc-Task: T1\nSdlc-Agent: quick\nSdlc-Model: quick\nSdlc-Approved-By: Grace"
    );
    assert_eq!(project.refs("refs/tags"), [""; 0]);
    assert_mentions(&server.prompt("T1-1"), "- Write README.md");
}

#[test]
fn without_a_history_key_each_task_keeps_its_merge_and_its_tag() {
    let project = Project::new();
    project.script("T2", &proposing("Wave back"));
    let server = project.serve();
    for goal in ["Greet", "Wave"] {
        server.wait_for(&server.run(goal), "DONE");
    }

    let subjects = ["Greet", "Merge T1: Greet", "Wave back", "Merge T2: Wave"];
    assert_eq!(
        log(&project, "%s %ae", "main..sdlc/integration"),
        subjects.map(|it| format!("{it} ada@example.com"))
    );
    assert_eq!(project.resolve("refs/tags/sdlc/accepted/T1^2"), project.resolve("refs/sdlc/runs/T1-1"));
    assert_mentions(&project.git(&["log", "-1", INTEGRATION]), "Sdlc-Approved-By: policy (R1)");
}

#[test]
fn a_stack_a_revert_and_the_users_own_commit_land_on_a_straight_line() {
    let project = squashing(json!({}));
    project.commit("a.md", "a\n");
    project.git(&["commit", "--amend", "--message", "docs: add a"]);
    project.git(&["commit", "--allow-empty", "--message", "fix: nothing"]);
    let server = project.serve();
    let mut steps = plan(&[("a", &[]), ("b", &["a"]), ("c", &["b"])]);
    steps["steps"][0]["risk"] = json!("R2");
    server.run_plan(&steps);
    server.wait_for_detail("T4", json!({"task": {"state": "ACCEPTED"}}));
    server.approve("T2");
    server.wait_for("T1", "DONE");
    server.act("revert", "T4");
    server.wait_for("T5", "DONE");
    let mine = project.commit("mine.txt", "mine\n");

    server.act_on_all("land");

    assert_eq!(
        log(&project, "%s", &format!("{mine}..main")),
        ["chore: do a", "chore: do b", "chore: do c", "revert: revert T4: Do c"]
    );
    assert_eq!(project.files("main"), ["README.md", "T2.txt", "T3.txt", "a.md", "mine.txt"]);
    assert_eq!(project.resolve(INTEGRATION), project.resolve("main"));
    assert_eq!(server.detail("T3")["task"]["mergeCommit"], project.resolve("main~2"));
    assert_eq!(project.resolve("sdlc/accepted/T3"), project.resolve("main~2"));
    server.act("revert", "T3");
    server.wait_for("T7", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "T2.txt", "a.md", "mine.txt"]);
}

#[test]
fn the_hook_sends_a_bad_message_back_refuses_a_reviewers_and_may_add_a_trailer() {
    let project = squashing(json!({"checkMessage": true}));
    let hook = project.repo.join(".git/hooks/commit-msg");
    fs::create_dir_all(hook.parent().unwrap()).unwrap();
    fs::write(&hook, "#!/bin/sh\ngrep -q '^fix: ' \"$1\" || { echo Needs a type; exit 1; }\necho 'Change-Id: I1' >> \"$1\"").unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    project.script("T1-1", &proposing("Did things"));
    project.script("T1-2", &proposing("fix: things"));
    let server = project.serve();

    let waiting = server.wait_on(&server.launch(json!({"goal": "Mend", "risk": "R2"})), "review");

    assert_mentions(&server.prompt("T1-2"), "Needs a type");
    assert_eq!(waiting["commitMessages"], json!([["T1-2", "fix: things"]]));
    assert_mentions(
        &project.sdlc(&["review", "T1", "--approve", "-m", "Mine"]).exits(1).stderr,
        "Needs a type",
    );
    project.sdlc(&["review", "T1", "--approve", "-m", "fix: mine"]).exits(0);
    server.wait_for("T1", "DONE");
    assert_eq!(
        log(
            &project,
            "%s %(trailers:key=Sdlc-Task,key=Change-Id,valueonly,separator=%x20)",
            "main..sdlc/integration"
        ),
        ["fix: mine T1 I1"]
    );
}

#[test]
fn doctor_warns_of_tags_that_hide_the_version_and_they_can_be_moved() {
    let project = Project::new();
    project.git(&["tag", "v2.3.0"]);
    project.sdlc(&["run", "Greet"]).exits(0);
    project.sdlc(&["land"]).exits(0);
    assert_eq!(project.git(&["describe", "--tags", "--abbrev=0"]), "sdlc/accepted/T1");
    assert_mentions(&project.sdlc(&["doctor"]).stdout, "sdlc move-tags");

    project.sdlc(&["move-tags"]).exits(0);
    project.sdlc(&["run", "Wave"]).exits(0);

    assert_eq!(project.git(&["describe", "--tags", "--abbrev=0", INTEGRATION]), "v2.3.0");
    assert_eq!(project.resolve("sdlc/accepted/T1"), project.resolve("main"));
    assert!(!project.sdlc(&["doctor"]).stdout.contains("move-tags"));
}
