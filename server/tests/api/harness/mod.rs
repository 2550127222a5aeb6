//! A scratch repository, the real `sdlc` binary beside it, and the verbs that tests speak in.

mod api;
mod http;
mod project;
mod sandbox;
mod server;
mod tools;

use std::time::{Duration, Instant};

pub use api::{Api, Refusal};
pub use http::{Request, stand_in};
pub use project::{INTEGRATION, Project};
pub use sandbox::Sandbox;
pub use serde_json::{Value, json};
pub use server::{Outcome, Server};
pub use tools::HOLD;

/// Far longer than anything takes, so that only a real hang reaches it.
const WAIT_TIMEOUT: Duration = Duration::from_secs(60);

/// Polls until `look` succeeds. Its error is what it saw instead, which a failure prints.
#[track_caller]
pub fn wait_until<T>(what: &str, mut look: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + WAIT_TIMEOUT;
    loop {
        match look() {
            Ok(found) => return found,
            Err(seen) if Instant::now() > deadline => {
                panic!("Gave up waiting for {what}. Last seen:\n{seen}")
            }
            Err(_) => std::thread::sleep(Duration::from_millis(25)),
        }
    }
}

/// Objects may have further fields. Lists must be of the same length.
pub fn includes(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            expected.iter().all(|(key, value)| actual.get(key).is_some_and(|found| includes(found, value)))
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, e)| includes(a, e))
        }
        _ => actual == expected,
    }
}

#[track_caller]
pub fn assert_includes(actual: &Value, expected: Value) {
    assert!(includes(actual, &expected), "Expected to find {expected}\nin {actual:#}");
}

#[track_caller]
pub fn assert_mentions(text: &str, words: &str) {
    assert!(text.contains(words), "Expected to find {words:?} in:\n{text}");
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

#[track_caller]
pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

/// One field of each item of a list.
#[track_caller]
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    items(list).iter().map(|item| &item[field]).collect()
}

/// A plan from each step's id and the ids that it waits for. Its parent is T1, and its steps T2 onwards.
pub fn plan(steps: &[(&str, &[&str])]) -> Value {
    let step =
        |(id, after): &(&str, &[&str])| json!({"id": id, "summary": format!("Do {id}"), "depends_on": after});
    json!({"steps": steps.iter().map(step).collect::<Vec<_>>()})
}

/// A zombie has ended, though nobody has collected it yet.
#[cfg(target_os = "linux")]
pub fn is_running(pid: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}
