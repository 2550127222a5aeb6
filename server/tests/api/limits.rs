//! Each stated limit gives a clear refusal or a marked truncation.

use reqwest::Method;

use crate::harness::*;

#[test]
fn a_body_over_the_limit_is_refused_by_routes_server_functions_and_mcp() {
    let project = Project::new();
    let server = project.serve();

    for route in ["tasks.run", "/fn/start_goal", "/mcp"] {
        let body = vec![b' '; 2 * 1024 * 1024 + 1];
        Refusal::of(server.request(Method::POST, route).body(body)).is(413, "TOO_LARGE", "2 MB");
    }
}

#[test]
fn a_plan_over_32_mb_or_100000_steps_is_refused() {
    let project = Project::new();
    let server = project.serve();
    std::fs::File::create(project.repo.join("huge.json")).unwrap().set_len(33 << 20).unwrap();
    let steps: Vec<_> = (0..100_001).map(|n| format!(r#"{{"id": "{n}", "summary": "x"}}"#)).collect();
    project.write("long.json", &format!(r#"{{"steps": [{}]}}"#, steps.join(",")));

    for path in ["huge.json", "long.json"] {
        server.refused_post("import", json!({"path": path})).is(413, "TOO_LARGE", "32 MB and 100,000 steps");
    }
}

#[test]
fn a_config_that_is_too_deep_too_large_or_explodes_is_refused_and_the_server_lives() {
    let project = Project::new();
    let server = project.serve();
    server.get("status");
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(50_000), close.repeat(50_000));
    let aliases: String = (1..30).map(|n| format!(", &a{n} [*a{0}, *a{0}, *a{0}]", n - 1)).collect();

    for value in [nested("[", "]"), nested("{a: ", "}"), format!("[&a0 x{aliases}]"), "1".repeat(2 << 20)] {
        project.write(".sdlc/config.yml", &format!("execution:\n  maxParallelWorkers: {value}\n"));
        let refusal =
            server.refused_post("tasks.run", json!({"goal": "Go"})).is(422, "INVALID_CONFIG", "not valid");
        assert!(refusal.to_string().len() < 2000);
        let change = json!({"changes": {"budget.taskUsd": 1}, "version": server.get("config")["version"]});
        assert_eq!(server.refused_post("config", change).status, 422);
    }
}

#[test]
fn a_log_over_128_mib_keeps_its_start_and_its_end_and_says_so() {
    let project = Project::new();
    let gate = "[ -e T1.txt ] || exit 0; yes $(seq 500) | head -c 140000000; echo; echo last; exit 1";
    project.configure(json!({"gates": [{"name": "loud", "command": gate}], "execution": {"maxAttempts": 1}}));
    let server = project.serve();

    server.wait_for(&server.run("Write a note"), "FAILED");

    let end = server.log("run=T1-1&file=loud&tail=true&limit=1000000");
    assert!(end.contains("This log passed 128 MiB") && end.ends_with("last\n"));
    assert!(server.get("log?run=T1-1&file=loud")["size"].as_u64().unwrap() < 129 << 20);
}

#[test]
fn a_diff_over_16_mib_is_cut_short_and_says_so() {
    let project = Project::new();
    project.script("T1", "yes $(seq 500) | head -c 17000000 > big.txt");
    let server = project.serve();

    assert_eq!(server.wait_on(&server.run("Write a lot"), "review")["task"]["risk"], "R3");

    assert_eq!(server.get("diff?run=T1-1&file=big.txt")["file"]["truncated"], true);
}
