//! Delivers one notification, to the config's command or to a chat service's webhook.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use api::config::{Command, Config};
use api::text;
use domain::notification::Notification;
use tokio::io::AsyncWriteExt;

const URL_VARIABLE: &str = "SDLC_NOTIFY_URL";
const TIME_LIMIT: Duration = Duration::from_secs(15);

/// Has no `Debug`, since a webhook's address is its secret.
pub enum Channel {
    Command(Command),
    Webhook(String),
}

impl Channel {
    pub fn all(config: &Config) -> Vec<Self> {
        let address =
            std::env::var(URL_VARIABLE).map(|text| text.trim().to_owned()).ok().filter(|it| !it.is_empty());
        config
            .notify
            .command
            .clone()
            .map(Self::Command)
            .into_iter()
            .chain(address.map(Self::Webhook))
            .collect()
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Command(_) => "notify.command",
            Self::Webhook(_) => URL_VARIABLE,
        }
    }

    /// A command runs in `dir`.
    pub async fn deliver(&self, notification: &Notification, dir: &Path) -> Result<()> {
        let delivery = async {
            match self {
                Self::Command(command) => run(command, notification, dir).await,
                Self::Webhook(address) => post(address, notification).await,
            }
        };
        let too_slow = || format!("It took more than {} s", TIME_LIMIT.as_secs());
        tokio::time::timeout(TIME_LIMIT, delivery).await.ok().with_context(too_slow)?
    }
}

async fn run(command: &Command, notification: &Notification, dir: &Path) -> Result<()> {
    let argv = command.argv();
    let mut process = tokio::process::Command::new(&argv[0]);
    process.args(&argv[1..]).current_dir(dir).kill_on_drop(true);
    process.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = process.spawn().with_context(|| format!("Cannot start `{}`", argv[0]))?;
    if let Some(mut input) = child.stdin.take() {
        // A command need not read its input.
        input.write_all(format!("{}\n", serde_json::to_string(notification)?).as_bytes()).await.ok();
    }
    let output = child.wait_with_output().await?;
    let said = text::title(&String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "It ended with {}. {said}", output.status);
    Ok(())
}

async fn post(address: &str, notification: &Notification) -> Result<()> {
    let request = notification.request_for(address);
    let post = reqwest::Client::builder().build()?.post(address).header("Content-Type", request.content_type);
    let post = request.headers.into_iter().fold(post, |post, (name, value)| post.header(name, value));
    let sent = post.body(request.body).send().await.and_then(reqwest::Response::error_for_status);
    sent.map(drop).map_err(reqwest::Error::without_url).context("The webhook did not take it")
}
