//! What agents are told beside their task.

use crate::harness::*;

#[test]
fn a_repair_gets_the_failure_from_the_middle_of_a_long_log_and_all_of_it_as_a_file() {
    for sandbox in Sandbox::all() {
        let gate = "seq 500; ! grep -qs BROKEN *.txt || { echo 'FAIL: totals'; echo '  got 3'; seq 1000 1500; exit 1; }";
        let project = sandbox.project(json!({"gates": [{"name": "check", "command": gate}]}));

        project.install(
            "scripted-agent",
            r#"case $SDLC_RUN_ID in T1-1) echo BROKEN;; *) grep -c . "$SDLC_FAILURE_LOG";; esac > a.txt"#,
        );
        let server = project.serve();

        server.wait_for(&server.run("Write"), "DONE");

        assert_mentions(&server.prompt("T1-2"), "FAIL: totals\n  got 3");
        assert_eq!(project.show(INTEGRATION, "a.txt"), "1003", "{sandbox:?}");
    }
}

#[test]
fn a_step_gets_the_plans_assumptions_and_the_instructions_however_they_were_saved() {
    let project = Project::new();
    project.commit("docs/style.md", "\u{feff}Use tabs.\r\nName things well.\r\n");
    project.configure(json!({"instructions": ["docs/style.md", "gone.md"]}));
    project.script("b", "echo Use spaces. > docs/style.md");
    let server = project.serve();
    let mut steps = plan(&[("a", &[]), ("b", &["a"])]);
    steps["assumptions"] = json!(["Prices are in cents"]);

    server.run_plan(&steps);

    assert_eq!(server.wait_on("T3", "review")["task"]["risk"], "R4");
    for words in ["Prices are in cents", "```\nUse tabs.\nName things well.\n```"] {
        assert_mentions(&server.prompt("T2-1"), words);
    }
    assert_mentions(text(&server.detail("T2")["runs"][0]["warnings"][0]), "gone.md is empty or missing");
}

#[test]
fn a_conflict_with_merged_work_names_that_task_and_what_it_was_for() {
    let project = Project::new();
    project.script("T1-1", "await merged; echo one > list.txt");
    project.script("T1-2", "echo both > list.txt");
    project.script("T2", "echo two > list.txt");
    let server = project.serve();
    server.run("Write one");
    server.wait_for("T1", "IN_PROGRESS");
    server.wait_for(&server.run("List the prices\n\nCustomers asked for it."), "DONE");

    project.signal("merged");

    server.wait_for("T1", "DONE");
    assert_mentions(&server.prompt("T1-2"), "- T2: List the prices\n  \n  Customers asked for it.");
}

#[test]
fn a_comment_that_is_kept_as_a_rule_reaches_later_prompts_and_the_architect_learns_what_merges() {
    let project = Project::new();
    let server = project.serve();
    server.wait_on(&server.launch(json!({"goal": "Write", "risk": "R2"})), "review");

    project.sdlc(&["review", "T1", "--changes", "Never log\na token: #1", "--keep"]).exits(0);

    assert_eq!(server.get("config")["config"]["rules"], json!(["Never log a token: #1"]));
    let later = server.launch(json!({"goal": "Plan it", "backlog": true}));
    project.sdlc(&["replan", &later, "--language", "sh", "--framework", "none"]).exits(0);
    server.wait_for_detail(&later, json!({"task": {"attemptsUsed": 2}}));
    for words in [
        "## Standing rules\n\n- Never log a token: #1",
        "## What merges without a review",
        "each bring a test",
    ] {
        assert_mentions(&server.prompt("T2-1"), words);
    }
}
