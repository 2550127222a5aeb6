//! The agent that is installed on this machine.

use leptos::prelude::*;

use super::section::Section;
use crate::boxed::view;
use crate::load::Loaded;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::server_fns::Settings;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError};

#[component]
pub(super) fn HostCard(agent: String, model: Option<String>, loaded: Loaded<Settings>) -> impl IntoView {
    let (snapshot, nav, command) = (Snapshot::current(), Navigation::current(), Command::new());
    let adopt = move || {
        command.send(server_fns::use_host(nav.workspace()), move |_| {
            loaded.reload();
            snapshot.show_toast("All three tiers now use this model.".to_owned());
        });
    };
    view! {
        <Section title="On this machine"
            about="The agent that is installed, and the model that its own settings name.">
            <div class="actions">
                <p class="origin">
                    <strong>{agent}</strong>
                    " with " {model.unwrap_or_else(|| "its default model".to_owned())}
                </p>
                <Button command on_press=adopt>"Use this model"</Button>
                <CommandError command />
            </div>
        </Section>
    }
}
