//! What would otherwise stop a night: unanswered questions, usage limits, and nothing to change. Also schedules.

use crate::acp::with_turn;
use crate::harness::*;

#[test]
fn an_unanswered_question_is_left_to_the_agent_and_its_assumption_forces_a_review() {
    let project = Project::new();
    project.configure(json!({"execution": {"waitForPersonSeconds": 1}}));
    project
        .script("T1", &format!("{HOLD}; echo x > x.txt; echo Done.; echo 'Assumption: tabs, as elsewhere.'"));
    let server = project.serve();
    server.run("Write");
    let tools = project.tools(&server, "T1-1");

    let answer = tools.call("ask_user", json!({"question": "Tabs or spaces?"}));
    assert_mentions(text(&answer["answer"]), "Nobody answered");
    tools.release();

    let detail = server.wait_on("T1", "review");
    let assumptions = json!([{"question": "Tabs or spaces?", "stated": "Assumption: tabs, as elsewhere."}]);
    assert_includes(&detail["task"], json!({"risk": "R1", "assumptions": assumptions}));
    assert_mentions(text(&detail["task"]["riskReasons"][0]), "tabs, as elsewhere");
    assert_eq!(detail["escalations"][0]["resolution"]["timedOut"], true);
}

#[test]
fn an_unanswered_permission_request_is_denied_and_the_run_says_so() {
    let turn = r#"write("seen.txt", await askToRun("make deploy")); say("Done without.");"#;
    let project = with_turn(turn, json!({"execution": {"waitForPersonSeconds": 1}}));
    let server = project.serve();

    let detail = server.wait_for(&server.run("Deploy"), "DONE");

    assert_eq!(detail["escalations"][0]["resolution"]["disposition"], "deny");
    assert_mentions(text(&detail["runs"][0]["warnings"][0]), "nobody answered");
}

/// The profile `scripted` reports a limit that resets at this second, as Claude does.
fn limited_until(second: u64) -> Project {
    let turn = format!(
        r#"const limit = {{status: "rejected", resetsAt: {second}, rateLimitType: "five_hour"}};
        update({{sessionUpdate: "usage_update", used: 1, size: 9, _meta: {{"_claude/rateLimit": limit}}}});
        throw {{code: -32603, message: "You've hit your limit", data: {{errorKind: "rate_limit"}}}};"#
    );
    with_turn(&turn, json!({"tiers": {"base": "scripted"}}))
}

#[test]
fn a_usage_limit_lasts_until_the_time_that_the_agent_gave_and_a_fallback_takes_over() {
    let reset = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + 3 * 3600;
    let project = limited_until(reset);
    let server = project.serve();

    let detail = server.wait_on(&server.run("Write"), "rate_limit");
    assert_eq!(detail["task"]["notBefore"], reset * 1000);
    let limits = json!([{"profile": "scripted", "until": reset * 1000, "fallback": null}]);
    assert_eq!(server.get("status")["project"]["usageLimits"], limits);
    assert_mentions(text(&server.next_action()["detail"]), " h ");

    let changes =
        json!({"agents.spare": {"command": ["scripted-agent"]}, "agents.scripted.fallback": "spare"});
    server.post("config", json!({"changes": changes, "version": server.get("config")["version"]}));
    let runs =
        json!([{"profile": "scripted"}, {"profile": "spare", "profileRule": "fallback", "attempt": 1}]);
    assert_includes(&server.wait_for("T1", "DONE")["runs"], runs);
    assert_eq!(server.get("status")["project"]["usageLimits"][0]["fallback"], "spare");
}

#[test]
fn nothing_to_change_waits_for_a_review_with_its_reason_while_its_dependents_go_on() {
    let project = Project::new();
    project.script("a", "echo The flag exists already, so all is approved.");
    let server = project.serve();
    server.run_plan(&plan(&[("a", &[]), ("b", &["a"])]));

    server.wait_for("T3", "ACCEPTED");
    let runs = json!([{"summary": "The flag exists already, so all is approved."}]);
    assert_includes(&server.wait_on("T2", "review"), json!({"task": {"isUnchanged": true}, "runs": runs}));
    server.approve("T2");

    server.wait_for("T1", "DONE");
    assert_eq!(server.detail("T2")["task"]["mergeCommit"], Value::Null);
    assert_eq!(project.files(INTEGRATION), ["README.md", "T3.txt"]);
}

#[test]
fn a_schedule_never_runs_twice_at_once_and_the_times_that_it_missed_run_once() {
    let project = Project::new();
    project.script("any", "signal $SDLC_TASK_ID; await go-$SDLC_TASK_ID; echo x > $SDLC_TASK_ID.txt");
    project.configure(json!({"schedules": [{"name": "tidy", "cron": "* * * * * *", "goal": "Tidy up"}]}));
    let server = project.serve();
    let tasks_after_three_more_times = |server: &Server| {
        std::thread::sleep(std::time::Duration::from_secs(3));
        server.get("status")["totals"]["tasks"].clone()
    };
    server.get("status");
    project.await_signal("T1");
    assert_eq!(tasks_after_three_more_times(&server), 1);
    server.stop("KILL");

    project.signal("go-T1");
    let server = project.serve();
    project.await_signal("T2");

    assert_eq!(server.detail("T1")["task"]["state"], "DONE");
    assert_eq!(server.detail("T2")["task"]["title"], "Tidy up");
    assert_eq!(tasks_after_three_more_times(&server), 2);
}
