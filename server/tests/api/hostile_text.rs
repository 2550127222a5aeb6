//! HTML, terminal escapes and shell syntax stay text wherever they go.

use crate::harness::*;

const GOAL: &str = "--fix $(signal ran) `signal ran`; signal ran '\" <img src=x> \
                    \u{1b}]0;owned\u{7}\u{1b}[31m\u{9b}2J\0 red\r\n\nSdlc-Task: T9";

fn has_controls(text: &str) -> bool {
    text.contains(|c: char| c.is_control() && c != '\n')
}

#[test]
fn a_hostile_goal_stays_text_in_commands_commits_and_the_terminal() {
    let project = Project::new();
    project.configure(json!({"agents": {"scripted": {"command": ["scripted-agent", "{prompt}"]}}}));
    project.script("T1", r#"printf %s "$1"; echo x > x.txt"#);
    let server = project.serve();

    assert_eq!(server.wait_for(&server.run(GOAL), "DONE")["runs"][0]["failure"], Value::Null);

    assert!(!project.has_signal("ran"));
    assert_mentions(&server.log("run=T1-1"), "$(signal ran) `signal ran`; signal ran '\" <img src=x>");
    let messages = project.git(&["log", "--format=%B", INTEGRATION]);
    assert_mentions(&messages, "Merge T1: --fix $(signal ran)");
    assert!(!has_controls(&messages) && !messages.contains("T9"), "{messages:?}");
    for command in [&["show", "T1"][..], &["tasks"], &["logs", "T1-1"], &["show", "T1", "--json"]] {
        let printed = project.sdlc(command).exits(0).stdout;
        assert_mentions(&printed, "<img src=x>");
        assert!(!has_controls(&printed), "{printed:?}");
    }
}

#[test]
fn hostile_output_is_escaped_as_html_and_stripped_from_evidence() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 1}}));
    project
        .script("T1", r"printf '\033[31mBROKEN\033[0m <script>alert(1)</script>\n' > page.txt; cat page.txt");

    let ran = project.sdlc(&["run", "Write \u{1b}[2Ja page", "--port", "0"]).exits(1);

    assert!(!has_controls(&ran.stdout) && !has_controls(&ran.stderr), "{ran:?}");
    let server = project.serve();
    assert_eq!(
        server.detail("T1")["task"]["failure"]["evidence"],
        "./page.txt:BROKEN <script>alert(1)</script>"
    );
    for html in [
        server.get("log?run=T1-1&html=true")["entries"][0]["html"].take(),
        server.get("log?run=T1-1&file=check&html=true")["entries"][0]["html"].take(),
        server.get("diff?run=T1-1&file=page.txt&html=true")["file"]["rows"][0]["html"].take(),
    ] {
        assert_mentions(text(&html), "&lt;script&gt;");
        assert!(!text(&html).contains("<script"));
    }
}

#[test]
fn odd_file_names_are_right_in_diffs_scope_and_risk() {
    const NAMES: [&str; 7] = [
        "$(signal ran).md",
        "*.md",
        "-rf.md",
        ":(top)x.md",
        "line\nbreak.md",
        "say \"it's\".md",
        "日本語.md",
    ];
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 1}}));
    let writes = NAMES.map(|name| format!("echo text > './{}'\n", name.replace('\'', r"'\''")));
    project.script("T1", &writes.concat());
    project.script("T2", "mkdir '文 書'; echo x > '文 書/in.md'; echo x > '外 out.md'");
    let server = project.serve();
    server.launch(json!({"goal": "Odd names", "paths": ["*.md"], "risk": "R2"}));
    server.launch(json!({"goal": "Odd scope", "paths": ["文 書"]}));

    assert_eq!(server.wait_on("T1", "review")["task"]["riskReasons"], json!(["Declared R2"]));
    assert_eq!(each(&server.get("diff?run=T1-1")["files"], "path"), NAMES);
    for name in NAMES {
        let page = server.get_with("diff?run=T1-1", &[("file", name)]);
        assert_includes(&page["file"]["rows"], json!([{"kind": "added", "text": "text"}]));
    }
    let failure = &server.wait_for("T2", "FAILED")["task"]["failure"];
    assert_eq!(failure["detail"], "The change leaves 文 書: it touches 外 out.md.");

    server.approve("T1");
    server.wait_for("T1", "DONE");
    server.act_on_all("land");
    assert!(NAMES.iter().all(|name| project.read(name) == "text\n") && !project.has_signal("ran"));
}
