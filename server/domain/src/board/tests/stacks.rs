//! Working ahead, over random graphs, verdicts, clashes and cancellations. A model of git stands beside the board:
//! it knows what each run's diff is, and what the run was built on.

use crate::BaseBranch;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use api::config::AutoAccept;
use api::{
    Action, ActionKind, Comment, CommitId, Disposition, Failure, FailureCode, GateResult, Result, Review,
    Risk, Role, Run, RunId, State, TaskId, Verdict,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::support::planned;
use crate::Task;
use crate::board::clashes::{self, Clash};
use crate::board::proposed::{self, Need};
use crate::board::verification::{self, Checks};
use crate::board::{Board, failures, merge_queue, progress, propagate, restack, schedule, verdict};
use crate::risk::Assessment;

/// What the dice decide for one step of the engine. `Luck::GOOD` lets everything pass.
#[derive(Clone, Copy, Debug)]
struct Luck(usize);

impl Luck {
    const GOOD: Self = Self(1);

    fn is_bad(self, one_in: usize) -> bool {
        self.0.is_multiple_of(one_in)
    }
}

#[derive(Clone, Debug)]
enum Op {
    Schedule,
    Advance,
    Propose,
    Merge,
    Review(Verdict),
    Act(ActionKind),
}

#[derive(Clone)]
struct Version {
    /// Equal for runs that add and remove the same lines.
    diff: RunId,
    risk: Risk,
    built_on: Vec<RunId>,
}

#[derive(Clone)]
struct World {
    board: Board,
    versions: BTreeMap<RunId, Version>,
    integration: Vec<RunId>,
    approved_diffs: BTreeSet<RunId>,
    sent_back_by_a_person: BTreeSet<TaskId>,
    agent_runs: usize,
}

fn commit(run: RunId) -> CommitId {
    CommitId(run.to_string())
}

fn clash(luck: Luck) -> Clash {
    let conflicts = vec![["a.rs", "b.rs", "Cargo.lock"][luck.0 / 7 % 3].to_owned()];
    Clash::new(Failure::new(FailureCode::MergeConflict, "It conflicts"), conflicts, &[])
}

impl World {
    fn tip(&self) -> CommitId {
        CommitId(self.integration.len().to_string())
    }

    fn open(&self, is_wanted: impl Fn(&Task) -> bool) -> Vec<TaskId> {
        self.board.tasks.open().filter(|task| is_wanted(task)).map(|task| task.id).collect()
    }

    fn add_version(&mut self, id: RunId, version: Version) -> Run {
        self.versions.insert(id, version);
        Run { commit: Some(commit(id)), ..Run::new(id, Role::Worker, self.tip(), 0, String::new()) }
    }

    fn advance(&mut self, id: TaskId, luck: Luck) -> Result<()> {
        let task = self.board.tasks.get(id)?.clone();
        match task.state {
            State::Assigned => progress::agent_started(&mut self.board, id, "agent"),
            State::InProgress => {
                let run = task.runs.lead.unwrap();
                let risk = if (id.0 as usize + luck.0).is_multiple_of(3) { Risk::R1 } else { Risk::R2 };
                let run = self.add_version(run, Version { diff: run, risk, built_on: task.stack.on });
                self.agent_runs += 1;
                progress::keep_work(&mut self.board.tasks, &run)?;
                progress::agent_finished(&mut self.board, id, None)
            }
            _ if task.is_being_checked() => self.verify(&task, luck),
            _ => Ok(()),
        }
    }

    fn verify(&mut self, task: &Task, luck: Luck) -> Result<()> {
        let (id, old) = (task.id, self.versions[&task.work_run().unwrap()].clone());
        if let Some(base) = restack::new_base(&self.board, id)? {
            if luck.is_bad(7) {
                return clashes::call_agent(&mut self.board, id, clash(luck), 3);
            }
            let run = progress::next_run_id(&mut self.board.tasks, id)?;
            let diff = if luck.is_bad(5) { run } else { old.diff };
            let run = self.add_version(run, Version { diff, built_on: base.clone(), ..old });
            return restack::moved(&mut self.board, run, base);
        }
        if luck.is_bad(9) {
            return failures::fail(
                &mut self.board,
                id,
                Failure::new(FailureCode::GateFailed, format!("{luck:?}")),
                2,
            );
        }
        if luck.is_bad(4) {
            return verification::gates_passed(&mut self.board.tasks, id);
        }
        let mut same = task.review.marked_runs();
        same.retain(|run| self.versions[run].diff == old.diff);
        progress::set_assessment(
            &mut self.board.tasks,
            id,
            Assessment { risk: old.risk, reasons: Vec::new() },
        )?;
        verdict::keep_for_same_change(&mut self.board.tasks, id, &same)?;
        let checks = Checks { gates: &[GateResult::cached_pass("test".into())], ..Checks::default() };
        verification::verified(&mut self.board, id, checks, AutoAccept::R1)
    }

    fn propose(&mut self, luck: Luck) -> Result<()> {
        let (tip, members) = (self.tip(), proposed::members(&self.board, &BaseBranch::USUAL));
        let runs = Vec::from_iter(members.iter().filter_map(|task| task.work_run()));
        for (index, task) in members.iter().enumerate() {
            assert!(
                task.stack.on.iter().all(|beneath| runs[..index].contains(beneath)),
                "{} is too early",
                task.id
            );
        }
        if proposed::need(&self.board, &BaseBranch::USUAL, &tip) == Need::UpToDate {
            return Ok(());
        }
        if luck.is_bad(3) && runs.len() > 1 {
            let later = 1 + luck.0 / 3 % (runs.len() - 1);
            proposed::clashed(&mut self.board, runs[later], &[runs[luck.0 / 11 % later]], clash(luck), 3)?;
            propagate::run(&mut self.board);
        }
        proposed::checked(&mut self.board, &BaseBranch::USUAL, tip, runs)
    }

    /// With bad luck, one change of the batch is sent back, and those after it are left over.
    fn merge(&mut self, luck: Luck) -> Result<()> {
        let batch = merge_queue::next_batch(&self.board.tasks, &BaseBranch::USUAL);
        batch.iter().try_for_each(|&id| merge_queue::begin(&mut self.board, id))?;
        for (index, &id) in batch.iter().enumerate() {
            if luck.is_bad(5) && index == luck.0 / 5 % batch.len() {
                return clashes::send_back(&mut self.board, id, clash(luck), 3);
            }
            let task = self.board.tasks.get(id)?;
            let (run, Version { diff, risk, built_on }) =
                (task.work_run().unwrap(), &self.versions[&task.work_run().unwrap()]);
            assert!(
                built_on.iter().all(|beneath| self.integration.contains(beneath)),
                "{run} merges before {built_on:?}"
            );
            assert!(task.links.depends_on.iter().all(|&other| self.board.at(other.0).state == State::Done));
            let needs_none = *risk == Risk::R1 && !self.sent_back_by_a_person.contains(&id);
            assert!(needs_none || self.approved_diffs.contains(diff), "nobody has read {run}");
            self.integration.push(run);
            merge_queue::merged(&mut self.board, id, commit(run), &[])?;
        }
        Ok(())
    }

    fn review(&mut self, id: TaskId, verdict: Verdict) -> Result<()> {
        let Some(run) = self.board.tasks.get(id)?.offered_run() else { return Ok(()) };
        let comments = vec![Comment::general("Hm".into())];
        let review = Review {
            commit_message: None,
            task_id: id,
            commit: commit(run),
            verdict,
            reviewer: "A reviewer".into(),
            comments,
        };
        verdict::review(&mut self.board, &review, Some(run))?;
        match verdict {
            Verdict::Approve => self.approved_diffs.insert(self.versions[&run].diff),
            _ => self.sent_back_by_a_person.insert(id),
        };
        Ok(())
    }

    /// As in the engine, a refusal discards the board.
    fn apply(&mut self, op: &Op, id: TaskId, luck: Luck) {
        let mut next = self.clone();
        let done = match *op {
            Op::Schedule => schedule::assign(&mut next.board, 3, |_| Vec::new()).map(drop),
            Op::Advance => next.advance(id, luck),
            Op::Propose => next.propose(luck),
            Op::Merge => next.merge(luck),
            Op::Review(verdict) => next.review(id, verdict),
            Op::Act(kind) => next.board.asked(kind, id.0),
        };
        if done.is_ok() {
            propagate::run(&mut next.board);
            *self = next;
        }
    }

    /// Lets the engine work, with no person and no bad luck, until nothing is in flight.
    fn run_the_night(&mut self) {
        for _ in 0..200 {
            for op in [Op::Schedule, Op::Propose, Op::Merge] {
                self.apply(&op, TaskId(1), Luck::GOOD);
            }
            let in_flight = self.open(|task| task.progress().is_in_flight());
            if in_flight.is_empty() {
                return;
            }
            in_flight.into_iter().for_each(|id| self.apply(&Op::Advance, id, Luck::GOOD));
        }
        panic!("The night never ends: {:#?}", Vec::from_iter(self.board.tasks.open()));
    }

    /// Approves, retries and unblocks whatever offers it.
    fn visit(&mut self) {
        for id in self.open(|_| true) {
            for op in [Op::Review(Verdict::Approve), Op::Act(ActionKind::Retry), Op::Act(ActionKind::Unblock)]
            {
                self.apply(&op, id, Luck::GOOD);
            }
        }
        for asked in Vec::from_iter(self.board.escalations.open().cloned()) {
            let answer =
                if asked.offers(Disposition::Finish) { Disposition::Finish } else { Disposition::Retry };
            self.board.done(&Action::decide(asked.id, answer, None)).unwrap();
        }
    }
}

fn world(graph: &[Vec<usize>], work_ahead: u32) -> World {
    let earlier = |(index, picks): (usize, &Vec<usize>)| {
        Vec::from_iter(BTreeSet::from_iter(picks.iter().filter_map(|pick| pick.checked_rem(index))))
    };
    let graph = Vec::from_iter(graph.iter().enumerate().map(earlier));
    let mut board = planned(&Vec::from_iter(graph.iter().map(Vec::as_slice)));
    board.workspace.work_ahead = work_ahead;
    board.asked(ActionKind::Dispatch, 0).unwrap();
    let (versions, integration, approved_diffs, sent_back_by_a_person) = Default::default();
    World { board, versions, integration, approved_diffs, sent_back_by_a_person, agent_runs: 0 }
}

fn graphs() -> impl Strategy<Value = Vec<Vec<usize>>> {
    prop::collection::vec(prop::collection::vec(any::<usize>(), 0..3), 2..9)
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })
}

