//! Prints the risk class of a repository's latest commits, as if each were an agent's change.
//!
//! Usage: `risk_survey REPOSITORY COUNT GATE`. No gate runs: a check that would need one is taken to come out as wanted.

use std::process::Command;

use anyhow::{Context, Result, anyhow};
use api::CommitId;
use api::config::{Config, Gate};
use domain::proof::{Answer, Plan, conclude};
use domain::risk::{self, Change};
use git::Repo;

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: [String; 3] = Vec::from_iter(std::env::args().skip(1))
        .try_into()
        .map_err(|_| anyhow!("Give a repository, a number of commits, and its test command"))?;
    let [path, count, gate] = arguments;
    let repo = Repo::discover(path.as_ref()).await?.ok().context("That is no repository")?;
    let config = Config { gates: vec![Gate::new("test".to_owned(), gate)], ..Config::default() };
    // Each step of the main line is one change, as a pull request is.
    let log = ["log", "--first-parent", "--min-parents=1", "--format=%H %s", "-n", &count];
    let log = Command::new("git").current_dir(&path).args(log).output()?.stdout;

    for (id, subject) in String::from_utf8_lossy(&log).lines().filter_map(|line| line.split_once(' ')) {
        let commit = CommitId(id.to_owned());
        let base = repo.first_parent(&commit).await?;
        let files = repo.changed_files(&base, &commit).await?;
        let base_files = repo.base_files(&base, &files, &config).await?;
        let change = Change::sort(files, &config, base_files);
        let Plan { old_tests, new_tests, .. } = Plan::of(&change, &config);
        let old = old_tests.unwrap_or(Answer::Passed { log: None });
        let new = new_tests.unwrap_or(Answer::Failed { tests: Vec::new(), log: None });
        let assessed = risk::assess(&change, Some(&conclude(&change, old, new)), &config, None);
        println!("{}\t{}\t{subject}\t{}", assessed.risk, commit.short(), assessed.reasons.join("; "));
    }
    Ok(())
}
