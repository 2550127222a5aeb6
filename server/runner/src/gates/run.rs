//! One job's gates. Each try of each gate starts from the same tracked files.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use api::config::Gate;
use api::{Failure, FailureCode, GateResult, GateStatus, text};
use domain::remedy;
use git::{Stopped, Worktree};

use super::failed_tests::{self, FailedTests};
use super::locks::GateLocks;
use crate::job::{GateEdit, GateJob, GateReport, JobContext};
use crate::process::{CommandFailure, JobEnvironment};
use crate::worktree::{Checkout, ClaimedWorktree, Seeding, SetupLogs, WarmWorktree, WorktreeSetup};
use crate::{logs, screenshots};

/// The delays before each retry of a gate whose port was in use. An agent's own test run may be holding the port.
const PORT_RETRY_DELAYS: [Duration; 3] = [Duration::ZERO, Duration::from_secs(5), Duration::from_secs(20)];

struct GateRunner<'a> {
    environment: &'a JobEnvironment,
    context: JobContext<'a>,
    job: &'a GateJob,
    locks: &'a GateLocks,
    worktree: &'a Worktree,
    /// The tracked files as each gate finds them.
    tree: String,
}

/// One run of one gate's command.
struct Try {
    failed: Option<CommandFailure>,
    duration: Duration,
    /// By the file system's clock, since it is compared with the times of the gate's files.
    began: SystemTime,
}

enum GateEnd {
    Passed,
    /// With the names of the failed tests, if the job asks for them.
    Failed(CommandFailure, Vec<String>),
    EditedOwnFiles(GateEdit, Option<CommandFailure>),
}

pub(crate) async fn run(
    environment: &JobEnvironment,
    context: JobContext<'_>,
    job: &GateJob,
    mut claimed: ClaimedWorktree,
    locks: &GateLocks,
) -> Result<GateReport> {
    std::fs::create_dir_all(&job.artifacts)?;
    let logs = SetupLogs { dir: &job.artifacts, prefix: &format!("{}-", job.label), live: job.live.as_ref() };
    let seeding = Seeding::UsesAndMakes.if_allowed(&job.reuse);
    let setup = WorktreeSetup { preparation: &job.preparation, environment, context, logs, seeding };
    let mut checkout = match setup.prepare(&job.commit, claimed.warm.take()).await {
        Ok(Ok(checkout)) => checkout,
        unprepared => {
            claimed.discard(context).await;
            return Ok(job.not_run(unprepared?.err()));
        }
    };
    let gates = async {
        let tree = undo_setup_in_own_files(&checkout, job).await?;
        GateRunner { environment, context, job, locks, worktree: &checkout.worktree, tree }
            .run_in_order()
            .await
    };
    let mut report = gates.await;
    if let Ok(GateReport { failure: Some(failure), .. }) = &mut report {
        checkout.add_notes(failure, context, &job.preparation).await;
    }
    checkout.services.stop().await;
    if !job.judges_only_tests
        && let Err(error) = screenshots::copy(environment.run_dir(), &job.artifacts, &job.label)
    {
        tracing::warn!("Cannot keep a gate's screenshots: {error:#}");
    }
    if report.is_ok() {
        setup.keep_built(&checkout).await;
    }
    // A gate that was stopped may have left an install unfinished, so setup must run again.
    let setup = checkout.setup.filter(|_| report.is_ok());
    claimed.release(context, WarmWorktree { worktree: checkout.worktree, setup, session_of: None }).await;
    report
}

/// Setup may prepare tracked files for the tests, but the gates must see the change's own files as they will merge.
/// Returns the tree that the gates start from.
async fn undo_setup_in_own_files(checkout: &Checkout, job: &GateJob) -> Result<String> {
    let worktree = &checkout.worktree;
    if checkout.is_pristine(&job.preparation) {
        return Ok(worktree.start.to_string());
    }
    let edits = worktree.edits_since(&worktree.start).await?;
    if !edits.paths().iter().any(|path| job.own_files.contains(path)) {
        return Ok(edits.tree);
    }
    worktree.undo(&edits, |path| job.own_files.contains(path)).await?;
    Ok(worktree.edits_since(&worktree.start).await?.tree)
}

