//! A task's latest change: the evidence first, then the diff.

use domain::api::{Draft, DraftEdit, TaskDetail};
use domain::{Run, RunId, Work};
use leptos::prelude::*;

use super::diff::Diff;
use super::verdict::VerdictBox;
use crate::api;
use crate::detail::{Checklist, Gates, Report};
use crate::load::{Loaded, each, load, when};
use crate::place::Place;
use crate::widgets::Command;

/// The reviewer's comments and viewed marks. The server keeps them, so they survive a reload.
#[derive(Clone, Copy)]
pub(super) struct Notes {
    draft: Loaded<Draft>,
    run: RunId,
    place: Place,
    /// Comments can be added only while the change waits, since only then can they reach an agent.
    pub is_open: Memo<bool>,
}

impl Notes {
    pub fn get(self) -> Draft {
        self.draft.value.get().unwrap_or_default()
    }

    pub fn edit(self, command: Command, edit: DraftEdit, then: impl FnOnce() + 'static) {
        command.send(api::edit_draft(self.place.workspace(), self.run, edit), move |draft| {
            self.draft.value.set(Some(draft));
            then();
        });
    }
}

#[component]
pub(super) fn Change(detail: Memo<TaskDetail>, work: Work) -> impl IntoView {
    let (place, run) = (Place::here(), work.run);
    let is_report = detail.read_untracked().task.is_report();
    let commit = work.commit.clone();
    let is_open = Memo::new(move |_| detail.with(|it| it.task.waits_for_review() && it.task.offers(&commit)));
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
    let notes = Notes { draft: load(None, move || api::draft(place.workspace(), run)), run, place, is_open };
    let its_run = move || detail.read().runs.iter().filter(|known| known.id == run).cloned().collect();
    let gates = |run: Memo<Run>| {
        view! {
            <Gates run />
            <p class="muted" hidden=move || !run.read().gates.is_empty()>
                "No gate has checked this change."
            </p>
        }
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
            <section class="card">
                <h3>"Why this risk"</h3>
                {when(risk_reasons, list("Not assessed."))}
            </section>
            {each(its_run, |run| run.id, unfinished)}
        </div>
        {(!is_report).then(|| view! { <Diff run against=None notes label="The change" /> })}
        {when(move || is_open.get(), move |is_open| is_open.then(|| view! {
            <VerdictBox work=work.clone() notes />
        }))}
    }
}
