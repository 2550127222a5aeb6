//! Messages, tiers, rate limits, best-of-N and reverts.

use crate::harness::*;

#[test]
fn a_message_reaches_a_running_agent_at_its_next_turn() {
    let project = Project::new();
    project.script(
        "T1",
        r#"signal working; await go; grep -c "Use tabs" "$SDLC_PROMPT_FILE" >> heard.txt || true"#,
    );
    let server = project.serve();
    server.run("Write");
    project.await_signal("working");

    project.sdlc(&["message", "T1", "Use tabs"]).exits(0);
    assert_eq!(server.detail("T1")["task"]["feedbackUndelivered"], 1);
    project.signal("go");

    assert_includes(
        &server.wait_for("T1", "DONE"),
        json!({"task": {"feedbackUndelivered": 0}, "runs": [{}]}),
    );
    assert_eq!(project.show(INTEGRATION, "heard.txt"), "0\n1");
    let late = json!({"action": "message", "taskId": "T1", "text": "More"});
    server.refused_post("action", late).is(409, "INVALID_TRANSITION", "final");
}

#[test]
fn a_message_resumes_a_failed_task_and_one_that_waits_for_review() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 1}}));
    project.script("T1-1", "exit 1");
    let server = project.serve();
    server.wait_for(&server.launch(json!({"goal": "Write", "risk": "R2"})), "FAILED");

    server.message("T1", "Try the other way");
    server.wait_on("T1", "review");
    server.message("T1", "Shorter, please");

    server.wait_for_detail("T1", json!({"task": {"waitingOn": "review"}, "runs": [{}, {}, {}]}));
    assert_mentions(&server.prompt("T1-3"), "- Try the other way\n- Shorter, please");
}

