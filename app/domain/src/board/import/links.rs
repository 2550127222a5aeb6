//! The prerequisites of imported tasks: stated, inferred, and inherited from a container.

use std::collections::{BTreeMap, BTreeSet};

use super::Placed;
use crate::api::Edge;
use crate::board::Board;
use crate::graph::{Link, cut_cycles, describe_cycle};
use crate::plan::{MOST_EDGES, PlanStep, Warnings, too_many_edges};
use crate::{Result, Task, TaskId, text};

/// Like [`Edge::into_task`], for a new task, whose lists are sorted and may be very long.
pub(super) fn edges(task: &Task) -> impl Iterator<Item = Edge> {
    let edge =
        |&from| Edge { from, to: task.id, inferred: task.inferred_depends_on.binary_search(&from).is_ok() };
    task.depends_on.iter().map(edge)
}

impl Board {
    pub(super) fn link(
        &mut self,
        steps: &[PlanStep],
        new: &[usize],
        placed: &Placed,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let tasks_of =
            |steps: &[usize]| steps.iter().filter_map(|&step| placed[step]).collect::<BTreeSet<_>>();
        let mut outermost_first: Vec<_> =
            new.iter().filter_map(|&step| Some((step, placed[step]?))).collect();
        outermost_first.sort_by_cached_key(|(_, id)| self.parents(&self.tasks[id]).count());

        let (mut handed_down, mut edges) = (BTreeMap::new(), 0);
        for &(step, id) in &outermost_first {
            let (stated, mut inferred) = (tasks_of(&steps[step].depends_on), tasks_of(&steps[step].inferred));
            let task = self.task(id)?;
            if let Some(parent) = task.parent_id
                && !stated.iter().chain(&inferred).any(|other| follows_sibling(task, &self.tasks[other]))
            {
                inferred.extend(
                    handed_down.entry(parent).or_insert_with(|| self.outside_prerequisites(parent)).iter(),
                );
            }
            edges += stated.len() + inferred.len();
            if edges > MOST_EDGES {
                return Err(too_many_edges());
            }
            let task = self.task_mut(id)?;
            task.depends_on = stated.union(&inferred).copied().collect();
            task.inferred_depends_on = inferred.difference(&stated).copied().collect();
        }

        let added = tasks_of(new);
        for (step, id) in steps.iter().zip(placed).filter_map(|(step, id)| Some((step, (*id)?))) {
            let missed: Vec<_> =
                tasks_of(&step.depends_on).into_iter().filter(|other| added.contains(other)).collect();
            if !added.contains(&id) && !missed.is_empty() && !self.task(id)?.state.is_final() {
                let missed = text::list(missed);
                warnings.add(format_args!(
                    "`{}` was imported before, as {id}, so it does not wait for {missed}.",
                    step.id
                ));
            }
        }
        if !added.is_empty() && added.len() < placed.iter().flatten().count() {
            self.cut_cycles_with_old_tasks(&added, warnings)?;
        }
        Ok(())
    }

    /// What its steps must wait for too. A container may also name one of its own steps.
    fn outside_prerequisites(&self, container: TaskId) -> Vec<TaskId> {
        let prerequisites = self.prerequisites(&self.tasks[&container]);
        prerequisites
            .filter(|other| self.parents(other).all(|parent| parent != container))
            .map(|other| other.id)
            .collect()
    }

    /// The plan has no cycle, but old tasks keep prerequisites that the plan may no longer have.
    fn cut_cycles_with_old_tasks(&mut self, added: &BTreeSet<TaskId>, warnings: &mut Warnings) -> Result<()> {
        let is_new = |from, to| {
            added.contains(&to) && self.tasks.get(&from).is_some_and(|task| task.parent_id != Some(to))
        };
        let links: Vec<_> =
            self.waiting_edges().map(|(from, to)| Link { from, to, may_be_cut: is_new(from, to) }).collect();
        let mut cuts = Vec::new();
        cut_cycles(&links, |&Link { from, to, .. }, cycle| {
            let cycle = describe_cycle(cycle);
            warnings.add(format_args!(
                "With the tasks imported before there is a cycle, {cycle}, so {to} does not wait for {from}."
            ));
            cuts.push((from, to));
        });
        for (from, to) in cuts {
            let task = self.task_mut(to)?;
            task.depends_on.retain(|&other| other != from);
            task.inferred_depends_on.retain(|&other| other != from);
        }
        Ok(())
    }
}

/// Then the sibling passes on the container's prerequisites, unless it is finished and so holds nothing back.
fn follows_sibling(task: &Task, prerequisite: &Task) -> bool {
    prerequisite.parent_id == task.parent_id && (task.state.is_final() || !prerequisite.state.is_final())
}
