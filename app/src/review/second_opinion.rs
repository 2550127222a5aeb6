//! What another agent made of the change.

use api::{CriterionCheck, CriterionVerdict, Finding, SecondOpinion};
use leptos::prelude::*;

use crate::boxed::view;
use crate::widgets::{Glyph, Icon};

pub(super) fn second_opinion(
    SecondOpinion { is_given, summary, findings, criteria, .. }: SecondOpinion,
) -> AnyView {
    let line = |tone: &'static str, glyph, text: String| view! { <li class=tone><Icon glyph /><span>{text}</span></li> };
    let criterion = |check: CriterionCheck| match check.verdict {
        CriterionVerdict::Met => line("is-done", Glyph::CircleTick, check.to_string()),
        CriterionVerdict::NotMet => line("is-failed", Glyph::CircleCross, check.to_string()),
        CriterionVerdict::Unclear => line("is-backlog", Glyph::Dashed, check.to_string()),
    };
    let finding = |finding: Finding| match finding.is_serious {
        true => line("is-failed", Glyph::Warning, format!("Serious: {finding}")),
        false => line("is-backlog", Glyph::Dot, finding.to_string()),
    };
    let lines = criteria.into_iter().map(criterion).chain(findings.into_iter().map(finding)).collect_view();
    view! {
        <section class="card wide" aria-label="Second opinion">
            <h3>"Second opinion, from another agent"</h3>
            <p class="prose">{(!is_given).then_some("None was given. ")}{summary}</p>
            <ul class="run-checklist">{lines}</ul>
        </section>
    }
}
