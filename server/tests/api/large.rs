//! Only part of a large workspace is ever loaded, and yet counts, searches and knock-on effects cover all of it.

use crate::harness::*;

const STEPS: usize = 1200;

fn import_steps(server: &Server, is_chain: bool) {
    let step = |n: usize| {
        let after = Vec::from_iter(n.checked_sub(1).filter(|_| is_chain).map(|earlier| earlier.to_string()));
        json!({"id": n.to_string(), "summary": format!("Polish widget-{n}."), "depends_on": after})
    };
    server.import(&json!({"steps": (0..STEPS).map(step).collect::<Vec<_>>()}));
}

#[test]
fn a_failure_blocks_a_whole_chain_and_a_retry_frees_it() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 1}}));
    project.script("T2-1", "exit 1");
    project.script("T3", "await never");
    let server = project.serve();
    import_steps(&server, true);
    assert_eq!(server.next_action()["title"], format!("Queue {STEPS} tasks from the backlog"));

    server.act("dispatch", &format!("T{}", STEPS + 1));
    server.wait_for("T2", "FAILED");
    assert_eq!(server.get("status")["totals"]["byState"]["BLOCKED"], STEPS - 1);

    assert_eq!(items(&server.act("retry", "T2")["changed"]).len(), 200);
    server.wait_for("T3", "IN_PROGRESS");
    assert_includes(&server.get("status")["totals"]["byState"], json!({"BLOCKED": 0, "BACKLOG": STEPS - 1}));
}

#[test]
fn a_long_queue_is_counted_paused_resumed_and_cancelled_as_a_whole() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxParallelWorkers": 1}}));
    project.script("T3", "await never");
    let server = project.serve();
    import_steps(&server, false);
    let last = format!("T{}", STEPS + 1);

    server.act_on_all("dispatch");
    server.wait_for("T2", "DONE");
    server.wait_for("T3", "IN_PROGRESS");
    for (action, obstacle, in_flight) in [("pause", "paused", 1), ("resume", "slot", STEPS - 1)] {
        server.act_on_all(action);
        server.wait_on(&last, obstacle);
        assert_eq!(server.get("status")["totals"]["inFlight"], in_flight);
    }

    server.act("cancel", "T1");
    assert_includes(&server.get("status")["totals"]["byState"], json!({"DONE": 1, "CANCELLED": STEPS}));
}

#[test]
fn a_search_finds_any_part_of_a_word_follows_edits_and_says_when_it_stops_counting() {
    let project = Project::new();
    let server = project.serve();
    import_steps(&server, false);
    let search = |words: &str, offset: &str| {
        let mut found = server.get_with("board", &[("q", words), ("state", "BACKLOG"), ("offset", offset)]);
        (found["columns"][0]["total"].take(), found["more"].take())
    };

    assert_eq!(search("olish", "0"), (json!(1000), json!(true)));
    assert_eq!(search("widget-", "1190"), (json!(STEPS + 1), json!(false)));
    assert_eq!(search("GET-77. po", "0").0, 1);
    for odd in [r#""widget" OR x"#, "wid*", "\0", "-:^("] {
        server.get_with("board", &[("q", odd)]);
    }
    assert_eq!(search("wid*", "0").0, 0);

    let edit = json!({"title": "Überarbeiten", "objective": "Überarbeiten"});
    server.post("action", json!({"action": "edit", "taskId": "T79", "edit": edit}));
    assert_eq!([search("widget-77.", "0").0, search("überarb", "0").0], [0, 1]);
}
