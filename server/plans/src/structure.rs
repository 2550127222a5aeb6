//! Finds and removes what makes a plan impossible to finish, in any format: cycles, and too deep nesting.

use std::cmp::Reverse;
use std::collections::HashSet;

use domain::graph::{Link, cut_cycles, describe_cycle};
use domain::plan::{PlanStep, containers};

use crate::limits::MAX_DEPTH;

pub(crate) struct Fault {
    pub step: usize,
    pub cause: String,
    /// What was done about it, for a warning.
    pub repair: String,
    /// What the author can do about it, for an error.
    pub remedy: &'static str,
}

/// A step starts after its container does and ends before it. A cycle can run through either fact, so the
/// start and the end of a step are separate nodes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Boundary {
    Start(usize),
    End(usize),
}

impl Boundary {
    fn step(self) -> usize {
        let (Self::Start(step) | Self::End(step)) = self;
        step
    }
}

/// Removes each link that is at fault, and reports it.
pub(crate) fn remove_faulty_links(steps: &mut [PlanStep], mut report: impl FnMut(Fault)) {
    cut_nesting(steps, &mut report);
    cut_dependencies(steps, true, &mut report);
}

/// Order is inferred within each container, so it can contradict a stated link between two containers.
pub(crate) fn remove_contradicted_inferences(steps: &mut [PlanStep]) {
    if steps.iter().any(|step| step.parent.is_some()) {
        cut_dependencies(steps, false, &mut |_| {});
    }
}

fn cut_nesting(steps: &mut [PlanStep], report: &mut impl FnMut(Fault)) {
    let nested = steps.iter().enumerate().filter_map(|(to, step)| Some((step.parent?, to)));
    let links: Vec<_> = nested.map(|(from, to)| Link { from, to, may_be_cut: true }).collect();
    let mut move_to_top = |steps: &mut [PlanStep], step: usize, cause: String| {
        steps[step].parent = None;
        let repair = format!("`{}` moved to the top level.", steps[step].id);
        report(Fault { step, cause, repair, remedy: "Remove the `parent` of one of those steps." });
    };
    cut_cycles(&links, |link, cycle| {
        let cause = format!("a cycle of containers, {}", describe(steps, cycle.iter().copied()));
        move_to_top(steps, link.to, cause);
    });
    for step in 0..steps.len() {
        if containers(steps, step).nth(MAX_DEPTH).is_some() {
            let cause = format!("steps nested over {MAX_DEPTH} deep, at `{}`", steps[step].id);
            move_to_top(steps, step, cause);
        }
    }
}

fn cut_dependencies(steps: &mut [PlanStep], may_cut_stated: bool, report: &mut impl FnMut(Fault)) {
    use Boundary::{End, Start};
    let fixed = |from, to| Link { from, to, may_be_cut: false };
    let mut links: Vec<_> = (0..steps.len()).map(|step| fixed(Start(step), End(step))).collect();
    for (index, step) in steps.iter().enumerate() {
        if let Some(parent) = step.parent {
            links.extend([fixed(Start(parent), Start(index)), fixed(End(index), End(parent))]);
        }
        // A container waits for its own steps anyway, so saying so closes no cycle.
        let is_outside = |&&other: &&usize| containers(steps, other).all(|container| container != index);
        let prerequisites = step.depends_on.iter().chain(&step.inferred).filter(is_outside);
        links.extend(prerequisites.map(|&other| Link {
            from: End(other),
            to: Start(index),
            may_be_cut: may_cut_stated || step.depends_on.binary_search(&other).is_err(),
        }));
    }

    let mut cut = HashSet::new();
    cut_cycles(&links, |link, cycle| {
        let (from, to) = (link.from.step(), link.to.step());
        cut.insert((from, to));
        report(Fault {
            step: to,
            cause: format!("a cycle, {}", describe(steps, cycle.iter().map(|boundary| boundary.step()))),
            repair: format!("`{}` no longer waits for `{}`.", steps[to].id, steps[from].id),
            remedy: "Remove one of those dependencies.",
        });
    });
    for (index, step) in steps.iter_mut().enumerate() {
        step.depends_on.retain(|&other| !cut.contains(&(other, index)));
        step.inferred.retain(|&other| !cut.contains(&(other, index)));
    }
}

fn describe(steps: &[PlanStep], cycle: impl Iterator<Item = usize>) -> String {
    let mut ids: Vec<_> = cycle.map(|step| &steps[step].id).collect();
    ids.dedup();
    if let [only] = ids[..] {
        ids.push(only);
    }
    describe_cycle(&ids)
}

/// A parent never runs a worker, so one whose steps are all finished has nothing left to do.
pub(crate) fn finish_containers(steps: &mut [PlanStep], mut warn: impl FnMut(usize, String)) {
    let mut innermost_first: Vec<_> = (0..steps.len()).collect();
    innermost_first.sort_by_cached_key(|&step| Reverse(containers(steps, step).count()));
    let (mut has_steps, mut has_work) = (vec![false; steps.len()], vec![false; steps.len()]);
    for index in innermost_first {
        let step = &mut steps[index];
        if has_steps[index] && !has_work[index] && !step.is_finished {
            step.is_finished = true;
            warn(index, format!("`{}` counts as finished, since all its subtasks are.", step.id));
        }
        if let Some(parent) = step.parent {
            has_steps[parent] = true;
            has_work[parent] |= has_work[index] || !step.is_finished;
        }
    }
}
