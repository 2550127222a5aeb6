//! What other programs read: metrics, the event stream and the OpenAPI document.

use std::io::{BufRead, BufReader};

use reqwest::Method;
use reqwest::blocking::RequestBuilder;

use crate::harness::*;

/// Each frame's data, once it is known to agree with the frame's id and name.
fn subscribe(request: RequestBuilder) -> impl Iterator<Item = Value> {
    let response = request.send().unwrap();
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    let mut lines = BufReader::new(response).lines().map(Result::unwrap);
    std::iter::from_fn(move || {
        let mut field = |name: &str| lines.find_map(|line| line.strip_prefix(name).map(str::to_owned));
        let (id, name, data) = (field("id: ")?, field("event: ")?, field("data: ")?);
        let event: Value = serde_json::from_str(&data).unwrap();
        assert_eq!((event["id"].to_string(), text(&event["kind"])), (id, &*name));
        Some(event)
    })
}

#[test]
fn events_stream_live_and_resume_with_no_gap() {
    let project = Project::new();
    let server = project.serve();
    let live = subscribe(server.request(Method::GET, "events"));
    server.run("Write a note");

    let seen: Vec<_> = live.take_while(|event| event["to"] != "DONE").collect();

    assert_includes(&seen[0], json!({"kind": "task_created", "taskId": "T1"}));
    assert_eq!(seen, items(&server.get("flow")["events"])[1..=seen.len()]);
    let resumed =
        subscribe(server.request(Method::GET, "events").header("last-event-id", seen[2]["id"].to_string()));
    assert_eq!(resumed.take_while(|event| event["to"] != "DONE").collect::<Vec<_>>(), seen[3..]);
    Refusal::of(server.request(Method::GET, "events").header("last-event-id", "x")).is(
        400,
        "BAD_REQUEST",
        "number",
    );
}

#[test]
fn an_open_stream_does_not_keep_the_server_from_stopping() {
    let project = Project::new();
    let server = project.serve();
    let _stream = subscribe(server.request(Method::GET, "events"));

    server.stop("TERM").exits(0);
}

#[test]
fn metrics_count_rows_and_leave_out_what_is_unknown() {
    let project = Project::new();
    let server = project.serve();
    server.wait_for(&server.run("Write a note"), "DONE");

    let metrics = server.request(Method::GET, "metrics").send().unwrap().text().unwrap();

    for sample in [
        r#"sdlc_tasks{workspace="my-shop",state="DONE"} 1"#,
        r#"sdlc_unlanded_changes{workspace="my-shop"} 1"#,
        r#"sdlc_runs_without_cost_total{workspace="my-shop"} 1"#,
    ] {
        assert_mentions(&metrics, &format!("\n{sample}\n"));
    }
    assert!(!metrics.contains("sdlc_cost_usd_total{"));
}

fn references(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(values) => values.iter().flat_map(references).collect(),
        Value::Object(fields) => fields.values().flat_map(references).chain(value["$ref"].as_str()).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn the_openapi_document_names_each_operation_once_and_every_reference_resolves() {
    let project = Project::new();
    let server = project.serve();
    let document: Value = server.request(Method::GET, "/api/openapi.json").send().unwrap().json().unwrap();

    assert!(!references(&document).is_empty());
    for reference in references(&document) {
        assert!(document.pointer(&reference[1..]).is_some(), "{reference} leads nowhere");
    }
    let mut names = std::collections::BTreeSet::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for operation in methods.as_object().unwrap().values() {
            assert!(names.insert(text(&operation["operationId"])), "{path} reuses an operation id");
        }
    }
}
