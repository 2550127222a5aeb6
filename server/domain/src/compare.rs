//! Two runs of a task, side by side. What is unknown on either side stays unknown.

use api::{
    Comparison, Delta, Deltas, Event, FileChange, GateChange, GateResult, GateStatus, Run, State, Trace,
};

pub fn runs(a: Run, b: Run, events: &[Event], files: Vec<FileChange>) -> Comparison {
    let delta = |measure: fn(&Run) -> Option<f64>| {
        let (a, b) = (measure(&a)?, measure(&b)?);
        Some(Delta { delta: b - a, pct: (a != 0.0).then(|| (b - a) / a * 100.0) })
    };
    let deltas = Deltas {
        duration_ms: delta(|run| run.duration_ms.map(|ms| ms as f64)),
        tokens: delta(|run| run.tokens.map(|tokens| tokens as f64)),
        cost_usd: delta(|run| run.cost_usd),
        lines_changed: delta(|run| run.lines_changed.map(|lines| lines as f64)),
    };

    let gates = gate_changes([&a, &b].map(|run| Vec::from_iter(&run.gates)));
    let ran = |result: &&GateResult| !result.cached && result.status != GateStatus::Skipped;
    let merge_gates = gate_changes([&a, &b].map(|run| run.merge_gates.iter().filter(ran).collect()));
    let path = |run: &Run| {
        let mut states =
            Vec::from_iter(events.iter().filter(|it| is_part_of(run, it, events)).filter_map(|it| it.to));
        states.dedup();
        states
    };
    Comparison { deltas, gates, merge_gates, trace: Trace { a: path(&a), b: path(&b) }, files, a, b }
}

fn gate_changes(results: [Vec<&GateResult>; 2]) -> Vec<GateChange> {
    let mut gates: Vec<GateChange> = Vec::new();
    for name in results.iter().flatten().map(|result| &result.gate) {
        if gates.iter().all(|listed| listed.gate != *name) {
            let [a, b] =
                results.each_ref().map(|all| all.iter().find(|it| it.gate == *name).map(|it| it.status));
            gates.push(GateChange { gate: name.clone(), a, b, changed: a != b });
        }
    }
    gates
}

/// Until one is picked, candidates share the moves that are recorded for the first of them.
fn is_part_of(run: &Run, event: &Event, all: &[Event]) -> bool {
    let assigned = all.iter().filter(|it| it.to == Some(State::Assigned)).filter_map(|it| it.run_id);
    let is_shared = run.candidate.is_some()
        && matches!(event.to, Some(State::Assigned | State::InProgress | State::Verifying));
    event.run_id == Some(run.id)
        || (is_shared && event.run_id == assigned.filter(|first| *first <= run.id).max())
}
