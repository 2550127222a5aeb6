//! One rule of the board in each test.

use api::*;

use super::support::{board, planned};
use crate::BaseBranch;
use crate::board::failures::{self, CheckFailure};
use crate::board::next_action::{BaseFacts, WorkspaceFacts};
use crate::board::{Board, create, progress, proposed, questions};

#[test]
fn the_longest_chain_starts_first() {
    let mut board = planned(&[&[], &[], &[1], &[2]]);
    board.asked(ActionKind::Dispatch, 0).unwrap();
    assert_eq!(board.started(1), [3]);
    assert_eq!(board.at(2).waiting_on, Some(WaitingOn::Slot));
}

#[test]
fn overlapping_paths_wait_and_a_task_without_paths_locks_nothing() {
    let mut board = board();
    for paths in [vec!["src/**"], vec!["src/a.rs"], vec!["docs"], vec![]] {
        let paths = paths.into_iter().map(str::to_owned).collect();
        create::add_goal(&mut board, Goal { goal: "Go".into(), paths, ..Goal::default() }, "/repo").unwrap();
    }
    assert_eq!(board.started(9), [1, 3, 4]);
    assert_eq!(board.at(2).waiting_on, Some(WaitingOn::Paths));
}

#[test]
fn dispatch_pulls_in_prerequisites_and_nothing_else() {
    let mut board = planned(&[&[], &[0], &[]]);
    board.asked(ActionKind::Dispatch, 3).unwrap();
    assert_eq!([2, 3, 4].map(|task| board.at(task).start.is_requested()), [true, true, false]);
}

#[test]
fn spent_attempts_block_dependents_until_a_retry() {
    let mut board = planned(&[&[], &[0], &[1]]);
    board.asked(ActionKind::Dispatch, 0).unwrap();
    let states = ["a", "b", "c"].map(|detail| board.failed(2, FailureCode::GateFailed, detail));
    assert_eq!(states, [State::Ready, State::Ready, State::Failed]);
    assert_eq!(board.at(4).state, State::Blocked);

    board.asked(ActionKind::Retry, 2).unwrap();
    assert_eq!(board.at(4).state, State::Backlog);
    assert_eq!(board.failed(2, FailureCode::GateFailed, "d"), State::Ready);
    assert_eq!(board.failed(2, FailureCode::GateFailed, "d"), State::Escalated);
}

/// T2 fails a gate that its base fails too, while the integration branch is at `tip`.
fn after_red_base(tip: &str, prepare: impl Fn(&mut Board)) -> Board {
    let mut board = planned(&[&[]]);
    board.asked(ActionKind::Dispatch, 0).unwrap();
    board.started(1);
    prepare(&mut board);
    let failed = CheckFailure {
        red_base_gate: Some("test".into()),
        tip: Some(CommitId(tip.into())),
        ..Failure::new(FailureCode::GateFailed, "It broke").into()
    };
    failures::fail(&mut board, TaskId(2), failed, 3).unwrap();
    assert_eq!(board.at(2).attempts.used, 0);
    board
}

#[test]
fn a_red_base_that_has_been_replaced_since_needs_no_person() {
    assert_eq!(after_red_base("tip", |_| ()).at(2).state, State::Escalated);
    let replace = |board: &mut Board| board.tasks.get_mut(TaskId(2)).unwrap().stack.is_stale = true;
    let mut board = after_red_base("tip", replace);
    assert_eq!(board.at(2).state, State::Ready);
    assert_eq!(board.failed(2, FailureCode::GateFailed, "It broke"), State::Ready);
}

#[test]
fn a_red_stack_needs_a_person_only_once_it_has_passed_together_on_the_current_tip() {
    let check_on_old_tip = |board: &mut Board| {
        let beneath = vec!["T9-1".parse().unwrap()];
        proposed::checked(board, &BaseBranch::USUAL, CommitId("old".into()), beneath.clone()).unwrap();
        board.tasks.get_mut(TaskId(2)).unwrap().stack.on = beneath;
    };
    assert_eq!(after_red_base("old", check_on_old_tip).at(2).state, State::Escalated);
    assert_eq!(after_red_base("new", check_on_old_tip).at(2).state, State::Ready);
}

#[test]
fn the_first_merge_failure_and_a_missing_agent_cost_no_attempt() {
    let mut board = planned(&[&[]]);
    board.asked(ActionKind::Dispatch, 0).unwrap();
    board.failed(2, FailureCode::MergeConflict, "a");
    assert_eq!(board.at(2).attempts.used, 0);
    board.failed(2, FailureCode::MergeConflict, "b");
    assert_eq!(board.failed(2, FailureCode::AgentUnavailable, "c"), State::Failed);
    assert_eq!(board.at(2).attempts.used, 1);
}

