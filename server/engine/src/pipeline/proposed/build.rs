//! One round: puts the waiting changes on top of each other, and gates the last. A change that clashes is left out,
//! with all that stands on it, and the rest are tried again.

use domain::BaseBranch;
use std::sync::Arc;

use anyhow::{Context, Result};
use api::config::Config;
use api::{CommitId, Failure, FailureCode, RunId, text};
use domain::board::clashes::Clash;
use domain::board::proposed;
use domain::flaky::Reruns;
use domain::gate_order::Purpose;
use git::refs::{self, Update};
use runner::GateReport;

use super::blame::Blame;
use super::chain::Chain;
use super::member::Member;
use crate::pipeline::gates;
use crate::pipeline::job::{Job, was_stopped};
use crate::pipeline::stacked_base::{self, Snapshot};
use crate::workspace::Workspace;

struct Round<'a> {
    of: &'a BaseBranch,
    tip: &'a CommitId,
    members: Vec<&'a Member>,
    chain: Chain,
    /// How many of the first links are known to pass.
    passing: usize,
}

pub(in crate::pipeline) async fn run(
    workspace: Arc<Workspace>,
    config: Config,
    of: &BaseBranch,
    chain: &mut Chain,
) -> Result<()> {
    let snapshot = Snapshot::take(&workspace, of, &[]).await?;
    let (tip, tasks) = (&snapshot.tip, proposed::members(&snapshot.board, of));
    let unmerged = tasks.iter().filter(|task| !snapshot.just_merged.contains(&task.id));
    let members = Vec::from_iter(unmerged.filter_map(|task| {
        let job = Job::new(&workspace, task, &config, &[]);
        Some(Member { job, work: task.work.clone()?, beneath: task.stack.on.clone() })
    }));

    let built = async {
        let chain = std::mem::take(chain).kept_for(tip, &members).await?;
        let mut round =
            Round { of, tip, members: members.iter().collect(), passing: chain.links.len(), chain };
        round.build(&workspace).await.map(|()| round.chain)
    };
    match built.await {
        Ok(built) => *chain = built,
        Err(error) if was_stopped(&error) => return Err(error),
        // The changes have passed their own gates, and the merge queue checks them again. So they need not wait.
        Err(error) => {
            workspace.machine.rule_out(refs::proposed(of), &format!("{error:#}"))?;
            workspace.db.note(format!("sdlc/proposed could not be checked: {error:#}")).await?;
        }
    }
    let runs = tasks.iter().filter_map(|task| task.work_run()).collect();
    workspace.db.edit(&[], |board| proposed::checked(board, of, tip.clone(), runs)).await
}

impl<'a> Round<'a> {
    async fn build(&mut self, workspace: &Workspace) -> Result<()> {
        if self.chain.has_moved {
            self.check_moved_chain().await?;
        }
        loop {
            self.link_all().await?;
            let Some((index, report)) = self.first_failure().await? else { break };
            self.send_back_failed(index, report).await?;
        }
        let top = self.below(self.chain.links.len());
        workspace.repo.update_refs("propose", &[Update::Set(&refs::proposed(self.of), top)]).await
    }

    /// A failure cannot be traced among links that stand on different tips, so the chain is then made again.
    async fn check_moved_chain(&mut self) -> Result<()> {
        self.link_all().await?;
        let count = self.chain.links.len();
        let gates = self.members[count - 1].gates(Purpose::Proposed, self.below(count), self.tip).await?;
        if gates.run().await?.failure.is_some() {
            self.chain = Chain::on(self.tip);
        }
        (self.passing, self.chain.has_moved) = (self.chain.links.len(), false);
        Ok(())
    }

    /// The commit that the link at `index` is put on.
    fn below(&self, index: usize) -> &CommitId {
        self.chain.links[..index].last().map_or(self.tip, |(_, commit)| commit)
    }