#[test]
fn nothing_merges_early_or_unread_and_every_task_ends_or_names_what_it_waits_for() {
    let op = prop_oneof![
        10 => Just(Op::Schedule),
        120 => Just(Op::Advance),
        10 => Just(Op::Propose),
        6 => Just(Op::Merge),
        12 => Just(Op::Review(Verdict::Approve)),
        8 => Just(Op::Review(Verdict::Changes)),
        1 => Just(Op::Review(Verdict::Reject)),
        4 => prop::sample::select(&[ActionKind::Retry, ActionKind::Unblock][..]).prop_map(Op::Act),
        1 => Just(Op::Act(ActionKind::Cancel)),
    ];
    let ops = prop::collection::vec((op, any::<u32>(), 0..100_000_usize), 0..400);
    let messages = RefCell::new(BTreeSet::new());
    let outcome = runner(300).run(
        &(graphs(), prop::sample::select(&[0, 2, 100, 100][..]), ops),
        |(graph, limit, ops)| {
            let mut world = world(&graph, limit);
            for (op, pick, luck) in ops {
                world.apply(&op, TaskId(2 + pick % graph.len() as u32), Luck(luck));
                prop_assert!(world.board.tasks.open().all(|task| task.stack.on.len() <= limit as usize));
                messages.borrow_mut().extend(world.board.events.added.drain(..).map(|event| event.message));
            }
            for _ in 0..3 * graph.len() {
                world.run_the_night();
                let silent = world.open(|task| task.waiting_on.is_none() && !task.state.is_stuck());
                prop_assert!(silent.is_empty(), "{silent:?} do not say what they wait for");
                world.visit();
            }
            prop_assert_eq!(world.open(|_| true), []);
            Ok(())
        },
    );
    outcome.unwrap();
    for sign in [
        "Moved onto",
        "approval holds",
        "has left the merge queue",
        "change that it had",
        "mended with no agent",
    ] {
        assert!(
            messages.borrow().iter().any(|message| message.contains(sign)),
            "The sequences never reach: {sign}"
        );
    }
}

#[test]
fn one_night_proves_every_step_and_one_visit_merges_them_with_no_agent() {
    let outcome = runner(100).run(&graphs(), |graph| {
        let mut world = world(&graph, 100);
        world.run_the_night();
        prop_assert_eq!(world.open(|task| !task.is_parent() && !task.progress().is_waiting_change()), []);

        world.visit();
        world.run_the_night();
        prop_assert_eq!((world.open(|_| true), world.agent_runs), (Vec::new(), graph.len()));
        Ok(())
    });
    outcome.unwrap();
}
