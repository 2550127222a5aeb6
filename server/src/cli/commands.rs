//! Parses the command line, and hands each command to its module.

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use engine::Mode;

use super::args::{Cli, Command};
use super::client::Client;
use super::exit::Exit;
use super::{client, doctor, mcp, preview, print, requests, review, run, serve, service};
use crate::server::Listen;

#[tokio::main]
pub async fn main() -> ExitCode {
    let cli = Cli::parse();
    runner::install_tls_provider();

    let as_json = cli.global.json;
    let exit = execute(cli).await.unwrap_or_else(|error| {
        print::error(error.into(), as_json);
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
        Command::Review(verdict) => review::run(&global, verdict).await?,
        Command::Preview(args) => preview::run(&global, args).await?,
        Command::Service(command) => service::run(&global, command)?,
        Command::Run(work) => return run::run(&global, work).await,
        Command::Request(request) => {
            let client = Client::connect(&global, Mode::RecordOnly, &Listen::on_any_port()).await?;
            requests::send(&client, request).await?;
        }
    }
    Ok(Exit::Done)
}
