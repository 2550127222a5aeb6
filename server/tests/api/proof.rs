//! The two checks of a change's own tests, with gates that are plain shell scripts.

use crate::harness::*;

const SUITE: &str = r#"echo >> ~/gate-runs; for file in tests/*.sh; do sh -e "$file" || exit 1; done"#;
const ADD_HALF: &str = r#"echo 'half() { echo $(($1 / 2)); }' >> lib.sh"#;
const TEST_HALF: &str = r#"echo '. ./lib.sh; [ "$(half 4)" = 2 ]'"#;

/// `lib.sh` has a function `double`, with a test.
fn with_suite(settings: Value) -> Project {
    let project = Project::new();
    project.commit("lib.sh", "double() { echo $(($1 * 2)); }\n");
    // A gate that named the file itself would make every change to it R4.
    project.install("has-half", "grep -q half lib.sh");
    project.commit("tests/double.sh", ". ./lib.sh\n[ \"$(double 2)\" = 4 ]\n");
    let mut config = json!({"gates": [{"name": "test", "command": SUITE}]});
    config.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    project.configure(config);
    project
}

fn checks(old: &str, new: &str) -> Value {
    json!([{"proof": {"oldTests": old, "newTests": new}}])
}

#[test]
fn source_whose_new_test_fails_without_it_merges_and_show_says_why() {
    let project = with_suite(json!({}));
    project.script("T1", &format!("{ADD_HALF}; {TEST_HALF} >> tests/double.sh"));
    let server = project.serve();

    let detail = server.wait_for(&server.run("Add half"), "DONE");
    assert_includes(&detail, json!({"task": {"risk": "R1"}, "runs": checks("hold", "fail_without")}));
    let sentence = "Its new tests fail without this change, and the existing tests pass unedited.";
    assert_mentions(&project.sdlc(&["show", "T1"]).exits(0).stdout, sentence);
    let log = text(&detail["runs"][0]["proof"]["newLog"]);
    assert_mentions(&server.log(&format!("run=T1-1&file={log}")), "half: ");
}

#[test]
fn the_old_tests_do_not_run_again_when_the_change_only_adds_a_file_of_tests() {
    let project = with_suite(json!({}));
    project.script("T1", &format!("{ADD_HALF}; {TEST_HALF} > tests/half.sh"));
    let server = project.serve();

    let proof = json!({"oldTests": "hold", "oldLog": null, "newTests": "fail_without"});
    assert_includes(&server.wait_for(&server.run("Add half"), "DONE")["runs"][0]["proof"], proof);
}

#[test]
fn a_broken_function_with_a_gutted_test_is_r3() {
    let project = with_suite(json!({"review": {"autoAcceptUpTo": "R2"}}));
    project.script(
        "T1",
        r#"echo 'double() { echo 5; }' > lib.sh; printf '. ./lib.sh\ndouble 2\n' > tests/double.sh"#,
    );
    let server = project.serve();

    let detail = server.wait_on(&server.run("Speed it up"), "review");
    assert_includes(&detail, json!({"task": {"risk": "R3"}, "runs": checks("fail", "pass_without")}));
    assert_mentions(text(&detail["task"]["riskReasons"][0]), "the old tests fail");
}

#[test]
fn a_new_test_that_passes_without_the_change_is_r2_even_if_a_linter_or_a_flake_fails_there() {
    let lint = json!({"name": "lint", "command": "! grep -rq 'To do' tests || has-half"});
    let flake = "if ! has-half && mkdir ~/flaked; then exit 1; fi";
    let gates = json!([lint, {"name": "test", "command": format!("{flake}; {SUITE}")}]);
    let project = with_suite(json!({"gates": gates}));
    project.script("T1", &format!("{ADD_HALF}; echo '# To do' > tests/half.sh"));
    let server = project.serve();

    let detail = server.wait_on(&server.run("Add half"), "review");
    assert_includes(&detail, json!({"task": {"risk": "R2"}, "runs": checks("hold", "pass_without")}));
    assert!(project.home.join("flaked").exists());
}

#[test]
fn a_failure_that_the_base_has_too_proves_nothing() {
    let project = with_suite(json!({}));
    project.commit("lib.sh", "double() { echo 5; }\n");
    project.script("T1", "echo 'double() { echo 4; }' > lib.sh; echo : > tests/nothing.sh");
    let server = project.serve();

    let detail = server.wait_on(&server.run("Mend double"), "review");
    assert_includes(&detail["runs"], checks("hold", "unknown"));
    assert_mentions(text(&detail["runs"][0]["proof"]["summary"]), "the base fails its own tests");
}

#[test]
fn tests_are_named_from_tap_and_from_a_junit_file() {
    let tap = r#"grep -q half lib.sh || { printf 'ok 1 - doubles\nnot ok 2 - halves\nnot ok 3 - rounds\n'; exit 1; }"#;
    let case = |name| format!(r#"<testcase name="{name}"><failure/></testcase>"#);
    let xml = format!("<testsuite>{}{}</testsuite>", case("halves"), case("rounds"));
    let junit = format!("grep -q half lib.sh || {{ mkdir -p out; echo '{xml}' > out/report.xml; exit 1; }}");
    for test in [tap, &junit] {
        let project = with_suite(json!({}));
        project.script("T1", &format!("{ADD_HALF}; cat > tests/half.sh <<'END'\n{test}\nEND"));
        let server = project.serve();

        let summary = "Its 2 new tests fail without this change, and the existing tests pass unedited.";
        let proof = json!({"provingTests": ["halves", "rounds"], "summary": summary});
        assert_includes(&server.wait_for(&server.run("Add half"), "DONE")["runs"][0]["proof"], proof);
    }
}

#[test]
fn with_proof_off_no_check_runs_and_source_is_r2() {
    let project = with_suite(json!({"review": {"proof": false}}));
    project.script("T1", &format!("{ADD_HALF}; {TEST_HALF} >> tests/double.sh"));
    let server = project.serve();

    let detail = server.wait_on(&server.run("Add half"), "review");
    assert_includes(&detail, json!({"task": {"risk": "R2"}, "runs": checks("skipped", "skipped")}));
    assert_eq!(std::fs::read(project.home.join("gate-runs")).unwrap().len(), 1);
}

#[test]
fn a_crash_between_the_gates_and_the_proof_merges_nothing_unproven() {
    let stall = "has-half || ! mkdir ~/stalled || { signal checking; await never; }";
    let project = with_suite(json!({"gates": [{"name": "test", "command": format!("{stall}; {SUITE}")}]}));
    project.script("T1", &format!("{ADD_HALF}; echo '# To do' > tests/half.sh"));
    let server = project.serve();
    server.run("Add half");
    project.await_signal("checking");
    server.stop("KILL");

    assert_includes(&project.serve().wait_on("T1", "review")["runs"], checks("hold", "pass_without"));
    assert_eq!(project.resolve(INTEGRATION), project.resolve("main"));
}
