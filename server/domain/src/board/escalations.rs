//! The escalations that are open, and those that this change has resolved.

use std::collections::{BTreeMap, BTreeSet};

use api::{Disposition, Escalation, EscalationId, EscalationKind, Resolution, TaskId, Timestamp};

#[derive(Clone)]
pub struct Escalations {
    now: Timestamp,
    loaded: BTreeMap<EscalationId, Escalation>,
    changed: BTreeSet<EscalationId>,
}

impl Escalations {
    pub(super) fn new(open: Vec<Escalation>, now: Timestamp) -> Self {
        let loaded = open.into_iter().map(|escalation| (escalation.id, escalation)).collect();
        Self { now, loaded, changed: BTreeSet::new() }
    }

    pub fn open(&self) -> impl Iterator<Item = &Escalation> {
        self.loaded.values().filter(|escalation| escalation.resolution.is_none())
    }

    pub(super) fn add(
        &mut self,
        id: EscalationId,
        task_id: TaskId,
        kind: EscalationKind,
        title: String,
        detail: String,
    ) -> &mut Escalation {
        self.changed.insert(id);
        self.loaded.entry(id).or_insert(Escalation {
            id,
            task_id,
            kind,
            title,
            detail,
            evidence: None,
            gate: None,
            run_id: None,
            rule: None,
            dispositions: kind.dispositions().to_vec(),
            created_at: self.now,
            resolution: None,
        })
    }

    pub(super) fn resolve(
        &mut self,
        id: EscalationId,
        disposition: Option<Disposition>,
        note: Option<String>,
    ) {
        if let Some(escalation) = self.loaded.get_mut(&id) {
            escalation.resolution = Some(Resolution { disposition, note, at: self.now, timed_out: false });
            self.changed.insert(id);
        }
    }

    /// Answers in place of a person who has not.
    pub(super) fn time_out(&mut self, id: EscalationId, disposition: Disposition, note: Option<String>) {
        self.resolve(id, Some(disposition), note);
        let resolved = self.loaded.get_mut(&id).and_then(|escalation| escalation.resolution.as_mut());
        resolved.into_iter().for_each(|resolution| resolution.timed_out = true);
    }

    /// Closes the matching open escalations, leaving them unanswered. Returns whether there were any.
    pub(super) fn withdraw(&mut self, matches: impl Fn(&Escalation) -> bool) -> bool {
        let ids: Vec<_> = self.open().filter(|open| matches(open)).map(|open| open.id).collect();
        ids.iter().for_each(|&id| self.resolve(id, None, None));
        !ids.is_empty()
    }

    pub(super) fn into_changed(mut self) -> Vec<Escalation> {
        self.changed.iter().filter_map(|id| self.loaded.remove(id)).collect()
    }
}
