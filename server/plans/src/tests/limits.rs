//! The largest plans, and those beyond.

use domain::board::{changes, import};
use domain::plan::too_many_edges;

use super::*;
use crate::limits::{MAX_BYTES, MAX_STEPS};

/// Each step waits for the next, so that a recursive walk from the last would go all the way down.
fn chain(steps: usize) -> String {
    let step = |id: usize| {
        let after = if id < steps { format!(r#""{}""#, id + 1) } else { String::new() };
        format!(r#"{{"id":"{id}","summary":"s","depends_on":[{after}]}}"#)
    };
    format!(r#"{{"steps":[{}]}}"#, (1..=steps).map(step).collect::<Vec<_>>().join(","))
}

#[test]
fn the_longest_chain_is_imported() {
    let mut board = empty_board();
    let imported =
        import::import(&mut board, pasted(chain(MAX_STEPS)), "/repo", &[], false, &domain::BaseBranch::USUAL)
            .unwrap();
    assert_eq!((imported.tasks.len(), imported.edges.len()), (MAX_STEPS, MAX_STEPS - 1));
    assert_eq!(changes::finish(board).tasks.len(), MAX_STEPS + 1);
}

#[test]
fn one_more_step_is_refused() {
    let checkboxes: String = (0..=MAX_STEPS).map(|id| format!("- [ ] T{id}\n")).collect();
    assert_eq!(refusal(&chain(MAX_STEPS + 1)), PlanFile::too_large());
    assert_eq!(refusal(&checkboxes), PlanFile::too_large());
}

#[test]
fn too_many_bytes_are_refused_in_one_file_or_several() {
    let half = " ".repeat(MAX_BYTES / 2 + 1);
    assert_eq!(parse_architect_plan(&half.repeat(2)), Err(PlanFile::too_large()));
    assert_eq!(
        read(&folder(&[("task-1.md", &half), ("task-2.md", &half)])),
        Err(PlanFile::too_large().into())
    );
}

#[test]
fn a_small_file_that_implies_too_many_edges_is_refused() {
    let phase = |phase| (0..1001).map(|id| format!("- [ ] T{phase}.{id} [P]\n")).collect::<String>();
    assert_eq!(refusal(&format!("{}## Next\n{}", phase(1), phase(2))), too_many_edges());
}

#[test]
fn a_long_cycle_is_named_briefly() {
    let error = refusal(&chain(1000).replace("[]", r#"["1"]"#));
    assert!(error.detail.contains("→ 992 → … → 1."), "{error}");
}
