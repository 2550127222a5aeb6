//! The scratch project of `sdlc demo`. It needs only `sh`, `awk` and `git`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;

pub(crate) const PLAN: &str = include_str!("plan.json");

/// Returns the repository's path.
pub(crate) fn create(scratch: &Path) -> Result<PathBuf> {
    let (agent, repository) = (scratch.join("agent.sh"), scratch.join("demo-ledger"));
    fs::write(&agent, include_str!("agent.sh"))?;
    let config = format!(
        "# A demo: the agent is a script, and calls no model.\n\
         agents:\n  scripted-demo: {{ protocol: command, command: {} }}\n\
         gates:\n  - {{ name: test, command: sh run-tests.sh }}\n\
         review:\n  autoAcceptUpTo: R1\n\
         execution:\n  maxParallelWorkers: 3\n",
        json!(["sh", agent])
    );
    fs::create_dir_all(repository.join(".sdlc"))?;
    fs::write(repository.join(api::config::FILE), config)?;
    fs::write(
        repository.join("README.md"),
        "# Ledger\n\nA tiny expense tracker in shell, made for the demo.\n",
    )?;
    fs::write(repository.join("run-tests.sh"), include_str!("run-tests.sh"))?;

    for arguments in
        ["init --quiet --initial-branch=main", "add --all --force", "commit --quiet --message=Start"]
    {
        let mut git = Command::new("git");
        // The user's hooks, signing and identity have no part in a demo.
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).current_dir(&repository);
        git.args(["-c", "user.name=SDLC Flow", "-c", "user.email=sdlc@localhost"]).args(arguments.split(' '));
        ensure!(
            git.status().context("Cannot run git. Install version 2.38 or newer")?.success(),
            "git {arguments} failed"
        );
    }
    Ok(repository)
}
