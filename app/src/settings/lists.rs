//! The two lists of the form: agent profiles and gates.

use domain::api::GateTrial;
use domain::config::BUILT_IN_AGENTS;
use leptos::prelude::*;

use super::field::{Editor, Field, Of, options};
use super::form::{Form, Row};
use crate::api;
use crate::live::Live;
use crate::load::{each, when};
use crate::place::Place;
use crate::widgets::{Button, Command, GateMark, Glyph, Icon, Refusal};

#[component]
fn RowList(
    rows: fn(&mut Form) -> &mut Vec<Row>,
    noun: &'static str,
    fields: fn(usize) -> AnyView,
) -> impl IntoView {
    let Editor { form, problems } = expect_context();
    let ids = move || rows(&mut form.get()).iter().map(|row| row.id).collect();
    let row = move |id: Memo<usize>| {
        let id = id.get();
        let remove = move |_| {
            problems.set(Vec::new());
            rows(&mut form.write()).retain(|row| row.id != id);
        };
        view! {
            <div class="inset list-row" role="group" aria-label=noun>
                <div class="fields">{fields(id)}</div>
                <button type="button" class="quiet" aria-label=format!("Remove this {noun}") on:click=remove>
                    <Icon glyph=Glyph::Cross />
                </button>
            </div>
        }
    };
    let add = move |_| {
        form.update(|form| {
            let id = rows(form).iter().map(|row| row.id + 1).max().unwrap_or(0);
            rows(form).push(Row { id, texts: Default::default() });
        });
    };
    view! {
        {each(ids, |id| *id, row)}
        <div class="actions">
            <button type="button" class="button" on:click=add><Icon glyph=Glyph::Plus />"Add " {noun}</button>
        </div>
    }
}

#[component]
pub(super) fn Agents() -> impl IntoView {
    let fields = |id| {
        let of = Of::Agent(id);
        let presets = options(std::iter::once(("", "None")).chain(BUILT_IN_AGENTS.map(|name| (name, name))));
        let protocols = options([("", "Default"), ("acp", "ACP"), ("command", "Plain command")]);
        view! {
            <Field of label="Name" key="name" />
            <Field of label="Preset" key="preset" options=presets />
            <Field of label="Model" key="model" hint="The agent's own" />
            <Field of label="Protocol" key="protocol" options=protocols />
            <Field of label="Command" key="command" hint=r#"["my-agent", "{prompt}"]"# />
            <Field of label="Variables to pass" key="passEnv" lines=true hint="MY_API_KEY" />
            <Queue of />
        }
        .into_any()
    };
    view! { <RowList rows=|form| &mut form.agents noun="profile" fields /> }
}

#[component]
pub(super) fn Gates() -> impl IntoView {
    let fields = |id| {
        let of = Of::Gate(id);
        view! {
            <Field of label="Name" key="name" />
            <Field of label="Command" key="command" hint="npm test" />
            <Field of label="Time limit (s)" key="timeoutSeconds" hint="900" />
            <Field of label="Only for changes to" key="paths" lines=true hint="Any file" />
            <Queue of />
            <Trial id />
        }
        .into_any()
    };
    view! { <RowList rows=|form| &mut form.gates noun="gate" fields /> }
}

/// Only a server with workers has queues.
#[component]
fn Queue(of: Of) -> impl IntoView {
    let totals = Live::here().totals;
    let field = move || view! { <Field of label="Worker queue" key="queue" hint="sdlc" /> };
    when(move || totals.read().parallelism.workers.is_some(), move |has_workers| has_workers.then(field))
}

/// Runs the gate as it is typed, on a clean checkout of the integration branch.
#[component]
fn Trial(id: usize) -> impl IntoView {
    let (place, command, Editor { form, .. }) = (Place::here(), Command::new(), expect_context());
    let trial = RwSignal::new(None);
    let run = move || {
        let typed = form.read().gates.iter().find(|row| row.id == id).map(Row::gate).unwrap_or_default();
        trial.set(None);
        command.send(api::try_gate(place.workspace(), typed), move |result| trial.set(Some(result)));
    };
    let result = |GateTrial { status, summary, html }| {
        view! {
            <p class="standing" role="status"><GateMark status=Some(status) />{summary}</p>
            {(!html.is_empty()).then(|| view! {
                <div class="output from-end" tabindex="0"><pre inner_html=html></pre></div>
            })}
        }
    };
    view! {
        <div class="trial stack">
            <div class="actions"><Button command on_press=run>"Try it"</Button><Refusal command /></div>
            {move || trial.get().map(result)}
        </div>
    }
}
