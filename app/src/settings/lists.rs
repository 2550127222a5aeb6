//! The two lists of the form: agent profiles and gates.

use api::GateTrial;
use api::config::BUILT_IN_AGENTS;
use leptos::prelude::*;

use super::field::{Field, FieldOwner, FormState, options};
use super::form::{Form, Row};
use crate::boxed::view;
use crate::control_flow::{each, when};
use crate::navigation::Navigation;
use crate::server_fns;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError, GateMark, Glyph, Icon, Trial};

#[component]
fn RowList(
    rows: fn(&mut Form) -> &mut Vec<Row>,
    noun: &'static str,
    fields: fn(usize) -> AnyView,
) -> impl IntoView {
    let FormState { form, problems } = expect_context();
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
        let owner = FieldOwner::Agent(id);
        let presets = options(std::iter::once(("", "None")).chain(BUILT_IN_AGENTS.map(|name| (name, name))));
        let protocols = options([("", "Default"), ("acp", "ACP"), ("command", "Plain command")]);
        view! {
            <Field owner label="Name" key="name" />
            <Field owner label="Preset" key="preset" options=presets />
            <Field owner label="Model" key="model" hint="The agent's own" />
            <Field owner label="Protocol" key="protocol" options=protocols />
            <Field owner label="Command" key="command" hint=r#"["my-agent", "{prompt}"]"# />
            <Field owner label="Variables to pass" key="passEnv" lines=true hint="MY_API_KEY" />
            <Field owner label="At a usage limit, use" key="fallback" hint="No other profile" />
            <Queue owner />
        }
    };
    view! { <RowList rows=|form| &mut form.agents noun="profile" fields /> }
}

#[component]
pub(super) fn Gates() -> impl IntoView {
    let fields = |id| {
        let owner = FieldOwner::Gate(id);
        view! {
            <Field owner label="Name" key="name" />
            <Field owner label="Command" key="command" hint="npm test" />
            <Field owner label="Time limit (s)" key="timeoutSeconds" hint="900" />
            <Field owner label="Reruns after a failure" key="retries" hint="1" />
            <Field owner label="Only for changes to" key="paths" lines=true hint="Any file" />
            <Queue owner />
            <GateTrialBox id />
        }
    };
    view! { <RowList rows=|form| &mut form.gates noun="gate" fields /> }
}

/// Only a server with workers has queues.
#[component]
fn Queue(owner: FieldOwner) -> impl IntoView {
    let totals = Snapshot::current().totals;
    let field = move || view! { <Field owner label="Worker queue" key="queue" hint="sdlc" /> };
    when(move || totals.read().parallelism.workers.is_some(), move |has_workers| has_workers.then(field))
}

/// Runs the gate as it is typed, on a clean checkout of the integration branch.
#[component]
fn GateTrialBox(id: usize) -> impl IntoView {
    let (nav, command, FormState { form, .. }) = (Navigation::current(), Command::new(), expect_context());
    let trial = Trial::of(command, move || {
        form.read().gates.iter().find(|row| row.id == id).map(Row::gate).unwrap_or_default()
    });
    let run = move || trial.run(command, |gate| server_fns::try_gate(nav.workspace(), gate));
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
            <div class="actions"><Button command on_press=run>"Try it"</Button><CommandError command /></div>
            {move || trial.outcome().map(result)}
        </div>
    }
}
