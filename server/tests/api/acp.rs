//! Agents that speak the Agent Client Protocol, played by `acp_agent.mjs`.

use crate::harness::*;

pub fn with_turn(turn: &str, mut settings: Value) -> Project {
    let project = Project::new();
    project.allow_tool("node");
    project.script("agent.mjs", include_str!("acp_agent.mjs"));
    project.script("turn.js", turn);
    let command = json!(["node", project.home.join("scripts/agent.mjs")]);
    settings["agents"] = json!({"scripted": {"protocol": "acp", "command": command, "model": "small"}});
    project.configure(settings);
    project
}

#[test]
fn a_turn_is_transcribed_and_what_is_unknown_does_not_end_it() {
    let turn = r#"
        say("Let me "); say("look.");
        update({sessionUpdate: "from_the_future", anything: 1});
        send({method: "vendor/notice", params: {}});
        update({sessionUpdate: "tool_call", toolCallId: "w", title: "Write", status: "pending"});
        const refusals = [await request("vendor/unknown", {}), await request("fs/write_text_file", {})];
        const codes = refusals.map((refusal) => refusal.error.code);
        write("seen.txt", [model, prompt.includes("Write a note"), ...codes].join(" "));
        update({sessionUpdate: "tool_call_update", toolCallId: "w", status: "completed"});
        say("Done.");"#;
    let project = with_turn(turn, json!({}));
    let server = project.serve();

    let detail = server.wait_for(&server.run("Write a note"), "DONE");

    assert_includes(&detail["runs"], json!([{"model": "small", "tokens": null, "costUsd": null}]));
    assert_eq!(project.show(INTEGRATION, "seen.txt"), "small true -32601 -32601");
    let entries = json!([
        {"kind": "message", "text": "Let me look."},
        {"kind": "tool", "tool": {"title": "Write", "status": "completed"}},
        {"kind": "message", "text": "Done."},
    ]);
    assert_includes(&server.get("log?run=T1-1")["entries"], entries);
}

#[test]
fn a_person_allows_or_denies_what_the_policy_does_not_cover() {
    let turn = r#"write("seen.txt", [
        await askToEdit(process.cwd() + "/seen.txt"), await askToRun("git status"), await askToRun("exit 0"),
        await askToRun("make deploy"), await askToEdit(process.env.HOME + "/notes"),
    ].join(" "));
    say("Done.");"#;
    let project = with_turn(turn, json!({"gates": [{"name": "check", "command": "exit 0"}]}));
    let server = project.serve();
    server.run("Ask for things");

    for (evidence, disposition) in [("$ make deploy", "allow"), ("home/notes", "deny")] {
        let question = server.wait_for_escalation("T1", "permission");
        assert_mentions(text(&question["evidence"]), evidence);
        assert_includes(&server.detail("T1")["task"], json!({"state": "IN_PROGRESS", "waitingOn": "person"}));
        assert_eq!(server.next_action()["kind"], "decide");
        server.decide(&question, disposition);
    }

    server.wait_for("T1", "DONE");
    assert_eq!(
        project.show(INTEGRATION, "seen.txt"),
        "allow_once allow_once allow_once allow_once reject_once"
    );
}

#[test]
fn the_allow_policy_never_asks_and_the_ask_policy_always_does() {
    let turn = r#"write("seen.txt", await askToEdit("seen.txt") + " " + await askToRun("make deploy"));"#;
    let trusting = with_turn(turn, json!({"execution": {"permissions": "allow"}}));
    let server = trusting.serve();
    assert_includes(&server.wait_for(&server.run("Ask"), "DONE"), json!({"escalations": []}));

    let wary = with_turn(turn, json!({"execution": {"permissions": "ask"}}));
    let server = wary.serve();
    assert_mentions(
        text(&server.wait_for_escalation(&server.run("Ask"), "permission")["title"]),
        "Edit a file",
    );
}

