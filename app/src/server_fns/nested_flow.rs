//! A [`Flow`] as it is sent to the dashboard, with no flattened struct and no internally tagged enum.
//!
//! Serde buffers those, and compiles a second reader for every type inside them, which makes the wasm much larger. The
//! JSON routes keep their own shape.

use api::config::Gate;
use api::{
    Action, Cut, Edge, Escalation, EscalationId, Event, Flow, NextAction, NextKind, NextStep, Project,
    SetupNeed, Status, TaskId, TaskView, Timestamp, Totals,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct NestedFlow(#[serde(with = "FlowFields")] pub Flow);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Flow")]
struct FlowFields {
    #[serde(with = "StatusFields")]
    status: Status,
    cursor: i64,
    now: Timestamp,
    reset: bool,
    tasks: Vec<TaskView>,
    edges: Vec<Edge>,
    events: Vec<Event>,
    decisions: Vec<Event>,
    escalations: Vec<Escalation>,
    cut: Cut,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Status")]
struct StatusFields {
    project: Project,
    totals: Totals,
    #[serde(with = "next_action")]
    next_action: NextAction,
}

/// As the list of its steps.
mod next_action {
    use serde::de::Error;

    use super::{Deserialize, Deserializer, NextAction, Serializer, Step};

    pub fn serialize<S: Serializer>(next: &NextAction, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(next.steps().cloned().map(Step))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<NextAction, D::Error> {
        let mut steps = Vec::<Step>::deserialize(deserializer)?.into_iter().map(|step| step.0);
        let first = steps.next().ok_or_else(|| Error::missing_field("first"))?;
        Ok(NextAction { first, others: steps.collect() })
    }
}

#[derive(Serialize, Deserialize)]
struct Step(#[serde(with = "StepFields")] NextStep);

#[derive(Serialize, Deserialize)]
#[serde(remote = "NextStep")]
struct StepFields {
    kind: NextKind,
    title: String,
    detail: String,
    task_id: Option<TaskId>,
    escalation_id: Option<EscalationId>,
    action: Option<Action>,
    #[serde(with = "setup")]
    setup: Option<SetupNeed>,
}

mod setup {
    use super::{Deserialize, Deserializer, Need, Serialize, Serializer, SetupNeed};

    pub fn serialize<S: Serializer>(need: &Option<SetupNeed>, serializer: S) -> Result<S::Ok, S::Error> {
        need.clone().map(Need).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<SetupNeed>, D::Error> {
        Ok(Option::<Need>::deserialize(deserializer)?.map(|need| need.0))
    }
}

#[derive(Serialize, Deserialize)]
struct Need(#[serde(with = "NeedVariants")] SetupNeed);

#[derive(Serialize, Deserialize)]
#[serde(remote = "SetupNeed")]
enum NeedVariants {
    Config,
    Agent { commands: Vec<String> },
    Gates { gates: Vec<Gate>, setup: Vec<String> },
    Checkout { command: String },
    Worker { queue: String, command: String },
}
