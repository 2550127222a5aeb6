//! Changes that must not merge by themselves, whatever their gates say.

use crate::harness::*;

#[test]
fn what_steers_a_test_runner_git_or_an_agent_is_r4() {
    let project = Project::new();
    project.configure(json!({"review": {"autoAcceptUpTo": "R3"}}));
    let server = project.serve();
    for (number, (file, reason)) in (1..).zip([
        ("jest.config.js", "settings of a test runner"),
        ("tests/conftest.py", "settings of a test runner"),
        (".gitattributes", "git's attributes or hooks"),
        (".githooks/pre-push", "git's attributes or hooks"),
        ("CLAUDE.md", "agents' instructions"),
    ]) {
        project.script(
            &format!("T{number}"),
            &format!("mkdir -p tests .githooks; echo '# x' > {file}; echo : > tests/a.sh"),
        );
        let task = &server.wait_on(&server.run("Tidy"), "review")["task"];
        assert_eq!(task["risk"], "R4", "{file}");
        assert_mentions(text(&task["riskReasons"][0]), reason);
    }
}

#[test]
fn a_script_that_the_gate_runs_through_a_makefile_is_r4() {
    let project = Project::new();
    project.install("make", "sh scripts/check.sh");
    project.commit("Makefile", "check:\n\tsh scripts/check.sh\n");
    project.commit("scripts/check.sh", "[ -e README.md ]\n");
    project.gate("make check");
    project.script("T1", "echo : > scripts/check.sh");
    let server = project.serve();

    let task = &server.wait_on(&server.run("Tidy"), "review")["task"];
    assert_eq!(task["riskReasons"][0], "Changes what a gate runs: scripts/check.sh");
}

#[test]
fn files_that_a_text_diff_cannot_show_wait_for_a_person_and_are_listed_for_what_they_are() {
    let project = Project::new();
    project.allow_tool("chmod");
    project.configure(json!({"review": {"autoAcceptUpTo": "R3"}}));
    project.commit("notes.md", "Notes\n");
    project.script("T1", r"{ printf '\0'; seq 3000; } > tool.js; chmod +x notes.md; ln -s notes.md link.md");
    project.script("T2", "yes | head -c 40000000 > trace.pdf");
    let server = project.serve();

    let reasons = server.wait_on(&server.run("Hide it"), "review")["task"]["riskReasons"].to_string();
    for reason in
        ["not text, so no diff shows what they do: tool.js", "links: link.md", "executable: notes.md"]
    {
        assert_mentions(&reasons, reason);
    }
    let files = json!([
        {"path": "link.md", "mode": "link"},
        {"path": "notes.md", "oldMode": "file", "mode": "executable"},
        {"path": "tool.js", "binary": true, "size": 13_894},
    ]);
    assert_includes(&server.get("diff?run=T1-1")["files"], files);
    assert_eq!(
        server.wait_on(&server.run("Trace"), "review")["task"]["riskReasons"][0],
        "Has very large files: trace.pdf"
    );
    assert_includes(&server.get("diff?run=T2-1")["files"], json!([{"size": 40_000_000}]));
}

/// Writes 12,000 files under `folder`.
fn flood(folder: &str) -> String {
    format!(
        "for p in $(seq 12); do mkdir -p {folder}/$p; for f in $(seq 1000); do : > {folder}/$p/$f.js; done; done"
    )
}

#[test]
fn a_folder_of_too_many_files_is_named_and_kept_and_the_rest_is_committed() {
    let project = Project::new();
    project.configure(json!({"review": {"autoAcceptUpTo": "R3"}}));
    project.commit("web/deps/kept.txt", "old\n");
    project.script(
        "T1",
        &format!("{}; echo new > web/deps/kept.txt; echo page > web/page.txt", flood("web/deps")),
    );
    let server = project.serve();

    let detail = server.wait_on(&server.run("Add a page"), "review");
    assert_mentions(
        text(&detail["runs"][0]["warnings"][0]),
        "at most 10000 files, so it lacks the new files in web/deps/",
    );
    assert_eq!(
        project.git(&["diff", "--name-only", "main", "sdlc/task/T1"]),
        "web/deps/kept.txt\nweb/page.txt"
    );
    assert_eq!(server.run_file("T1-1", "left-out/web/deps/12/1000.js"), "");
}

#[test]
fn too_many_files_that_setup_made_are_no_work_of_the_agents() {
    let project = Project::new();
    project.configure(json!({"setup": [flood("node_modules")]}));
    let server = project.serve();

    assert_eq!(server.wait_for(&server.run("Write a note"), "DONE")["runs"][0]["warnings"], json!([]));
    assert_eq!(project.files(INTEGRATION), ["README.md", "T1.txt"]);
}

#[test]
fn an_ignored_file_that_a_crashed_run_wrote_still_keeps_the_change_from_merging() {
    let project = Project::new();
    project.commit(".gitignore", "lib/\n");
    project.script("T1-1", "mkdir -p src/lib; echo client > src/lib/client.ts; signal written; await never");
    let server = project.serve();
    server.run("Add a client");
    project.await_signal("written");
    server.stop("KILL");

    let task = &project.serve().wait_on("T1", "review")["task"];
    assert_mentions(text(&task["riskReasons"][0]), "git ignores: src/lib/client.ts");
}

#[test]
fn once_a_person_has_asked_for_changes_a_small_run_waits_for_them() {
    for by_message in [false, true] {
        let project = Project::new();
        project.script("T1-1", "echo echo > tool.sh");
        project.script("T1-2", "rm tool.sh; echo 'No tool is needed' > note.txt");
        let server = project.serve();
        let mut changes = server.verdict(&server.run("Add a tool"), "changes");
        changes["comments"] = json!([{"text": "Do with less"}]);
        _ = if by_message { server.message("T1", "Do with less") } else { server.post("review", changes) };

        let waiting = json!({"task": {"risk": "R1", "waitingOn": "review"}, "runs": [{}, {}]});
        assert_mentions(
            text(&server.wait_for_detail("T1", waiting)["task"]["riskReasons"][0]),
            "asked for changes",
        );
    }
}

#[test]
fn a_repaired_revert_waits_for_a_review_and_reverts_only_if_the_change_is_gone() {
    for (resolved, reverted_by) in [("one\ntwo\nresolved", json!(null)), ("two", json!("T3"))] {
        let project = Project::new();
        project.script("T1", "echo one >> README.md");
        project.script("T2", "echo two >> README.md");
        project.script("T3", &format!("printf '# Shop\n{resolved}\n' > README.md"));
        let server = project.serve();
        for goal in ["One", "Two"] {
            server.wait_for(&server.run(goal), "DONE");
        }
        server.act("revert", "T1");

        let reasons = server.wait_on("T3", "review")["task"]["riskReasons"].take();
        let keeps = items(&reasons).contains(&json!("Keeps what T1 changed in README.md"));
        assert_eq!(
            (keeps, &server.detail("T1")["task"]["revertedBy"]),
            (reverted_by.is_null(), &json!(null))
        );
        server.approve("T3");
        server.wait_for("T3", "DONE");
        assert_eq!(server.detail("T1")["task"]["revertedBy"], reverted_by);
    }
}
