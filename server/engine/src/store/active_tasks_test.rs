//! The kept tasks must be what each transaction would read from the rows.

use api::{State, TaskId};
use domain::Task;
use domain::board::{Board, Lane, WorkspaceState, changes};

use super::{Store, Tx, WorkspaceRow};

async fn store_in(folder: &tempfile::TempDir) -> Store {
    let store = Store::open(&folder.path().join("test.db")).await.unwrap();
    let row = WorkspaceRow { id: "shop".into(), path: "/a".into(), git_dir: "/b".into(), is_removed: false };
    store.add_workspace(&row).await.unwrap();
    store
}

async fn saved(store: &Store, number: u32, title: &str, lane: Lane) -> Tx {
    let mut board = Board::new(WorkspaceState::default(), Vec::new(), 0);
    board.events.note("Changed".to_owned());
    let mut changes = changes::finish(board);
    changes.tasks.push((Task::new(TaskId(number), title, "shop", State::Ready, 0), lane));
    let mut tx = store.write_unsynced("shop").await.unwrap();
    tx.save(changes).unwrap();
    tx
}

fn titles(tx: &Tx) -> Vec<String> {
    tx.active_tasks().unwrap().values().map(|task| task.title.clone()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn they_follow_the_rows_and_an_older_transaction_keeps_its_view() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_in(&folder).await;
    saved(&store, 1, "First", Lane::Active).await.commit().unwrap();
    let older = store.read("shop").await.unwrap();
    assert_eq!(titles(&older), ["First"]);

    saved(&store, 2, "Second", Lane::Active).await.commit().unwrap();
    saved(&store, 1, "First", Lane::Dormant).await.commit().unwrap();

    assert_eq!(titles(&store.read("shop").await.unwrap()), ["Second"]);
    assert_eq!(titles(&older), ["First"]);
    assert_eq!(titles(&store.read("shop").await.unwrap()), ["Second"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_write_that_is_rolled_back_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_in(&folder).await;
    assert_eq!(titles(&saved(&store, 1, "Refused", Lane::Active).await), ["Refused"]);

    saved(&store, 2, "Stored", Lane::Active).await.commit().unwrap();

    assert_eq!(titles(&store.read("shop").await.unwrap()), ["Stored"]);
}
