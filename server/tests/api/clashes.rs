//! Changes that conflict or fail together: found before a review, and resolved by git, a tool or an agent.

use crate::harness::*;

/// Resolves a conflict by keeping both sides, and otherwise adds the task's line under the heading.
const ADD_TO_THE_TOP: &str = r#"if grep -q '^<<<<<<<' "$FILE"; then sed -i '/^[<=>]/d' "$FILE"
    else sed -i "1a - $SDLC_TASK_ID" "$FILE"; fi"#;

fn adding_to(file: &str, settings: Value) -> Project {
    let project = Project::new();
    project.allow_tool("sed");
    project.commit(file, "# Entries\n- old\n");
    project.configure(settings);
    project.script("any", &format!("FILE={file}\n{ADD_TO_THE_TOP}"));
    project
}

/// Returns the number of agent runs.
fn run_many(server: &Server, count: usize) -> u64 {
    server.run_plan(
        &json!({"steps": Vec::from_iter((0..count).map(|n| json!({"id": n.to_string(), "summary": "Add"})))}),
    );
    server.settle();
    server.get("status")["totals"]["spend"]["runs"].as_u64().unwrap()
}

#[track_caller]
fn assert_has_each_line_once(text: &str, count: usize) {
    let mut lines =
        Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("- T")?.parse::<usize>().ok()));
    lines.sort_unstable();
    assert_eq!(lines, Vec::from_iter(2..count + 2), "{text}");
}

#[test]
fn fifty_entries_at_the_top_of_one_changelog_all_merge_with_no_repair() {
    let project = adding_to("CHANGELOG.md", json!({"execution": {"maxParallelWorkers": 8}}));
    let server = project.serve();

    assert_eq!(run_many(&server, 50), 50);

    assert_has_each_line_once(&project.show(INTEGRATION, "CHANGELOG.md"), 50);
}

#[test]
fn repairs_of_one_file_take_turns_and_lose_no_attempt() {
    let project = adding_to("list.md", json!({"execution": {"maxParallelWorkers": 8, "maxAttempts": 1}}));
    let server = project.serve();

    let agent_runs = run_many(&server, 16);

    assert_has_each_line_once(&project.show(INTEGRATION, "list.md"), 16);
    assert!((17..=48).contains(&agent_runs), "{agent_runs}");
}

#[test]
fn waiting_changes_that_conflict_are_repaired_before_the_review_and_approving_calls_no_agent() {
    let project = adding_to("list.md", json!({"review": {"autoAcceptUpTo": "none"}}));
    let server = project.serve();
    let agent_runs = run_many(&server, 6);
    assert_has_each_line_once(&project.show("refs/sdlc/proposed", "list.md"), 6);
    let waiting = server.get("report")["waiting"].take();
    let (first, last) = (text(&waiting[0]["id"]), text(&waiting[5]["id"]));
    let repair = server.detail(last)["task"].take();
    assert_eq!(items(&repair["stackedOn"]).len(), 5);
    assert_mentions(&server.prompt(text(&repair["work"]["run"])), &format!("- {first}: Add"));

    project.sdlc(&["review", "T2", "T3", "T4", "T5", "T6", "T7", "--approve"]).exits(0);

    server.wait_for("T1", "DONE");
    assert_eq!(server.get("status")["totals"]["spend"]["runs"], agent_runs);
    assert_has_each_line_once(&project.show(INTEGRATION, "list.md"), 6);
}

#[test]
fn a_change_that_fails_with_another_is_stacked_on_that_one_alone_and_moves_off_when_it_is_rejected() {
    let project = Project::new();
    project.gate("[ ! -e one.sh ] || ! grep -s clash last.sh");
    project.script("T1", "echo : > one.sh");
    project.script("any", "echo : > $SDLC_TASK_ID.sh");
    project.script("T4-1", "echo : clash > last.sh");
    project.script("T4-2", "test -f one.sh; echo : mended > last.sh");
    let server = project.serve();
    for goal in ["One", "Two", "Three"] {
        server.wait_on(&server.run(goal), "review");
    }

    let detail = server.wait_on(&server.run("Last"), "review");
    assert_includes(&detail["task"], json!({"stackedOn": ["T1"], "attemptsUsed": 0, "dependsOn": []}));
    assert_mentions(&server.prompt("T4-2"), "It fails together with T1.");

    server.post("review", server.verdict("T1", "reject"));
    server.wait_for_detail(
        "T4",
        json!({"task": {"stackedOn": [], "waitingOn": "review", "work": {"run": "T4-3"}}}),
    );
    server.approve("T4");
    server.wait_for("T4", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "last.sh"]);
}

#[test]
fn a_task_whose_prerequisites_conflict_starts_once_one_of_them_is_repaired() {
    let project = adding_to("list.md", json!({"review": {"autoAcceptUpTo": "none"}}));
    project.script("c", "cat list.md > copy.txt");
    let server = project.serve();

    server.run_plan(&plan(&[("a", &[]), ("b", &[]), ("c", &["a", "b"])]));

    server.wait_on("T4", "review");
    assert_has_each_line_once(&project.show("sdlc/task/T4", "copy.txt"), 2);
}

