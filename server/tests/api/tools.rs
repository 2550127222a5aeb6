//! The MCP tools of a running agent, and of the user's own.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::harness::*;

#[test]
fn run_gates_checks_the_files_as_they_are_and_the_token_ends_with_the_run() {
    let project = Project::new();
    project.script("T1", &format!("echo BROKEN > a.txt; {HOLD}; echo ok > a.txt; signal mended; await end"));
    let server = project.serve();
    server.run("Write");
    let tools = project.tools(&server, "T1-1");

    let failed = tools.call("run_gates", json!({}));
    assert_includes(&failed, json!({"status": "fail", "gates": [{"gate": "check", "status": "fail"}]}));
    assert_mentions(text(&failed["output"]), "a.txt:BROKEN");
    tools.release();
    project.await_signal("mended");
    assert_eq!(tools.call("run_gates", json!({}))["status"], "pass");
    assert_eq!(server.detail("T1")["task"]["state"], "IN_PROGRESS");

    project.signal("end");
    server.wait_for("T1", "DONE");
    Refusal::of(server.mcp("tools/list", json!({})).bearer_auth(&tools.token)).is(
        401,
        "UNAUTHORIZED",
        "running",
    );
}

#[test]
fn a_question_appears_on_now_and_its_wait_is_not_part_of_the_time_limit() {
    let project = Project::new();
    project.configure(json!({"execution": {"runTimeoutSeconds": 12, "maxAttempts": 1}}));
    project.script("T1", &format!("{HOLD}; echo x > x.txt"));
    project.script("T2", "await never");
    let server = project.serve();
    server.run("Write");
    let tools = project.tools(&server, "T1-1");

    std::thread::scope(|scope| {
        let asking = scope.spawn(|| tools.call("ask_user", json!({"question": "Tabs or spaces?"})));
        let question = server.wait_for_escalation("T1", "agent_question");
        assert_includes(&server.next_action(), json!({"kind": "decide", "detail": "Tabs or spaces?"}));
        // It started later, so by its end the first run's limit has passed too.
        assert_eq!(server.wait_for(&server.run("Hang"), "FAILED")["task"]["failure"]["code"], "TIMEOUT");
        let answer = json!({"action": "decide", "escalationId": question["id"], "disposition": "answer", "note": "Tabs"});
        server.post("action", answer);
        assert_includes(&asking.join().unwrap(), json!({"answered": true, "answer": "Tabs"}));
    });
    tools.release();
    assert_includes(&server.wait_for("T1", "DONE"), json!({"runs": [{"status": "completed"}]}));
}

#[test]
fn create_task_stores_and_reports_the_profile_that_would_launch() {
    let project = Project::new();
    project.configure_profiles(&["wanted", "pinned"], json!({"workflow": {"worker": "pinned"}}));
    project.script("T1", &format!("{HOLD}; echo x > x.txt"));
    let server = project.serve();
    server.run("Write");
    let tools = project.tools(&server, "T1-1");

    tools.refuses("create_task", json!({"title": "Later", "agent_profile_id": "nobody"}), "no agent profile");
    tools.refuses("create_task", json!({"title": " "}), "empty");
    let made = tools.call("create_task", json!({"title": "Later", "agent_profile_id": "wanted"}));
    let effective = json!({"task_id": "T2", "state": "BACKLOG", "agent_profile_id": "pinned", "profile_rule": "role_pin"});
    assert_eq!(made, effective);
    for tool in items(&tools.list()).iter().filter(|tool| tool["inputSchema"].to_string().contains("profile"))
    {
        assert_mentions(text(&tool["description"]), "chosen in this order");
    }
    tools.release();

    server.wait_for("T1", "DONE");
    assert_includes(
        &server.detail("T2")["task"],
        json!({"state": "BACKLOG", "profile": "pinned", "createdBy": "T1-1"}),
    );
}

#[test]
fn an_architect_submits_its_plan_and_hears_at_once_what_is_wrong_with_it() {
    let project = Project::new();
    project.script("T1", HOLD);
    let server = project.serve();
    let spec =
        json!({"workspace": project.repo, "objective": "Plan", "languages": ["sh"], "frameworks": ["none"]});
    server.post("/tasks", spec);
    let tools = project.tools(&server, "T1-1");

    tools.refuses("submit_plan", json!({"plan": plan(&[("a", &["b"]), ("b", &["a"])])}), "cycle");
    assert_eq!(tools.call("submit_plan", json!({"plan": plan(&[("a", &[]), ("b", &["a"])])}))["steps"], 2);
    tools.release();

    assert_eq!(each(&server.wait_on("T1", "steps")["steps"], "title"), ["Do a", "Do b"]);
}

