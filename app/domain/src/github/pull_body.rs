//! A pull request's description: the plan, and what the gates really said.

use super::verbatim;
use crate::{GateResult, Task, text};

/// GitHub refuses a longer one.
const LONGEST: usize = 65_536;

/// `steps` are those on the branch, and `gates` the results on its tip.
pub fn pull_body(task: &Task, steps: &[Task], gates: &[GateResult]) -> String {
    let mut lines = Vec::from_iter(task.issue.as_ref().map(|issue| format!("Closes #{}.\n", issue.number)));
    lines.push("## Gates\n".to_owned());
    if gates.is_empty() {
        lines.push("This project has no gates, so nothing checked this branch.".to_owned());
    }
    for gate in gates {
        let took = gate
            .duration_ms
            .map_or("on the same tree earlier".to_owned(), |ms| format!("in {}", text::duration(ms)));
        lines.push(format!("- {}: {} {took}", verbatim(&gate.gate), gate.status));
    }
    lines.push(format!("\n## Goal\n\n{}", crate::prompt::fenced(&text::cut(&task.spec.objective, 8000))));
    lines.push("\n## Plan\n".to_owned());
    for step in steps {
        let risk = step.risk.map(|risk| format!(" ({risk})")).unwrap_or_default();
        lines.push(format!("- {}{risk}: {}", step.id, verbatim(&step.title)));
        lines.extend(
            step.spec.acceptance_criteria.iter().map(|it| format!("  - Acceptance: {}", verbatim(it))),
        );
    }
    text::cut(&lines.join("\n"), LONGEST)
}
