//! Installs and removes the service.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use super::units::{LAUNCHD_LABEL, Unit};
use crate::cli::args::{Cli, Global, ServiceCommand};
use crate::cli::client::{absolute, data_dir};
use crate::cli::print;

const IS_LAUNCHD: bool = cfg!(target_os = "macos");
const SYSTEMD_UNIT: &str = "sdlc.service";

pub(in crate::cli) fn run(global: &Global, command: ServiceCommand) -> Result<()> {
    let no_home = "There is no home directory. Set HOME";
    let config = dirs::config_dir().context(no_home)?;
    let file = match IS_LAUNCHD {
        true => {
            dirs::home_dir().context(no_home)?.join(format!("Library/LaunchAgents/{LAUNCHD_LABEL}.plist"))
        }
        false => config.join("systemd/user").join(SYSTEMD_UNIT),
    };
    let said = match command {
        ServiceCommand::Install { options } => {
            install(global, options, &file, config.join("sdlc/environment"))?
        }
        ServiceCommand::Uninstall => uninstall(&file)?,
    };
    match global.json {
        true => print::json(&serde_json::json!({"ok": true, "file": file, "message": said})),
        false => print::line(&said),
    }
    Ok(())
}

fn install(global: &Global, options: Vec<String>, file: &Path, environment_file: PathBuf) -> Result<String> {
    let data = data_dir(global)?;
    let mut command = vec![absolute(&std::env::current_exe()?)?, "serve".into(), "--no-open".into()];
    command.extend(["--data-dir".to_owned(), absolute(data.path())?]);
    if let Some(dir) = &global.worktree_dir {
        command.extend(["--worktree-dir".to_owned(), absolute(dir)?]);
    }
    command.extend(options);
    Cli::try_parse_from(&command).context("`sdlc serve` would not take those options")?;

    let unit = Unit { command, path: std::env::var("PATH")?, environment_file: absolute(&environment_file)? };
    let is_new = !file.exists();
    file.parent().map(std::fs::create_dir_all).transpose()?;
    runner::write_whole(file, &if IS_LAUNCHD { unit.for_launchd() } else { unit.for_systemd() })?;
    let lasts = start(file).inspect_err(|_| drop(is_new.then(|| std::fs::remove_file(file))))?;
    Ok(format!(
        "Installed {}. {lasts}\nOpen the dashboard with `sdlc open`.\n\
         The service has this shell's PATH and none of its other variables. Put keys and tokens in {}, one \
         NAME=value a line, and install again.",
        file.display(),
        unit.environment_file,
    ))
}

/// Returns a sentence on how long it stays up.
fn start(file: &Path) -> Result<String> {
    if IS_LAUNCHD {
        let file = file.display().to_string();
        tell("launchctl", &["unload", &file]).ok();
        tell("launchctl", &["load", "-w", &file])?;
        return Ok("The server runs whenever you are logged in.".to_owned());
    }
    for arguments in [&["daemon-reload"][..], &["enable", SYSTEMD_UNIT], &["restart", SYSTEMD_UNIT]] {
        tell("systemctl", &[&["--user"], arguments].concat())?;
    }
    Ok(match tell("loginctl", &["enable-linger"]) {
        Ok(()) => "The server stays up after logout, and starts at boot.".to_owned(),
        Err(error) => {
            format!("It stops at logout until you run `sudo loginctl enable-linger $USER`. {error:#}")
        }
    })
}

fn uninstall(file: &Path) -> Result<String> {
    if !file.exists() {
        return Ok("No service is installed.".to_owned());
    }
    match IS_LAUNCHD {
        true => tell("launchctl", &["unload", "-w", &file.display().to_string()])?,
        false => tell("systemctl", &["--user", "disable", "--now", SYSTEMD_UNIT])?,
    }
    std::fs::remove_file(file)?;
    if !IS_LAUNCHD {
        tell("systemctl", &["--user", "daemon-reload"])?;
    }
    Ok("The service is stopped and removed. Its data stays.".to_owned())
}

fn tell(program: &str, arguments: &[&str]) -> Result<()> {
    let missing =
        || format!("Cannot run {program}. Without it, have your own supervisor run `sdlc serve --no-open`");
    let output = Command::new(program).args(arguments).output().with_context(missing)?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{program} {}` failed: {}", arguments.join(" "), said.trim());
    Ok(())
}
