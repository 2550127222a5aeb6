//! The flow snapshot, the board, diffs and comparisons.

use crate::harness::*;

#[test]
fn a_cursor_brings_only_what_is_newer() {
    let project = Project::new();
    let server = project.serve();
    server.import(&plan(&[("a", &[]), ("b", &["a"]), ("c", &[])]));
    let whole = server.get("flow");
    assert_includes(
        &whole,
        json!({"reset": true, "edges": [{"from": "T2", "to": "T3"}], "totals": {"tasks": 4}}),
    );
    let since = format!("flow?after={}", whole["cursor"]);
    assert_includes(
        &server.get(&since),
        json!({"reset": false, "cursor": whole["cursor"], "tasks": [], "events": []}),
    );

    server.act("cancel", "T2");

    let news = server.get(&since);
    let tasks = json!([{"id": "T2", "state": "CANCELLED"}, {"id": "T3", "state": "BLOCKED"}]);
    let events = json!([{"to": "CANCELLED"}, {"to": "BLOCKED", "id": news["cursor"]}]);
    assert_includes(&news, json!({"reset": false, "tasks": tasks, "events": events}));
    assert_eq!(server.get("flow?after=999999")["reset"], true);
}

#[test]
fn a_large_workspace_is_cut_to_a_window_that_says_so() {
    let project = Project::new();
    let server = project.serve();
    server.import(&plan(&[("old", &[])]));
    let cursor = server.get("flow")["cursor"].take();
    let steps: Vec<_> = (0..297).map(|n| json!({"id": n.to_string(), "summary": "One of many"})).collect();
    server.import(&json!({"steps": steps}));

    let flow = server.get(&format!("flow?after={cursor}"));

    assert_includes(
        &flow,
        json!({"reset": true, "cut": {"tasks": 100, "events": true}, "totals": {"tasks": 300}}),
    );
    assert_eq!((items(&flow["tasks"]).len(), items(&flow["events"]).len()), (200, 100));
    assert_ne!(flow["tasks"][0]["id"], "T1");
    assert_eq!(each(&server.get("flow?task=T1")["tasks"], "id")[..2], ["T1", "T2"]);
    let column = &server.get("board?state=BACKLOG&limit=9999")["columns"][0];
    assert_eq!((&column["total"], items(&column["tasks"]).len()), (&json!(300), 200));
}

#[test]
fn the_board_is_searched_filtered_and_paged() {
    let project = Project::new();
    let server = project.serve();
    server.import(&json!({"meta": {"title": "Shop"}, "steps": [
        {"id": "a", "summary": "Export CSV"},
        {"id": "b", "summary": "Import CSV", "depends_on": ["a"]},
        {"id": "c", "summary": "Give 100% in the CAFÉ"},
    ]}));
    server.act("cancel", "T2");
    let found = |query: &[(&str, &str)]| {
        let board = server.get_with("board", query);
        let ids = items(&board["columns"]).iter().flat_map(|column| each(&column["tasks"], "id"));
        ids.map(text).collect::<Vec<_>>().join(" ")
    };

    for (words, ids) in
        [("csv", "T3 T2"), ("csv EXPORT", "T2"), ("t3", "T3"), ("%", "T4"), ("café", "T4"), ("_", "")]
    {
        assert_eq!(found(&[("q", words)]), ids, "{words}");
    }
    for (filter, ids) in [("active", "T4 T1"), ("blocked", "T3"), ("done", "T2")] {
        assert_eq!(found(&[("filter", filter)]), ids, "{filter}");
    }
    assert_eq!(found(&[("state", "BACKLOG"), ("limit", "1"), ("offset", "1")]), "T1");
}

#[test]
fn a_diff_has_gits_counts_renames_binaries_and_gaps() {
    let project = Project::new();
    project.commit("old.txt", "moves\nas it is\n");
    project.commit("long.txt", &(1..=20).map(|n| format!("{n}\n")).collect::<String>());
    project.script("T1", r"mv old.txt new.txt; rm README.md; printf '\0\1' > logo.png; echo 21 >> long.txt");
    let server = project.serve();
    server.wait_on(&server.run("Tidy up"), "review");

    let files = json!([
        {"path": "README.md", "status": "deleted", "removed": 1},
        {"path": "logo.png", "status": "added", "binary": true},
        {"path": "long.txt", "status": "modified", "added": 1},
        {"path": "new.txt", "status": "renamed", "oldPath": "old.txt"},
    ]);
    assert_includes(&server.get("diff?run=T1-1"), json!({"files": files, "added": 1, "removed": 1}));
    let rows = |query: &str| server.get(&format!("diff?run=T1-1&{query}"))["file"]["rows"].take();
    let folded = json!([{"kind": "gap", "hidden": 17}, {}, {}, {}, {"kind": "added", "new": 21}]);
    assert_includes(&rows("file=long.txt"), folded);
    assert_eq!(items(&rows("file=long.txt&expand=1")).len(), 21);
    assert_eq!((rows("file=logo.png"), rows("file=new.txt")), (json!([]), json!([])));
}

#[test]
fn two_runs_are_compared_and_what_is_unknown_stays_unknown() {
    let project = Project::new();
    project.script("T1-1", "echo BROKEN > sum.txt; echo same > same.txt");
    project.script("T1-2", "seq 2 > sum.txt");
    let server = project.serve();
    server.wait_for(&server.run("Add the sum"), "DONE");

    let compared = server.get("compare?task=T1&a=T1-1&b=T1-2");

    let expected = json!({
        "deltas": {"tokens": null, "costUsd": null, "linesChanged": {"delta": 1.0, "pct": 50.0}},
        "gates": [{"gate": "check", "a": "fail", "b": "pass", "changed": true}],
        "trace": {
            "a": ["ASSIGNED", "IN_PROGRESS", "VERIFYING", "FAILED"],
            "b": ["ASSIGNED", "IN_PROGRESS", "VERIFYING", "ACCEPTED", "MERGING", "DONE"],
        },
        "files": [{"path": "sum.txt"}],
    });
    assert_includes(&compared, expected);
    assert_eq!(server.get("compare?task=T1&a=T1-2&b=T1-1")["deltas"]["linesChanged"]["delta"], -1.0);
    assert_eq!(server.get("diff?run=T1-2&against=T1-1")["files"], compared["files"]);
    server.refused_get("compare?task=T1&a=T1-1&b=T2-1").is(400, "BAD_REQUEST", "T2-1");
    let printed = project.sdlc(&["compare", "T1", "T1-1", "T1-2"]).exits(0).stdout;
    assert_mentions(&printed, "+1 (+50%)");
    assert_mentions(&printed, "unknown");
}
