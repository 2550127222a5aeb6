//! Best-of-N: the candidates side by side, the best first.

use api::{Candidate, GateStatus, Run, RunId, TaskDetail, Work, text};
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;
use crate::widgets::{GateMark, RiskBadge, inline_code};

/// The candidate that the URL names, or else the one that is shown already, so that a new ranking swaps nothing.
/// Without candidates, the task's own work.
pub(super) fn shown_work(detail: Memo<TaskDetail>) -> Memo<Option<Work>> {
    let nav = Navigation::current();
    Memo::new(move |shown: Option<&Option<Work>>| {
        let task = &detail.read().task;
        let wanted = [nav.param::<RunId>("run"), shown.and_then(|work| Some(work.as_ref()?.run))];
        let of_run = |run| task.candidates.iter().find(|candidate| candidate.run() == Some(run));
        wanted.into_iter().flatten().find_map(of_run).map_or(&task.work, |candidate| &candidate.work).clone()
    })
}

#[component]
pub(super) fn Candidates(detail: Memo<TaskDetail>, work: Memo<Option<Work>>) -> impl IntoView {
    let ranked = move || {
        let TaskDetail { task, runs, .. } = &*detail.read();
        let with_run = |candidate: &Candidate| {
            let run = runs.iter().find(|run| Some(run.id) == candidate.run());
            (candidate.clone(), run.cloned())
        };
        task.candidates
            .iter()
            .filter(|_| task.progress().waits_for_review())
            .map(with_run)
            .collect::<Vec<_>>()
    };
    let shown = Memo::new(move |_| work.get().map(|work| work.run));
    when(ranked, move |ranked| {
        let best = ranked.first()?.0.run()?;
        let cards = (1..).zip(ranked).map(|(rank, (candidate, run))| card(rank, candidate, run, best, shown));
        Some(view! {
            <section class="stack tight" aria-label="Candidates">
                <p class="muted">"Ranked by gates, then risk, size and cost. Approving one picks it."</p>
                <ol class="candidates">{cards.collect_view()}</ol>
            </section>
        })
    })
}

fn card(
    rank: u32,
    candidate: Candidate,
    run: Option<Run>,
    best: RunId,
    shown: Memo<Option<RunId>>,
) -> AnyView {
    let Some(run) = run else {
        let why = candidate.failure.map_or("It did not get to run.".to_owned(), |failure| failure.detail);
        return view! {
            <li class="card stack"><h3>{rank} ". " {candidate.profile}</h3><p>{inline_code(&why)}</p></li>
        };
    };
    let (id, review) = (run.id, Navigation::current().review_href(run.id.task));
    let has_failed = candidate.failure.is_some() || !candidate.has_finished;
    let gates = if has_failed {
        Some(GateStatus::Fail)
    } else {
        run.gates.iter().rfind(|gate| !gate.unaffected).map(|gate| gate.status)
    };
    let figures = [
        ("Lines", run.lines_changed.map(|lines| lines.to_string())),
        ("Cost", run.cost()),
        ("Time", run.duration_ms.map(text::duration)),
    ];
    let figure = |(name, value): (&'static str, Option<String>)| {
        view! { <div><dt>{name}</dt><dd>{text::or_unknown(value, |value| value)}</dd></div> }
    };
    let compare = format!("{review}&a={best}&b={id}");
    view! {
        <li class="card stack" aria-current=move || (shown.get() == Some(id)).then_some("true")>
            <div class="section-head">
                <h3>{rank} ". " {run.profile}</h3>
                <span class="id">{id.to_string()}</span>
            </div>
            <p class="standing">
                <GateMark status=gates />
                {candidate.risk.map(|risk| view! { <RiskBadge risk /> })}
            </p>
            {candidate.failure.map(|failure| view! { <p class="muted">{inline_code(&failure.detail)}</p> })}
            <dl class="figures">{figures.map(figure).collect_view()}</dl>
            <div class="actions">
                <a class="button" href=format!("{review}&run={id}") data-noscroll>"Read " {id.to_string()}</a>
                {(id != best).then(|| view! { <a href=compare>"Compare with " {best.to_string()}</a> })}
            </div>
        </li>
    }
}
