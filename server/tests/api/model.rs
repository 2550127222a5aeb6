//! The Planner's model client, over HTTP against a scripted provider on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};

use crate::harness::*;

const KEY: &str = "dummy-key-7391";

struct Request {
    /// The request line and the headers, in lower case.
    head: String,
    body: Value,
}

/// Answers one request with each reply in turn. A status of 0 never answers.
fn provider(replies: Vec<(u16, Value)>) -> (String, Receiver<Request>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let (seen, requests) = mpsc::channel();
    std::thread::spawn(move || {
        let mut unanswered = Vec::new();
        for (status, reply) in replies {
            let (mut stream, _) = listener.accept().unwrap();
            seen.send(read_request(&stream)).ok();
            let body = reply.to_string();
            let head = format!(
                "content-type: application/json\r\nconnection: close\r\ncontent-length: {}",
                body.len()
            );
            match status {
                0 => unanswered.push(stream),
                _ => write!(stream, "HTTP/1.1 {status} Scripted\r\n{head}\r\n\r\n{body}").unwrap(),
            }
        }
    });
    (url, requests)
}

fn read_request(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let lines: Vec<_> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let head = lines.join("\n").to_lowercase();
    let length =
        head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
    Request { body: serde_json::from_reader(reader.take(length)).unwrap(), head }
}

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
        let (project, (url, requests)) = (Project::new(), provider(vec![(200, reply)]));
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
        provider(refusals.map(|(status, words, _)| (status, json!({"error": {"message": words}}))).into());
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
    let (url, requests) = provider(vec![(429, limit), (200, openai("Sure!")), (0, Value::Null), (200, good)]);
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
