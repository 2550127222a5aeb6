//! Reading a stored task and writing it again must change nothing.

use api::{Failure, FailureCode};
use domain::Task;
use serde_json::{Value, json};

use super::task_row::TaskRow;

fn released() -> Value {
    let detail = include_str!("../../../tests/fixtures/schema-4/T3.json");
    serde_json::from_str::<Value>(detail).unwrap()["task"].take()
}

fn with(fields: Value) -> Value {
    let mut row = released();
    row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    row
}

fn read(row: &Value) -> anyhow::Result<Task> {
    serde_json::from_value::<TaskRow>(row.clone())?.into_task()
}

#[test]
fn every_kind_of_stored_task_is_written_back_as_it_was_read() {
    let thread = json!({"repository": "acme/shop", "number": 7, "url": "https://example.com/7"});
    let failure = json!(Failure::new(FailureCode::Internal, "No route."));
    let pull = |status| json!({"status": status, "thread": thread, "branch": "sdlc/pr/T3", "failure": null});
    let cases = [
        json!({}),
        json!({"fixesBase": true, "queued": true, "requested": false}),
        json!({"kind": "sync", "syncCommit": "abc", "state": "MERGING", "mergeCommit": "def"}),
        json!({"state": "DONE", "mergeCommit": "def", "revertedBy": "T9"}),
        json!({"phase": "refine", "replans": 2, "isPlanned": true, "queued": true, "requested": true}),
        json!({"stepCount": 4, "paths": ["src/**"], "pathsAreGuessed": true, "earlierPlan": 1}),
        json!({"source": {"format": "beads", "root": "T1"}, "sourceId": "a", "imported": true}),
        json!({"source": null, "sourceId": "a", "risk": "R3", "declaredRisk": "R3", "riskReasons": []}),
        json!({"source": null, "sourceId": null, "createdBy": "T1-1", "profile": "fast", "profileRule": "tier"}),
        json!({"source": null, "sourceId": null, "issue": thread, "pullRequest": pull("open")}),
        json!({"pullRequest": pull("merged")}),
        json!({"pullRequest": {"status": "failed", "thread": null, "branch": null, "failure": failure}}),
    ];
    for row in cases.map(with) {
        assert_eq!(json!(TaskRow::from(read(&row).unwrap())), row);
    }
}

#[test]
fn a_damaged_row_is_an_error_that_names_its_task() {
    let error = read(&with(json!({"kind": "sync", "syncCommit": null}))).unwrap_err();
    assert_eq!(format!("{error:#}"), "The stored task T3 is damaged: It names no commit to sync");
}
