//! The commands that make one request and print its answer.

use std::io::IsTerminal;
use std::time::Duration;

use anyhow::{Result, ensure};
use api::{ReportQuery, RunId, *};
use domain::forge::Remote;

use super::args::{PinCommand, Request, WorkspaceCommand};
use super::client::{Client, absolute, read_pin};
use super::{client, print, report};

pub(super) const ONLY_RECORDED: &str =
    "No server is running, so this is only recorded. `sdlc serve` carries it out.";

pub(super) async fn send(client: &Client, request: Request) -> Result<()> {
    use ActionKind as Kind;
    match request {
        Request::Status => client.show(&client.get("/api/sdlc.status", &()).await?, print::status),
        Request::Tasks { words, filter, state } => {
            let query = BoardQuery { q: Some(words.join(" ")), filter, state, ..BoardQuery::default() };
            client.show(&client.get("/api/sdlc.board", &query).await?, print::columns);
        }
        Request::Show { id } => client.show(&client.get("/api/sdlc.task", &[("id", id)]).await?, print::task),
        Request::Logs { run, follow, gate } => logs(client, run, gate, follow).await?,
        Request::Compare { id, a, b } => {
            client.show(
                &client.get("/api/sdlc.compare", &CompareQuery { task: id, a, b }).await?,
                print::comparison,
            );
        }
        Request::Report { since } => {
            client.show(&client.get("/api/sdlc.report", &ReportQuery { since }).await?, report::markdown)
        }
        Request::Export { id, format } => {
            let plan =
                client.get::<Exported>("/api/sdlc.export", &ExportQuery { id, format: Some(format) }).await?;
            match client.as_json || std::io::stdout().is_terminal() {
                true => client.show(&plan, |plan| plan.content.clone()),
                false => print::verbatim(&plan.value.content),
            }
        }
        Request::Gc => {
            client.show(&client.post("/api/sdlc.gc", &serde_json::json!({})).await?, print::collected)
        }
        Request::Backup { file } => {
            let backup = Backup { path: absolute(&file)? };
            let made = client.post::<serde::de::IgnoredAny>("/backup", &backup).await?;
            client.show(&made, |_| format!("The database is copied to {}.", backup.path));
        }
        Request::Publish { id, chain } => {
            act(client, Action { chain, ..Action::new(Kind::OpenPullRequest, Some(id)) }).await?
        }
        Request::Import { path, dry_run, leave_out_finished, architect, base } => {
            let import = Import {
                path: Some(absolute(&path)?),
                dry_run,
                leave_out_finished,
                architect,
                base_branch: base,
                ..Import::default()
            };
            client.show(&client.post("/api/sdlc.import", &import).await?, |plan| {
                print::imported(plan, dry_run)
            });
        }
        Request::Queue { id } => act(client, Action::new(Kind::Queue, id)).await?,
        Request::Dispatch { id } => act(client, Action::new(Kind::Dispatch, id)).await?,
        Request::Breakdown { id, steps } => {
            let steps = steps.into_iter().map(|title| Step { title, detail: None }).collect();
            act(client, Action { steps, ..Action::new(Kind::Breakdown, Some(id)) }).await?;
        }
        Request::Retry { id, note } => {
            act(client, Action { note, ..Action::new(Kind::Retry, Some(id)) }).await?
        }
        Request::Replan { id, note, languages, frameworks } => {
            let named = |names: Vec<String>| Some(names).filter(|names| !names.is_empty());
            let edit = Some(TaskEdit {
                languages: named(languages),
                frameworks: named(frameworks),
                ..TaskEdit::default()
            });
            act(client, Action { note, edit, ..Action::new(Kind::Replan, Some(id)) }).await?;
        }
        Request::Cancel { id } => act(client, Action::new(Kind::Cancel, Some(id))).await?,
        Request::Message { id, text, attachments } => {
            let attachments = client::attachments(&attachments)?;
            act(client, Action { text: Some(text), attachments, ..Action::new(Kind::Message, Some(id)) })
                .await?
        }
        Request::Take { id } => {
            let taken =
                client.post::<ActionOutcome>("/api/sdlc.action", &Action::new(Kind::Take, Some(id))).await?;
            client.show(&taken, |taken| taken.message.clone());
        }
        Request::HandBack { id, note, person } => {
            act(client, Action { note, person, ..Action::new(Kind::HandBack, Some(id)) }).await?
        }
        Request::Revert { id, confirm } => {
            act(client, Action { confirm, ..Action::new(Kind::Revert, Some(id)) }).await?
        }
        Request::Unblock { id } => act(client, Action::new(Kind::Unblock, Some(id))).await?,
        Request::Decide { id, disposition, note } => {
            act(client, Action::decide(id, disposition, note)).await?
        }
        Request::Pause => act(client, Action::new(Kind::Pause, None)).await?,
        Request::Resume => act(client, Action::new(Kind::Resume, None)).await?,
        Request::Land { base } => {
            act(client, Action { base_branch: base, ..Action::new(Kind::Land, None) }).await?
        }
        Request::MoveTags => act(client, Action::new(Kind::MoveTags, None)).await?,
        Request::Workspace(command) => workspace(client, command).await?,
        Request::Pin(PinCommand::Set) => {
            let set = client.post::<PinState>("/pin", &NewPin { new_pin: read_new_pin()? }).await?;
            client.show(&set, |_| "The PIN is set.".to_owned());
        }
    }
    Ok(())
}

