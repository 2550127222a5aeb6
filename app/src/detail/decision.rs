//! The form that answers an escalation.

use api::{Action, Disposition, Escalation, EscalationKind};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::cancel::CancelButton;
use crate::boxed::view;
use crate::drafts::TextDraft;
use crate::navigation::Navigation;
use crate::panel::Panel;
use crate::server_fns;
use crate::widgets::{Button, Command, CommandError, DraftBox, Output, decision_note};

/// An escalation's evidence, and a button for each answer that it offers.
#[component]
pub(crate) fn DecisionForm(escalation: Escalation) -> impl IntoView {
    let Escalation { id, task_id, kind, evidence, dispositions, .. } = escalation;
    let (nav, command, note) = (Navigation::current(), Command::new(), TextDraft::new(decision_note(id)));
    let decide = move |disposition| {
        let action = Action::decide(id, disposition, Some(note.get()));
        command.announce(note.drop_after(server_fns::act(nav.workspace(), action)), || ());
    };
    let button = move |(index, disposition): (usize, Disposition)| match disposition {
        Disposition::Cancel => {
            view! { <CancelButton task=task_id command action=Action::decide(id, disposition, None) /> }
        }
        _ => {
            view! { <Button command primary=index == 0 on_press=move || decide(disposition)>{disposition.label()}</Button> }
        }
    };
    let takes_answer = dispositions.contains(&Disposition::Answer);
    let on_key = move |event: KeyboardEvent| {
        if takes_answer && event.key() == "Enter" && !event.is_composing() {
            decide(Disposition::Answer);
        }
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
        {note_label.map(|label| view! { <label class="field">{label} <DraftBox draft=note on:keydown=on_key /></label> })}
        <div class="actions">
            {dispositions.into_iter().enumerate().map(button).collect_view()}
            {has_setting.then(|| view! { <a class="button" href=nav.href(Panel::Settings)>{edit}</a> })}
            <CommandError command />
        </div>
    }
}
