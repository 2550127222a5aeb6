//! The `sdlc` command. It is a client of the JSON routes, and starts a server when none holds the data directory.

mod args;
mod base_check;
mod client;
mod doctor;
mod mcp;
mod print;
mod requests;
mod run;
mod serve;

use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use engine::Mode;
use tracing_subscriber::EnvFilter;

use self::args::{Cli, Command};
use self::client::Client;
use crate::server::Listen;

const POLL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Done = 0,
    Failed = 1,
    WaitsForPerson = 3,
}

#[tokio::main]
pub async fn main() -> ExitCode {
    let cli = Cli::parse();
    let filter = EnvFilter::try_from_env("SDLC_LOG").unwrap_or_else(|_| EnvFilter::new("error,engine=warn"));
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_target(false);
    log.with_ansi(std::io::stderr().is_terminal()).with_writer(std::io::stderr).init();

    let as_json = cli.global.json;
    let exit = execute(cli).await.unwrap_or_else(|fault| {
        print::error(fault.into(), as_json);
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}

async fn execute(Cli { global, command, serve }: Cli) -> Result<Exit> {
    match command.unwrap_or(Command::Serve { dirs: Vec::new(), serve }) {
        Command::Serve { dirs, serve } => serve::serve(&global, dirs, &serve).await?,
        Command::Demo(serve) => serve::demo(global, &serve).await?,
        Command::Open => serve::open(&global)?,
        Command::Mcp => crate::mcp::serve_stdio(mcp::OwnersTools(global)).await?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sdlc", &mut script);
            print::verbatim(&String::from_utf8(script)?);
        }
        Command::Worker(worker) => {
            crate::cluster::work(client::data_dir(&global)?, worker, serve::interruption()?, print::line)
                .await?
        }
        Command::Doctor => return doctor::run(&global).await,
        Command::Run(work) => return run::run(&global, work).await,
        Command::Request(request) => {
            let client = Client::connect(&global, Mode::RecordOnly, &Listen::on_any_port()).await?;
            requests::send(&client, request).await?;
        }
    }
    Ok(Exit::Done)
}
