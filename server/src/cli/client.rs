//! Reaches the server that holds the data directory, or becomes it.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use api::{ErrorCode, NewWorkspace, WorkspaceList};
use engine::Mode;
use reqwest::{Method, RequestBuilder};
use runner::{DataDir, ServerInfo};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::args::Global;
use super::print;
use crate::server::{Listen, Server};

/// How often a command that shows progress asks the server for it.
pub(super) const POLL: Duration = Duration::from_millis(250);

pub(super) struct Client {
    pub server: ServerInfo,
    /// The server that this process started.
    pub own: Option<Server>,
    pub as_json: bool,
    pub workspace: String,
    /// Standard input is free to ask for the PIN on.
    pub may_prompt: bool,
    http: reqwest::Client,
    token: String,
    pin: OnceLock<String>,
    data: DataDir,
}

/// A route's answer, both typed and as it was sent.
pub(super) struct Answer<T> {
    pub value: T,
    json: Value,
}

pub(super) fn data_dir(global: &Global) -> Result<DataDir> {
    let path = global.data_dir.clone().or_else(|| Some(dirs::data_dir()?.join("sdlc")));
    let path = path.context("There is no home directory. Name a place for data with --data-dir")?;
    DataDir::create(&path, global.worktree_dir.clone())
}

pub(super) fn absolute(path: &Path) -> Result<String> {
    Ok(std::path::absolute(path)?.display().to_string())
}

/// The server is on this machine, so it reads the files itself.
pub(super) fn attachments(files: &[PathBuf]) -> Result<Vec<api::Attachment>> {
    files.iter().map(|file| absolute(file).map(api::Attachment)).collect()
}

fn has_code(error: &anyhow::Error, code: ErrorCode) -> bool {
    error.downcast_ref().is_some_and(|error: &api::Error| error.code == code)
}

/// From a prompt, or the first line of standard input. Never from an argument, which other users can see.
pub(super) fn read_pin(prompt: &str) -> Result<String> {
    if std::io::stdin().is_terminal() {
        return Ok(rpassword::prompt_password(prompt)?);
    }
    Ok(std::io::stdin().lines().next().transpose()?.unwrap_or_default())
}

impl Client {
    pub async fn connect(global: &Global, mode: Mode, listen: &Listen) -> Result<Self> {
        let data = data_dir(global)?;
        let (server, own) = find_or_start(&data, mode, listen).await?;
        Ok(Self {
            server,
            own,
            as_json: global.json,
            may_prompt: true,
            workspace: absolute(global.directory.as_deref().unwrap_or(Path::new(".")))?,
            // The token must not travel through a proxy from the environment.
            http: reqwest::Client::builder().no_proxy().no_gzip().build()?,
            token: data.owner_token()?,
            pin: OnceLock::new(),
            data,
        })
    }

    pub async fn get<T: DeserializeOwned>(&self, route: &str, query: &impl Serialize) -> Result<Answer<T>> {
        self.send(self.http.get(format!("{}{route}", self.server.url)).query(query)).await
    }

    pub async fn post<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> Result<Answer<T>> {
        self.change(Method::POST, route, body).await
    }

    /// Asks for the PIN when the server wants one, and only once.
    pub async fn change<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        body: &impl Serialize,
    ) -> Result<Answer<T>> {
        loop {
            let mut body = serde_json::to_value(body)?;
            body["pin"] = self.pin.get().cloned().into();
            let request = self.http.request(method.clone(), format!("{}{route}", self.server.url));
            match self.send(request.json(&body)).await {
                Err(error) if has_code(&error, ErrorCode::PinRequired) && self.pin.get().is_none() => {
                    ensure!(
                        self.may_prompt,
                        ErrorCode::PinRequired
                            .because("This workspace is protected, so only a person can change it.")
                    );
                    let pin = read_pin("PIN: ")?;
                    if pin.is_empty() {
                        bail!(ErrorCode::PinRequired.because(
                            "This needs the PIN. Type it at the prompt, or pipe it to standard input."
                        ));
                    }
                    self.pin.get_or_init(|| pin);
                }
                answer => return answer,
            }
        }
    }

    async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<Answer<T>> {
        let response = request.query(&[("workspace", &self.workspace)]).bearer_auth(&self.token).send().await;
        let response =
            response.with_context(|| format!("The server at {} does not answer", self.server.url))?;
        let json: Value = response.json().await.context("The server's answer is not JSON")?;
        let other_version = "The server's answer is of another version of sdlc. Restart the server";
        if json["ok"] != true {
            bail!(serde_json::from_value::<api::Error>(json).context(other_version)?);
        }
        Ok(Answer { value: T::deserialize(&json).context(other_version)?, json })
    }

    /// Prints the JSON if that was asked for, and otherwise what `describe` makes of it.
    pub fn show<T>(&self, answer: &Answer<T>, describe: impl FnOnce(&T) -> String) {
        if self.as_json { print::json(&answer.json) } else { print::line(&describe(&answer.value)) }
    }

    /// Adds the repository that holds `dir` unless it is there already, and returns its id.
    pub async fn ensure_workspace(&self, dir: &Path) -> Result<Option<String>> {
        match self.post::<WorkspaceList>("/workspaces", &NewWorkspace::at(absolute(dir)?)).await {
            Err(error) if !has_code(&error, ErrorCode::AlreadyAdded) => {
                return Err(error);
            }
            _ => {}
        }
        let dir = dir.canonicalize()?;
        let known = self.get::<WorkspaceList>("/workspaces", &()).await?.value.workspaces;
        let holders = known.into_iter().filter(|workspace| dir.starts_with(&workspace.path));
        Ok(holders.max_by_key(|workspace| workspace.path.len()).map(|workspace| workspace.id))
    }

    /// Writes `server.json`. Scripts take that as the sign to start, so the workspaces must be there first.
    pub fn announce(&self) -> Result<()> {
        self.own.as_ref().map_or(Ok(()), |server| self.data.announce(&server.info))
    }

    pub fn sign_in_link(&self, workspace: Option<&str>) -> String {
        let link = &self.server.sign_in_url;
        workspace.map_or_else(|| link.clone(), |id| format!("{link}&workspace={id}"))
    }

    pub async fn close(self) {
        if let Some(server) = self.own {
            server.stop().await;
        }
    }
}

/// The lock's holder may be a server that is still starting, or another short command. Both are waited for.
async fn find_or_start(data: &DataDir, mode: Mode, listen: &Listen) -> Result<(ServerInfo, Option<Server>)> {
    for _ in 0..600 {
        if let Some(lock) = data.try_lock()? {
            let server = Server::start(lock, mode, listen).await?;
            return Ok((server.info.clone(), Some(server)));
        }
        if let Some(server) = data.server() {
            return Ok((server, None));
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    bail!("Another sdlc command holds {}. Wait for it to end, or stop it", data.path().display())
}
