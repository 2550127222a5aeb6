//! `sdlc doctor`: asks for the checks, and shows the slow ones as they run.

use anyhow::Result;
use api::{Diagnosis, Health};
use engine::Mode;
use indicatif::ProgressBar;

use super::args::Global;
use super::base_check::Watcher;
use super::client::{Client, POLL};
use super::exit::Exit;
use super::print;
use crate::server::Listen;

pub(super) async fn run(global: &Global) -> Result<Exit> {
    let client = Client::connect(global, Mode::RecordOnly, &Listen::on_any_port()).await?;
    let (mut watcher, spinner) = (Watcher::new(&client).await, ProgressBar::new_spinner());
    let nothing = serde_json::json!({});
    let mut examination = std::pin::pin!(client.post::<Diagnosis>("/api/sdlc.doctor", &nothing));
    let answer = loop {
        let answer = tokio::time::timeout(POLL, &mut examination).await;
        // This fails outside a workspace, which the diagnosis then says.
        if let Ok(Some(message)) = watcher.poll(&spinner).await {
            spinner.set_message(message);
        }
        if let Ok(answer) = answer {
            break answer;
        }
    };
    spinner.finish_and_clear();
    let answer = answer?;
    client.show(&answer, print::diagnosis);
    let is_bad = answer.value.checks.iter().any(|check| check.health == Health::Bad);
    Ok(if is_bad { Exit::Failed } else { Exit::Done })
}
