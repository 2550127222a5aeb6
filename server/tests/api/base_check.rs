//! Setup and the gates run on the base before any agent does.

use crate::harness::*;

/// Each agent leaves a signal, and the gate counts its runs in `~/gated`.
fn with_gate(command: &str, mut settings: Value) -> Project {
    let project = Project::new();
    settings["gates"] = json!([{"name": "test", "command": format!("echo >> ~/gated; {command}")}]);
    settings["execution"] = json!({"checkBase": true});
    project.configure(settings);
    project.script("any", r#"signal started; echo x > "$SDLC_TASK_ID.txt""#);
    project
}

fn gate_runs(project: &Project) -> usize {
    std::fs::read(project.home.join("gated")).unwrap().len()
}

#[test]
fn the_base_is_checked_once_with_live_output_and_again_after_the_users_commit() {
    let project = with_gate("echo testing; await go", json!({"setup": ["echo installing"]}));
    let server = project.serve();
    let run = project.start(&["run", "Write a note"], "");

    let status =
        server.wait_for_answer("status", json!({"project": {"baseCheck": {"step": "the test gate"}}}));
    assert_mentions(text(&status["nextAction"]["detail"]), "Checking main before any agent starts");
    wait_until("its output", || {
        Some(run.printed().concat()).filter(|it| it.contains("  testing")).ok_or(String::new())
    });
    assert_mentions(&run.printed().concat(), "  installing");
    assert!(!project.has_signal("started"));
    project.signal("go");
    run.finish().exits(0);
    assert_eq!(gate_runs(&project), 2);

    server.wait_for(&server.run("Starts from what was merged"), "DONE");
    server.act_on_all("land");
    server.wait_for(&server.run("Starts from what was landed"), "DONE");
    assert_eq!(gate_runs(&project), 4);

    server.act_on_all("land");
    project.commit("mine.md", "Mine\n");
    server.wait_for(&server.run("Starts from a new commit"), "DONE");
    assert_eq!(gate_runs(&project), 6);
}

#[test]
fn a_red_base_starts_no_agent_and_shows_one_card_with_its_cause_and_one_answer_frees_every_task() {
    let project = with_gate("cat local.conf", json!({}));
    project.commit(".gitignore", "local.conf\n");
    project.write("local.conf", "mode=test\n");
    let steps = ["a", "b", "c", "d", "e", "f"].map(|id| (id, &[][..]));
    project.write("plan.json", &plan(&steps).to_string());

    let said = project.sdlc(&["run", "--plan", "plan.json", "--port", "0"]).exits(3).stdout;

    assert_mentions(&said, "The test gate already fails on main");
    assert_mentions(&said, "A worktree lacks local.conf, which git ignores. Add that to copyFiles.");
    let server = project.serve();
    assert_includes(&server.get("status")["totals"], json!({"needsYou": 1, "spend": {"runs": 0}}));
    assert_eq!(
        (gate_runs(&project), project.has_signal("started")),
        (3, false),
        "one check, with two reruns"
    );

    let escalation = server.get("flow")["escalations"][0].take();
    project.commit("local.conf.example", "");
    project.write(".sdlc/config.yml", &(project.read(".sdlc/config.yml") + "copyFiles: [local.conf]\n"));
    server.decide(&escalation, "retry");
    server.wait_for("T1", "DONE");
    assert_eq!(each(&server.detail(text(&escalation["taskId"]))["runs"], "attempt"), [1]);
}

#[test]
fn a_task_whose_goal_is_to_mend_the_base_can_start_anyway_or_have_it_mended_first() {
    for (answer, mender) in [("start_anyway", "T1"), ("fix_base", "T2")] {
        let project = with_gate("[ -e mended.txt ]", json!({}));
        project.script(mender, "echo x > mended.txt");
        let server = project.serve();

        server.decide(&server.wait_for_escalation(&server.run("Write a note"), "red_base"), answer);

        assert_eq!(server.wait_for("T1", "DONE")["task"]["attemptsUsed"], 0);
    }
}

#[test]
fn a_setup_that_fails_on_the_base_names_the_missing_program() {
    let project = with_gate(":", json!({"setup": ["bundler install"]}));
    let server = project.serve();

    let failure = &server.wait_for(&server.run("Write a note"), "FAILED")["task"]["failure"];

    assert_eq!(failure["code"], "SETUP_FAILED");
    assert_mentions(text(&failure["detail"]), "`bundler` was not found");
    project.install("bundler", ":");
    server.act("retry", "T1");
    server.wait_for("T1", "DONE");
}

#[test]
fn a_detected_lint_that_already_fails_is_left_out_and_the_tests_stay() {
    let project = Project::unconfigured();
    project.install("npm", r#"[ "$*" != "run lint" ]"#);
    project.commit("package.json", r#"{"scripts": {"lint": "eslint .", "test": "mocha"}}"#);
    project.sdlc(&["workspace", "add", "."]).exits(0);

    let doctor = project.sdlc(&["doctor"]);

    assert_mentions(&doctor.stdout, "Passed on main: test.");
    assert_mentions(&doctor.stderr, "Left out the detected lint gate");
    assert!(!project.read(".sdlc/config.yml").contains("lint"));
}

#[test]
fn the_doctor_shows_progress_and_its_pass_spares_the_first_task_the_wait() {
    let project = with_gate("echo testing; await go", json!({}));
    project.sdlc(&["workspace", "add", "."]).exits(0);
    let doctor = project.start(&["doctor"], "");

    wait_until("its output", || {
        Some(doctor.printed().concat()).filter(|it| it.contains("  testing")).ok_or(String::new())
    });
    project.signal("go");
    assert_mentions(&doctor.finish().exits(0).stderr, "Checking the base: the test gate");

    project.sdlc(&["run", "Write a note", "--port", "0"]).exits(0);
    assert_eq!(gate_runs(&project), 2);
}