#[test]
fn cancelling_withdraws_an_open_question() {
    let project = with_turn(r#"write("half.txt", "half"); await askToRun("make deploy");"#, json!({}));
    let server = project.serve();
    server.wait_for_escalation(&server.run("Ask"), "permission");

    server.act("cancel", "T1");

    let ended =
        json!({"runs": [{"status": "cancelled"}], "escalations": [{"resolution": {"disposition": null}}]});
    server.wait_for_detail("T1", ended);
    assert_eq!(server.next_action()["kind"], "start");
    assert_eq!(project.show("refs/sdlc/runs/T1-1", "half.txt"), "half");
}

#[test]
fn an_agent_that_dies_mid_turn_fails_with_its_last_words_and_keeps_its_work() {
    let turn = r#"write("half.txt", "half"); askToRun("make deploy");
        console.error("out of memory"); process.exit(0);"#;
    let project = with_turn(turn, json!({"execution": {"maxAttempts": 1}}));
    let server = project.serve();

    let failure = &server.wait_for(&server.run("Crash"), "FAILED")["task"]["failure"];

    assert_includes(failure, json!({"code": "AGENT_FAILED", "evidence": "out of memory"}));
    assert_eq!(server.next_action()["kind"], "retry");
    assert_eq!(project.show("sdlc/task/T1", "half.txt"), "half");
}

#[test]
fn an_agent_that_dies_is_noticed_while_its_child_holds_the_pipes() {
    let turn = r#"(await import("node:child_process")).spawn("await", ["never"], {stdio: "inherit"});
        process.exit(1);"#;
    let project = with_turn(turn, json!({"execution": {"maxAttempts": 1}}));
    let server = project.serve();

    assert_eq!(server.wait_for(&server.run("Crash"), "FAILED")["task"]["failure"]["code"], "AGENT_FAILED");
}

#[test]
fn a_signed_out_agent_says_so_and_burns_no_attempt() {
    let project = with_turn("", json!({}));
    let server = project.serve();

    for code in [-32000, 401] {
        project.script("turn.js", &format!("throw {{code: {code}, message: 'Who are you?'}};"));
        let detail = server.wait_for(&server.run("Write a note"), "FAILED");
        let task = json!({"failure": {"code": "AGENT_UNAVAILABLE"}, "attemptsUsed": 0});
        assert_includes(&detail, json!({"task": task, "runs": [{}]}));
        assert_mentions(text(&detail["task"]["failure"]["detail"]), "signed out");
    }
}

#[test]
fn a_usage_limit_makes_the_task_wait_however_the_agent_reports_it() {
    for report in [
        "throw {code: 429, message: 'Slow down'};",
        "throw {code: -32603, message: 'Internal error', data: {errorKind: 'rate_limit'}};",
        "update({sessionUpdate: 'session_info_update', _meta: {codex: {threadStatus: {type: 'systemError'}}}});
         say('exceeded retry limit, last status: 429 Too Many Requests');",
    ] {
        let project = with_turn(&format!("write('half.txt', 'half'); {report}"), json!({}));
        let server = project.serve();
        let task = &server.wait_on(&server.run("Write a note"), "rate_limit")["task"];
        assert_includes(task, json!({"state": "READY", "attemptsUsed": 0}));
    }
}

#[test]
fn usage_is_priced_and_summed_and_a_repair_goes_on_in_its_session() {
    let turn = r#"write("sum.txt", loadedIn === process.cwd() ? "mended" : "BROKEN");
        if (loadedIn) update({sessionUpdate: "usage_update", used: 1, size: 9, cost: {amount: 2, currency: "USD"}});
        return {usage: {inputTokens: 250000, outputTokens: 25000, totalTokens: 275000}};"#;
    let project = with_turn(turn, json!({"pricing": {"small": {"input": 1, "output": 10}}}));
    let server = project.serve();

    let runs = &server.wait_for(&server.run("Add the sum"), "DONE")["runs"];

    assert_includes(runs, json!([{"tokens": 275_000, "costUsd": 0.5}, {"costUsd": 1.5}]));
    assert_includes(&server.get("status")["totals"]["spend"], json!({"costUsd": 2.0, "tokens": 550_000}));
    assert_eq!(
        server.get("compare?task=T1&a=T1-1&b=T1-2")["deltas"]["costUsd"],
        json!({"delta": 1.0, "pct": 200.0})
    );
    assert!(!server.log("run=T1-2").contains("Old history"));
}

#[test]
fn a_budget_stops_a_run_under_way_and_the_next_launch_until_it_is_raised() {
    let turn = r#"if (loadedIn) return void write("rest.txt", "rest");
        write("half.txt", "half");
        update({sessionUpdate: "usage_update", used: 1, size: 9, cost: {amount: 0.5, currency: "USD"}});
        await new Promise(() => {});"#;
    let project = with_turn(turn, json!({"budget": {"taskUsd": 0.4}}));
    let server = project.serve();

    let during = server.wait_for_escalation(&server.run("Write"), "budget");
    assert_mentions(text(&during["detail"]), "budget.taskUsd");
    server.decide(&during, "retry");
    let before = server.wait_for_escalation("T1", "budget");
    assert_includes(&server.detail("T1")["runs"], json!([{"status": "interrupted", "costUsd": 0.5}]));

    server.post(
        "config",
        json!({"changes": {"budget.taskUsd": 5}, "version": server.get("config")["version"]}),
    );
    server.decide(&before, "retry");
    server.wait_for("T1", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "half.txt", "rest.txt"]);
    assert_includes(&server.get("status")["totals"]["spend"], json!({"costUsd": 0.5, "runsWithoutCost": 1}));
}

#[test]
fn always_allows_that_exact_command_from_then_on() {
    let turn = r#"write(process.env.SDLC_TASK_ID + ".txt", await askToRun("make docs") + await askToRun("make docs"));"#;
    let project = with_turn(turn, json!({}));
    let server = project.serve();

    server.decide(&server.wait_for_escalation(&server.run("Ask"), "permission"), "allow_always");

    assert_eq!(items(&server.wait_for("T1", "DONE")["escalations"]).len(), 1);
    assert_eq!(server.wait_for(&server.run("Ask again"), "DONE")["escalations"], json!([]));
    assert_eq!(server.get("config")["config"]["execution"]["alwaysAllow"], json!(["make docs"]));
    project.script("turn.js", r#"await askToRun("make docs deploy");"#);
    server.wait_for_escalation(&server.run("Ask for more"), "permission");
}

#[test]
fn the_agents_own_to_do_list_merges_into_the_checklist() {
    let turn = r#"const entry = (content, status) => ({content, status, priority: "medium"});
        update({sessionUpdate: "plan", entries: [entry("Read the parser", "completed"), entry("verify", "completed")]});
        await new Promise(() => {});"#;
    let project = with_turn(turn, json!({}));
    let server = project.serve();

    let list = json!([{}, {}, {"id": "plan-read-the-parser", "status": "completed"}, {"id": "verify", "status": "pending"}, {}]);
    server.wait_for_detail(&server.run("Write"), json!({"runs": [{"checklist": {"items": list}}]}));
}
