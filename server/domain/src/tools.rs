//! The MCP tools of a running agent: what each takes, who may call it, and what the agent is told of it.

use api::checklist::ItemStatus;
use api::{Error, ErrorCode, Result, Role, RunId};
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// The name under which agents are given the server.
pub const SERVER: &str = "sdlc";
pub const MAX_HELPERS: usize = 2;

#[derive(Debug, Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
pub enum Call {
    ListTasks {},
    UpdateTask { id: String, status: ItemStatus, note: Option<String> },
    SubmitPlan { plan: Value },
    RunGates {},
    AskUser { question: String },
    CreateTask { title: String, description: Option<String>, agent_profile_id: Option<String> },
    SpawnSession { prompt: String, agent_profile_id: Option<String> },
    GetSession { session_id: RunId },
}

#[derive(Clone)]
pub struct Tool {
    pub name: &'static str,
    pub description: String,
    /// A JSON Schema.
    pub input: Map<String, Value>,
    pub is_read_only: bool,
}

impl Tool {
    /// Each parameter is a name and its schema. A name that ends in `?` is optional.
    pub fn new(name: &'static str, description: &str, parameters: &[(&str, Value)]) -> Self {
        let properties = parameters.iter().map(|(name, schema)| (name.trim_end_matches('?'), schema.clone()));
        let required = parameters.iter().map(|(name, _)| *name).filter(|name| !name.ends_with('?'));
        let input = [
            ("type", json!("object")),
            ("properties", properties.collect()),
            ("required", required.collect()),
        ];
        let input = input.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        Self { name, description: description.to_owned(), input, is_read_only: false }
    }

    pub fn read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }
}

/// The schema of a text parameter.
pub fn string(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

pub const PRECEDENCE: &str = "The profile is chosen in this order: the config's pin for the role, the workflow's \
    default, `agent_profile_id`, the spawner's profile, the tier. So the answer's `agent_profile_id` may differ \
    from your request, and `profile_rule` (role_pin, workflow_default, request, spawner or tier) says why.";

fn all() -> [(Tool, &'static [Role]); 8] {
    use Role::{Architect, Helper, Worker};
    let profile = ("agent_profile_id?", string("The agent profile that you would like"));
    let list = Tool::new(
        "list_tasks",
        "This run's checklist: {task, tasks: [{id, description, status, note}]}.",
        &[],
    );
    let update = Tool::new(
        "update_task",
        "Sets the status of one checklist item, and returns the list. Only the gates complete `verify`.",
        &[
            ("id", string("An id from list_tasks")),
            ("status", json!({"type": "string", "enum": ItemStatus::ALL})),
            ("note?", string("What a reviewer should know, such as why it failed")),
        ],
    );
    let submit = Tool::new(
        "submit_plan",
        "Checks the plan and hands it in, in place of the plan file. Returns {steps, warnings}, or what to correct.",
        &[("plan", json!({"type": "object", "description": "In the form that your prompt gives"}))],
    );
    let gates = Tool::new(
        "run_gates",
        "Runs the project's gates on your files as they are now, in a clean checkout. Returns {status: pass or \
         fail, gates, detail, output}, or after 50 s {status: running}: then call it again to go on waiting.",
        &[],
    );
    let ask = Tool::new(
        "ask_user",
        "Asks a person what only they can decide. Returns {answered: true, answer}, or after 50 s {answered: \
         false}: then end your turn, and the answer comes as your next message.",
        &[("question", string("The question, with all that is needed to answer it"))],
    );
    let create = Tool::new(
        "create_task",
        &format!(
            "Puts follow-up work in the backlog, for a person to start after your task. Returns {{task_id, state, \
             agent_profile_id, profile_rule}}. {PRECEDENCE}"
        ),
        &[
            ("title", string("One line")),
            ("description?", string("All that its agent must know")),
            profile.clone(),
        ],
    );
    let spawn = Tool::new(
        "spawn_session",
        &format!(
            "Starts a helper agent in a worktree of its own, from your files as they are now. A run may start \
             {MAX_HELPERS}, and they end when you do. Returns {{session_id, state, agent_profile_id, \
             profile_rule}}. {PRECEDENCE}"
        ),
        &[("prompt", string("The helper's whole brief")), profile],
    );
    let session = Tool::new(
        "get_session",
        "A helper's {session_id, state, agent_profile_id, profile_rule, last_message, base, commit}. Once it has \
         ended, `git diff --binary BASE COMMIT | git apply` brings its edits into your files.",
        &[("session_id", string("From spawn_session"))],
    );
    [
        (list.read_only(), &[Architect, Worker, Helper]),
        (update, &[Architect, Worker, Helper]),
        (submit, &[Architect]),
        (gates, &[Architect, Worker, Helper]),
        (ask, &[Architect, Worker, Helper]),
        (create, &[Architect, Worker, Helper]),
        (spawn, &[Architect, Worker]),
        (session.read_only(), &[Architect, Worker]),
    ]
}

pub fn offered_to(role: Role) -> Vec<Tool> {
    all().into_iter().filter(|(_, roles)| roles.contains(&role)).map(|(tool, _)| tool).collect()
}

pub fn exists(name: &str) -> bool {
    all().iter().any(|(tool, _)| tool.name == name)
}

impl Call {
    pub fn read(role: Role, name: &str, arguments: Value) -> Result<Self> {
        match all().iter().find(|(tool, _)| tool.name == name) {
            None => Err(Error::not_found(format!("There is no tool `{name}`. List the tools again."))),
            Some((_, roles)) if !roles.contains(&role) => Err(ErrorCode::Forbidden
                .because(format!("A run in the role {role} cannot call `{name}`. Go on without it."))),
            Some(_) => read_arguments(name, arguments),
        }
    }
}

/// `T` is an enum with a variant for each tool.
pub fn read_arguments<T: serde::de::DeserializeOwned>(name: &str, arguments: Value) -> Result<T> {
    serde_json::from_value(json!({"name": name, "arguments": arguments}))
        .map_err(|error| Error::bad_request(format!("`{name}` cannot take that: {error}. See its schema.")))
}
