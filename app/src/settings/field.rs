//! One labelled field of the settings form, with its error beside it.

use api::config::Problem;
use leptos::prelude::*;

use super::form::{Form, Row, Texts};
use crate::boxed::view;
use crate::widgets::{Select, inline_code};

#[derive(Clone, Copy)]
pub(super) struct FormState {
    pub form: RwSignal<Form>,
    pub problems: RwSignal<Vec<Problem>>,
}

/// The part of the form that holds a field. Gates and agents are identified by their row id.
#[derive(Clone, Copy, Default)]
pub(super) enum FieldOwner {
    #[default]
    Config,
    Gate(usize),
    Agent(usize),
}

impl FieldOwner {
    fn texts(self, form: &mut Form) -> Option<&mut Texts> {
        let (rows, id) = match self {
            Self::Config => return Some(&mut form.texts),
            Self::Gate(id) => (&mut form.gates, id),
            Self::Agent(id) => (&mut form.agents, id),
        };
        rows.iter_mut().find(|row| row.id == id).map(|row| &mut row.texts)
    }

    /// The key under which the server reports a problem with this field.
    fn dotted(self, form: &Form, key: &str) -> Option<String> {
        let has = |id| move |row: &Row| row.id == id;
        Some(match self {
            Self::Config => key.to_owned(),
            Self::Gate(id) => format!("gates.{}.{key}", form.gates.iter().position(has(id))?),
            Self::Agent(id) => {
                format!("agents.{}.{key}", form.agents[form.agents.iter().position(has(id))?].text("name"))
            }
        })
    }
}

/// A text box, unless it has `options` or takes several `lines`.
#[component]
pub(super) fn Field(
    label: &'static str,
    key: &'static str,
    #[prop(optional)] owner: FieldOwner,
    #[prop(optional)] hint: &'static str,
    #[prop(optional)] lines: bool,
    #[prop(optional, into)] options: Option<Signal<Vec<(String, String)>>>,
) -> impl IntoView {
    let FormState { form, problems } = expect_context();
    let value = Memo::new(move |_| {
        owner.texts(&mut form.get()).and_then(|texts| texts.remove(key)).unwrap_or_default()
    });
    let dotted = move || owner.dotted(&form.read(), key).unwrap_or_default();
    let is_ours =
        move |problem: &Problem| problem.key == dotted() || problem.key.starts_with(&(dotted() + "."));
    let error = Memo::new(move |_| problems.get().into_iter().find(is_ours).map(|problem| problem.message));
    let set = move |text: String| {
        problems.write().retain(|problem| !is_ours(problem));
        owner
            .texts(&mut form.write())
            .into_iter()
            .for_each(|texts| _ = texts.insert(key.to_owned(), text.clone()));
    };
    let typed = move |event| set(event_target_value(&event));
    let invalid = move || error.read().is_some().to_string();
    let control = match options {
        Some(options) => view! { <Select options value on_pick=set attr:aria-invalid=invalid /> },
        // An `input` would join the lines of a script.
        None if lines || key.ends_with("command") => view! {
            <textarea class="mono" rows=if lines { 2 } else { 1 } spellcheck="false" placeholder=hint aria-invalid=invalid prop:value=value
                on:input=typed></textarea>
        },
        None => view! {
            <input placeholder=hint spellcheck="false" aria-invalid=invalid
                prop:value=value on:input=typed />
        },
    };
    view! {
        <div class="field-box" class:wide={key == "command"}>
            <label class="field">{label}{control}</label>
            {move || error.get().map(|message| view! {
                <p class="field-error" role="alert">{inline_code(&message)}</p>
            })}
        </div>
    }
}

pub(super) fn options<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<(String, String)> {
    pairs.into_iter().map(|(value, label)| (value.to_owned(), label.to_owned())).collect()
}
