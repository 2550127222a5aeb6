//! Dependencies that a plan implies by its order: each group of tasks waits for the group before.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use api::Result;
use domain::plan::{MAX_EDGES, PlanStep, too_many_edges};

use crate::draft::Position;

/// Orders the steps of each container, and those at the top. Does nothing unless every step has a position.
pub(crate) fn infer(steps: &mut [PlanStep], positions: &[Option<Position>]) -> Result<()> {
    let Some(positions) = positions.iter().copied().collect::<Option<Vec<_>>>() else { return Ok(()) };
    let mut siblings = BTreeMap::<_, Vec<_>>::new();
    for index in sequence(steps, &positions) {
        siblings.entry(steps[index].parent).or_default().push(index);
    }
    let mut edges = 0;
    siblings.values().try_for_each(|sequence| chain(steps, sequence, &positions, &mut edges))
}

fn chain(
    steps: &mut [PlanStep],
    sequence: &[usize],
    positions: &[Position],
    edges: &mut usize,
) -> Result<()> {
    let (mut previous, mut last_open): (&[usize], Vec<usize>) = (&[], Vec::new());
    for group in sequence.chunk_by(|&a, &b| positions[a].group == positions[b].group) {
        for &index in group.iter().filter(|&&index| positions[index].waits) {
            let step = &mut steps[index];
            // A finished group delays nothing, so an open step also waits for the nearest earlier group with
            // open steps.
            let open = if step.is_finished { &[][..] } else { &last_open };
            let before: BTreeSet<_> = previous.iter().chain(open).copied().collect();
            *edges += before.len();
            if *edges > MAX_EDGES {
                return Err(too_many_edges());
            }
            step.inferred =
                before.into_iter().filter(|other| step.depends_on.binary_search(other).is_err()).collect();
        }
        let open: Vec<_> = group.iter().copied().filter(|&index| !steps[index].is_finished).collect();
        if !open.is_empty() {
            last_open = open;
        }
        previous = group;
    }
    Ok(())
}

/// The written order, except that a step comes after its stated prerequisites. So no inferred edge can
/// contradict one that is stated between siblings.
fn sequence(steps: &[PlanStep], positions: &[Position]) -> Vec<usize> {
    let mut dependents = vec![Vec::new(); steps.len()];
    for (index, step) in steps.iter().enumerate() {
        step.depends_on.iter().for_each(|&other| dependents[other].push(index));
    }
    let mut unmet: Vec<_> = steps.iter().map(|step| step.depends_on.len()).collect();
    let rank = |index: usize| Reverse((positions[index].group, index));
    let mut ready: BinaryHeap<_> = (0..steps.len()).filter(|&index| unmet[index] == 0).map(rank).collect();
    let mut sequence = Vec::new();
    while let Some(Reverse((_, index))) = ready.pop() {
        sequence.push(index);
        for &dependent in &dependents[index] {
            unmet[dependent] -= 1;
            if unmet[dependent] == 0 {
                ready.push(rank(dependent));
            }
        }
    }
    sequence
}
