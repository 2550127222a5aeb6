//! Worktrees are used again for their caches, and nothing else passes from one task to the next.

use crate::harness::*;

/// Setup counts its runs in `~/setups`, and installs whatever `package.json` says.
fn with_setup(mut settings: Value) -> Project {
    let project = Project::new();
    project.commit(".gitignore", "node_modules/\n*.log\n");
    project.commit("package.json", "{}");
    settings["setup"] =
        json!(["echo >> ~/setups; mkdir -p node_modules; cat package.json > node_modules/list"]);

    project.configure(settings);
    project
}

fn setups(project: &Project) -> usize {
    std::fs::read(project.home.join("setups")).unwrap().len()
}

fn worktrees(server: &Server) -> u64 {
    server.get("storage")["worktrees"].as_u64().unwrap()
}

#[test]
fn setup_runs_again_only_when_its_inputs_change() {
    let project = with_setup(json!({}));
    project.script("T3", r#"echo '{"name": "shop"}' > package.json"#);
    project.script("T4", "cat node_modules/list > seen.txt");
    let server = project.serve();

    for (goal, expected) in [("Cold", 2), ("Warm", 2), ("Change the manifest", 3), ("Use it", 4)] {
        let id = server.run(goal);
        if id == "T3" {
            server.approve(&id);
        }
        server.wait_for(&id, "DONE");
        assert_eq!(setups(&project), expected, "{goal}");
    }

    assert_eq!(project.show(INTEGRATION, "seen.txt"), r#"{"name": "shop"}"#);
    assert_eq!(worktrees(&server), 2);
}

#[test]
fn only_caches_reach_the_next_agent_and_nothing_reaches_a_gate() {
    let gates = json!([{"name": "check", "command": "[ ! -e node_modules/planted ] && echo x > gate.log && rm README.md"}]);
    let project = with_setup(json!({"gates": gates}));
    project.script(
        "T1",
        "echo x > node_modules/planted; echo x > secret.log; mkdir empty; echo x > rejected.txt
        echo changed > README.md; git switch -qc mine; git commit -qam mine; git bisect start",
    );
    project.script(
        "T2",
        r#"seen=$(git status --porcelain --ignored; git bisect log 2>&1 | grep -c start || :; git branch --show-current)
        signal seen "$seen $(echo * node_modules/*) $(cat README.md)"; echo x > x.txt"#,
    );
    let server = project.serve();
    server.launch(json!({"goal": "Leave a mess", "risk": "R4"}));
    server.post("review", server.verdict("T1", "reject"));

    server.wait_for(&server.run("Look around"), "DONE");

    let files = "README.md node_modules package.json node_modules/list node_modules/planted";
    assert_eq!(project.await_signal("seen"), format!("!! node_modules/\n0 {files} # Shop"));
    assert_eq!(project.refs("refs/sdlc/saved").len(), 1);
    assert!(project.refs("refs/heads/mine").is_empty());
}

#[test]
fn a_cache_that_is_no_longer_ignored_is_not_taken_for_work() {
    let project = Project::new();
    project.script("T1", "echo target > .gitignore; mkdir target; echo x > target/built");
    let server = project.serve();
    server.wait_on(&server.launch(json!({"goal": "Build", "risk": "R2"})), "review");

    server.wait_for(&server.run("Write a note"), "DONE");

    assert_eq!(project.files(INTEGRATION), ["README.md", "T2.txt"]);
}

#[test]
fn with_reuse_off_every_run_gets_a_new_worktree() {
    let project = with_setup(json!({"execution": {"reuseWorktrees": false}}));
    let server = project.serve();

    for goal in ["First", "Second"] {
        server.wait_for(&server.run(goal), "DONE");
    }

    assert_eq!((setups(&project), worktrees(&server)), (4, 0));
}

#[test]
fn twenty_tasks_that_each_leave_50_mb_take_no_more_disk_than_the_pool() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxParallelWorkers": 2, "maxParallelGates": 1}}));
    project.commit(".gitignore", "*.out\n");
    project.script("any", "head -c 50000000 /dev/zero > $SDLC_TASK_ID.out; echo x > $SDLC_TASK_ID.txt");
    let server = project.serve();
    let steps: Vec<_> = (0..20).map(|n| json!({"id": n.to_string(), "summary": "Build"})).collect();
    server.import(&json!({"steps": steps}));
    server.act_on_all("dispatch");

    server.wait_for("T1", "DONE");

    assert_eq!(worktrees(&server), 3);
    assert_eq!(server.get("storage")["worktreeBytes"].as_u64().unwrap() / 50_000_000, 2);
}

#[test]
fn gc_frees_idle_worktrees_and_old_logs_and_leaves_all_work() {
    let project = Project::new();
    project.script("T3", "echo half > half.txt; signal working; await go");
    let server = project.serve();
    server.wait_for(&server.run("Done"), "DONE");
    server.wait_on(&server.launch(json!({"goal": "Waits", "risk": "R2"})), "review");
    server.run("Runs");
    project.await_signal("working");
    project.sdlc(&["gc"]).exits(0);
    assert_eq!(worktrees(&server), 1);
    server.get("log?run=T1-1&file=check");

    project.configure(json!({"execution": {"worktreeRetentionDays": 0}}));
    project.sdlc(&["gc"]).exits(0);

    server.refused_get("log?run=T1-1&file=check").is(404, "NOT_FOUND", "no such log");
    server.get("log?run=T2-1&file=check");
    assert_mentions(&server.prompt("T1-1"), "Done");
    project.signal("go");
    server.wait_for("T3", "DONE");
    assert_eq!(project.show(INTEGRATION, "half.txt"), "half");

    server.stop("TERM");
    project.serve().wait_for_answer("storage", json!({"worktrees": 0}));
}

#[test]
fn gc_with_no_server_saves_what_a_crash_left_before_it_frees_the_worktree() {
    let project = Project::new();
    project.script("T1-1", "echo half > half.txt; signal working; await never");
    let server = project.serve();
    server.run("Write");
    project.await_signal("working");
    server.stop("KILL");

    assert_eq!(project.sdlc(&["gc", "--json"]).exits(0).json()["storage"]["worktrees"], 0);

    assert_eq!(project.show("refs/sdlc/runs/T1-1", "half.txt"), "half");
}

#[test]
fn a_setup_that_builds_runs_again_for_every_change() {
    let copy = "mkdir -p $OUT; cat v* > $OUT/copy";
    for setup in
        [copy.replace("$OUT", "target"), format!(": build; {}", copy.replace("$OUT", "node_modules"))]
    {
        let project = Project::new();
        project.commit(".gitignore", "target/\nnode_modules/\n");
        project.commit("version", "1");
        let gates = json!([{"name": "test", "command": "[ $(cat v*) = $(cat */copy) ]"}]);
        project.configure(json!({"setup": [setup], "gates": gates, "review": {"autoAcceptUpTo": "R3"}}));
        project.script("T2", "echo 2 > version");
        let server = project.serve();

        for goal in ["Cold", "Change the source"] {
            server.wait_for(&server.run(goal), "DONE");
        }

        assert_eq!(project.show(INTEGRATION, "version"), "2");
    }
}

#[test]
fn a_setup_that_trips_over_its_own_cache_gets_a_new_worktree() {
    let project = Project::new();
    project.commit(".gitignore", "vendor/\n");
    project.configure(
        json!({"setup": ["mkdir vendor && echo > vendor/library"], "review": {"autoAcceptUpTo": "R3"}}),
    );
    project.script("T2", "echo 20 > .nvmrc");
    let server = project.serve();

    for goal in ["Cold", "Change an input", "Use it"] {
        server.wait_for(&server.run(goal), "DONE");
    }

    assert_eq!(server.get("task?id=T2")["runs"].as_array().unwrap().len(), 1);
}

#[test]
fn a_nested_repository_and_old_line_endings_do_not_reach_the_next_agent() {
    let project = Project::new();
    project.commit("src/run.sh", "echo\n");
    project.commit(".gitattributes", "*.sh eol=crlf\n");
    project.configure(json!({"review": {"autoAcceptUpTo": "R3"}}));
    ["ls", "wc"].into_iter().for_each(|tool| project.allow_tool(tool));
    project.script("T1", "echo > one; git init -q src");
    project.script("T2", "ls -A src > listed");
    project.script("any", "wc -c < src/run.sh > size");
    let server = project.serve();

    for goal in ["Nest", "Look"] {
        server.wait_for(&server.run(goal), "DONE");
    }
    project.commit(".gitattributes", "");
    server.wait_for(&server.run("Measure"), "DONE");

    assert_eq!([project.show(INTEGRATION, "listed"), project.show(INTEGRATION, "size")], ["run.sh", "5"]);
}

#[test]
fn a_large_worktree_is_reset_whole_even_if_it_was_edited_while_idle() {
    let project = Project::new();
    (0..2_000).for_each(|n| project.write(&format!("{}/{n}.txt", "long".repeat(50)), ""));
    project.git(&["add", "long*"]);
    project.git(&["commit", "--quiet", "--message", "Grow"]);
    project.script("any", r#"signal dir "$PWD"; echo *.md *.txt $(cat README.md) > "$SDLC_TASK_ID.md""#);
    let server = project.serve();
    server.wait_for(&server.run("First"), "DONE");
    let dir = std::path::PathBuf::from(project.await_signal("dir"));

    for (task, file, seen) in [("T2", "stray.txt", "T1.md"), ("T3", "README.md", "T1.md T2.md")] {
        std::fs::write(dir.join(file), "Edited\n").unwrap();
        server.wait_for(&server.run("Look"), "DONE");
        assert_eq!(
            project.show(INTEGRATION, &format!("{task}.md")),
            format!("README.md {seen} *.txt # Shop")
        );
    }
}