#[test]
fn r1_starts_on_cheap_and_each_repair_goes_one_tier_up_with_its_model() {
    let project = Project::new();
    let tiers = json!({"tiers": {"cheap": "small", "base": "medium", "elevated": "large"}});
    project.configure_profiles(&["small", "medium", "large"], tiers);
    project.script("any", r#"if [ "$1" = large ]; then echo "$1"; else echo "BROKEN by $1"; fi > a.txt"#);
    let server = project.serve();

    let runs = &server.wait_for(&server.launch(json!({"goal": "Write", "risk": "R1"})), "DONE")["runs"];

    assert_eq!(each(runs, "profile"), ["small", "medium", "large"]);
    assert_eq!(each(runs, "profileRule"), ["tier"; 3]);
    assert_eq!(project.show(INTEGRATION, "a.txt"), "large");
}

#[test]
fn a_rate_limit_parks_its_profile_alone_and_work_resumes_by_itself() {
    let project = Project::new();
    project.configure_profiles(&["limited", "free"], json!({}));
    project.script("T1-1", "exit 75");
    let server = project.serve();
    let on = |profile| server.launch(json!({"goal": "Write", "profile": profile}));
    server.wait_on(&on("limited"), "rate_limit");

    assert_eq!(server.wait_on(&on("limited"), "rate_limit")["runs"], json!([]));
    server.wait_for(&on("free"), "DONE");

    assert_eq!(server.wait_for("T1", "DONE")["task"]["attemptsUsed"], 0);
    server.wait_for("T2", "DONE");
}

const CANDIDATES: [&str; 3] = ["broken", "long", "short"];

fn with_candidates() -> Project {
    let project = Project::new();
    project.configure_profiles(&CANDIDATES, json!({"execution": {"maxAttempts": 1}}));
    let work = r#"case $1 in broken) echo BROKEN;; long) seq 9;; short) echo 1;; esac > a.txt"#;
    project.script("T1", &format!("signal $1; await broken; await long; await short; {work}"));
    project
}

#[test]
fn candidates_run_at_once_and_are_ranked_and_a_person_picks_one() {
    let project = with_candidates();
    let server = project.serve();
    server.launch(json!({"goal": "Write", "candidates": CANDIDATES}));

    let candidates = &server.wait_on("T1", "review")["task"]["candidates"];
    assert_eq!(each(candidates, "profile"), ["short", "long", "broken"]);
    let commit = |place: usize| text(&candidates[place]["work"]["commit"]);
    assert_mentions(&project.sdlc(&["review", "T1", "--approve"]).exits(1).stderr, "--commit");
    project.sdlc(&["review", "T1", "--approve", "--commit", commit(2)]).exits(1);
    project.sdlc(&["review", "T1", "--approve", "--commit", commit(1)]).exits(0);

    server.wait_for("T1", "DONE");
    assert_eq!(project.show(INTEGRATION, "a.txt").lines().count(), 9);
    assert_eq!(project.show("refs/sdlc/runs/T1-3", "a.txt"), "1");
}

#[test]
fn a_rejection_drops_one_candidate_and_the_comparison_marks_the_one_that_merged() {
    let project = with_candidates();
    project.script("T1", "echo $1 > a.txt");
    let server = project.serve();
    server.launch(json!({"goal": "Write", "candidates": CANDIDATES}));
    server.wait_on("T1", "review");
    let judge = |run: &str, verdict: &str| {
        let commit = project.resolve(&format!("refs/sdlc/runs/{run}"));
        server.post(
            "review",
            json!({"taskId": "T1", "commit": commit, "verdict": verdict, "reviewer": "Grace"}),
        );
    };

    judge("T1-2", "reject");
    assert_eq!(items(&server.wait_on("T1", "review")["task"]["candidates"]).len(), 2);
    judge("T1-3", "approve");

    server.wait_for("T1", "DONE");
    let trace = server.get("compare?task=T1&a=T1-1&b=T1-3")["trace"].take();
    assert_eq!(["a", "b"].map(|side| items(&trace[side]).contains(&json!("DONE"))), [false, true]);
}

#[test]
fn a_comparison_shows_a_failed_merge_gate_and_none_of_another_tasks_files() {
    let project = Project::new();
    project.gate("[ ! -e T1.txt ] || [ ! -e T2.txt ] || [ -e mended.txt ]");
    project.script("T1-1", "signal working; await go; echo 1 > T1.txt");
    project.script("T1-2", "echo 1 > mended.txt");
    let server = project.serve();
    server.run("Slow");
    project.await_signal("working");
    server.wait_for(&server.run("Quick"), "DONE");
    project.signal("go");
    server.wait_for("T1", "DONE");

    let compared = server.get("compare?task=T1&a=T1-1&b=T1-2");

    assert_includes(&compared, json!({"mergeGates": [{"a": "fail"}], "files": [{"path": "mended.txt"}]}));
    assert_mentions(&project.sdlc(&["compare", "T1", "T1-1", "T1-2"]).exits(0).stdout, "check, once merged");
}

#[test]
fn a_plan_with_no_step_left_for_an_agent_takes_no_message() {
    let project = Project::new();
    project.configure(json!({"review": {"autoAcceptUpTo": "none"}}));
    let server = project.serve();
    server.run_plan(&plan(&[("a", &[])]));
    server.wait_on("T2", "review");
    let message = json!({"action": "message", "taskId": "T1", "text": "More"});

    server.refused_post("action", message.clone()).is(409, "REFUSED", "No step of T1 is left");
    server.approve("T2");
    server.wait_for("T1", "DONE");
    server.refused_post("action", message).is(409, "INVALID_TRANSITION", "final");
}

#[test]
fn a_task_fails_only_if_all_of_its_candidates_do() {
    let project = with_candidates();
    project.script("T1", r#"[ $1 = long ] || exit 1; echo BROKEN > a.txt"#);
    let server = project.serve();
    server.refused_post("tasks.run", json!({"goal": "Write", "candidates": ["long"]})).is(
        400,
        "BAD_REQUEST",
        "2 to 5",
    );

    let detail =
        server.wait_for(&server.launch(json!({"goal": "Write", "candidates": CANDIDATES})), "FAILED");

    assert_eq!(each(&detail["runs"], "status"), ["failed", "completed", "failed"]);
    assert_eq!(detail["task"]["failure"]["code"], "GATE_FAILED");
}

#[test]
fn a_revert_lists_the_dependents_and_then_passes_the_merge_queue() {
    let project = Project::new();
    let server = project.serve();
    server.import(&plan(&[("a", &[]), ("b", &["a"])]));
    server.act_on_all("dispatch");
    server.wait_for("T1", "DONE");

    assert_mentions(&project.sdlc(&["revert", "T2"]).exits(1).stderr, "needed by T3 (Do b)");
    project.sdlc(&["revert", "T2", "--confirm"]).exits(0);

    assert_includes(&server.wait_for("T4", "DONE")["runs"], json!([{"role": "system"}]));
    assert_eq!(project.files(INTEGRATION), ["README.md", "T3.txt"]);
    assert_includes(&server.detail("T2")["task"], json!({"state": "DONE", "revertedBy": "T4"}));
    assert_mentions(&project.sdlc(&["revert", "T2"]).exits(1).stderr, "already reverted");

    server.act("revert", "T4");
    server.wait_for("T5", "DONE");
    assert_eq!(
        ["T2", "T4"].map(|id| server.detail(id)["task"]["revertedBy"].take()),
        [json!(null), json!("T5")]
    );
}

#[test]
fn a_revert_that_breaks_the_gates_never_reaches_integration() {
    let project = Project::new();
    project.gate("[ ! -e T2.txt ] || [ -e T1.txt ]");
    project.script("T3", "await never");
    let server = project.serve();
    for goal in ["First", "Needs the first"] {
        server.wait_for(&server.run(goal), "DONE");
    }

    server.act("revert", "T1");

    assert_eq!(server.wait_for("T3", "IN_PROGRESS")["task"]["failure"]["code"], "MERGE_GATE_FAILED");
    assert_eq!(project.files(INTEGRATION), ["README.md", "T1.txt", "T2.txt"]);
}
