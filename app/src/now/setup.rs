//! The body of a setup card: what to install, correct or confirm.

use api::{SetupAnswer, SetupNeed};
use leptos::prelude::*;

use super::welcome::gate_list;
use crate::boxed::view;
use crate::navigation::Navigation;
use crate::panel::Panel;
use crate::server_fns;
use crate::widgets::{Button, Command, CommandError, Output};

#[component]
pub(super) fn SetupBody(need: SetupNeed) -> impl IntoView {
    let (nav, command) = (Navigation::current(), Command::new());
    let answer = move |answer: SetupAnswer| {
        move || command.send(server_fns::answer_setup(nav.workspace(), answer.clone()), drop)
    };
    match need {
        SetupNeed::Config => view! {
            <p class="muted">"This card goes away once the file is right."</p>
        },
        SetupNeed::Checkout { command } | SetupNeed::Worker { command, .. } => view! {
            <Output text=command />
        },
        SetupNeed::Agent { commands } => view! {
            <Output text=commands.join("\n") />
            <p class="muted">
                "It is picked up as soon as it is on the server's PATH. Any other program can be "
                <a href=nav.href(Panel::Settings)>"added as an agent in Settings"</a> "."
            </p>
        },
        SetupNeed::Gates { gates, setup } => view! {
            {gate_list(gates)}
            {(!setup.is_empty()).then(|| view! {
                <p class="muted">"After " <code>{setup.join(" && ")}</code></p>
            })}
            <div class="actions">
                <Button command primary=true on_press=answer(SetupAnswer::AddProposedGates)>
                    "Add these gates"
                </Button>
                <Button command on_press=answer(SetupAnswer::DismissProposedGates)>"No, thanks"</Button>
                <CommandError command />
            </div>
        },
    }
}
