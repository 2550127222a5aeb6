//! The config's limits as numbers: agents and gates at once, how long worktrees are kept, and budgets.

use std::time::Duration;

use api::Spend;
use api::config::{Budget, Execution, Price};

/// What `auto` limits are worked out from.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub cores: u32,
    pub memory_gib: u32,
}

/// How many agents may run at once on one machine.
pub fn agent_slots(execution: &Execution, machine: Machine) -> u32 {
    execution
        .max_parallel_workers
        .fixed()
        .unwrap_or((2 * machine.cores).min(machine.memory_gib / 2).clamp(1, 4))
}

/// How many gate runs may go on at once on one machine.
pub fn gate_slots(execution: &Execution, machine: Machine) -> u32 {
    execution.max_parallel_gates.fixed().unwrap_or((machine.cores / 2).max(1))
}

/// With `auto`, a gate run that holds up the longest chain of tasks may start beside the others, on a core that those
/// tasks' agents would use. Otherwise each step of that chain would wait for some less urgent run to end.
pub fn has_spare_gate_slot(execution: &Execution, machine: Machine) -> bool {
    execution.max_parallel_gates.fixed().is_none() && machine.cores > 1
}

/// How long an idle worktree is kept.
pub fn worktree_retention(execution: &Execution) -> Duration {
    let days = if execution.reuse_worktrees { execution.worktree_retention_days } else { 0 };
    Duration::from_hours(u64::from(days) * 24)
}

/// The config key of the budget that forbids another run, if one does. Unknown spend counts as none.
pub fn exceeded_budget(budget: &Budget, task: &Spend, last_day: &Spend) -> Option<&'static str> {
    if has_reached(task.cost_usd, budget.task_usd) {
        Some("budget.taskUsd")
    } else if has_reached(last_day.cost_usd, budget.daily_usd) {
        Some("budget.dailyUsd")
    } else {
        has_reached(task.tokens, budget.task_tokens).then_some("budget.taskTokens")
    }
}

fn has_reached<T: PartialOrd>(spent: Option<T>, limit: Option<T>) -> bool {
    spent.zip(limit).is_some_and(|(spent, limit)| spent >= limit)
}

pub fn cost_usd(price: &Price, input_tokens: u64, output_tokens: u64) -> f64 {
    (input_tokens as f64 * price.input + output_tokens as f64 * price.output) / 1e6
}
