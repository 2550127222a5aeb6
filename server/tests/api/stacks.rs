//! Tasks that build on changes which still wait for a verdict.

use crate::harness::*;

const PROPOSED: &str = "refs/sdlc/proposed";

/// A file that ends in `.sh` is source, and so waits for a review. One that ends in `.txt` merges by itself.
fn with_chain(execution: Value) -> Project {
    let project = Project::new();
    let gate = "echo >> ~/gate-runs; ! grep -r BROKEN --include='*.sh' .";
    project.configure(json!({"gates": [{"name": "check", "command": gate}], "execution": execution}));
    project.script("a", "echo \"echo $SDLC_RUN_ID\" > a.sh; echo Added the a script");
    project.script("b", "test -f a.sh; echo b > b.txt");
    project.script("c", "test -f b.txt; echo 'echo c' > c.sh");
    project
}

/// T2 and T4 need a verdict, and T3 between them does not.
fn run_chain(server: &Server) {
    server.run_plan(&plan(&[("a", &[]), ("b", &["a"]), ("c", &["b"])]));
    server.wait_on("T4", "review");
    server.settle();
}

fn gate_runs(project: &Project) -> usize {
    std::fs::read_to_string(project.home.join("gate-runs")).unwrap().lines().count()
}

#[test]
fn a_chain_is_proven_overnight_and_merges_from_the_bottom_with_no_agent_or_gate() {
    let project = with_chain(json!({}));
    let server = project.serve();
    run_chain(&server);

    let low_risk =
        json!({"state": "ACCEPTED", "waitingOn": "prerequisites", "stackedOn": ["T2"], "risk": "R1"});
    assert_includes(&server.detail("T3")["task"], low_risk);
    assert_eq!(server.detail("T4")["task"]["stackedOn"], json!(["T2", "T3"]));
    assert_eq!(each(&server.get("diff?run=T4-1")["files"], "path"), ["c.sh"]);
    assert_eq!(project.files(PROPOSED), ["README.md", "a.sh", "b.txt", "c.sh"]);
    assert_mentions(&server.prompt("T3-1"), "Added the a script");

    server.approve("T4");
    server.wait_on("T4", "prerequisites");
    assert_eq!(project.files(INTEGRATION), ["README.md"]);
    server.approve("T2");

    server.wait_for("T1", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "a.sh", "b.txt", "c.sh"]);
    assert_includes(&server.get("status")["totals"], json!({"spend": {"runs": 3}}));
    assert_eq!(gate_runs(&project), 3);
}

#[test]
fn a_revision_beneath_moves_the_rest_with_no_agent_and_their_verdicts_hold() {
    let project = with_chain(json!({}));
    let server = project.serve();
    run_chain(&server);
    let read_before_the_move = server.verdict("T4", "approve");

    server.request_changes("T2", "Say it again");
    server.wait_for_detail("T4", json!({"task": {"waitingOn": "review", "work": {"run": "T4-2"}}}));
    assert_eq!(project.show("refs/sdlc/runs/T4-2", "a.sh"), "echo T2-2");
    server.post("review", read_before_the_move);
    assert_eq!(server.detail("T2")["task"]["lastReadRun"], "T2-1");
    server.request_changes("T2", "And once more");
    server.wait_for_detail("T4", json!({"task": {"waitingOn": "prerequisites", "work": {"run": "T4-3"}}}));
    server.approve("T2");

    server.wait_for("T1", "DONE");
    assert_eq!(server.roles("T4"), ["worker", "system", "system"]);
    assert_eq!(project.show(INTEGRATION, "a.sh"), "echo T2-3");
    assert!(!project.is_ancestor("refs/sdlc/runs/T2-1", INTEGRATION));
}

#[test]
fn a_move_that_conflicts_calls_an_agent_for_free_and_the_reviewer_sees_what_differs() {
    let project = with_chain(json!({"maxAttempts": 1}));
    project.script("T3-1", "echo 'echo b' >> a.sh; echo same > same.sh");
    project.script("T3-2", "printf 'echo T2-2\\necho b, moved\\n' > a.sh");
    project.script("T2-2", "echo 'echo T2-2' > a.sh; echo more > more.sh");
    let server = project.serve();
    server.run_plan(&plan(&[("a", &[]), ("b", &["a"])]));
    let old_verdict = server.verdict("T3", "approve");
    server.post("review", old_verdict.clone());

    server.request_changes("T2", "Say it again");

    let task =
        json!({"waitingOn": "review", "attemptsUsed": 0, "lastReadRun": "T3-1", "work": {"run": "T3-2"}});
    server.wait_for_detail("T3", json!({"task": task}));
    assert_eq!(each(&server.get("diff?run=T3-2&against=T3-1")["files"], "path"), ["a.sh"]);
    server.refused_post("review", old_verdict).is(409, "REFUSED", "does not wait for review");
}

#[test]
fn a_rejection_blocks_its_dependents_and_unblocking_moves_their_work_off_it() {
    let project = with_chain(json!({}));
    let server = project.serve();
    run_chain(&server);

    server.post("review", server.verdict("T2", "reject"));

    for id in ["T3", "T4"] {
        assert_includes(
            &server.detail(id)["task"],
            json!({"state": "BLOCKED", "work": {"run": format!("{id}-1")}}),
        );
    }
    assert_includes(&server.get("report")["stuck"][0], json!({"id": "T3", "holdsUp": ["T4"]}));
    server.act("unblock", "T3");
    server.wait_for("T3", "DONE");
    server.approve("T4");
    server.wait_for("T4", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "b.txt", "c.sh"]);
    assert_eq!(server.roles("T3"), ["worker", "system"]);
    assert!(!project.is_ancestor("refs/sdlc/runs/T2-1", INTEGRATION));
}

