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
    // Its job asks for a slot a moment after the task shows as VERIFYING.
    wait_until("T4 to ask for a slot", || {
        let [_, log] = server.printed();
        (log.matches("Gate job waits").count() >= 3).then_some(()).ok_or(log)
    });

    project.signal("go");

    server.wait_for("T1", "DONE");
    let gated = std::fs::read_to_string(project.home.join("gated")).unwrap();
    assert_eq!(gated.lines().nth(1), Some("first.txt"), "{gated}");
}
