//! Gate jobs that wait for a slot go in the order of what they hold up.

use crate::harness::*;

#[test]
fn the_change_with_the_longest_chain_behind_it_is_gated_first() {
    let project = Project::new();
    let gate = r#"echo *.txt >> ~/gated; [ ! -e T2.txt ] || { signal gating; await go; }"#;
    project.configure(json!({
        "gates": [{"name": "check", "command": gate}],
        "execution": {"maxParallelWorkers": 3, "maxParallelGates": 1},
    }));
    project.script("alone", "await gating; echo x > alone.txt");
    project.script("first", "await queued; echo x > first.txt");
    let server = project.serve_with(&[("SDLC_LOG", "engine=debug")]);
    server.run_plan(&plan(&[("busy", &[]), ("alone", &[]), ("first", &[]), ("second", &["first"])]));
    server.wait_for("T3", "VERIFYING");
    project.signal("queued");
    server.wait_for("T4", "VERIFYING");
    server.await_gate_jobs(3);

    project.signal("go");

    server.wait_for("T1", "DONE");
    let gated = std::fs::read_to_string(project.home.join("gated")).unwrap();
    assert_eq!(gated.lines().nth(1), Some("first.txt"), "{gated}");
}

#[test]
fn with_auto_only_the_head_of_the_longest_chain_is_gated_while_every_slot_is_taken() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let busy = Vec::from_iter((0..cores / 2).map(|number| format!("busy{number}")));
    let project = Project::new();
    let gate = r#"for file in busy*; do [ ! -e "$file" ] || { signal "$file"; await go; }; done"#;
    project.configure(json!({
        "gates": [{"name": "check", "command": gate}],
        "execution": {"maxParallelWorkers": busy.len() + 2, "maxParallelGates": "auto"},
    }));
    busy.iter().for_each(|name| project.script(name, &format!("echo x > {name}.txt")));
    let all_are_gated = String::from_iter(busy.iter().map(|name| format!("await {name}.txt; ")));
    project.script("short", &format!("{all_are_gated}echo x > busy-short.txt"));
    project.script("first", "await queued; echo x > first.txt");
    project.script("second", "signal started; echo x > second.txt");
    let mut steps = Vec::from_iter(busy.iter().map(|name| (name.as_str(), &[][..])));
    steps.extend([("short", &[][..]), ("after-short", &["short"])]);
    steps.extend([("first", &[][..]), ("second", &["first"]), ("third", &["second"])]);
    let server = project.serve_with(&[("SDLC_LOG", "engine=debug")]);

    server.run_plan(&plan(&steps));

    server.await_gate_jobs(busy.len() + 1);
    project.signal("queued");
    project.await_signal("started");
    assert!(!project.files(INTEGRATION).iter().any(|file| file.starts_with("busy")));
    project.signal("go");
    server.wait_for("T1", "DONE");
}
