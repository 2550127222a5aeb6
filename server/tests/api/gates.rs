//! Gates with `paths`, and formatters.

use crate::harness::*;

#[test]
fn a_gate_with_paths_runs_only_for_a_change_that_touches_them_also_in_a_batch() {
    let project = Project::new();
    let gate =
        |name: &str| json!({"name": name, "command": format!("! grep -rs BROKEN {name}"), "paths": [name]});
    project.configure(json!({"gates": [gate("api"), gate("web")], "execution": {"maxAttempts": 1}}));
    project.commit("api/old.txt", "BROKEN\n");
    project.script("T1", "mkdir web; echo x > web/page.txt");
    project.script("T3", "echo BROKEN > web/page.txt");
    let server = project.serve();

    let run = &server.wait_for(&server.run("Change the web"), "DONE")["runs"][0];
    let results =
        json!([{"gate": "api", "status": "skipped", "unaffected": true}, {"gate": "web", "status": "pass"}]);
    assert_includes(run, json!({"gates": results, "mergeGates": results}));

    let untouched = server.wait_on(&server.run("Change neither"), "review");
    assert_mentions(&untouched["events"].to_string(), "no gate checked it");
    server.wait_for(&server.run("Break the web"), "FAILED");
}

#[test]
fn the_merge_of_a_batch_runs_the_gates_of_every_change_in_it() {
    let project = Project::new();
    let both = "[ ! -e api/one.txt ] || [ ! -e api/two.txt ]";
    let gates = json!([
        {"name": "api", "command": both, "paths": ["api"]},
        {"name": "web", "command": ":", "paths": ["web"]},
    ]);
    project.configure(
        json!({"gates": gates, "review": {"autoAcceptUpTo": "none"}, "execution": {"workAhead": 0}}),
    );
    for (task, file) in [("T1", "api/one"), ("T2", "api/two"), ("T3", "web/page")] {
        project.script(task, &format!("mkdir -p api web; echo x > {file}.txt"));
    }
    let server = project.serve();
    let verdicts = ["One", "Two", "Page"].map(|goal| server.verdict(&server.run(goal), "approve"));
    project.git(&["switch", INTEGRATION]);
    verdicts.into_iter().for_each(|verdict| drop(server.post("review", verdict)));

    project.git(&["switch", "main"]);

    server.wait_for("T3", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "api/one.txt", "web/page.txt"]);
}

#[test]
fn formatters_change_only_the_agents_files_and_one_that_fails_is_a_warning() {
    let project = Project::new();
    project.allow_tool("sed");
    project.commit("old.txt", "gren\n");
    let format = json!(["sed -i s/gren/green/ *.txt; echo > cache", "echo cannot parse; exit 2"]);
    project.configure(
        json!({"format": format, "gates": [{"name": "check", "command": "grep -x green new.txt"}]}),
    );
    project.script("T1", "echo gren > new.txt");
    let server = project.serve();

    let runs = &server.wait_for(&server.run("Add a colour"), "DONE")["runs"];

    assert_eq!(project.git(&["diff", "--name-only", "main", INTEGRATION]), "new.txt");
    assert_eq!(project.show(INTEGRATION, "new.txt"), "green");
    assert_mentions(text(&runs[0]["warnings"][0]), "failed with exit code 2. cannot parse");
}

#[test]
fn a_crash_while_formatting_saves_the_agents_files_and_none_of_the_formatters_others() {
    let project = Project::new();
    project.configure(json!({"format": ["echo tidy > README.md; signal formatting; await never"]}));
    let server = project.serve();
    server.run("Write a note");
    project.await_signal("formatting");

    server.stop("KILL");

    project.sdlc(&["gc"]).exits(0);
    assert_eq!(project.git(&["diff", "--name-only", "main", "refs/sdlc/runs/T1-1"]), "T1.txt");
}