#[test]
fn an_agent_on_top_of_a_rejected_change_is_stopped_and_its_files_are_kept() {
    let project = with_chain(json!({}));
    project.script("b", "echo half > b.txt; signal working; await never");
    let server = project.serve();
    server.run_plan(&plan(&[("a", &[]), ("b", &["a"])]));
    project.await_signal("working");

    server.post("review", server.verdict("T2", "reject"));

    server.wait_for("T3", "BLOCKED");
    assert_eq!(project.show("sdlc/task/T3", "b.txt"), "half");
}

#[test]
fn the_limit_holds_tasks_back_until_it_is_raised() {
    let project = with_chain(json!({"workAhead": 1}));
    let server = project.serve();
    server.run_plan(&plan(&[("a", &[]), ("b", &["a"]), ("c", &["b"])]));
    server.wait_for("T3", "ACCEPTED");
    server.settle();
    assert_includes(&server.detail("T4"), json!({"task": {"waitingOn": "prerequisites"}, "runs": []}));

    server.post(
        "config",
        json!({"changes": {"execution.workAhead": 2}, "version": server.get("config")["version"]}),
    );

    server.wait_on("T4", "review");
}

#[test]
fn a_task_builds_on_the_waiting_steps_of_a_prerequisite_and_on_what_has_merged() {
    let project = with_chain(json!({}));
    project.script("T5", "echo 'echo one' > one.sh");
    project.script("T6", "echo 'echo two' > two.sh");
    project.script("last", "cat one.sh two.sh T3.txt > all.txt");
    let server = project.serve();
    server.import(&plan(&[("big", &[]), ("note", &[]), ("last", &["big", "note"])]));
    server.post(
        "action",
        json!({"action": "breakdown", "taskId": "T2", "steps": [{"title": "One"}, {"title": "Two"}]}),
    );
    server.act_on_all("dispatch");

    server.wait_for_detail("T4", json!({"task": {"state": "ACCEPTED", "stackedOn": ["T5", "T6"]}}));
    project.sdlc(&["review", "T5", "T6", "T4", "--approve"]).exits(0);

    server.wait_for("T1", "DONE");
    assert_eq!(project.show(INTEGRATION, "all.txt"), "echo one\necho two\nT3-1");
    let subjects = project.git(&["log", "--format=%s", INTEGRATION]);
    assert!(!subjects.contains("Apply T"), "{subjects}");
}

#[test]
fn a_dependent_starts_while_the_proof_beneath_it_still_runs() {
    let project = Project::new();
    project.commit("tests/old.sh", ":\n");
    project.install("hold-proof", "[ -f a.sh ] || [ ! -f tests/a.sh ] || await b-started");
    project.configure(json!({"gates": [{"name": "test", "command": "hold-proof; for t in tests/*; do sh -e $t || exit 1; done"}]}));
    project.script("a", "echo 'echo a' > a.sh; echo 'sh a.sh' > tests/a.sh");
    project.script("b", "signal b-started; echo b > b.txt");
    let server = project.serve();

    server.run_plan(&plan(&[("a", &[]), ("b", &["a"])]));

    server.wait_for("T1", "DONE");
    assert_eq!(server.detail("T2")["runs"][0]["proof"]["newTests"], "fail_without");
}

#[test]
fn a_persons_commit_on_a_stacked_change_brings_in_nothing_from_beneath() {
    let project = with_chain(json!({}));
    let server = project.serve();
    run_chain(&server);
    project.git(&["switch", "sdlc/task/T4"]);
    project.commit("mine.sh", "echo mine\n");
    project.git(&["switch", "main"]);

    server.wait_for_detail("T4", json!({"task": {"waitingOn": "review", "work": {"run": "T4-2"}}}));

    assert_eq!(each(&server.get("diff?run=T4-2")["files"], "path"), ["c.sh", "mine.sh"]);
}

#[test]
fn unblocking_keeps_a_change_on_what_lay_beneath_the_one_that_was_rejected() {
    let project = with_chain(json!({}));
    let server = project.serve();
    run_chain(&server);
    let low_risk = server.detail("T3")["task"]["work"]["commit"].take();

    server.post(
        "review",
        json!({"taskId": "T3", "commit": low_risk, "verdict": "reject", "reviewer": "Grace"}),
    );
    server.act("unblock", "T4");

    server.wait_for_detail("T4", json!({"task": {"waitingOn": "review", "stackedOn": ["T2"]}}));
    assert_eq!(project.files("sdlc/task/T4"), ["README.md", "a.sh", "c.sh"]);
}

#[test]
fn a_low_risk_change_that_waits_in_a_stack_takes_a_message() {
    let project = with_chain(json!({}));
    let server = project.serve();
    run_chain(&server);

    server.message("T3", "Spell it out");

    server.wait_on("T3", "review");
    assert_mentions(&server.prompt("T3-2"), "Spell it out");
}