#[test]
fn a_pinned_helper_starts_from_the_callers_files_with_no_free_slot() {
    let project = Project::new();
    let settings = json!({"workflow": {"helper": "pinned"}, "execution": {"maxParallelWorkers": 1}});
    project.configure_profiles(&["wanted", "pinned"], settings);
    project.script("T1-1", &format!("echo draft > draft.txt; {HOLD}"));
    project.script("T1-2", r#"cat draft.txt > copy.txt; echo "I am $1, a $SDLC_ROLE""#);
    let server = project.serve();
    server.run("Write");
    let tools = project.tools(&server, "T1-1");

    let spawned = tools.call("spawn_session", json!({"prompt": "Copy it", "agent_profile_id": "wanted"}));
    assert_includes(
        &spawned,
        json!({"session_id": "T1-2", "agent_profile_id": "pinned", "profile_rule": "role_pin"}),
    );
    let helper =
        json!({"role": "helper", "status": "completed", "requestedProfile": "wanted", "profile": "pinned"});
    server.wait_for_detail("T1", json!({"runs": [{}, helper]}));
    let session = tools.call("get_session", json!({"session_id": "T1-2"}));
    assert_includes(&session, json!({"state": "completed", "last_message": "I am pinned, a helper"}));
    assert_eq!(project.show(text(&session["commit"]), "copy.txt"), "draft");
    tools.refuses("get_session", json!({"session_id": "T1-1"}), "not a helper");
    tools.release();

    server.wait_for("T1", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "draft.txt"]);
}

#[test]
fn helpers_are_two_at_most_cannot_spawn_and_end_with_their_parent() {
    let project = Project::new();
    project.script("T1", &format!(r#"echo x > "$SDLC_RUN_ID.txt"; {HOLD}"#));
    let server = project.serve();
    server.run("Write");
    let parent = project.tools(&server, "T1-1");
    let brief = json!({"prompt": "Help"});

    for _ in 0..2 {
        assert_eq!(parent.call("spawn_session", brief.clone())["profile_rule"], "spawner");
    }
    parent.refuses("spawn_session", brief.clone(), "2 helpers");
    for helper in ["T1-2", "T1-3"] {
        project.tools(&server, helper).refuses("spawn_session", brief.clone(), "cannot call");
    }
    parent.release();

    let runs = &server.wait_for("T1", "DONE")["runs"];
    assert_eq!(each(runs, "status"), ["completed", "cancelled", "cancelled"]);
    assert_eq!(project.show("refs/sdlc/runs/T1-3", "T1-3.txt"), "x");
}

#[test]
fn the_users_own_agent_reads_and_proposes_over_stdio() {
    let project = Project::new();
    project.sdlc(&["workspace", "add", "."]).exits(0);
    let mut child =
        project.sdlc_command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = |method: &str, params: Value| {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
            .unwrap();
        let mut reply: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        if method == "initialize" {
            writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap();
        }
        reply["result"].take()
    };
    let client = json!({"name": "test", "version": "1"});
    ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    let names = ["status", "list_tasks", "get_task", "create_task", "import_plan"];
    assert_eq!(each(&ask("tools/list", json!({}))["tools"], "name"), names);
    let mut call = |name, arguments: Value| ask("tools/call", json!({"name": name, "arguments": arguments}));

    let made =
        json!({"task_id": "T1", "state": "BACKLOG", "agent_profile_id": "scripted", "profile_rule": "tier"});
    assert_eq!(call("create_task", json!({"title": "Tidy up"}))["structuredContent"], made);
    let content = plan(&[("a", &[])]).to_string();
    assert_eq!(call("import_plan", json!({"content": content}))["structuredContent"]["parentId"], "T2");
    assert_eq!(call("list_tasks", json!({"query": "tidy"}))["structuredContent"]["total"], 1);
    assert_eq!(call("get_task", json!({"id": "T3"}))["structuredContent"]["task"]["title"], "Do a");
    assert_eq!(call("status", json!({}))["structuredContent"]["totals"]["byState"]["BACKLOG"], 3);
    assert_eq!(call("get_task", json!({"id": "T9"}))["isError"], true);

    let server = project.serve();
    server
        .post("/workspaces/protect", json!({"path": project.repo, "protected": true, "pin": "open sesame"}));
    assert_mentions(
        text(&call("create_task", json!({"title": "More"}))["content"][0]["text"]),
        "PIN_REQUIRED",
    );
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn run_gates_sees_the_files_of_nested_repositories_and_leaves_them_be() {
    let project = Project::new();
    project.commit(".gitignore", "*.log\n");
    project.gate(
        "[ -e app/a.md ] && [ -e app/lib/b.md ] && [ ! -e app/c.log ] && [ ! -e app/sdlc-placeholder ]",
    );
    let nest = "git init -q app; git init -q app/lib; echo > app/a.md; echo > app/lib/b.md; echo > app/c.log";
    project.script("T1", &format!("{nest}; {HOLD}; [ -d app/.git ]"));
    let server = project.serve();
    server.run("Scaffold");
    let tools = project.tools(&server, "T1-1");

    assert_eq!(tools.call("run_gates", json!({}))["status"], "pass");

    tools.release();
    server.wait_for_detail("T1", json!({"runs": [{"status": "completed"}]}));
}