impl GateRunner<'_> {
    async fn run_in_order(&self) -> Result<GateReport> {
        let mut report = self.job.not_run(None);
        for (index, (gate, result)) in self.job.gates.iter().zip(&mut report.results).enumerate() {
            let log_stem = format!("{}-{}", self.job.label, self.job.earlier + index + 1);
            let (how, evidence) = match self.run_with_retries(gate, &log_stem, result).await? {
                GateEnd::Passed => {
                    (result.status, result.flaky) = (GateStatus::Pass, !result.earlier_logs.is_empty());
                    continue;
                }
                GateEnd::Failed(CommandFailure { how, evidence }, names) => {
                    report.failed_tests = names;
                    (how, evidence)
                }
                GateEnd::EditedOwnFiles(edit, failed) => {
                    let how = format!(
                        "edits {}, so it has not judged the change as it is",
                        text::list(&edit.paths)
                    );
                    report.edit = Some(edit);
                    (how, failed.map(|failed| failed.evidence).unwrap_or_default())
                }
            };
            result.status = GateStatus::Fail;
            let failure = Failure::new(FailureCode::GateFailed, format!("The {} gate {how}.", gate.name));
            report.failure = Some(failure.with_evidence(evidence));
            break;
        }
        Ok(report)
    }

    /// A test's name without secrets, or the worktree's path.
    fn plain_name(&self, name: &str) -> String {
        text::title(
            &self.environment.mask.whole(name).replace(&format!("{}/", self.worktree.dir.display()), ""),
        )
    }

    /// Fills in all of `result` but its status.
    async fn run_with_retries(
        &self,
        gate: &Gate,
        log_stem: &str,
        result: &mut GateResult,
    ) -> Result<GateEnd> {
        let log = format!("{log_stem}.log");
        loop {
            let Try { failed, duration, began } = self.run_once_its_port_is_free(gate, &log).await?;
            (result.duration_ms, result.log) = (Some(duration.as_millis() as u64), Some(log.clone()));
            let edits = self.worktree.edits_since(&self.tree).await?;
            // A gate that cleans up must not take an agent's file out of the change.
            let is_taken = |path: &String| self.job.own_files.contains(path) && !edits.deletes(path);
            let (own, others): (Vec<_>, _) = edits.paths().into_iter().partition(is_taken);
            result.dropped_edits = others;
            if !own.is_empty() {
                let patch = self.worktree.patch(&edits, &own).await?;
                return Ok(GateEnd::EditedOwnFiles(
                    GateEdit { paths: own, patch, has_passed: failed.is_none() },
                    failed,
                ));
            }
            self.worktree.undo(&edits, |_| true).await?;
            let Some(failed) = failed else { return Ok(GateEnd::Passed) };
            let tests = match self.job.judges_only_tests {
                true => failed_tests::read(self.worktree, &self.job.artifacts.join(&log), began).await?,
                false => FailedTests::default(),
            };
            if tests.lacks_only_coverage {
                return Ok(GateEnd::Passed);
            }
            if result.earlier_logs.len() >= gate.retries as usize {
                return Ok(GateEnd::Failed(
                    failed,
                    tests.names.iter().map(|name| self.plain_name(name)).collect(),
                ));
            }
            let earlier_log = format!("{log_stem}-try-{}.log", result.earlier_logs.len() + 1);
            tokio::fs::rename(self.job.artifacts.join(&log), self.job.artifacts.join(&earlier_log)).await?;
            result.earlier_logs.push(earlier_log);
            // A gate that passes only because of what its first try wrote, such as a snapshot, is no flake.
            self.worktree.remove_made_since(began).await?;
            self.job
                .live
                .iter()
                .for_each(|live| live.write(&format!("{}It failed, and runs again.\n", remedy::NOTE)));
        }
    }

    async fn run_once_its_port_is_free(&self, gate: &Gate, log_name: &str) -> Result<Try> {
        let Self { environment, job, locks, context: JobContext { stop, .. }, .. } = self;
        let (mut waits, file) = (PORT_RETRY_DELAYS.into_iter(), job.artifacts.join(log_name));
        loop {
            let mut log = logs::Writer::create(&file)?;
            let began = file.metadata()?.modified()?;
            log.show(job.live.as_ref(), format!("the {} gate", gate.name));
            job.live
                .iter()
                .for_each(|live| live.write(&environment.mask.whole(&format!("$ {}\n", gate.command))));
            let (failed, duration) = locks.run(gate, environment, &mut log, stop).await?;
            let has_clashed = failed.as_ref().is_some_and(|it| remedy::is_port_clash(&it.evidence));
            let Some(wait) = waits.next().filter(|_| has_clashed) else {
                return Ok(Try { failed, duration, began });
            };
            locks.run_alone_from_now(gate);
            stop.run_until_cancelled(tokio::time::sleep(wait)).await.ok_or(Stopped)?;
        }
    }
}
