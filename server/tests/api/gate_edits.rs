//! Gates that edit tracked files, and passes that are remembered.

use crate::harness::*;

const FIX: &str = "sed -i s/gren/green/ *.txt";

fn with_gates(project: Project, gates: &[&str]) -> Project {
    project.allow_tool("sed");
    let gates = Vec::from_iter(
        (1..).zip(gates).map(|(n, command)| json!({"name": format!("g{n}"), "command": command})),
    );
    let config = project.read(".sdlc/config.yml");
    let others = config.lines().filter(|line| !line.starts_with("gates:"));
    project.write(
        ".sdlc/config.yml",
        &format!("gates: {}\n{}\n", json!(gates), Vec::from_iter(others).join("\n")),
    );
    project.script("any", "echo gren > colour.txt");
    project
}

#[test]
fn a_gates_edits_to_the_change_are_taken_in_and_its_edits_elsewhere_are_dropped() {
    for sandbox in Sandbox::all() {
        let project = with_gates(
            sandbox.project(json!({})),
            &[FIX, "grep -qx green colour.txt && grep -qx gren old.txt"],
        );
        project.commit("old.txt", "gren\n");
        let server = project.serve();

        let runs = &server.wait_for(&server.run("Add a colour"), "DONE")["runs"];
        assert_eq!(
            [project.show(INTEGRATION, "colour.txt"), project.show(INTEGRATION, "old.txt")],
            ["green", "gren"]
        );
        let gates = json!([{"status": "pass", "droppedEdits": ["old.txt"]}, {"status": "pass"}]);
        assert_includes(runs, json!([{"commit": project.resolve("refs/sdlc/runs/T1-1"), "gates": gates}]));
        assert_mentions(text(&runs[0]["warnings"][0]), "The g1 gate edited old.txt");
        assert_eq!(project.show(&project.refs("refs/sdlc/saved/T1-1")[0], "colour.txt"), "gren");
    }
}

#[test]
fn a_gate_that_fails_because_it_had_to_edit_calls_no_agent() {
    let project =
        with_gates(Project::new(), &[&format!("! grep -q gren colour.txt || {{ {FIX}; exit 1; }}")]);
    let server = project.serve();

    assert_includes(
        &server.wait_for(&server.run("Add a colour"), "DONE")["runs"],
        json!([{"gates": [{"flaky": false}]}]),
    );
    assert_eq!(project.show(INTEGRATION, "colour.txt"), "green");
}

#[test]
fn a_gate_that_never_stops_editing_fails_the_change() {
    let project = with_gates(Project::new(), &["echo more >> colour.txt"]);
    let server = project.serve();

    let failure = &server.wait_for(&server.run("Add a colour"), "ESCALATED")["task"]["failure"];
    assert_mentions(text(&failure["detail"]), "The g1 gate edits colour.txt");
    assert_eq!(project.resolve(INTEGRATION), project.resolve("main"));
}

#[test]
fn a_file_that_a_gate_deletes_is_back_for_the_next_and_rewritten_tests_need_a_review() {
    let project = with_gates(
        Project::new(),
        &["rm -r docs; ln -s .. docs; echo new > tests/out.snap", "[ ! -L docs ] && cat docs/a.md"],
    );
    project.commit("docs/a.md", "A\n");
    project.commit("tests/out.snap", "old\n");
    let server = project.serve();

    let task = &server.wait_on(&server.run("Add a colour"), "review")["task"];
    assert_eq!(task["riskReasons"][0], "The g1 gate rewrote other files as it ran: tests/out.snap");
}

#[test]
fn the_gates_see_the_changes_own_files_without_the_edits_of_setup() {
    let project = Project::new();
    project.allow_tool("sed");
    project.commit("old.txt", "gren\n");
    let gates = json!([{"name": "check", "command": "! grep gren *.txt"}]);
    project.configure(json!({"setup": [FIX], "gates": gates, "execution": {"maxAttempts": 1}}));
    project.script("T1", "echo gren > colour.txt");
    let server = project.serve();

    assert_eq!(
        server.wait_for(&server.run("Add a colour"), "FAILED")["task"]["failure"]["evidence"],
        "colour.txt:gren"
    );
}

#[test]
fn a_pass_is_not_reused_once_a_copied_file_or_a_passed_variable_has_changed() {
    for (file, variable) in [("off", "on"), ("on", "off")] {
        let project = Project::new();
        let gates = json!([{"name": "check", "command": r#"grep -qx on .env && [ "$MODE" = on ]"#}]);
        project
            .configure(json!({"gates": gates, "copyFiles": [".env*"], "execution": {"passEnv": ["MODE"]}}));
        project.write(".env", "on\n");
        let server = project.serve_with(&[("MODE", "on")]);
        let approval = server.verdict(&server.launch(json!({"goal": "Write", "risk": "R2"})), "approve");
        server.stop("TERM");

        project.write(".env", &format!("{file}\n"));
        let server = project.serve_with(&[("MODE", variable)]);
        server.post("review", approval);
        assert_includes(
            &server.wait_for("T1", "ESCALATED")["runs"],
            json!([{"mergeGates": [{"status": "fail"}]}]),
        );
    }
}

#[test]
fn a_gate_that_deletes_a_file_of_the_change_takes_nothing_out_of_it_and_forces_a_review() {
    let project = with_gates(Project::new(), &["rm colour.txt; ! grep -rs gren --include='*.txt' ."]);
    let server = project.serve();

    let task = &server.wait_on(&server.run("Add a colour"), "review")["task"];
    assert_eq!(task["riskReasons"][0], "The g1 gate deleted files of the change as it ran: colour.txt");
    assert_eq!(project.show("sdlc/task/T1", "colour.txt"), "gren");
}

#[test]
fn generated_code_that_a_gate_rewrites_needs_a_review_only_if_the_change_is_the_cause() {
    for (generate, state) in
        [("cat *.txt > $(echo gen).js", "VERIFYING"), ("echo tidy > $(echo gen).js", "DONE")]
    {
        let project = with_gates(Project::new(), &[generate]);
        project.commit("old.txt", "old\n");
        project.commit("gen.js", "old\n");
        let server = project.serve();

        server.wait_for_detail(
            &server.run("Add a colour"),
            json!({"task": {"state": state}, "runs": [{"proof": {}}]}),
        );
    }
}
