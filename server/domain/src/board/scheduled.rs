//! The goals that the config's `schedules` start.

use api::config::Schedule;
use api::{Goal, Result, Timestamp};
use jiff::tz::TimeZone;

use super::create;
use super::definition::Board;
use super::workspace_state::{ScheduleRecord, WorkspaceState};
use crate::cron::CronLine;

/// When a schedule is next due. However many times were missed, the first of them is given. So it runs once.
fn next_due(workspace: &WorkspaceState, schedule: &Schedule, zone: &TimeZone) -> Option<Timestamp> {
    let record = workspace.schedules.get(&schedule.name).filter(|record| record.cron == schedule.cron)?;
    CronLine::parse(&schedule.cron).ok()?.next_after(record.counted_from, zone)
}

/// When [`start_due`] next has something to do. The tasks that schedules last started must be loaded.
pub fn next_start(board: &Board, schedules: &[Schedule], zone: &TimeZone) -> Option<Timestamp> {
    let records = &board.workspace.schedules;
    let is_known = |it: &Schedule| records.get(&it.name).is_some_and(|record| record.cron == it.cron);
    if records.len() != schedules.len() || !schedules.iter().all(is_known) {
        return Some(board.now);
    }
    let idle = schedules.iter().filter(|schedule| !is_under_way(board, schedule));
    idle.filter_map(|schedule| next_due(&board.workspace, schedule, zone)).min()
}

/// A schedule that is new, or whose line was edited, counts from now.
pub fn start_due(board: &mut Board, schedules: &[Schedule], zone: &TimeZone, workspace: &str) -> Result<()> {
    board.workspace.schedules.retain(|name, _| schedules.iter().any(|schedule| schedule.name == *name));
    for schedule @ Schedule { name, cron, goal } in schedules {
        let known = board.workspace.schedules.get(name).cloned();
        let mut task = known.as_ref().and_then(|record| record.task);
        if known.is_some_and(|record| record.cron == *cron) {
            let is_due = next_due(&board.workspace, schedule, zone).is_some_and(|due| due <= board.now);
            if !is_due || is_under_way(board, schedule) {
                continue;
            }
            let id = create::add_goal(board, Goal { goal: goal.clone(), ..Goal::default() }, workspace)?;
            board.events.decision(id, format!("Started by the schedule {name}"));
            task = Some(id);
        }
        let record = ScheduleRecord { cron: cron.clone(), counted_from: board.now, task };
        board.workspace.schedules.insert(name.clone(), record);
    }
    Ok(())
}

fn is_under_way(board: &Board, schedule: &Schedule) -> bool {
    let last = board.workspace.schedules.get(&schedule.name).and_then(|record| record.task);
    last.and_then(|id| board.tasks.state_of(id)).is_some_and(|state| !state.is_final())
}
