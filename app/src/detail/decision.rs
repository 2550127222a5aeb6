//! The form that answers an escalation.

use api::{Action, Disposition, Escalation, EscalationKind};
use leptos::prelude::*;

use crate::boxed::view;
use crate::navigation::Navigation;
use crate::panel::Panel;
use crate::widgets::{Button, Command, CommandError, Output};

/// An escalation's evidence, and a button for each answer that it offers.
#[component]
pub(crate) fn DecisionForm(escalation: Escalation) -> impl IntoView {
    let (nav, command, note) = (Navigation::current(), Command::new(), RwSignal::new(String::new()));
    let Escalation { id, kind, evidence, dispositions, .. } = escalation;
    let button = move |(index, disposition): (usize, Disposition)| {
        let decide = move || command.act(nav, Action::decide(id, disposition, Some(note.get())), || ());
        view! { <Button command primary=index == 0 on_press=decide>{disposition.label()}</Button> }
    };
    let note_label = match kind {
        EscalationKind::RepeatedFailure | EscalationKind::RedBase | EscalationKind::StepsCancelled => {
            Some("A note for the agent (optional)")
        }
        EscalationKind::Question | EscalationKind::AgentQuestion => Some("Your answer"),
        _ => None,
    };
    let has_setting = matches!(kind, EscalationKind::RedBase | EscalationKind::Budget);
    let edit = if kind == EscalationKind::RedBase { "Edit the gate" } else { "Edit the budget" };
    view! {
        // Show the start of a permission request. Other evidence is a failure, so scroll to its end.
        {evidence.map(|text| match kind {
            EscalationKind::Permission => view! { <pre class="output" tabindex="0">{text}</pre> },
            _ => view! { <Output text /> },
        })}
        {note_label.map(|label| view! { <label class="field">{label} <input bind:value=note /></label> })}
        <div class="actions">
            {dispositions.into_iter().enumerate().map(button).collect_view()}
            {has_setting.then(|| view! { <a class="button" href=nav.href(Panel::Settings)>{edit}</a> })}
            <CommandError command />
        </div>
    }
}
