//! Agents that cannot start, and accounts that cannot pay. `end2end/agents` has the same with the real programs.

use crate::acp::with_turn;
use crate::harness::*;

const NO_CREDIT: &str =
    "throw {code: -32603, message: 'Credit balance is too low', data: {errorKind: 'billing_error'}};";

#[test]
fn an_empty_balance_stops_the_profile_with_one_card_and_one_retry_frees_every_task() {
    let project = with_turn(NO_CREDIT, json!({"execution": {"maxParallelWorkers": 2}}));
    project.write("plan.json", &plan(&["a", "b", "c", "d", "e"].map(|id| (id, &[][..]))).to_string());

    let said = project.sdlc(&["run", "--plan", "plan.json", "--port", "0"]).exits(1).stdout;

    assert_mentions(&said, "The agent scripted is out of credit");
    let server = project.serve();
    server.wait_on("T6", "credit");
    assert_includes(&server.get("status")["totals"], json!({"needsYou": 1, "spend": {"runs": 2}}));

    project.script("turn.js", "write(`${process.env.SDLC_TASK_ID}.txt`, process.env.SDLC_ATTEMPT);");
    let reporter = server.next_action()["taskId"].take();
    server.act("retry", text(&reporter));
    server.wait_for("T1", "DONE");
    assert!((2..=6).all(|task| project.show(INTEGRATION, &format!("T{task}.txt")) == "1"));
}

#[test]
fn an_outage_is_named_and_waited_out() {
    for (words, cause) in
        [("API Error: 529 Overloaded", "is overloaded"), ("fetch failed", "cannot reach its model")]
    {
        let project = with_turn(&format!("throw {{code: -32603, message: '{words}'}};"), json!({}));
        let server = project.serve();

        let detail = server.wait_on(&server.run("Write a note"), "rate_limit");

        assert_includes(&detail["task"], json!({"state": "READY", "attemptsUsed": 0}));
        assert_mentions(&detail["events"].to_string(), cause);
        assert_mentions(&server.log("run=T1-1"), words);
    }
}

#[test]
fn the_cost_of_a_subscription_is_called_a_list_price() {
    let turn = r#"write(`${process.env.SDLC_TASK_ID}.txt`, "x");
        const kind = process.env.SDLC_TASK_ID === "T1" ? "account" : "api_key";
        send({method: "_auth/status_update", params: {authStatus: {kind}}});
        update({sessionUpdate: "usage_update", used: 1, size: 9, cost: {amount: 2, currency: "USD"}});"#;
    let project = with_turn(turn, json!({}));
    let server = project.serve();

    assert_eq!(server.wait_for(&server.run("On a subscription"), "DONE")["runs"][0]["isListPrice"], true);
    assert_eq!(server.wait_for(&server.run("On a key"), "DONE")["runs"][0]["isListPrice"], false);

    assert_mentions(&project.sdlc(&["show", "T1"]).stdout, "cost $2.00 at list price");
    assert_mentions(&project.sdlc(&["status"]).stdout, "$4.00 ($2.00 of it at list price)");
}

#[test]
fn an_agent_whose_interpreter_is_gone_names_it_and_burns_no_attempt() {
    let project = Project::new();
    let program = project.install("mine", "");
    let server = project.serve();

    for (command, first_line, missing) in [
        (json!(["mine"]), "#!/opt/removed/bin/node", "`/opt/removed/bin/node`"),
        (json!("mine --fast"), "#!/usr/bin/env -S node --no-warnings", "`node`"),
        (json!("absent --fast"), "", "`absent`"),
    ] {
        std::fs::write(&program, format!("{first_line}\n")).unwrap();
        project.configure(json!({"agents": {"scripted": {"command": command}}}));
        let task = &server.wait_for(&server.run("Write a note"), "FAILED")["task"];
        assert_includes(task, json!({"failure": {"code": "AGENT_UNAVAILABLE"}, "attemptsUsed": 0}));
        assert_mentions(text(&task["failure"]["detail"]), missing);
    }
}

#[test]
fn the_doctor_names_an_old_adapter_and_a_key_that_is_not_passed() {
    let project = Project::new();
    project.write(".sdlc/config.yml", "");
    let program = project.install("claude-agent-acp", "exit 1");
    let manifest = program.with_file_name("package.json");
    let doctor = |version: &str| {
        let package = json!({"name": "@agentclientprotocol/claude-agent-acp", "version": version});
        std::fs::write(&manifest, package.to_string()).unwrap();
        String::from_utf8(
            project.sdlc_command(&["doctor"]).env("ANTHROPIC_API_KEY", "dummy").output().unwrap().stdout,
        )
        .unwrap()
    };

    assert_mentions(&doctor("0.49.0"), "Switch to Node.js 22 or newer");
    assert_mentions(&doctor("0.101.0"), "claude: { passEnv: [ANTHROPIC_API_KEY] }");
}

#[test]
fn a_pinned_agent_speaks_for_the_planner_and_its_failure_is_named() {
    let turn = r#"const answer = await askToRun("make");
        say(JSON.stringify({message: answer, fields: {objective: prompt.includes("a CSV export") ? "Export CSV" : ""}}));"#;
    let project =
        with_turn(NO_CREDIT, json!({"workflow": {"planner": "scripted"}, "setup": ["signal setup"]}));
    let server = project.serve();
    let route = format!("/tasks/plan/{}/message", text(&server.post("/tasks/plan", json!({}))["session_id"]));

    let failed = server.post(&route, json!({"message": "I want a CSV export"}));
    assert_mentions(text(&failed["message"]), "out of credit");

    project.script("turn.js", turn);
    let answered = server.post(&route, json!({}));
    assert_includes(&answered, json!({"message": "reject_once", "task_spec": {"objective": "Export CSV"}}));
    assert!(!project.has_signal("setup"));
}
