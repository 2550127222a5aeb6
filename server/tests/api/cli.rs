//! The command line, with and without a running server.

use crate::harness::*;

fn run(project: &Project, args: &[&str]) -> Outcome {
    project.sdlc(&[&["run", "--port", "0"], args].concat())
}

#[test]
fn run_merges_a_goal_and_the_other_commands_work_with_no_server() {
    let project = Project::new();
    project.script("T1", "echo Thinking hard; echo hello > greeting.txt");

    let ran = run(&project, &["Add a greeting"]).exits(0);
    assert_mentions(&ran.stderr, "Merged into sdlc/integration");
    assert_mentions(&ran.stdout, "$ sdlc land");
    assert!(!project.data.join("server.json").exists());

    for (command, words) in [
        (&["status"][..], "1 done"),
        (&["tasks", "greeting"], "Add a greeting"),
        (&["show", "T1"], "check: pass"),
        (&["logs", "T1-1", "--follow"], "Thinking hard"),
        (&["workspace", "list"], "my-shop"),
        (&["land"], "Landed 1 change on main"),
    ] {
        assert_mentions(&project.sdlc(command).exits(0).stdout, words);
    }
    assert_eq!(project.read("greeting.txt"), "hello\n");
}

#[test]
fn land_names_an_approved_change_that_waits_for_a_server() {
    let project = Project::new();
    run(&project, &["Add a greeting", "--risk", "R2"]).exits(3);
    project.git(&["switch", INTEGRATION]);
    assert_mentions(&project.sdlc(&["review", "T1", "--approve"]).exits(0).stderr, "is checked out");
    project.git(&["switch", "main"]);

    assert_mentions(&project.sdlc(&["land"]).exits(0).stdout, "needs `sdlc serve` running: T1");
    assert_eq!(project.files("main"), ["README.md"]);
}

#[test]
fn run_follows_a_plan_and_prints_only_json_when_asked() {
    let project = Project::new();
    project.write("plan.json", &plan(&[("a", &[]), ("b", &[]), ("c", &["a", "b"])]).to_string());

    let detail = run(&project, &["--plan", "plan.json", "--json"]).exits(0).json();

    assert_includes(&detail, json!({"ok": true, "task": {"id": "T1", "state": "DONE"}}));
    assert_eq!(each(&detail["steps"], "state"), ["DONE"; 3]);
}

#[test]
fn a_failure_or_a_refusal_exits_with_1() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 1}}));
    project.script("any", "echo BROKEN > sum.txt");

    assert_mentions(&run(&project, &["Break it"]).exits(1).stdout, "$ sdlc retry T1");
    assert_mentions(&run(&project, &[" "]).exits(1).stderr, "The goal is empty");
    let refusal = project.sdlc(&["queue", "T1", "--json"]).exits(1).json();
    assert_includes(&refusal, json!({"ok": false, "error": "INVALID_TRANSITION", "from": "FAILED"}));
}

#[test]
fn wrong_usage_exits_with_2_and_touches_nothing() {
    let project = Project::new();
    for args in
        [&["run"][..], &["show", "seven"], &["review", "T1"], &["run", "x", "--plan", "p"], &["nonsense"]]
    {
        project.sdlc(args).exits(2);
    }
    assert!(!project.data.exists());
}

#[test]
fn work_that_needs_a_review_exits_with_3_and_the_verdict_merges_it_with_no_server() {
    let project = Project::new();
    assert_mentions(&run(&project, &["Write a note", "--risk", "R2"]).exits(3).stdout, "Waits for review");
    assert_mentions(&project.sdlc(&["show", "T1"]).stdout, "sdlc review T1 --commit");

    project.sdlc(&["review", "T1", "--approve", "--commit", "not-this-one"]).exits(1);
    assert_mentions(&project.sdlc(&["review", "T1", "--approve"]).exits(0).stderr, "Merged into");
    assert_eq!(project.sdlc(&["show", "T1", "--json"]).json()["task"]["state"], "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "T1.txt"]);
}

#[test]
fn run_says_what_holds_it_up_instead_of_hanging() {
    let project = Project::unconfigured();
    assert_mentions(&run(&project, &["Write a note"]).exits(1).stderr, "no committed stack marker");

    project.write(".sdlc/config.yml", "");
    assert_mentions(&run(&project, &["Write a note"]).exits(3).stdout, "Install a coding agent");
}

#[test]
fn run_follows_the_steps_of_a_step() {
    let project = Project::new();
    project.write("plan.json", &plan(&[("a", &[]), ("b", &["a"])]).to_string());
    project.script("a", "signal started; await go; echo a > a.txt");
    let server = project.serve();
    let running = project.start(&["run", "--plan", "plan.json"], "");
    project.await_signal("started");

    project.sdlc(&["breakdown", "T3", "First half", "Second half"]).exits(0);
    server.act("dispatch", "T3");
    project.signal("go");

    assert_mentions(&running.finish().exits(0).stderr, "T5");
}

#[test]
fn commands_use_the_running_server_from_any_directory() {
    let project = Project::new();
    project.commit("docs/guide.md", "# Guide\n");
    project.script("T1", "echo first; signal started; await go; echo second; echo x > x.txt");
    let server = project.serve();
    let running = project.start(&["-C", "docs", "run", "Write a note"], "");
    project.await_signal("started");

    let following = project.start(&["logs", "T1-1", "-f"], "");
    wait_until("the first line", || {
        following.printed()[0].contains("first").then_some(()).ok_or(String::new())
    });
    project.signal("go");

    assert_eq!(following.finish().exits(0).stdout, "first\nsecond\n");
    running.finish().exits(0);
    assert_eq!(project.sdlc(&["show", "T1", "--json"]).json(), server.detail("T1"));
}

#[test]
fn commands_with_no_server_take_turns_and_start_no_agent() {
    let project = Project::new();
    let names = ["a", "b", "c", "d"];
    names.iter().for_each(|name| project.write(name, &plan(&[(name, &[])]).to_string()));
    assert_mentions(&project.sdlc(&["status"]).exits(1).stderr, "sdlc workspace add");
    project.sdlc(&["workspace", "add", "."]).exits(0);

    let imports = names.map(|name| project.start(&["import", name], ""));
    for import in imports {
        import.finish().exits(0);
    }
    project.sdlc(&["dispatch"]).exits(0);

    let totals = &project.sdlc(&["status", "--json"]).json()["totals"];
    assert_includes(totals, json!({"tasks": 8, "byState": {"READY": 4}}));
}

#[test]
fn an_interrupted_run_saves_its_work() {
    let project = Project::new();
    project.script("T1", "echo half > half.txt; signal started; await never");
    let running = project.start(&["run", "Write a note", "--port", "0"], "");
    project.await_signal("started");

    running.send("INT");

    running.finish().exits(1);
    assert_eq!(project.show("sdlc/task/T1", "half.txt"), "half");
}
