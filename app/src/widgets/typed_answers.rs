//! Answers to a plan's open questions that are typed and not sent. Starting the plan sends them first.

use api::{Action, ActionKind, Disposition, Escalation, EscalationId, EscalationKind};
use leptos::prelude::*;

use crate::drafts::Drafts;
use crate::snapshot::Snapshot;

/// The key of the draft in which an escalation's note or answer is typed.
pub(crate) fn decision_note(escalation: EscalationId) -> String {
    format!("note {escalation}")
}

/// Those that must reach the server before `action` does.
pub(super) fn typed_answers(snapshot: Snapshot, drafts: Drafts, action: &Action) -> Vec<(String, Action)> {
    let answer = |question: &Escalation| {
        let key = decision_note(question.id);
        let text = drafts.get(&key).filter(|text| !text.trim().is_empty())?;
        Some((key, Action::decide(question.id, Disposition::Answer, Some(text))))
    };
    let flow = snapshot.flow.read();
    let plan = action.task_id.and_then(|id| flow.task(id)?.parent_id);
    let is_due = |open: &&Escalation| {
        let is_concerned = action.task_id.is_none() || [action.task_id, plan].contains(&Some(open.task_id));
        action.action == ActionKind::Dispatch && open.kind == EscalationKind::Question && is_concerned
    };
    flow.escalations.iter().filter(is_due).filter_map(answer).collect()
}
