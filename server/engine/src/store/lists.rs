//! Counts, columns, search and the map's window. None reads more rows in a large workspace than in a small one.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use api::{Column, Columns, State, TaskId, TaskView, window_rank};
use domain::Task;
use domain::board::Lane;

use super::database::Tx;
use super::queries::Queries;
use super::values::{Json, named};

const MAX_MATCHES: usize = 1000;

#[derive(Default)]
pub(crate) struct Counts {
    pub by_state: BTreeMap<State, usize>,
    pub by_lane: BTreeMap<Lane, usize>,
}

pub(crate) struct Page {
    pub limit: usize,
    pub offset: usize,
}

impl Tx {
    pub fn counts(&self) -> Result<Counts> {
        let query = "SELECT state, lane, count FROM task_counts WHERE workspace = ? AND count > 0";
        let rows: Vec<(String, String, u32)> = self.sql.rows(query, [&self.workspace])?;
        let mut counts = Counts::default();
        counts.by_state.extend(State::ALL.iter().map(|&state| (state, 0)));
        for (state, lane, count) in rows {
            *counts.by_state.entry(named(&state)?).or_default() += count as usize;
            *counts.by_lane.entry(named(&lane)?).or_default() += count as usize;
        }
        Ok(counts)
    }

    fn newest_in(&self, state: State, Page { limit, offset }: &Page) -> Result<Vec<TaskId>> {
        let query = "SELECT number FROM tasks WHERE workspace = ? AND state = ? ORDER BY number DESC LIMIT ? OFFSET ?";
        let numbers =
            self.sql.column(query, (&self.workspace, state.as_str(), *limit as i64, *offset as i64))?;
        Ok(numbers.into_iter().map(TaskId).collect())
    }

    /// The `most` tasks that the map draws first.
    pub fn first_on_map(&self, counts: &BTreeMap<State, usize>, most: usize) -> Result<Vec<TaskId>> {
        let mut states: Vec<_> = State::ALL.iter().copied().filter(|state| counts[state] > 0).collect();
        states.sort_by_key(|&state| window_rank(state));
        let mut chosen = Vec::new();
        for equals in states.chunk_by(|&a, &b| window_rank(a) == window_rank(b)) {
            let (page, mut ids) = (Page { limit: most - chosen.len(), offset: 0 }, Vec::new());
            for &state in equals.iter().filter(|_| page.limit > 0) {
                ids.extend(self.newest_in(state, &page)?);
            }
            ids.sort_by_key(|&id| Reverse(id));
            chosen.extend(ids.into_iter().take(page.limit));
        }
        Ok(chosen)
    }

    /// A page of each state's tasks whose text holds every one of `words`, which are in lower case.
    pub fn columns(&self, states: &[State], words: &[&str], page: Page) -> Result<Columns> {
        let (mut totals, mut shown, mut more) = (BTreeMap::new(), Vec::new(), false);
        let named =
            if let [word] = words { word.trim_start_matches('#').parse::<TaskId>().ok() } else { None };
        if words.is_empty() {
            totals = self.counts()?.by_state;
            for &state in states.iter().filter(|state| totals[state] > page.offset) {
                shown.extend(self.newest_in(state, &page)?);
            }
        } else {
            // Paging may go on past the usual cap.
            let most = MAX_MATCHES.max(page.offset + page.limit + 1);
            let mut matches = self.search(states, words, most + 1)?;
            more = matches.len() > most;
            // `T12` is also part of T120 to T129 and T1200 to T1299, which are newer.
            for task in self.tasks(named)?.into_iter().filter(|task| states.contains(&task.state)) {
                matches.retain(|&(number, _)| number != task.id.0);
                matches.insert(0, (task.id.0, task.state));
            }
            for (number, state) in matches.into_iter().take(most) {
                let earlier = totals.entry(state).or_default();
                if (page.offset..page.offset + page.limit).contains(earlier) {
                    shown.push(TaskId(number));
                }
                *earlier += 1;
            }
        }
        let mut tasks: Vec<Task> = self.tasks(shown)?;
        tasks.sort_by_key(|task| Reverse((Some(task.id) == named, task.id)));
        let column = |&state| Column {
            state,
            total: totals.get(&state).copied().unwrap_or(0),
            tasks: tasks.extract_if(.., |task| task.state == state).map(TaskView::from).collect(),
        };
        Ok(Columns { columns: states.iter().map(column).collect(), more })
    }

    /// Newest first. The index holds trigrams, so a shorter word is looked for in the rows themselves.
    fn search(&self, states: &[State], words: &[&str], most: usize) -> Result<Vec<(u32, State)>> {
        const BY_INDEX: &str = "SELECT json_group_array(json_array(number, state)) FROM (
            SELECT number, state FROM task_search CROSS JOIN tasks
            WHERE task_search MATCH ?5 AND task_search.rowid BETWEEN ?6 AND ?6 + 0xffffffff
            AND workspace = ?1 AND number = task_search.rowid - ?6 AND instr(?2, state)
            AND (?3 = '[]' OR NOT EXISTS (SELECT 1 FROM json_each(?3) WHERE instr(search, value) = 0))
            ORDER BY task_search.rowid DESC LIMIT ?4)";
        const BY_ROWS: &str = "SELECT json_group_array(json_array(number, state)) FROM (
            SELECT number, state FROM tasks WHERE workspace = ?1 AND instr(?2, state)
            AND NOT EXISTS (SELECT 1 FROM json_each(?3) WHERE instr(search, value) = 0)
            ORDER BY number DESC LIMIT ?4)";
        let (long, short): (Vec<&str>, Vec<_>) = words.iter().partition(|word| word.chars().count() >= 3);
        let (states, short, most) = (Json(states), Json(short), most as i64);
        if long.is_empty() {
            return self.sql.doc(BY_ROWS, (&self.workspace, states, short, most));
        }
        let base: i64 =
            self.sql.value("SELECT search_base FROM workspaces WHERE id = ?", [&self.workspace])?;
        let phrases = Vec::from_iter(long.iter().map(|word| format!("\"{}\"", word.replace('"', "\"\""))));
        self.sql.doc(BY_INDEX, (&self.workspace, states, short, most, phrases.join(" "), base))
    }
}
