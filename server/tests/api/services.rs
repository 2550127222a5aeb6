//! Services and ports: each job has its own.

use crate::harness::*;

const SQL: &str = r#"psql -h 127.0.0.1 -p "$SDLC_PORT_DB" -U shop -d orders -Atq -v ON_ERROR_STOP=1 -c "$1""#;

/// Dispatches four tasks that can all run at once, under T1.
fn start_four(server: &Server) {
    server.import(&plan(&["a", "b", "c", "d"].map(|id| (id, &[][..]))));
    server.act_on_all("dispatch");
}

#[test]
fn four_tasks_at_once_each_have_a_real_postgresql_of_their_own() {
    for sandbox in Sandbox::all() {
        let is_alone = r#"sql "INSERT INTO orders VALUES ('gate')"; [ "$(sql 'TABLE orders')" = gate ]"#;
        let env = json!({"POSTGRES_USER": "shop", "POSTGRES_DB": "orders"});
        let project = sandbox.project(json!({
            "services": [{"name": "db", "preset": "postgres", "env": env}],
            "setup": ["sql 'CREATE TABLE orders (task text)'"],
            "gates": [{"name": "test", "command": is_alone}],
            "execution": {"maxParallelGates": 4, "checkBase": true},
        }));
        ["psql", "id", "sed", "unshare"].iter().for_each(|tool| project.allow_tool(tool));
        project.install("sql", SQL);
        project.script(
            "any",
            r#"sql "INSERT INTO orders VALUES ('$SDLC_TASK_ID')"; signal "$SDLC_TASK_ID"
            for task in T2 T3 T4 T5; do await $task; done; sql 'TABLE orders' > "$SDLC_TASK_ID.txt""#,
        );
        let server = project.serve();

        start_four(&server);

        server.wait_for("T1", "DONE");
        for task in ["T2", "T3", "T4", "T5"] {
            assert_eq!(project.show(INTEGRATION, &format!("{task}.txt")), task, "{sandbox:?}");
        }
        assert_eq!(project.processes().iter().filter(|it| it.contains("postgres")).count(), 0);
    }
}

#[test]
fn a_service_may_go_to_the_background_and_its_files_are_not_committed() {
    let project = Project::new();
    let start = "mkdir data; (sleep 0.2; echo $SDLC_PORT > data/port; while :; do echo >> data/log; sleep 0.05; done) &";
    let is_up = r#"[ "$(cat data/port)" = "$SDLC_PORT_MY_CACHE" ]"#;
    project.commit(".gitignore", "node_modules/\n");
    project.configure(json!({
        "setup": ["echo install >> ~/setups", "echo migrate >> ~/setups"],
        "services": [{"name": "my-cache", "command": start, "ready": is_up}],
        "gates": [{"name": "test", "command": format!(r#"{is_up} && [ "$SDLC_PORT" != "$SDLC_PORT_MY_CACHE" ]"#)}],
    }));
    project.script("any", &format!("{is_up}; sleep 0.2; echo x > $SDLC_TASK_ID.txt"));
    let server = project.serve();

    for goal in ["Cold", "Warm"] {
        server.wait_for(&server.run(goal), "DONE");
    }

    assert_eq!(project.files(INTEGRATION), [".gitignore", "README.md", "T1.txt", "T2.txt"]);
    let setups = std::fs::read_to_string(project.home.join("setups")).unwrap();
    assert_eq!(["install", "migrate"].map(|word| setups.matches(word).count()), [2, 4]);
    assert_mentions(&server.prompt("T1-1"), "$SDLC_PORT_MY_CACHE");
    assert!(!project.processes().iter().any(|process| process.contains("data/log")));
}

#[test]
fn a_service_that_fails_or_never_gets_ready_starts_no_agent() {
    let project = Project::new();
    project.script("any", "signal started");
    let server = project.serve();

    for (service, how) in [
        (json!({"name": "db", "command": "echo no disk; exit 3"}), "failed with exit code 3"),
        (
            json!({"name": "db", "command": "echo no disk; await never", "timeoutSeconds": 1}),
            "not ready after 1 s",
        ),
    ] {
        project.configure(json!({"services": [service]}));
        let task = &server.wait_for(&server.run("Write a note"), "FAILED")["task"];
        assert_includes(
            task,
            json!({"failure": {"code": "SETUP_FAILED", "evidence": "no disk"}, "attemptsUsed": 0}),
        );
        assert_mentions(text(&task["failure"]["detail"]), how);
    }
    assert!(!project.has_signal("started"));
}

#[test]
fn gates_that_listen_get_a_port_each_and_take_turns_on_a_fixed_one() {
    let fixed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    // Four gates on their own ports wait until all listen. On one port, each holds it for a moment.
    let together = r#"signal "port-$SDLC_PORT"
        until [ "$(echo ~/signals/port-* | grep -o port- | grep -c .)" -ge 4 ]; do sleep 0.05; done"#;
    for (port, meanwhile) in [("$SDLC_PORT".to_owned(), together), (fixed.to_string(), "sleep 1")] {
        let project = Project::new();
        project.allow_tool("node");
        project.script("meanwhile", meanwhile);
        let listen = "const server = net.createServer().listen(process.argv[1], '127.0.0.1', () => {
            child_process.execSync('sh ~/scripts/meanwhile'); server.close(); })";
        let gates = json!([{"name": "test", "command": format!(r#"node -e "{listen}" {port}"#)}]);
        project.configure(json!({"gates": gates, "execution": {"maxParallelGates": 4}}));
        let server = project.serve();

        start_four(&server);

        server.wait_for("T1", "DONE");
        assert_eq!(server.get("status")["totals"]["spend"]["runs"], 4, "No change was blamed");
    }
}
