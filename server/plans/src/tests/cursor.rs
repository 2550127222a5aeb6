//! Cursor's `*.plan.md`.

use super::*;

pub(super) const PLAN: &str = "---
name: Loans
overview: Lend books.
todos:
  - id: shelves
    content: Model the shelves
    status: completed
  - id: 2
    content: \"Loans: record them\"
    status: in_progress
---
# The design

1. Use one table
2. Keep it small
";

#[test]
fn the_todos_are_the_tasks_and_the_text_is_the_overview() {
    let plan = pasted(PLAN);
    assert_eq!((plan.edges().as_str(), plan.finished()), ("shelves~2", vec!["shelves"]));
    assert_eq!(plan.objective, "Loans\n\nLend books.\n\n# The design\n\n1. Use one table\n2. Keep it small");
}

#[test]
fn stated_dependencies_replace_the_order() {
    let plan = pasted(PLAN.replace("---\n#", "  - content: Fines\n    dependencies: [shelves]\n---\n#"));
    assert_eq!(plan.edges(), "shelves>fines");
}

#[test]
fn todos_that_cannot_be_read_are_not_passed_over() {
    let error = read(&folder(&[("a.plan.md", &PLAN.replace("content: Model", "text: Model"))])).unwrap_err();
    assert!(matches!(error, ReadError::NotUnderstood(_)));
    assert!(error.to_string().starts_with("a.plan.md has `todos` that cannot be read"), "{error}");
}
