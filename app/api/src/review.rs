//! Verdicts, a reviewer's notes, and two runs side by side.

use serde::{Deserialize, Serialize};

use crate::{Attachment, CommitId, FileChange, GateStatus, Run, RunId, State, TaskId, text};

string_enums! {
    pub enum Verdict { Approve = "approve", Changes = "changes", Reject = "reject" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct CompareQuery {
    pub task: TaskId,
    pub a: RunId,
    pub b: RunId,
}

camel_case_types! {
    #[serde(deny_unknown_fields)]
    pub struct Review {
        pub task_id: TaskId,
        pub commit: CommitId,
        pub verdict: Verdict,
        pub reviewer: String,
        #[serde(default)]
        pub comments: Vec<Comment>,
        /// With an approval: the message to merge it with, in place of the agent's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub commit_message: Option<String>,
    }

    /// Several approvals, of which all or none are recorded.
    #[serde(deny_unknown_fields)]
    pub struct Approvals {
        pub reviewer: String,
        pub changes: Vec<ReadChange>,
    }

    #[serde(deny_unknown_fields)]
    pub struct ReadChange {
        pub task_id: TaskId,
        pub commit: CommitId,
        /// With an approval: the message to merge it with, in place of the agent's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub commit_message: Option<String>,
    }

    #[serde(deny_unknown_fields)]
    pub struct Comment {
        pub path: Option<String>,
        pub line: Option<u32>,
        /// `line` counts in the file as it was before the change.
        #[serde(default)]
        pub removed: bool,
        pub text: String,
        /// With the verdict, it is added to the config's standing `rules`.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub keep_as_rule: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub attachments: Vec<Attachment>,
    }

    /// What a reviewer has noted on one run. The comments go out with a request for changes.
    #[derive(Default)]
    pub struct Draft {
        pub comments: Vec<Comment>,
        pub viewed: Vec<String>,
    }

    pub enum DraftEdit {
        Add(Comment),
        Remove(Comment),
        Viewed { path: String, viewed: bool },
    }

    /// A comment on an earlier version of a change.
    pub struct EarlierComment {
        pub run: RunId,
        pub comment: Comment,
        /// It went to the agent with a request for changes.
        pub was_sent: bool,
        /// The line that it is on, as that was then.
        pub line_text: Option<String>,
        /// Where that line is now, if it is still the same.
        pub line_now: Option<u32>,
        /// Whether its line, or else its file, has changed since. Null for a comment on neither.
        pub has_changed: Option<bool>,
    }

    /// A reviewer's edit of one line of a waiting change.
    #[serde(deny_unknown_fields)]
    pub struct LineEdit {
        pub task_id: TaskId,
        pub commit: CommitId,
        pub reviewer: String,
        pub path: String,
        pub line: u32,
        /// The line as it was shown.
        pub old: String,
        /// The lines to put in its place. Empty text removes it.
        pub new: String,
    }

    pub struct Comparison {
        pub a: Run,
        pub b: Run,
        pub deltas: Deltas,
        pub gates: Vec<GateChange>,
        /// The gates that ran on either run's commit merged with the integration branch.
        #[serde(default)]
        pub merge_gates: Vec<GateChange>,
        pub trace: Trace,
        pub files: Vec<FileChange>,
    }

    /// B minus A. Null when either side is unknown.
    pub struct Deltas {
        pub duration_ms: Option<Delta>,
        pub tokens: Option<Delta>,
        pub cost_usd: Option<Delta>,
        pub lines_changed: Option<Delta>,
    }

    pub struct Delta {
        pub delta: f64,
        /// Null when A is zero.
        pub pct: Option<f64>,
    }

    pub struct GateChange {
        pub gate: String,
        pub a: Option<GateStatus>,
        pub b: Option<GateStatus>,
        pub changed: bool,
    }

    /// The states that each run led through, with repeats collapsed.
    pub struct Trace {
        pub a: Vec<State>,
        pub b: Vec<State>,
    }
}

impl Draft {
    pub fn apply(&mut self, edit: DraftEdit) {
        match edit {
            DraftEdit::Add(comment) => {
                self.comments.retain(|kept| *kept != comment);
                self.comments.push(comment);
            }
            DraftEdit::Remove(comment) => self.comments.retain(|kept| *kept != comment),
            DraftEdit::Viewed { path, viewed } => {
                self.viewed.retain(|kept| *kept != path);
                self.viewed.extend(viewed.then_some(path));
            }
        }
    }
}

impl Comment {
    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && self.attachments.is_empty()
    }

    /// A comment on the change as a whole.
    pub fn general(text: String) -> Self {
        Self { path: None, line: None, removed: false, text, keep_as_rule: false, attachments: Vec::new() }
    }
}

impl std::fmt::Display for Comment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) if self.removed => write!(f, "{path}, removed line {line}: ")?,
            (Some(path), Some(line)) => write!(f, "{path}:{line}: ")?,
            (Some(path), None) => write!(f, "{path}: ")?,
            (None, _) => {}
        }
        f.write_str(&Attachment::mention(&self.text, &self.attachments))
    }
}

/// One line of a comparison, in words.
pub struct Measure {
    pub name: &'static str,
    pub a: String,
    pub b: String,
    pub change: String,
}

impl Comparison {
    /// The gates on the runs' own commits, and then those on their merges, which are named as such.
    pub fn all_gates(&self) -> Vec<GateChange> {
        let merged = |it: &GateChange| GateChange { gate: format!("{}, once merged", it.gate), ..it.clone() };
        self.gates.iter().cloned().chain(self.merge_gates.iter().map(merged)).collect()
    }

    pub fn measures(&self) -> [Measure; 4] {
        let measure =
            |name, read: fn(&Run) -> Option<f64>, show: fn(f64) -> String, delta: &Option<Delta>| {
                let change = text::or_unknown(delta.as_ref(), |Delta { delta, pct }| {
                    let sign = if *delta < 0.0 { "−" } else { "+" };
                    let percent = pct.map(|pct| format!(" ({sign}{:.0}%)", pct.abs())).unwrap_or_default();
                    if *delta == 0.0 {
                        "no change".to_owned()
                    } else {
                        format!("{sign}{}{percent}", show(delta.abs()))
                    }
                });
                let [a, b] = [&self.a, &self.b].map(|run| text::or_unknown(read(run), show));
                Measure { name, a, b, change }
            };
        let (deltas, whole) = (&self.deltas, |number: f64| format!("{number:.0}"));
        [
            measure(
                "Time",
                |run| Some(run.duration_ms? as f64),
                |ms| text::duration(ms as u64),
                &deltas.duration_ms,
            ),
            measure("Tokens", |run| Some(run.tokens? as f64), whole, &deltas.tokens),
            measure(
                if self.a.is_list_price || self.b.is_list_price { "List price" } else { "Cost" },
                |run| run.cost_usd,
                text::dollars,
                &deltas.cost_usd,
            ),
            measure("Lines", |run| Some(run.lines_changed? as f64), whole, &deltas.lines_changed),
        ]
    }
}
