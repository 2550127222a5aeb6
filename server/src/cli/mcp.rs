//! `sdlc mcp`: the tools of the user's own agent. It may read and propose; it cannot start, approve or land.

use api::{BoardQuery, Columns, Filter, Goal, Import, Launched, Risk, State, TaskId};
use domain::tools::{PRECEDENCE, Tool, read_arguments, string};
use engine::Mode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::args::Global;
use super::client::{Client, absolute};
use crate::mcp::Toolbox;
use crate::server::Listen;

#[derive(Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
enum Call {
    Status {},
    ListTasks {
        query: Option<String>,
        filter: Option<Filter>,
        limit: Option<u32>,
        offset: Option<u32>,
    },
    GetTask {
        id: TaskId,
    },
    CreateTask {
        title: String,
        description: Option<String>,
        risk: Option<Risk>,
        agent_profile_id: Option<String>,
    },
    ImportPlan {
        path: Option<String>,
        content: Option<String>,
        dry_run: Option<bool>,
    },
}

pub(super) struct OwnersTools(pub Global);

impl Toolbox for OwnersTools {
    fn tools(&self) -> Vec<Tool> {
        let number = |description: &str| json!({"type": "integer", "description": description});
        let list = [
            ("query?", string("Words that must all occur in the id, title or objective")),
            ("filter?", json!({"type": "string", "enum": Filter::ALL})),
            ("limit?", number("Tasks per state: 50 unless given")),
            ("offset?", number("Tasks to skip in each state")),
        ];
        let create = [
            ("title", string("One line")),
            ("description?", string("All that its agent must know")),
            (
                "risk?",
                json!({"type": "string", "enum": Risk::ALL, "description": "The least risk to treat it as"}),
            ),
            ("agent_profile_id?", string("The agent profile that you would like")),
        ];
        let import = [
            ("path?", string("A plan file or folder")),
            ("content?", string("The plan's text, in place of `path`")),
            (
                "dry_run?",
                json!({"type": "boolean", "description": "Add nothing, and show what would be added"}),
            ),
        ];
        let created = format!(
            "Puts a task in the backlog, for a person to start. Returns {{task_id, state, agent_profile_id, \
             profile_rule}}. {PRECEDENCE}"
        );
        vec![
            Tool::new("status", "The workspace's totals, and what needs a person next.", &[]).read_only(),
            Tool::new(
                "list_tasks",
                "Tasks by state: {total, tasks: [{id, title, state, waiting_on}]}.",
                &list,
            )
            .read_only(),
            Tool::new(
                "get_task",
                "A task with its runs, events and escalations.",
                &[("id", string("Such as T7"))],
            )
            .read_only(),
            Tool::new("create_task", &created, &create),
            Tool::new(
                "import_plan",
                "Puts a plan's steps in the backlog, and returns them with any warnings.",
                &import,
            ),
        ]
    }

    /// Connects for each call, so that the data directory is free in between for a server to start on.
    async fn call(&self, tool: &str, arguments: Value) -> api::Result<Value> {
        let call = read_arguments(tool, arguments)?;
        let mut client = Client::connect(&self.0, Mode::RecordOnly, &Listen::on_any_port()).await?;
        client.may_prompt = false;
        let answer = send(&client, call).await;
        client.close().await;
        Ok(answer?)
    }
}

async fn send(client: &Client, call: Call) -> anyhow::Result<Value> {
    Ok(match call {
        Call::Status {} => client.get("/api/sdlc.status", &()).await?.value,
        Call::GetTask { id } => client.get("/api/sdlc.task", &[("id", id)]).await?.value,
        Call::ListTasks { query, filter, limit, offset } => {
            let query = BoardQuery { q: query, filter, state: None, limit, offset };
            let columns = client.get::<Columns>("/api/sdlc.board", &query).await?.value.columns;
            let tasks = columns.iter().flat_map(|column| &column.tasks).map(|task| {
                json!({"id": task.id, "title": task.title, "state": task.state, "waiting_on": task.waiting_on})
            });
            let total: usize = columns.iter().map(|column| column.total).sum();
            json!({"total": total, "tasks": tasks.collect::<Value>()})
        }
        Call::CreateTask { title, description, risk, agent_profile_id: profile } => {
            let goal = format!("{title}\n\n{}", description.unwrap_or_default());
            let goal = Goal { goal, risk, profile, backlog: true, ..Goal::default() };
            let made = client.post::<Launched>("/api/sdlc.tasks.run", &goal).await?.value;
            json!({
                "task_id": made.task_id,
                "state": State::Backlog,
                "agent_profile_id": made.profile,
                "profile_rule": made.profile_rule,
            })
        }
        Call::ImportPlan { path, content, dry_run } => {
            let path = path.map(|path| absolute(path.as_ref())).transpose()?;
            let import = Import { path, content, dry_run: dry_run == Some(true), ..Import::default() };
            client.post("/api/sdlc.import", &import).await?.value
        }
    })
}
