//! What happened in a workspace since some moment, and what is left.

use serde::{Deserialize, Serialize};

use crate::{Risk, Spend, State, TaskId, Timestamp, WaitingOn, text};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ReportQuery {
    /// A time such as `2026-03-01T22:00Z`, a date, an age such as `8h`, or milliseconds since 1970. Without it, the
    /// last time that someone looked at Now before their present visit.
    pub since: Option<String>,
}

camel_case_types! {
    /// Each list holds at most 200 tasks.
    pub struct Report {
        /// 0 if nobody has looked yet.
        pub since: Timestamp,
        /// The changes that merged since then, oldest first.
        pub merged: Vec<ReportedTask>,
        /// Those that wait for a verdict on themselves or on a change beneath, in the order to read them in.
        pub waiting: Vec<ReportedTask>,
        /// Those that cannot go on without a person.
        pub stuck: Vec<ReportedTask>,
        pub not_started: Vec<ReportedTask>,
        pub counts: ReportCounts,
        /// Of the runs that started since then.
        pub spend: Spend,
        /// From the first of those runs to the last change of any task. Null if there was no run.
        pub duration_ms: Option<u64>,
    }

    pub struct ReportCounts {
        pub merged: usize,
        pub waiting: usize,
        pub stuck: usize,
        pub not_started: usize,
        pub in_flight: usize,
    }

    pub struct ReportedTask {
        pub id: TaskId,
        pub title: String,
        pub state: State,
        pub waiting_on: Option<WaitingOn>,
        pub risk: Option<Risk>,
        /// Approving it means picking one of them.
        pub has_candidates: bool,
        /// Why it waits or is stuck.
        pub cause: Option<String>,
        /// For a task that is stuck: those that are blocked by it, directly or not.
        pub holds_up: Vec<TaskId>,
    }
}

impl Report {
    /// The figures at the top, each with its name.
    pub fn figures(&self) -> [(&'static str, String); 6] {
        let no_runs = || "no runs".to_owned();
        [
            ("Merged", self.counts.merged.to_string()),
            ("Waiting", self.counts.waiting.to_string()),
            ("Stuck", self.counts.stuck.to_string()),
            ("Not started", self.counts.not_started.to_string()),
            ("Time", self.duration_ms.map_or_else(no_runs, text::duration)),
            ("Cost", if self.spend.runs == 0 { no_runs() } else { self.spend.describe() }),
        ]
    }
}

impl ReportedTask {
    /// Its cause and what it holds up, in sentences.
    pub fn remark(&self) -> String {
        let cause = self.cause.iter().map(|cause| format!("{}.", cause.trim_end_matches('.')));
        Vec::from_iter(cause.chain(self.held_up())).join(" ")
    }

    pub fn held_up(&self) -> Option<String> {
        (!self.holds_up.is_empty()).then(|| format!("It holds up {}.", text::list(&self.holds_up)))
    }
}
