//! Random sequences of what people and the engine can do, checked by replaying the event log.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::api::{Comment, Review, Verdict};
use crate::config::AutoAccept;
use crate::lifecycle::TABLE;
use crate::risk::Assessment;
use crate::{GateResult, GateStatus, Risk, Work};

const WORKERS: u32 = 3;

#[derive(Clone, Debug)]
enum Op {
    Act(ActionKind),
    Decide,
    Review(Verdict),
    Schedule,
    /// The engine reports the next good thing about the task.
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
    let pick = |n: usize| TaskId((n % board.tasks.len()) as u32 + 1);
    let (id, other, commit) = (pick(a), pick(b), CommitId("c".into()));
    match *op {
        Op::Act(kind) => {
            let steps = vec![Step { title: "A step".into(), detail: None }; b % 3];
            let edit = Some(TaskEdit { depends_on: Some(vec![other]), ..TaskEdit::default() });
            board
                .done(&Action {
                    steps,
                    edit,
                    text: Some("Hm".into()),
                    ..Action::new(kind, (!b.is_multiple_of(4)).then_some(id))
                })
                .map(drop)
        }
        Op::Decide => {
            let Some(open) = board.open_escalations().next() else { return Ok(()) };
            board
                .done(&Action::decide(open.id, open.dispositions[b % open.dispositions.len()], None))
                .map(drop)
        }
        Op::Review(verdict) => {
            let comments = vec![Comment { path: None, line: None, removed: false, text: "Hm".into() }];
            board
                .review(&Review { task_id: id, commit, verdict, reviewer: "A reviewer".into(), comments })
                .map(drop)
        }
        Op::Schedule => board.schedule(WORKERS, |_| Vec::new()).map(drop),
        Op::Advance => advance(board, id, commit, Risk::ALL[b % 2]),
        Op::Fail(code) => {
            let red_base_gate = b.is_multiple_of(3).then(|| "test".to_owned());
            board.fail(id, Checked { failure: Failure::new(code, "It broke"), red_base_gate }, 2)
        }
        Op::Interrupt => board.interrupt(id),
        Op::AskPermission => {
            let wants = crate::permission::Wants::SomethingElse;
            board
                .ask_permission(
                    id,
                    crate::permission::Request { title: "?".into(), detail: "".into(), wants },
                )
                .map(drop)
        }
    }
}

fn advance(board: &mut Board, id: TaskId, commit: CommitId, risk: Risk) -> Result<()> {
    match board.task(id)?.state {
        State::InProgress if board.task(id)?.phase == crate::Phase::Refine => {
            board.adopt_plan(id, Plan::parse(r#"{"steps": [{"id": "A", "summary": "A step"}]}"#)?)
        }
        State::InProgress => {
            board.keep_work(Work { run: RunId { task: id, number: 1 }, base: commit.clone(), commit })?;
            board.agent_finished(id)
        }
        State::Verifying if !board.task(id)?.waits_for_review() => {
            board.set_risk(id, Assessment { risk, reasons: Vec::new() })?;
            let gate = GateResult {
                unaffected: false,
                gate: "t".into(),
                status: GateStatus::Pass,
                duration_ms: None,
                cached: false,
                log: None,
            };
            board.verified(id, &[gate], AutoAccept::R1, &[])
        }
        State::Accepted => board.begin_merge(id),
        State::Merging => board.merged(id, commit),
        _ => board.agent_started(id, "agent"),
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
                board.settle();
            }
            for event in std::mem::take(&mut board.events) {
                let (Some(id), Some(to)) = (event.task_id, event.to) else { continue };
                prop_assert_eq!(replayed.insert(id, to), event.from);
                let is_legal = |from| TABLE.iter().any(|rule| rule.to == to && rule.from.contains(&from));
                prop_assert!(event.from.is_none_or(is_legal), "{event:?}");
                if to == State::Assigned {
                    let task = &board.tasks[&id];
                    prop_assert!(!task.is_parent());
                    let is_architect = task.phase == crate::Phase::Refine;
                    prop_assert!(
                        is_architect || task.depends_on.iter().all(|other| replayed[other] == State::Done),
                        "{task:?}"
                    );
                }
                if to == State::Accepted && board.tasks[&id].risk > Some(Risk::R1) {
                    prop_assert!(matches!(op, Op::Review(Verdict::Approve)), "{op:?} accepted {id}");
                }
                reached.borrow_mut().insert(to);
            }
            prop_assert!(board.tasks.values().all(|task| replayed[&task.id] == task.state));
            prop_assert!(board.active_workers() <= WORKERS);
            let has_question = |task: &Task| board.open_escalations().any(|open| open.task_id == task.id);
            prop_assert!(board.open_tasks().filter(|task| task.state == State::Escalated).all(has_question));
        }
        Ok(())
    });
    outcome.unwrap();
    assert_eq!(Vec::from_iter(reached.into_inner()), State::ALL, "the sequences must reach every state");
}
