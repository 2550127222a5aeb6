//! What an operator can find out: the log in the data directory, and a scheduler that cannot go on.

use std::fs;

use crate::harness::*;

fn log_of(project: &Project) -> String {
    let files = fs::read_dir(project.data.join("logs")).unwrap();
    files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn each_line_of_the_log_names_its_workspace_task_run_and_git_command() {
    let project = Project::new();
    let server = project.serve_with(&[("SDLC_LOG", "git=debug")]);
    server.wait_for(&server.run("Write a note"), "DONE");

    let log = log_of(&project);
    let workspace = format!("workspace{{path={}}}", text(&server.get("status")["project"]["path"]));
    assert_mentions(&log, &format!("{workspace}:task{{id=T1}}:run{{id=T1-1}}:git{{command="));
    assert_mentions(&log, &format!("{workspace}:task{{id=T1}}:git{{command=update-ref}}"));
    assert_mentions(&log, "Merged into sdlc/integration");
    assert!(!log.contains(fs::read_to_string(project.data.join("token")).unwrap().trim()));
}

#[test]
fn by_default_the_log_has_each_change_of_state_and_no_git_command() {
    let project = Project::new();
    let server = project.serve();
    server.wait_for(&server.run("Write a note"), "DONE");

    let log = log_of(&project);
    assert_mentions(&log, r#"task=T1 state="DONE""#);
    assert!(!log.contains("git{"), "{log}");
    assert_eq!(server.stop("TERM").stderr, "");
}

#[test]
fn only_the_newest_two_weeks_of_logs_are_kept() {
    let project = Project::new();
    let logs = project.data.join("logs");
    fs::create_dir_all(&logs).unwrap();
    for day in 10..30 {
        fs::write(logs.join(format!("sdlc.2020-01-{day}.log")), "old\n").unwrap();
    }
    let _server = project.serve();

    assert_eq!(fs::read_dir(&logs).unwrap().count(), 14);
    assert_mentions(&log_of(&project), "starts at http://");
}

#[test]
fn a_log_that_cannot_be_written_stops_no_work() {
    let project = Project::new();
    fs::create_dir_all(&project.data).unwrap();
    fs::write(project.data.join("logs"), "A file is in the way.\n").unwrap();
    let server = project.serve();
    server.wait_for(&server.run("Write a note"), "DONE");

    assert_mentions(&server.stop("TERM").stderr, "Cannot write a log in");
}

#[test]
fn a_scheduler_that_cannot_go_on_says_why_in_now_until_the_cause_is_gone() {
    let project = Project::new();
    let server = project.serve();
    server.get("status");
    // Git cannot make refs/sdlc/base again while there is a ref beneath it.
    let obstacle = "refs/sdlc/base/in-the-way";
    project.git(&["update-ref", "-d", "refs/sdlc/base"]);
    project.git(&["update-ref", obstacle, "main"]);
    project.commit("mine.txt", "mine\n");

    let card = json!({"nextAction": {"kind": "setup", "title": "The scheduler cannot go on"}});
    assert_mentions(text(&server.wait_for_answer("status", card)["nextAction"]["detail"]), obstacle);
    assert_mentions(&log_of(&project), "The scheduler cannot go on");

    let printed = project.sdlc(&["status"]).exits(0).stdout;
    assert_mentions(&printed, "The scheduler cannot go on");
    assert!(!printed.contains("sdlc show"), "{printed}");

    project.git(&["update-ref", "-d", obstacle]);
    server.wait_for_answer("status", json!({"nextAction": {"kind": "start"}}));
}
