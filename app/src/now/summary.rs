//! What happened since the person last looked.

use api::{Report, ReportedTask, text};
use futures::FutureExt;
use futures::future::join;
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::detail::Collapsible;
use crate::load::{Loaded, load};
use crate::navigation::Navigation;
use crate::panel::Panel;
use crate::parts::parts;
use crate::server_fns;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError, TimeAgo, inline_code};

parts! {
    summary: summary(report: Loaded<Report>) => view! { <SummaryCard report /> };
}

/// One run's outcome is told by its own card.
fn has_news(report: &Report) -> bool {
    report.spend.runs.max(report.counts.merged) > 1
}

/// The rows of the list that starts open, which push the buttons below it down. `None` if there is no summary.
pub(super) fn open_rows(report: &Report) -> Option<usize> {
    has_news(report).then_some(report.stuck.len())
}

/// Opening the panel is a look. After that, the report only follows the work, from the same start.
pub(super) fn load_report() -> Loaded<Report> {
    let (snapshot, nav, shown) =
        (Snapshot::current(), Navigation::current(), StoredValue::new(None::<Loaded<Report>>));
    let counts =
        Memo::new(move |_| snapshot.totals.with(|all| (all.by_state.clone(), all.needs_you, all.spend.runs)));
    let report = load(None, move || {
        counts.with(|_| ());
        let since = shown.get_value().and_then(|report| Some(report.value.read_untracked().as_ref()?.since));
        let workspace = nav.workspace();
        let request = async move {
            match since {
                Some(start) => server_fns::report(workspace, start).await,
                None => server_fns::record_visit(workspace, false).await,
            }
        };
        // The card then appears with the report, which is when the buttons that it pushes down are guarded.
        join(request, (summary::PART.fetch)()).map(|(report, _)| report)
    });
    shown.set_value(Some(report));
    report
}

#[component]
pub(super) fn Summary(report: Loaded<Report>) -> impl IntoView {
    when(move || report.value.read().as_ref().is_some_and(has_news), move |has| has.then(|| summary(report)))
}

#[component]
fn SummaryCard(report: Loaded<Report>) -> impl IntoView {
    let (nav, command) = (Navigation::current(), Command::new());
    let mark_as_read = move || {
        command.send(server_fns::record_visit(nav.workspace(), true), move |read| {
            report.value.set(Some(read));
            report.reload();
        });
    };
    let card = move |report: Report| {
        let figure =
            |(name, value): (&'static str, String)| view! { <div><dt>{name}</dt><dd>{value}</dd></div> };
        let heading = match report.since {
            0 => "So far".into_any(),
            at => view! { "Since you last looked, " <TimeAgo at /> },
        };
        let to_review =
            report.waiting.iter().filter(|task| task.waiting_on == Some(api::WaitingOn::Review)).count();
        let review = (to_review > 0).then(|| {
            let label = format!("Read {} in order", text::count(to_review, "change"));
            view! { <a class="button primary" href=nav.href(Panel::Review)>{label}</a> }
        });
        view! {
            <section class="card stack summary" aria-label="Summary">
                <h2>{heading}</h2>
                <dl class="figures">{report.figures().map(figure).collect_view()}</dl>
                <div class="folds">
                    {list("Stuck", report.stuck, true)}
                    {list("Waiting", report.waiting, false)}
                    {list("Merged", report.merged, false)}
                    {list("Not started", report.not_started, false)}
                </div>
                <div class="actions">
                    {review}
                    <Button command on_press=mark_as_read>"Mark as read"</Button>
                    <CommandError command />
                </div>
            </section>
        }
    };
    when(move || report.value.get(), move |report| report.map(card))
}

fn list(title: &'static str, tasks: Vec<ReportedTask>, open: bool) -> Option<AnyView> {
    let nav = Navigation::current();
    let row = move |task: &ReportedTask| {
        let id = task.id;
        view! {
            <li>
                <a href=move || nav.task_href(id) data-noscroll><span class="id">{id.to_string()}</span> " " {task.title.clone()}</a>
                <p class="muted">{inline_code(&task.remark())}</p>
            </li>
        }
    };
    let summary = move || view! { <span class="title">{title}</span> };
    (!tasks.is_empty()).then(|| {
        view! {
            <Collapsible open summary><ul class="plain">{tasks.iter().map(row).collect_view()}</ul></Collapsible>
        }
    })
}
