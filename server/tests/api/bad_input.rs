//! A bad request gets an error that names its cause, and changes nothing.

use reqwest::Method;

use crate::harness::*;

#[track_caller]
fn assert_changes_nothing(server: &Server, requests: impl FnOnce()) {
    let snapshot = || {
        let flow = server.get("flow");
        json!([flow["cursor"], flow["tasks"], flow["totals"]])
    };
    let before = snapshot();
    requests();
    assert_eq!(snapshot(), before);
}

#[test]
fn an_illegal_action_gets_the_state_machines_refusal() {
    let project = Project::new();
    let server = project.serve();
    server.import(&plan(&[("a", &[]), ("b", &[])]));
    server.act("cancel", "T3");
    let act = |action: &str, id: &str| server.refused_post("action", json!({"action": action, "taskId": id}));

    assert_changes_nothing(&server, || {
        let refusal = act("retry", "T2").is(409, "INVALID_TRANSITION", "Only a task in FAILED can");
        assert_includes(&refusal, json!({"from": "BACKLOG", "to": "READY"}));
        for action in ["queue", "dispatch", "retry", "cancel", "breakdown"] {
            assert_eq!(act(action, "T3").is(409, "INVALID_TRANSITION", "final")["from"], "CANCELLED");
        }
        act("cancel", "T99").is(404, "NOT_FOUND", "T99");
        act("cancel", "seven").is(400, "BAD_REQUEST", "not a task id");
        act("breakdown", "T2").is(422, "NOT_READY", "languages");
        server.refused_post("action", json!({"action": "cancel"})).is(400, "BAD_REQUEST", "taskId");
        server.refused_post("action", json!({"action": "queue", "task": "T2"})).is(
            400,
            "BAD_REQUEST",
            "`task`",
        );
    });
}

#[test]
fn bad_json_and_bad_goals_are_named() {
    let project = Project::new();
    let server = project.serve();
    let send = |body: String| Refusal::of(server.request(Method::POST, "tasks.run").body(body));
    let run = |goal: Value| server.refused_post("tasks.run", goal);

    assert_changes_nothing(&server, || {
        send(r#"{"goal": "#.to_owned()).is(400, "BAD_REQUEST", "line 1");
        send("[]".to_owned()).is(400, "BAD_REQUEST", "sequence");
        run(json!({})).is(400, "BAD_REQUEST", "`goal`");
        run(json!({"goal": " \n"})).is(400, "BAD_REQUEST", "goal is empty");
        run(json!({"goal": "x".repeat(70_000)})).is(413, "TOO_LARGE", "64 KiB");
        run(json!({"goal": "x", "risk": "R9"})).is(400, "BAD_REQUEST", "risk");
        run(json!({"goal": "x", "paths": ["src/[a"]})).is(400, "BAD_REQUEST", "src/[a");
        run(json!({"goal": "x", "profile": "nobody"})).is(400, "BAD_REQUEST", "`nobody`");
    });
    assert_eq!(server.run("The first real goal"), "T1");
}

#[test]
fn a_bad_plan_is_named() {
    let project = Project::new();
    let server = project.serve();
    let import = |plan: Value| server.refused_post("import", json!({"content": plan.to_string()}));

    assert_changes_nothing(&server, || {
        import(plan(&[("a", &[]), ("b", &["a", "c"]), ("c", &["b"])])).is(400, "INVALID_PLAN", "b → c → b");
        import(plan(&[("a", &["ghost"])])).is(400, "INVALID_PLAN", "ghost");
        import(plan(&[("a", &[]), ("a", &[])])).is(400, "INVALID_PLAN", "two steps");
        import(json!({"steps": [{"id": "a"}]})).is(400, "INVALID_PLAN", "summary");
        server.refused_post("import", json!({"path": "none.json"})).is(400, "BAD_REQUEST", "none.json");
        server.refused_post("import", json!({})).is(400, "BAD_REQUEST", "`path` or `content`");
    });
}

#[test]
fn a_bad_config_names_its_line_and_starts_nothing_until_it_is_mended() {
    let project = Project::new();
    let server = project.serve();
    server.get("status");
    project.write(".sdlc/config.yml", "# Ours\ngate: []\n");

    assert_changes_nothing(&server, || {
        let refusal = server.refused_post("tasks.run", json!({"goal": "Write a note"}));
        refusal.is(422, "INVALID_CONFIG", "`gate` on line 2. Did you mean `gates`?");
    });
    assert_includes(&server.next_action(), json!({"kind": "setup", "setup": {"need": "config"}}));

    project.configure(json!({}));
    server.wait_for(&server.run("Write a note"), "DONE");
}

#[test]
fn a_config_that_is_bad_from_the_start_can_be_read_and_is_left_alone() {
    let project = Project::unconfigured();
    project.write(".sdlc/config.yml", "gate: []\n");
    let server = project.serve();

    server.refused_post("tasks.run", json!({"goal": "Write a note"})).is(422, "INVALID_CONFIG", "line 1");
    assert_eq!(project.read(".sdlc/config.yml"), "gate: []\n");
    assert!(project.refs("refs/heads/sdlc").is_empty());
}

#[test]
fn every_wrong_address_gets_the_one_error_shape() {
    let project = Project::new();
    let server = project.serve();
    server.wait_for(&server.run("Write a note"), "DONE");

    server.refused_get("/api/nothing").is(404, "NOT_FOUND", "/api/nothing");
    server.refused_get("action").is(405, "BAD_REQUEST", "GET");
    server.refused_get("task").is(400, "BAD_REQUEST", "`id`");
    server.refused_get("flow?after=soon").is(400, "BAD_REQUEST", "after");
    server.refused_get("log?run=T1-9").is(404, "NOT_FOUND", "T1-9");
    server.refused_get("log?run=T1-1&file=../../../token").is(400, "BAD_REQUEST", "not a path");
    server.refused_get("diff?run=T1-1&file=README.md").is(404, "NOT_FOUND", "README.md");
}
