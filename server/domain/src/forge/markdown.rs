//! The Markdown that is posted to a forge.

use api::{GateResult, Proof, text};

use crate::Task;

/// The longest description that every supported forge takes.
const MAX_BODY_LENGTH: usize = 65_536;

/// A pull request's description. `steps` are those on the branch, each with its proof, and `gates` the results
/// on its tip.
pub fn pull_body(task: &Task, steps: &[(Task, Option<Proof>)], gates: &[GateResult]) -> String {
    let mut lines = Vec::from_iter(task.origin.issue().map(|issue| format!("Closes #{}.\n", issue.number)));
    lines.push("## Gates\n".to_owned());
    if gates.is_empty() {
        lines.push("This project has no gates, so nothing checked this branch.".to_owned());
    }
    for gate in gates {
        let took = gate
            .duration_ms
            .map_or("on the same tree earlier".to_owned(), |ms| format!("in {}", text::duration(ms)));
        let flaky = if gate.flaky { ", after it had failed on the same tree" } else { "" };
        lines.push(format!("- {}: {} {took}{flaky}", verbatim(&gate.gate), gate.status));
    }
    lines.push(format!("\n## Goal\n\n{}", crate::prompt::fenced(&text::cut(&task.spec.objective, 8000))));
    lines.push("\n## Plan\n".to_owned());
    for (step, proof) in steps {
        let risk = step.risk().map(|risk| format!(" ({risk})")).unwrap_or_default();
        lines.push(format!("- {}{risk}: {}", step.id, verbatim(&step.title)));
        lines.extend(
            step.spec.acceptance_criteria.iter().map(|it| format!("  - Acceptance: {}", verbatim(it))),
        );
        if let Some(proof) = proof {
            lines.push(format!("  - Proof: {}", proof.summary));
            let named = |(heading, names): (_, &[String])| {
                format!("    - {heading}: {}", text::list(names.iter().map(|name| verbatim(name))))
            };
            lines.extend(proof.named_tests().map(named));
        }
    }
    text::cut(&lines.join("\n"), MAX_BODY_LENGTH)
}

/// Text that someone else wrote, quoted so that the forge reads no mention, link or HTML in it.
pub fn verbatim(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    format!("{fence} {text} {fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn verbatim_text_cannot_close_its_span() {
        assert_eq!(verbatim("a `b`\n@all"), "`` a `b` @all ``");
    }
}
