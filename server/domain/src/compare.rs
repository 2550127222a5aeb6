//! Two runs of a task, side by side. What is unknown on either side stays unknown.

use api::{Comparison, Delta, Deltas, Event, FileChange, GateChange, Run, State, Trace};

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

    let mut gates: Vec<GateChange> = Vec::new();
    for name in a.gates.iter().chain(&b.gates).map(|result| &result.gate) {
        if gates.iter().all(|listed| listed.gate != *name) {
            let [a, b] = [&a, &b].map(|run| run.gates.iter().find(|r| r.gate == *name).map(|r| r.status));
            gates.push(GateChange { gate: name.clone(), a, b, changed: a != b });
        }
    }

    let path = |run: &Run| {
        let of_run = events.iter().filter(|event| event.run_id == Some(run.id));
        let mut states: Vec<State> = of_run.filter_map(|event| event.to).collect();
        states.dedup();
        states
    };
    Comparison { deltas, gates, trace: Trace { a: path(&a), b: path(&b) }, files, a, b }
}
