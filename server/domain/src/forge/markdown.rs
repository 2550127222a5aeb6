//! The Markdown that is posted to a forge.

use super::template;
use api::{GateResult, Proof, text};

use crate::Task;

/// The longest description that every supported forge takes.
const MAX_BODY_LENGTH: usize = 65_536;

/// What a pull request's description is made of.
pub struct PullBody<'a> {
    pub task: &'a Task,
    /// How the forge's Markdown refers to the issue that it closes.
    pub closes: Option<String>,
    /// The repository's, or empty.
    pub template: &'a str,
    /// Those on the branch, each with its proof.
    pub steps: &'a [(Task, Option<Proof>)],
    /// The results on the branch's tip.
    pub gates: &'a [GateResult],
}

impl PullBody<'_> {
    pub fn markdown(&self) -> String {
        let Self { task, closes, template, steps, gates } = self;
        let mut lines = Vec::from_iter(closes.as_ref().map(|issue| format!("Closes {issue}.\n")));
        lines.push(template::fill(template, &crate::prompt::fenced(&text::cut(&task.spec.objective, 8000))));
        lines.push("\n## Gates\n".to_owned());
        if gates.is_empty() {
            lines.push("This project has no gates, so nothing checked this branch.".to_owned());
        }
        for gate in *gates {
            let took = gate
                .duration_ms
                .map_or("on the same tree earlier".to_owned(), |ms| format!("in {}", text::duration(ms)));
            let flaky = if gate.flaky { ", after it had failed on the same tree" } else { "" };
            lines.push(format!("- {}: {} {took}{flaky}", verbatim(&gate.gate), gate.status));
        }

        lines.push("\n## Plan\n".to_owned());
        for (step, proof) in *steps {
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
