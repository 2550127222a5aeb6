//! The Planner's model client, over HTTP against a scripted provider on loopback.

use crate::harness::*;

const KEY: &str = "dummy-key-7391";

fn openai(text: &str) -> Value {
    json!({"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}]})
}

fn say(server: &Server, conversation: &Value, turn: Value) -> Value {
    server.post(&format!("/tasks/plan/{}/message", text(&conversation["session_id"])), turn)
}

#[test]
fn each_provider_gets_one_call_with_no_tools_in_its_own_format() {
    let fields =
        json!({"objective": "Export CSV", "languages": ["Go"], "frameworks": ["none"], "workspace": "/"});
    let said = json!({"message": "Anything else?", "fields": fields}).to_string();
    let gemini = json!({"candidates": [{"content": {"role": "model", "parts": [{"text": said}]}, "finishReason": "STOP"}]});
    let anthropic =
        json!({"role": "assistant", "content": [{"type": "text", "text": said}], "stop_reason": "end_turn"});
    for (name, reply, path, key_header, first_message) in [
        ("gemini", gemini, "/v1/models/tiny:generatecontent", "x-goog-api-key:", "/contents/0"),
        ("openai", openai(&said), "/v1/chat/completions", "authorization: bearer", "/messages/1"),
        ("anthropic", anthropic, "/v1/messages", "x-api-key:", "/messages/0"),
    ] {
        let (project, (url, requests)) = (Project::new(), stand_in(vec![(200, reply)]));
        let (model, variable) = (format!("{name}/tiny"), format!("{}_API_KEY", name.to_uppercase()));
        let server =
            project.serve_with(&[("PLANNER_MODEL", &model), ("PLANNER_BASE_URL", &url), (&variable, KEY)]);

        let answered =
            say(&server, &server.post("/tasks/plan", json!({})), json!({"message": "I want a CSV export"}));

        let spec = json!({"objective": "Export CSV", "languages": ["Go"], "workspace": project.repo});
        assert_includes(&answered, json!({"message": "Anything else?", "ready": true, "task_spec": spec}));
        let [Request { head, body }] = &requests.try_iter().collect::<Vec<_>>()[..] else {
            panic!("{name}: not one call")
        };
        assert_mentions(head, &format!("post {path} "));
        assert_mentions(head, &format!("{key_header} {KEY}"));
        assert_eq!(body.pointer(first_message).unwrap()["role"], "user", "{body:#}");
        assert_mentions(&body.pointer(first_message).unwrap().to_string(), "I want a CSV export");
        let keys: Vec<_> = body.as_object().unwrap().keys().collect();
        assert!(
            keys.iter().all(|key| !key.contains("tool") && !key.contains("function")),
            "{name}: {keys:?}"
        );
    }
}

#[test]
fn each_refusal_of_the_provider_is_named_for_what_it_is() {
    let refusals = [
        (429, "insufficient_quota", "out of credit"),
        (400, "API key not valid", "refused the server's API key"),
        (529, "Overloaded", "overloaded"),
        (404, "No such model", "PLANNER_MODEL"),
        (400, "Too long", "status 400"),
    ];
    let (url, _requests) =
        stand_in(refusals.map(|(status, words, _)| (status, json!({"error": {"message": words}}))).into());
    let project = Project::new();
    let server = project.serve_with(&[("PLANNER_MODEL", "openai/tiny"), ("PLANNER_BASE_URL", &url)]);
    let conversation = server.post("/tasks/plan", json!({}));

    for cause in refusals.map(|(.., cause)| cause).into_iter().chain(["could not be reached"]) {
        assert_mentions(text(&say(&server, &conversation, json!({"message": "Hello"}))["message"]), cause);
    }
}

#[test]
fn a_rate_limit_a_bad_reply_and_a_time_out_keep_the_conversation() {
    let good = openai(r#"{"message": "Noted", "fields": {"objective": "Export CSV"}}"#);
    let limit = json!({"error": {"message": format!("Slow down, {KEY}")}});
    let (url, requests) = stand_in(vec![(429, limit), (200, openai("Sure!")), (0, Value::Null), (200, good)]);
    let project = Project::new();
    let variables =
        [("PLANNER_MODEL", "openai/tiny"), ("PLANNER_BASE_URL", &url), ("PLANNER_TIMEOUT_SECONDS", "10")];
    let server = project.serve_with(&variables);
    let conversation = server.post("/tasks/plan", json!({}));

    let mut turn = json!({"message": "I want a CSV export"});
    for cause in ["rate-limited", "not in the agreed form", "took over 10 s"] {
        let failed = say(&server, &conversation, std::mem::replace(&mut turn, json!({})));
        assert_mentions(text(&failed["message"]), cause);
        assert_includes(&failed["messages"][1], json!({"speaker": "user", "text": "I want a CSV export"}));
        assert!(!failed.to_string().contains(KEY));
    }

    assert_includes(
        &say(&server, &conversation, turn),
        json!({"message": "Noted", "task_spec": {"objective": "Export CSV"}}),
    );
    let last = requests.try_iter().last().unwrap();
    assert_eq!(each(&last.body["messages"], "role"), ["system", "user"]);
}
