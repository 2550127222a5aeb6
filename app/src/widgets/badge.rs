//! The colour and icon of each state, and the badges for states, risks and gate results.

use api::{GateStatus, Risk, State};
use leptos::prelude::*;

use super::{Glyph, Icon};
use crate::boxed::view;

/// The stylesheet gives each of these classes a `--tone`.
pub(crate) fn state_class(state: State) -> String {
    format!("is-{}", state.as_str().to_ascii_lowercase())
}

impl From<State> for Glyph {
    fn from(state: State) -> Self {
        match state {
            State::Backlog => Self::Dashed,
            State::Blocked => Self::Barred,
            State::Ready => Self::Circle,
            State::Assigned => Self::Dot,
            State::InProgress => Self::Play,
            State::Verifying => Self::Eye,
            State::Accepted => Self::Tick,
            State::Merging => Self::Merge,
            State::Failed => Self::CircleCross,
            State::Escalated => Self::Warning,
            State::Done => Self::CircleTick,
            State::Cancelled => Self::Minus,
        }
    }
}

#[component]
pub(crate) fn StateBadge(state: State) -> impl IntoView {
    view! {
        <span class=format!("state {}", state_class(state))><Icon glyph=state.into() />{state.label()}</span>
    }
}

#[component]
pub(crate) fn RiskBadge(risk: Risk) -> impl IntoView {
    let title = format!("Risk {risk}, on a scale from R1 to R4");
    view! { <span class="risk" data-risk=risk.as_str() title=title>{risk.as_str()}</span> }
}

#[component]
pub(crate) fn GateMark(status: Option<GateStatus>) -> impl IntoView {
    let (class, glyph, label) = match status {
        Some(GateStatus::Pass) => ("state is-done", Glyph::CircleTick, "Passed"),
        Some(GateStatus::Fail) => ("state is-failed", Glyph::CircleCross, "Failed"),
        Some(GateStatus::Skipped) => ("state is-cancelled", Glyph::Minus, "Skipped"),
        None => ("state is-cancelled", Glyph::Minus, "Not run"),
    };
    view! { <span class=class><Icon glyph />{label}</span> }
}
