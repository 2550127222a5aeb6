//! Files that people attach, and the pictures that Review shows.

use reqwest::Method;

use crate::harness::*;

const GIF: &str = "GIF89a, and no more of a picture";

fn bytes(server: &Server, route: &str) -> String {
    server.request(Method::GET, route).send().unwrap().error_for_status().unwrap().text().unwrap()
}

#[test]
fn a_file_reaches_the_agent_in_any_sandbox_and_is_never_committed() {
    for sandbox in Sandbox::all() {
        let project = sandbox.project(json!({}));
        project.script("any", r#"cat "$SDLC_RUN_DIR"/attachments/*/"my notes.csv" > seen.txt"#);
        let file = project.home.join("my notes.csv");
        std::fs::write(&file, "a,b\n").unwrap();

        project.sdlc(&["run", "Read it", "--attach", file.to_str().unwrap()]).exits(0);

        assert_eq!(project.files(INTEGRATION), ["README.md", "seen.txt"], "{sandbox:?}");
        assert_eq!(project.show(INTEGRATION, "seen.txt"), "a,b");
    }
}

#[test]
fn a_picture_goes_into_an_acp_prompt_and_a_message_brings_its_own() {
    let turn = r#"write("seen.txt", pictures.map((it) => it.mimeType + " " + atob(it.data)).join("\n")); say("Done.");"#;
    let project = crate::acp::with_turn(turn, json!({}));
    project.write("shot.png", GIF);
    project.write("notes.png", "This is only named like a picture");
    project.write("more.gif", "GIF89a again");
    let server = project.serve();
    let attachments = ["shot.png", "notes.png"].map(|name| project.repo.join(name));
    server
        .wait_on(&server.launch(json!({"goal": "Look", "risk": "R2", "attachments": attachments})), "review");
    assert_eq!(project.show("sdlc/task/T1", "seen.txt"), format!("image/gif {GIF}"));

    project.sdlc(&["message", "T1", "Like this", "--attach", "more.gif"]).exits(0);

    server.wait_for_detail("T1", json!({"task": {"waitingOn": "review"}, "runs": [{}, {}]}));
    assert_mentions(&project.show("sdlc/task/T1", "seen.txt"), "GIF89a again");
    assert_mentions(&server.prompt("T1-2"), "Like this (attached: more.gif)");
}

#[test]
fn a_file_that_is_too_large_or_missing_is_refused_by_name_and_no_task_is_made() {
    let project = Project::new();
    project.write("huge.log", &"x".repeat(10_000_001));
    let server = project.serve();

    for (file, cause) in [("huge.log", "huge.log is over 10.0 MB"), ("gone.png", "gone.png is not a file")] {
        assert_mentions(&project.sdlc(&["run", "Read it", "--attach", file]).exits(1).stderr, cause);
    }
    let upload = json!({"name": "huge.log", "data": "AAAA".repeat(3_333_334)});
    server.refused_post("attach", upload).is(413, "TOO_LARGE", "huge.log is over 10.0 MB");
    let by_path = json!({"goal": "Read it", "attachments": [project.repo.join("README.md")]});
    let from_browser = server.anonymous(Method::POST, "tasks.run").header("cookie", server.sign_in());
    Refusal::of(from_browser.json(&by_path)).is(404, "NOT_FOUND", "no attachment");
    assert_eq!(server.get("status")["totals"]["tasks"], 0);
}

#[test]
fn screenshots_of_the_agent_and_of_a_gate_are_served_and_a_link_is_not() {
    for sandbox in Sandbox::all() {
        let gates = json!([{"name": "check", "command": r#"echo gate > "$SDLC_RUN_DIR/page.png""#}]);
        let project = sandbox.project(json!({"gates": gates}));
        project.script(
            "any",
            r#"echo x > logo.png; cd "$SDLC_RUN_DIR"; echo agent > home.png; ln -s ~/.gitconfig link.png"#,
        );
        let server = project.serve();

        let detail = server.wait_on(&server.run("Draw"), "review");

        let served = |name: &Value| bytes(&server, &format!("screenshot?run=T1-1&name={}", text(name)));
        let mut contents = Vec::from_iter(each(&detail["screenshots"][0][1], "name").into_iter().map(served));
        contents.sort();
        assert_eq!(contents, ["agent\n", "gate\n"], "{sandbox:?}");
        assert_eq!(server.refused_get("screenshot?run=T1-1&name=link.png").status, 404);
        let commit = text(&detail["task"]["work"]["commit"]);
        assert_eq!(bytes(&server, &format!("image?commit={commit}&path=logo.png")), "x\n");
    }
}
