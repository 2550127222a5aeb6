//! The prerequisites of imported tasks: stated, inferred, and inherited from a container.

use std::collections::{BTreeMap, BTreeSet};

use api::{Edge, Result, TaskId, text};

use super::earlier::StepTasks;
use crate::Task;
use crate::board::dependencies::{ancestors, waiting_edges};
use crate::board::tasks::Tasks;
use crate::graph::{Link, cut_cycles, describe_cycle};
use crate::plan::{MAX_EDGES, PlanStep, Warnings, too_many_edges};

/// The task's edges. A new task's lists are sorted and may be very long, so this uses binary search.
pub(super) fn edges(task: &Task) -> impl Iterator<Item = Edge> {
    let edge = |&from| Edge { from, to: task.id, inferred: task.links.inferred.binary_search(&from).is_ok() };
    task.links.depends_on.iter().map(edge)
}

pub(super) fn link(
    tasks: &mut Tasks,
    steps: &[PlanStep],
    new: &[usize],
    step_tasks: &StepTasks,
    warnings: &mut Warnings,
) -> Result<()> {
    let tasks_of =
        |steps: &[usize]| steps.iter().filter_map(|&step| step_tasks[step]).collect::<BTreeSet<_>>();
    let mut outermost_first: Vec<_> =
        new.iter().filter_map(|&step| Some((step, step_tasks[step]?))).collect();
    outermost_first.sort_by_cached_key(|(_, id)| ancestors(tasks, &tasks.loaded[id]).count());

    let (mut handed_down, mut edges) = (BTreeMap::new(), 0);
    for &(step, id) in &outermost_first {
        let (stated, mut inferred) = (tasks_of(&steps[step].depends_on), tasks_of(&steps[step].inferred));
        let task = tasks.get(id)?;
        if let Some(parent) = task.links.parent
            && !stated
                .iter()
                .chain(&inferred)
                .any(|other| inherits_through_sibling(task, &tasks.loaded[other]))
        {
            inferred.extend(
                handed_down.entry(parent).or_insert_with(|| outside_prerequisites(tasks, parent)).iter(),
            );
        }
        edges += stated.len() + inferred.len();
        if edges > MAX_EDGES {
            return Err(too_many_edges());
        }
        let task = tasks.get_mut(id)?;
        task.links.depends_on = stated.union(&inferred).copied().collect();
        task.links.inferred = inferred.difference(&stated).copied().collect();
    }

    let added = tasks_of(new);
    for (step, id) in steps.iter().zip(step_tasks).filter_map(|(step, id)| Some((step, (*id)?))) {
        let missed: Vec<_> =
            tasks_of(&step.depends_on).into_iter().filter(|other| added.contains(other)).collect();
        if !added.contains(&id) && !missed.is_empty() && !tasks.get(id)?.state.is_final() {
            let missed = text::list(missed);
            warnings.add(format_args!(
                "`{}` was imported before, as {id}, so it does not wait for {missed}.",
                step.id
            ));
        }
    }
    if !added.is_empty() && added.len() < step_tasks.iter().flatten().count() {
        cut_cycles_with_old_tasks(tasks, &added, warnings)?;
    }
    Ok(())
}

/// The prerequisites that a container's steps inherit: all but those that are inside the container.
fn outside_prerequisites(tasks: &Tasks, container: TaskId) -> Vec<TaskId> {
    let prerequisites =
        tasks.loaded[&container].links.depends_on.iter().filter_map(|id| tasks.loaded.get(id));
    prerequisites
        .filter(|other| ancestors(tasks, other).all(|parent| parent != container))
        .map(|other| other.id)
        .collect()
}

/// The plan has no cycle, but old tasks keep prerequisites that the plan may no longer have.
fn cut_cycles_with_old_tasks(
    tasks: &mut Tasks,
    added: &BTreeSet<TaskId>,
    warnings: &mut Warnings,
) -> Result<()> {
    let is_new =
        |from, to| added.contains(&to) && tasks.find(from).is_some_and(|task| task.links.parent != Some(to));
    let links: Vec<_> =
        waiting_edges(tasks).map(|(from, to)| Link { from, to, may_be_cut: is_new(from, to) }).collect();
    let mut cuts = Vec::new();
    cut_cycles(&links, |&Link { from, to, .. }, cycle| {
        let cycle = describe_cycle(cycle);
        warnings.add(format_args!(
            "With the tasks imported before there is a cycle, {cycle}, so {to} does not wait for {from}."
        ));
        cuts.push((from, to));
    });
    for (from, to) in cuts {
        let task = tasks.get_mut(to)?;
        task.links.depends_on.retain(|&other| other != from);
        task.links.inferred.retain(|&other| other != from);
    }
    Ok(())
}

/// Whether `task` already gets its container's prerequisites through this sibling. A finished sibling does not
/// delay an open task, so it does not count for one.
fn inherits_through_sibling(task: &Task, prerequisite: &Task) -> bool {
    prerequisite.links.parent == task.links.parent
        && (task.state.is_final() || !prerequisite.state.is_final())
}
