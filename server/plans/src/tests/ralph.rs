//! Ralph's `prd.json`.

use super::*;

pub(super) const PLAN: &str = r#"{"branchName": "ralph/loans", "userStories": [
    {"id": "US-002", "title": "Lend", "priority": 10, "passes": false, "acceptanceCriteria": ["It lends"]},
    {"id": "US-001", "title": "Model", "priority": 2, "passes": true}
]}"#;

#[test]
fn stories_follow_their_priority_and_those_that_pass_are_finished() {
    let plan = pasted(PLAN);
    assert_eq!((plan.edges().as_str(), plan.finished()), ("US-001~US-002", vec!["US-001"]));
    assert_eq!(plan.step("US-002").acceptance, ["It lends"]);
}