#[test]
fn a_merge_driver_of_the_merged_code_is_used_whatever_the_user_has_checked_out() {
    let project = adding_to("list.md", json!({"baseBranch": "main"}));
    project.git(&["branch", "elsewhere"]);
    project.commit(".gitattributes", "list.md merge=union\n");
    project.git(&["switch", "elsewhere"]);
    let server = project.serve();

    assert_eq!(run_many(&server, 6), 6);

    assert_has_each_line_once(&project.show(INTEGRATION, "list.md"), 6);
}

#[test]
fn a_lock_file_that_conflicts_is_written_again_by_npm_with_no_agent() {
    let project = Project::new();
    ["node", "npm", "sed"].iter().for_each(|tool| project.allow_tool(tool));
    for name in ["left", "right"] {
        project
            .commit(&format!("{name}/package.json"), &json!({"name": name, "version": "1.0.0"}).to_string());
    }
    let manifest = json!({"name": "shop", "dependencies": {}, "version": "1.0.0", "private": true, "devDependencies": {}});
    project.write("package.json", &format!("{manifest:#}\n"));
    std::fs::write(project.home.join(".npmrc"), "offline=true\nupdate-notifier=false\n").unwrap();
    assert!(
        project.command("npm").args(["install", "--package-lock-only"]).output().unwrap().status.success()
    );
    project.git(&["add", "package.json", "package-lock.json"]);
    project.git(&["commit", "--message", "Lock"]);
    let add = |section: &str, name: &str| {
        format!(
            r#"sed -i 's|"{section}": {{}}|"{section}": {{"{name}": "file:{name}"}}|' package.json
                   cp package.json ~/{name}.json; npm install --package-lock-only; cp ~/{name}.json package.json"#
        )
    };
    project.allow_tool("cp");
    project.script("T1", &add("dependencies", "left"));
    project.script("T2", &add("devDependencies", "right"));
    let server = project.serve();
    server.wait_on(&server.run("Add left"), "review");

    server.wait_on(&server.run("Add right"), "review");

    assert_eq!(server.roles("T2"), ["worker", "system"]);
    let lock: Value = project.show("refs/sdlc/proposed", "package-lock.json").parse().unwrap();
    assert_includes(&lock["packages"], json!({"node_modules/left": {}, "node_modules/right": {}}));
}

#[test]
fn a_repair_must_pass_the_gate_that_it_failed_in_proposed_and_is_not_repeated_for_ever() {
    let project = Project::new();
    let gates = json!([{"name": "any", "command": ":"}, {"name": "web", "command": "[ ! -e lib.sh ]", "paths": ["web"]}]);
    project.configure(json!({"gates": gates}));
    project.script("a", "mkdir web; echo : > web/a.sh");
    project.script("b", "echo : $SDLC_RUN_ID > lib.sh");
    let server = project.serve();

    server.run_plan(&plan(&[("a", &[]), ("b", &["a"])]));

    server.wait_for_escalation("T3", "repeated_failure");
    assert_eq!(server.roles("T3").len(), 3);
    assert_mentions(&server.prompt("T3-2"), "It fails together with T2.");
}

#[test]
fn a_base_that_fails_a_gate_which_proposed_never_runs_is_escalated() {
    let project = Project::new();
    let gates = json!([{"name": "any", "command": ":"}, {"name": "web", "command": "[ ! -e lib.sh ]", "paths": ["web"]}]);
    project.configure(json!({"gates": gates}));
    project.script("a", "echo : > lib.sh");
    project.script("b", "mkdir -p web; echo : > web/b.sh");
    let server = project.serve();

    server.run_plan(&plan(&[("a", &[]), ("b", &["a"])]));

    server.wait_for_escalation("T3", "red_base");
}

#[test]
fn a_fix_that_another_change_made_needless_is_done_again_if_that_one_is_rejected() {
    let project = Project::new();
    project.script("T1", "echo : one > fix.sh");
    project.script("T2", "echo : two > fix.sh");
    project.script("T2-2", "echo : one > fix.sh; echo T1 has fixed it.");
    let server = project.serve();
    server.wait_on(&server.run("Fix it"), "review");
    assert_eq!(server.wait_on(&server.run("Fix it too"), "review")["task"]["isUnchanged"], true);
    server.approve("T2");
    server.wait_on("T2", "prerequisites");

    server.post("review", server.verdict("T1", "reject"));

    server.approve("T2");
    server.wait_for("T2", "DONE");
    assert_eq!(project.show(INTEGRATION, "fix.sh"), ": two");
}

#[test]
fn a_change_lets_go_of_one_that_it_only_clashed_with_when_that_is_replanned() {
    let project = Project::new();
    project.gate("[ ! -e T1.sh ] || ! grep -s T2-1 T2.sh");
    project.script("any", "echo : $SDLC_RUN_ID > $SDLC_TASK_ID.sh");
    project.script("T1-2", "await never");
    let server = project.serve();
    server.wait_on(&server.run("One"), "review");
    server.approve(&server.run("Two"));
    server.wait_on("T2", "prerequisites");

    project.sdlc(&["replan", "T1", "--language", "sh", "--framework", "none"]).exits(0);

    server.wait_for("T2", "DONE");
}