    fn blame(&self, index: usize) -> Blame<'_> {
        Blame { tip: self.tip, earlier: &self.members[..index], member: self.members[index] }
    }

    async fn link_all(&mut self) -> Result<()> {
        while let Some(&member) = self.members.get(self.chain.links.len()) {
            let index = self.chain.links.len();
            match stacked_base::apply(&member.job.workspace.repo, self.below(index), &member.work).await? {
                Ok(commit) => self.chain.links.push((member.work.run, commit)),
                Err(files) => {
                    let with = runs_of(self.blame(index).for_conflict(&files).await?);
                    let detail =
                        format!("It conflicts with {} in {}.", self.describe(&with), text::list(&files));
                    let failure = Failure::new(FailureCode::MergeConflict, detail);
                    self.send_back(index, &with, failure, files, GateReport::default()).await?;
                }
            }
        }
        Ok(())
    }

    /// Bisects. The link that it ends at is run again, in case of a flake.
    async fn first_failure(&mut self) -> Result<Option<(usize, GateReport)>> {
        let (mut end, mut failed) = (self.chain.links.len(), None);
        while self.passing < self.chain.links.len() {
            if let Some(first) = failed.take_if(|_| self.passing + 1 == end) {
                let gates = self.members[end - 1]
                    .gates(Purpose::Proposed, &self.chain.links[end - 1].1, self.tip)
                    .await?;
                let report = gates.run_again_after(first, Reruns::Usual).await?;
                if report.failure.is_some() {
                    return Ok(Some((end - 1, report)));
                }
                (self.passing, end) = (end, self.chain.links.len());
                continue;
            }
            let upto = if failed.is_some() { (self.passing + end) / 2 } else { end };
            let report = self.members[upto - 1]
                .gates(Purpose::Proposed, &self.chain.links[upto - 1].1, self.tip)
                .await?
                .run()
                .await?;
            if report.failure.is_some() { (end, failed) = (upto, Some(report)) } else { self.passing = upto }
        }
        Ok(None)
    }

    async fn send_back_failed(&mut self, index: usize, report: GateReport) -> Result<()> {
        let Member { job, work, .. } = self.members[index];
        let checked = gates::compare_with_base(job, work.run, &report, self.below(index)).await?;
        let checked = checked.context("The gates gave no failure")?;
        let mut failure = checked.failure;
        let is_the_changes_fault = checked.red_base_gate.is_none() && failure.code == FailureCode::GateFailed;
        anyhow::ensure!(is_the_changes_fault, "{} It fails without the waiting changes too", failure.detail);

        let with = runs_of(self.blame(index).for_failure().await?);
        let others = if with.is_empty() { &self.members[index].beneath } else { &with };
        failure.code = FailureCode::MergeGateFailed;
        failure.detail = format!("It fails together with {}. {}", self.describe(others), failure.detail);
        self.send_back(index, &with, failure, Vec::new(), report).await
    }

    fn describe(&self, others: &[RunId]) -> String {
        match others {
            [] => format!("{} ({})", self.of.integration(), self.tip.short()),
            runs => text::list(runs.iter().map(|run| run.task)),
        }
    }

    async fn send_back(
        &mut self,
        index: usize,
        with: &[RunId],
        failure: Failure,
        conflicts: Vec<String>,
        report: GateReport,
    ) -> Result<()> {
        let member @ Member { job, work, .. } = self.members[index];
        self.members.retain(|other| other.work != *work && !other.stands_on(member));
        self.chain.links.truncate(index);

        let tx = job.workspace.db.write_unsynced().await?;
        let mut run = tx.run(work.run)?;
        let mut board = tx.board(&Vec::from_iter(with.iter().chain([&work.run]).map(|run| run.task)))?;
        (run.merge_gates, run.failure) = (report.results, Some(failure.clone()));
        let clash = Clash::new(failure, conflicts, &run.merge_gates);
        if proposed::clashed(&mut board, work.run, with, clash, job.config.execution.max_attempts)? {
            board.save_run(run);
        }
        job.workspace.db.store(tx, board).await
    }
}

fn runs_of(members: Vec<&Member>) -> Vec<RunId> {
    members.into_iter().map(|member| member.work.run).collect()
}
