//! Random sequences of what people and the engine can do, checked by replaying the event log.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use api::config::AutoAccept;
use api::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::support::{plan, planned};
use crate::Task;
use crate::board::failures::CheckFailure;
use crate::board::verification::{self, Checks};
use crate::board::{
    Board, failures, merge_queue, planning, progress, propagate, questions, schedule, verdict,
};
use crate::lifecycle::TABLE;
use crate::risk::Assessment;

const WORKERS: u32 = 3;

#[derive(Clone, Debug)]
enum Op {
    Act(ActionKind),
    Decide,
    Review(Verdict),
    Schedule,
    /// The engine reports that the task's next stage succeeded.
    Advance,
    Fail(FailureCode),
    Interrupt,
    AskPermission,
}

fn op() -> impl Strategy<Value = Op> {
    prop_oneof![
        5 => prop::sample::select(ActionKind::ALL).prop_map(Op::Act),
        2 => Just(Op::Act(ActionKind::Dispatch)),
        2 => Just(Op::Decide),
        4 => prop::sample::select(Verdict::ALL).prop_map(Op::Review),
        6 => Just(Op::Schedule),
        40 => Just(Op::Advance),
        3 => prop::sample::select(FailureCode::ALL).prop_map(Op::Fail),
        1 => Just(Op::Interrupt),
        1 => Just(Op::AskPermission),
    ]
}

fn apply(board: &mut Board, op: &Op, a: usize, b: usize) -> Result<()> {
    let pick = |n: usize| TaskId((n % board.tasks.loaded.len()) as u32 + 1);
    let (id, other, commit) = (pick(a), pick(b), CommitId("c".into()));
    match *op {
        Op::Act(kind) => {
            let steps = vec![Step { title: "A step".into(), detail: None }; b % 3];
            let edit = Some(TaskEdit { depends_on: Some(vec![other]), ..TaskEdit::default() });
            board.done(&Action {
                steps,
                edit,
                text: Some("Hm".into()),
                ..Action::new(kind, (!b.is_multiple_of(4)).then_some(id))
            })
        }
        Op::Decide => {
            let Some(open) = board.escalations.open().next() else { return Ok(()) };
            board.done(&Action::decide(open.id, open.dispositions[b % open.dispositions.len()], None))
        }
        Op::Review(verdict) => {
            let comments = vec![Comment::general("Hm".into())];
            verdict::review(
                board,
                &Review {
                    task_id: id,
                    commit,
                    verdict,
                    reviewer: "A reviewer".into(),
                    comments,
                    commit_message: None,
                },
                None,
            )
            .map(drop)
        }
        Op::Schedule => schedule::assign(board, WORKERS, |_| Vec::new()).map(drop),
        Op::Advance => advance(board, id, commit, Risk::ALL[b % 2]),
        Op::Fail(code) => {
            let red_base_gate = b.is_multiple_of(3).then(|| "test".to_owned());
            failures::fail(
                board,
                id,
                CheckFailure { red_base_gate, ..Failure::new(code, "It broke").into() },
                2,
            )
        }
        Op::Interrupt => progress::interrupt(board, id),
        Op::AskPermission => {
            let wants = crate::permission::Wants::SomethingElse;
            questions::ask_permission(
                board,
                RunId { task: id, number: 1 },
                crate::permission::Request { title: "?".into(), detail: "".into(), wants },
            )
            .map(drop)
        }
    }
}

fn advance(board: &mut Board, id: TaskId, commit: CommitId, risk: Risk) -> Result<()> {
    match board.tasks.get(id)?.state {
        State::InProgress if board.tasks.get(id)?.is_with_architect() => {
            planning::adopt_plan(board, id, plan(&[&[]]))
        }
        State::InProgress => {
            let started = Run::new(
                RunId { task: id, number: board.tasks.get(id)?.runs.count },
                Role::Worker,
                commit.clone(),
                0,
                String::new(),
            );
            progress::keep_work(&mut board.tasks, &Run { commit: Some(commit), ..started })?;
            progress::agent_finished(board, id, None)
        }
        State::Verifying if !board.tasks.get(id)?.progress().waits_for_review() => {
            progress::set_assessment(&mut board.tasks, id, Assessment { risk, reasons: Vec::new() })?;
            let gate = GateResult::cached_pass("t".into());
            verification::verified(board, id, Checks { gates: &[gate], ..Checks::default() }, AutoAccept::R1)
        }
        State::Accepted => merge_queue::begin(board, id),
        State::Merging => merge_queue::merged(board, id, commit, &[]),
        _ => progress::agent_started(board, id, "agent"),
    }
}

#[test]
fn no_sequence_makes_an_illegal_move_or_starts_a_task_early() {
    let graph = prop::collection::vec(prop::collection::vec(any::<usize>(), 0..3), 1..7);
    let ops = prop::collection::vec((op(), any::<usize>(), any::<usize>()), 0..400);
    let config =
        Config { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let reached = RefCell::new(BTreeSet::new());

    let outcome = TestRunner::new(config).run(&(graph, ops), |(graph, ops)| {
        let earlier = |(index, picks): (usize, &Vec<usize>)| {
            picks.iter().filter_map(|n| n.checked_rem(index)).collect()
        };
        let graph: Vec<Vec<usize>> = graph.iter().enumerate().map(earlier).collect();
        let mut board = planned(&graph.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let mut replayed = BTreeMap::new();

        for (op, a, b) in ops {
            // As in the engine, a refusal discards the board.
            let mut attempt = board.clone();
            if apply(&mut attempt, &op, a, b).is_ok() {
                board = attempt;
                propagate::run(&mut board);
            }
            for event in std::mem::take(&mut board.events.added) {
                let (Some(id), Some(to)) = (event.task_id, event.to) else { continue };
                prop_assert_eq!(replayed.insert(id, to), event.from);
                let is_legal = |from| TABLE.iter().any(|rule| rule.to == to && rule.from.contains(&from));
                prop_assert!(event.from.is_none_or(is_legal), "{event:?}");
                if to == State::Assigned {
                    let task = &board.tasks.loaded[&id];
                    prop_assert!(!task.is_parent());
                    let is_architect = task.is_with_architect();
                    prop_assert!(
                        is_architect
                            || task.links.depends_on.iter().all(|other| replayed[other] == State::Done),
                        "{task:?}"
                    );
                }
                if to == State::Accepted && board.tasks.loaded[&id].risk() > Some(Risk::R1) {
                    prop_assert!(matches!(op, Op::Review(Verdict::Approve)), "{op:?} accepted {id}");
                }
                reached.borrow_mut().insert(to);
            }
            prop_assert!(board.tasks.all().all(|task| replayed[&task.id] == task.state));
            prop_assert!(schedule::slots_in_use(&board.tasks) <= WORKERS);
            let has_question = |task: &Task| board.escalations.open().any(|open| open.task_id == task.id);
            prop_assert!(board.tasks.open().filter(|task| task.state == State::Escalated).all(has_question));
        }
        Ok(())
    });
    outcome.unwrap();
    assert_eq!(Vec::from_iter(reached.into_inner()), State::ALL, "the sequences must reach every state");
}
