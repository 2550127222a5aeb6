//! A task's latest change: the evidence first, then the diff.

use super::commit_message::{self, CommitMessage};
use super::screenshots::screenshots;
use crate::drafts::TextDraft;
use api::{Proof, Run, RunId, TaskDetail, Work};
use leptos::prelude::*;

use super::diff::Diff;
use super::draft::ReviewDraft;
use super::earlier_comments::EarlierComments;
use super::second_opinion::second_opinion;
use super::verdict::VerdictBox;
use crate::boxed::view;
use crate::control_flow::{each, when};
use crate::detail::{Checklist, Collapsible, Gates, Report, proof};
use crate::widgets::warning_lines;

#[component]
pub(super) fn Change(detail: Memo<TaskDetail>, work: Work) -> impl IntoView {
    let run = work.run;
    let is_report = detail.read_untracked().task.spec.is_report();
    let commit = work.commit.clone();
    let is_open = Memo::new(move |_| {
        detail.with(|it| it.task.progress().waits_for_review() && it.task.offers(&commit))
    });
    let risk_reasons = move || {
        let task = &detail.read().task;
        let candidate = task.candidates.iter().find(|candidate| candidate.run() == Some(run));
        let mut reasons = candidate.map_or(&task.risk_reasons, |candidate| &candidate.risk_reasons).clone();
        // The assumptions stand at the top already.
        reasons.retain(|reason| task.assumptions.iter().all(|assumption| assumption.to_string() != *reason));
        reasons
    };
    let unfinished = |run: Memo<Run>| {
        view! {
            <section class="card" hidden=move || run.read().checklist.unfinished().next().is_none()>
                <h3>"Left on the checklist"</h3>
                <p class="muted" hidden=move || run.read().checklist.is_used>
                    "The agent did not use the list."
                </p>
                <Checklist run only_unfinished=true />
            </section>
        }
    };
    let opinion = move || detail.read().runs.iter().find(|known| known.id == run)?.second_opinion.clone();
    let candidate = detail.with_untracked(|it| {
        Some(it.task.candidates.iter().find(|it| it.run() == Some(run))?.profile.clone())
    });
    let its_screenshots = move || {
        Vec::from_iter(
            detail.get().screenshots.into_iter().filter(|(of, _)| *of == run).flat_map(|(_, all)| all),
        )
    };
    let draft = ReviewDraft::load(
        work,
        candidate.is_some(),
        is_open,
        Memo::new(move |_| opinion().map(|it| it.findings).unwrap_or_default()),
    );
    let proposed = move || {
        detail
            .read()
            .commit_messages
            .iter()
            .find(|(of, _)| *of == run)
            .map(|(_, text)| text.clone())
            .unwrap_or_default()
    };
    let message = TextDraft::over(commit_message::key(&draft.subject.read_value()), Signal::derive(proposed));
    let assumptions = move || Vec::from_iter(detail.read().task.assumptions.iter().map(ToString::to_string));
    let assumptions_card = |lines: Vec<String>| {
        (!lines.is_empty()).then(
            || view! { <section class="card" aria-label="Assumptions">{warning_lines(lines)}</section> },
        )
    };
    let summary =
        move || detail.read().summaries_html.iter().find(|(of, _)| *of == run).map(|(_, html)| html.clone());
    let is_unchanged = move || detail.read().task.is_unchanged;
    let summary_card = move |html: String| {
        view! {
            <section class="card wide" aria-label="The agent's summary">
                <h3>{move || if is_unchanged() { "The agent found nothing to change" } else { "The agent's summary" }}</h3>
                <div class="markdown agent-summary" tabindex="0" inner_html=html></div>
            </section>
        }
    };
    let since_read = move |read: RunId| {
        let summary = move || view! { <span class="title">{format!("It has changed since you read {read}. See what differs")}</span> };
        view! {
            <section class="callout is-verifying folds">
                <Collapsible open=false summary>
                    <Diff run against=Some(read) label="What differs from the version you read" />
                </Collapsible>
            </section>
        }
    };
    let its_run = move || detail.read().runs.iter().filter(|known| known.id == run).cloned().collect();
    let gates = |run: Memo<Run>| {
        view! {
            <Gates run />
            {when(move || run.read().warnings.clone(), warning_lines)}
            <p class="muted" hidden=move || !run.read().gates.is_empty()>
                "No gate has checked this change."
            </p>
        }
    };
    let its_proof = move || detail.read().runs.iter().find(|known| known.id == run)?.proof.clone();
    let proof_card = move |found: Option<Proof>| {
        found.map(|found| view! { <section class="card" aria-label="Proof"><h3>"Proof"</h3>{proof(run, found)}</section> })
    };
    let list = |empty: &'static str| {
        move |items: Vec<String>| {
            view! {
                <ul class="bullets" data-empty=empty>
                    {items.into_iter().map(|item| view! { <li>{item}</li> }).collect_view()}
                </ul>
            }
        }
    };
    let objective = move || {
        detail.with(|TaskDetail { task, .. }| {
            (task.spec.objective != task.title).then(|| task.spec.objective.clone())
        })
    };
    view! {
        {when(assumptions, assumptions_card)}
        <Report detail />
        <div class="evidence" hidden=is_report>
            <section class="card wide">
                <h3>"Acceptance criteria"</h3>
                {when(objective, |text| text.map(|text| view! { <p class="prose">{text}</p> }))}
                {when(move || detail.read().task.spec.acceptance_criteria.clone(), list("None were given."))}
            </section>
            {when(summary, move |html| html.map(summary_card))}
            {when(its_screenshots, screenshots)}
            {when(its_proof, proof_card)}
            <section class="card"><h3>"Gates"</h3>{each(its_run, |run| run.id, gates)}</section>
            <section class="card">
                <h3>"Why this risk"</h3>
                {when(risk_reasons, list("Not assessed."))}
            </section>
            {each(its_run, |run| run.id, unfinished)}
            {when(opinion, |opinion| opinion.map(second_opinion))}
        </div>
        {(run.number > 1).then(|| view! { <EarlierComments run draft /> })}
        {when(move || detail.read().task.last_read_run.filter(|_| !is_report), move |read| read.map(since_read))}
        {(!is_report).then(|| view! { <Diff run against=None draft label="The change" /> })}
        {when(move || is_open.get(), move |is_open| is_open.then(|| view! {
            {(!is_report).then(|| view! { <CommitMessage draft=message /> })}
            <VerdictBox draft candidate=candidate.clone() />
        }))}
    }
}
