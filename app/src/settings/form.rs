//! The config as the text in a form's fields, and the changes to send when they are edited.

use std::collections::BTreeMap;

use api::Changes;
use api::config::Problem;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::field_text::Kind;

/// The keys outside `gates` and `agents` that the form edits.
const KEYS: [(&str, Kind); 40] = [
    ("history.style", Kind::Text),
    ("history.tags", Kind::Scalar),
    ("history.checkMessage", Kind::Scalar),
    ("pullRequests.chain", Kind::Scalar),
    ("pullRequests.maxRepairs", Kind::Scalar),
    ("tiers.cheap", Kind::Text),
    ("tiers.base", Kind::Text),
    ("tiers.elevated", Kind::Text),
    ("setup", Kind::Lines),
    ("format", Kind::Lines),
    ("copyFiles", Kind::Lines),
    ("review.autoAcceptUpTo", Kind::Text),
    ("review.inBrowser", Kind::Scalar),
    ("review.proof", Kind::Scalar),
    ("review.secondOpinion", Kind::Text),
    ("workflow.reviewer", Kind::Text),
    ("workflow.default", Kind::Text),
    ("preview.command", Kind::Command),
    ("preview.idleSeconds", Kind::Scalar),
    ("instructions", Kind::Lines),
    ("rules", Kind::Lines),
    ("notify.command", Kind::Command),
    ("execution.workAhead", Kind::Scalar),
    ("execution.waitForPersonSeconds", Kind::Scalar),
    ("execution.maxParallelWorkers", Kind::Scalar),
    ("execution.maxParallelGates", Kind::Scalar),
    ("execution.maxAttempts", Kind::Scalar),
    ("execution.runTimeoutSeconds", Kind::Scalar),
    ("execution.permissions", Kind::Text),
    ("execution.alwaysAllow", Kind::Lines),
    ("execution.sandbox", Kind::Text),
    ("execution.sandboxWritable", Kind::Lines),
    ("execution.sandboxReadable", Kind::Lines),
    ("execution.checkBase", Kind::Scalar),
    ("execution.reuseWorktrees", Kind::Scalar),
    ("execution.worktreeRetentionDays", Kind::Scalar),
    ("execution.passEnv", Kind::Lines),
    ("budget.taskUsd", Kind::Scalar),
    ("budget.dailyUsd", Kind::Scalar),
    ("budget.taskTokens", Kind::Scalar),
];
const GATE_KEYS: [(&str, Kind); 6] = [
    ("name", Kind::Text),
    ("command", Kind::Command),
    ("timeoutSeconds", Kind::Scalar),
    ("retries", Kind::Scalar),
    ("paths", Kind::Lines),
    ("queue", Kind::Text),
];
const AGENT_KEYS: [(&str, Kind); 8] = [
    ("preset", Kind::Text),
    ("protocol", Kind::Text),
    ("command", Kind::Command),
    ("model", Kind::Text),
    ("fallback", Kind::Text),
    ("passEnv", Kind::Lines),
    ("queue", Kind::Text),
    // Not shown, but carried along when a profile is renamed.
    ("env", Kind::Command),
];

pub(super) type Texts = BTreeMap<String, String>;

/// A gate or an agent. Its id stays the same when other rows are added or removed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Row {
    pub id: usize,
    pub texts: Texts,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Form {
    pub texts: Texts,
    pub gates: Vec<Row>,
    pub agents: Vec<Row>,
}

fn texts(keys: &[(&'static str, Kind)], object: &Value) -> Texts {
    let mut texts = Texts::new();
    for &(key, kind) in keys {
        texts.insert(key.to_owned(), kind.show(key.split('.').fold(object, |value, part| &value[part])));
    }
    texts
}

impl Row {
    pub fn text(&self, key: &str) -> &str {
        self.texts.get(key).map_or("", |text| text.trim())
    }

    fn object(&self, keys: &[(&str, Kind)]) -> Map<String, Value> {
        keys.iter()
            .map(|&(key, kind)| (key.to_owned(), kind.read(self.texts.get(key).map_or("", String::as_str))))
            .filter(|(_, value)| !value.is_null())
            .collect()
    }

    /// An empty name or command is sent as `""`, so that the server reports the error under that key.
    pub fn gate(&self) -> Value {
        let mut gate = Map::from_iter(["name", "command"].map(|key| (key.to_owned(), json!(""))));
        gate.extend(self.object(&GATE_KEYS));
        gate.into()
    }
}

impl Form {
    pub fn of(config: &Value) -> Self {
        let gates = config["gates"].as_array().into_iter().flatten().map(|gate| texts(&GATE_KEYS, gate));
        let agents = config["agents"].as_object().into_iter().flatten().map(|(name, profile)| {
            let mut texts = texts(&AGENT_KEYS, profile);
            texts.insert("name".to_owned(), name.clone());
            texts
        });
        let row = |(id, texts)| Row { id, texts };
        Self {
            texts: texts(&KEYS, config),
            gates: gates.enumerate().map(row).collect(),
            agents: agents.enumerate().map(row).collect(),
        }
    }

    /// Only what differs from `saved`.
    pub fn changes(&self, saved: &Self) -> Changes {
        let (ours, theirs) = (self.values(), saved.values());
        let mut changes = Changes::new();
        for key in ours.keys().chain(theirs.keys()).filter(|&key| ours.get(key) != theirs.get(key)) {
            changes.insert(key.clone(), ours.get(key).cloned().unwrap_or_default());
        }
        changes
    }

    fn values(&self) -> Map<String, Value> {
        let plain = KEYS
            .iter()
            .map(|&(key, kind)| (key.to_owned(), kind.read(self.texts.get(key).map_or("", String::as_str))));
        let agents = self
            .agents
            .iter()
            .map(|row| (format!("agents.{}", row.text("name")), row.object(&AGENT_KEYS).into()));
        plain
            .chain(agents)
            .chain([("gates".to_owned(), self.gates.iter().map(Row::gate).collect())])
            .collect()
    }

    /// Checked here because a name is sent inside a dotted key, which hides these mistakes from the server.
    pub fn naming_problems(&self) -> Vec<Problem> {
        let problem = |(index, row): (usize, &Row)| {
            let name = row.text("name");
            let is_taken = self.agents[..index].iter().any(|earlier| earlier.text("name") == name);
            let message = "Give each profile a name of its own, without dots.".to_owned();
            (name.is_empty() || name.contains('.') || is_taken)
                .then(|| Problem { key: format!("agents.{name}.name"), message })
        };
        self.agents.iter().enumerate().filter_map(problem).collect()
    }
}
