//! Asks SQLite how it would run each query in this module's source, so that a new one is checked too.

use super::database::Store;

const SOURCES: [&str; 6] = [
    include_str!("active_tasks.rs"),
    include_str!("plans.rs"),
    include_str!("report.rs"),
    include_str!("lists.rs"),
    include_str!("load.rs"),
    include_str!("reads.rs"),
];
const GROWING: [&str; 5] = ["tasks", "events", "runs", "escalations", "prerequisites"];
/// These walk a workspace's rows from the newest, and stop at a limit.
const FROM_THE_END: [&str; 3] = ["max(id)", "workspace = ? ORDER BY id DESC LIMIT", "instr(?2, state)\n"];

async fn full_reads(store: &Store, query: &str) -> Vec<String> {
    let sql = store.readers.lend().await.unwrap();
    let mut explain = sql
        .prepare(&format!("EXPLAIN QUERY PLAN {query}"))
        .unwrap_or_else(|error| panic!("{error} in {query}"));
    let steps = explain.raw_query().mapped(|step| step.get("detail"));
    let is_bounded = FROM_THE_END.iter().any(|sign| query.contains(sign));
    let is_full = |step: &String| {
        let mut words = step.split(' ');
        let (verb, table) = (words.next(), words.next().unwrap_or_default());
        GROWING.contains(&table) && (verb == Some("SCAN") || (step.ends_with("(workspace=?)") && !is_bounded))
    };
    steps.map(Result::unwrap).filter(is_full).collect()
}

#[tokio::test]
async fn no_query_reads_all_of_a_workspaces_rows() {
    let scratch = tempfile::tempdir().unwrap();
    let store = Store::open(&scratch.path().join("test.db")).await.unwrap();
    assert_eq!(full_reads(&store, "SELECT doc FROM tasks WHERE workspace = ? AND search = ?").await.len(), 1);

    let literals = SOURCES.iter().flat_map(|source| source.split('"'));
    let queries: Vec<_> =
        literals.filter(|text| text.starts_with("SELECT ") || text.starts_with("WITH ")).collect();
    assert!(queries.len() > 30);
    let mut found = Vec::new();
    for query in queries {
        found.extend(full_reads(&store, query).await.into_iter().map(|step| format!("{step}, in {query}")));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}