async fn workspace(client: &Client, command: WorkspaceCommand) -> Result<()> {
    let list = match command {
        WorkspaceCommand::List => client.get("/workspaces", &()).await?,
        WorkspaceCommand::Add { path, into, protected, create } => {
            let url = path.to_str().filter(|text| Remote::parse(text).is_some());
            let path = url.map_or_else(|| absolute(&path), |url| Ok(url.to_owned()))?;
            let into = into.as_deref().map(absolute).transpose()?;
            client
                .post("/workspaces", &NewWorkspace { into, protected, create, ..NewWorkspace::at(path) })
                .await?
        }
        WorkspaceCommand::Remove { path } => {
            client
                .change(reqwest::Method::DELETE, "/workspaces", &WorkspaceName { path: absolute(&path)? })
                .await?
        }
        WorkspaceCommand::Protect { path, off } => {
            client
                .post("/workspaces/protect", &Protection { path: absolute(&path)?, protected: !off })
                .await?
        }
    };
    client.show(&list, print::workspaces);
    Ok(())
}

async fn act(client: &Client, action: Action) -> Result<()> {
    let outcome = client.post::<ActionOutcome>("/api/sdlc.action", &action).await?;
    client.show(&outcome, |outcome| outcome.message.clone());
    if client.own.is_some() && outcome.value.changed.iter().any(|task| !task.state.is_final()) {
        print::progress(ONLY_RECORDED);
    }
    Ok(())
}

async fn logs(client: &Client, run: RunId, gate: Option<String>, follow: bool) -> Result<()> {
    let mut query = LogQuery::of(run, gate);
    loop {
        let answer = client.get::<LogPage>("/api/sdlc.log", &query).await?;
        let page = &answer.value;
        let is_empty = page.end == page.start;
        if !is_empty || query.offset.is_none() {
            client.show(&answer, print::log);
        }
        query.offset = Some(page.end);
        if is_empty {
            // With no server running, nothing can add to the log.
            if !(follow && page.live && client.own.is_none()) {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }
}

fn read_new_pin() -> Result<String> {
    let pin = read_pin("New PIN: ")?;
    let is_confirmed = !std::io::stdin().is_terminal() || read_pin("Once more: ")? == pin;
    ensure!(is_confirmed, "The two differ, so nothing changed. Try again.");
    Ok(pin)
}
