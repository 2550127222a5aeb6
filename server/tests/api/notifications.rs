//! Messages to a person who is away.

use std::time::Duration;

use crate::harness::*;

fn with_command() -> Project {
    let project = Project::new();
    project.configure(json!({"notify": {"command": "cat >> ~/messages"}}));
    project
}

#[track_caller]
fn await_messages(project: &Project, count: usize) -> Value {
    wait_until("the messages", || {
        let written = std::fs::read_to_string(project.home.join("messages")).unwrap_or_default();
        let messages = Vec::from_iter(written.lines().map(|line| line.parse::<Value>().unwrap()));
        if messages.len() >= count { Ok(messages.into()) } else { Err(written) }
    })
}

#[test]
fn one_message_comes_when_only_a_person_can_go_on_and_one_when_the_work_ends() {
    let project = with_command();
    project.script("a", "echo : > a.sh");
    project.script("b", "echo : > b.sh");
    project.script("slow", "await go; echo x > slow.txt");
    let server = project.serve();
    server.run_plan(&plan(&[("a", &[]), ("b", &["a"]), ("slow", &[])]));
    server.wait_on("T3", "review");
    project.signal("go");

    let first = await_messages(&project, 1);
    assert_includes(&first, json!([{"event": "needs_you", "taskId": "T2"}]));
    assert_mentions(text(&first[0]["text"]), "1 merged, 2 waiting");
    assert_eq!(first[0]["url"], format!("{}/w/my-shop/now?task=T2", server.url));
    server.approve("T2");
    server.wait_for("T2", "DONE");
    server.stop("TERM");

    project.serve().approve("T3");
    project.serve().wait_for("T1", "DONE");
    assert_eq!(each(&await_messages(&project, 2), "event"), ["needs_you", "finished"]);
}

#[test]
fn a_run_that_ends_its_own_server_still_sends_its_message() {
    let project = with_command();

    project.sdlc(&["run", "Write"]).exits(0);

    assert_includes(&await_messages(&project, 1), json!([{"event": "finished", "taskId": "T1"}]));
}

#[test]
fn work_that_the_setup_holds_up_is_reported_as_stopped() {
    let project = with_command();
    let server = project.serve();
    server.get("status");
    project.git(&["switch", INTEGRATION]);

    server.run("Write");

    assert_includes(&await_messages(&project, 1), json!([{"event": "stopped"}]));
}

#[test]
fn a_webhook_that_fails_is_tried_again_and_one_that_hangs_holds_up_no_work() {
    let project = Project::new();
    let (url, requests) = stand_in(vec![(500, json!({})), (0, json!({}))]);
    let server = project.serve_with(&[("SDLC_NOTIFY_URL", &format!("{url}/services/T0/B0/secret"))]);
    server.launch(json!({"goal": "Ping <!channel>", "risk": "R2"}));

    let [first, second] = [(); 2].map(|()| requests.recv_timeout(Duration::from_secs(60)).unwrap().body);

    assert_eq!(first, second);
    assert_mentions(text(&first["text"]), "Ping &lt;!channel&gt;");
    server.wait_for(&server.run("Go on"), "DONE");
}

#[test]
fn the_test_message_names_each_channel_that_failed_and_never_its_address() {
    let project = Project::new();
    project.serve().refused_post("notify", json!({})).is(409, "REFUSED", "SDLC_NOTIFY_URL");
    project.configure(json!({"notify": {"command": "echo no display >&2; exit 3"}}));
    let (url, requests) = stand_in(vec![(200, json!({})), (404, json!({}))]);
    let server = project.serve_with(&[("SDLC_NOTIFY_URL", &format!("{url}/secret-topic"))]);

    let deliveries = server.post("notify", json!({}))["deliveries"].take();

    assert_mentions(text(&deliveries[0]["error"]), "no display");
    assert_eq!(deliveries[1], json!({"channel": "SDLC_NOTIFY_URL", "error": null}));
    let request = requests.recv().unwrap();
    assert_mentions(&request.head, "click: http://127.0.0.1");
    assert_mentions(text(&request.body), "This is a test");
    let refused = server.post("notify", json!({}))["deliveries"][1]["error"].take();
    assert!(text(&refused).contains("404") && !text(&refused).contains("secret"), "{refused}");
}
