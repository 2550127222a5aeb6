//! Fetches a task's detail and keeps it current.

use api::{TaskDetail, TaskId};

use crate::load::{Loaded, load};
use crate::navigation::Navigation;
use crate::preloaded::Preloaded;
use crate::server_fns;
use crate::snapshot::Snapshot;

/// Follows the task for as long as the calling view lives.
pub(crate) fn load_task(id: TaskId) -> Loaded<TaskDetail> {
    let (snapshot, nav) = (Snapshot::current(), Navigation::current());
    load(Preloaded::task(id), move || {
        snapshot.track_events();
        server_fns::task(nav.workspace(), id)
    })
}