#[test]
fn a_cancelled_step_can_be_dropped_and_its_parent_asks_at_the_end() {
    let mut board = planned(&[&[], &[0]]);
    board.asked(ActionKind::Cancel, 2).unwrap();
    assert_eq!(board.next_kinds(&WorkspaceFacts::default())[0], NextKind::Decide);
    board.asked(ActionKind::Unblock, 3).unwrap();
    assert_eq!(board.at(3).state, State::Backlog);

    board.asked(ActionKind::Cancel, 3).unwrap();
    board.done(&Action::decide(EscalationId(1), Disposition::Finish, None)).unwrap();
    assert_eq!(board.at(1).state, State::Done);
}

#[test]
fn steps_inherit_prerequisites_and_cannot_wait_for_their_parent() {
    let mut board = planned(&[&[], &[0]]);
    let steps = ["One", "Two"].map(|title| Step { title: title.into(), detail: None }).to_vec();
    board.done(&Action { steps, ..Action::new(ActionKind::Breakdown, Some(TaskId(3))) }).unwrap();
    assert_eq!(
        [&board.at(4).links.depends_on[..], &board.at(5).links.depends_on[..]],
        [[TaskId(2)], [TaskId(4)]]
    );

    let edit = Some(TaskEdit { depends_on: Some(vec![TaskId(3)]), ..TaskEdit::default() });
    let refusal = board.done(&Action { edit, ..Action::new(ActionKind::Edit, Some(TaskId(5))) }).unwrap_err();
    assert!(refusal.detail.contains("a cycle, T3 → T5 → T3"), "{refusal}");
}

#[test]
fn the_next_action_lists_every_match_in_order() {
    use NextKind::*;
    assert_eq!(board().next_kinds(&WorkspaceFacts::default()), [Start]);
    let mut board = planned(&[&[], &[], &[], &[]]);
    board.asked(ActionKind::Dispatch, 2).unwrap();
    board.failed(2, FailureCode::SetupFailed, "no");
    board.asked(ActionKind::Queue, 3).unwrap();
    board.asked(ActionKind::Dispatch, 4).unwrap();
    let facts = WorkspaceFacts {
        bases: vec![BaseFacts { unlanded: 1, ..BaseFacts::default() }],
        agent_installs: Some(Vec::new()),
        ..WorkspaceFacts::default()
    };
    assert_eq!(board.next_kinds(&facts), [Setup, Retry, Queue, Dispatch, Land, Watch]);
}

#[test]
fn a_large_map_folds_finished_plans_only() {
    let mut board = planned(&[&[][..]; 70]);
    let tasks =
        |board: &Board| board.tasks.all().take(FLOW_TASKS).cloned().map(TaskView::from).collect::<Vec<_>>();
    assert_eq!(MapGraph::of(&tasks(&board), false).nodes.len(), 71);
    board.asked(ActionKind::Cancel, 1).unwrap();
    let folded = MapGraph::of(&tasks(&board), false);
    assert_eq!((folded.nodes, folded.folded_plans, folded.folded_steps), (vec![TaskId(1)], 1, 70));
    assert_eq!(MapGraph::of(&tasks(&board), true).edges.len(), 70);
}

#[test]
fn a_failed_tick_is_shown_unless_the_config_explains_it() {
    let titles = |facts: &WorkspaceFacts| {
        let (next, _) = crate::board::next_action::next_action(&board(), facts);
        next.steps()
            .filter(|step| step.kind == NextKind::Setup)
            .map(|step| step.title.clone())
            .collect::<Vec<_>>()
    };
    let mut facts = WorkspaceFacts { scheduler_error: Some("The disk is full".into()), ..Default::default() };
    assert_eq!(titles(&facts), ["The scheduler cannot go on"]);
    facts.config_error = Some("Unknown key".into());
    assert_eq!(titles(&facts), ["Correct the config"]);
}

#[test]
fn an_answer_is_told_from_a_message_that_looks_like_one() {
    let mut board = planned(&[&[]]);
    board.asked(ActionKind::Dispatch, 0).unwrap();
    board.started(1);
    let run = RunId { task: TaskId(2), number: 1 };
    progress::agent_started(&mut board, run.task, "agent").unwrap();
    let text = Some("Question: are you there?".to_owned());
    board.done(&Action { text, ..Action::new(ActionKind::Message, Some(run.task)) }).unwrap();
    let asked = questions::ask_person(&mut board, run, "Which port?").unwrap();
    board.done(&Action::decide(asked, Disposition::Answer, Some("8080".into()))).unwrap();

    let feedback = board.at(2).next_run.feedback.clone();
    let answers = board.escalations.into_changed();
    assert_eq!(feedback, ["Question: are you there?", "Question: Which port?\nAnswer: 8080"]);
    assert_eq!(Vec::from_iter(answers.iter().filter_map(questions::answer_as_feedback)), feedback[1..]);
}
