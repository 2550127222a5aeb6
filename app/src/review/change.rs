//! A task's latest change: the evidence first, then the diff.

use api::{Proof, Run, TaskDetail, Work};
use leptos::prelude::*;

use super::diff::Diff;
use super::draft::ReviewDraft;
use super::verdict::VerdictBox;
use crate::boxed::view;
use crate::control_flow::{each, when};
use crate::detail::{Checklist, Gates, Report, proof};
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
        candidate.map_or(&task.risk_reasons, |candidate| &candidate.risk_reasons).clone()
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
    let draft = ReviewDraft::load(run, is_open);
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
        <Report detail />
        <div class="evidence" hidden=is_report>
            <section class="card">
                <h3>"Acceptance criteria"</h3>
                {when(objective, |text| text.map(|text| view! { <p class="prose">{text}</p> }))}
                {when(move || detail.read().task.spec.acceptance_criteria.clone(), list("None were given."))}
            </section>
            <section class="card"><h3>"Gates"</h3>{each(its_run, |run| run.id, gates)}</section>
            {when(its_proof, proof_card)}
            <section class="card">
                <h3>"Why this risk"</h3>
                {when(risk_reasons, list("Not assessed."))}
            </section>
            {each(its_run, |run| run.id, unfinished)}
        </div>
        {(!is_report).then(|| view! { <Diff run against=None draft label="The change" /> })}
        {when(move || is_open.get(), move |is_open| is_open.then(|| view! {
            <VerdictBox work=work.clone() draft />
        }))}
    }
}
