//! A worker's identity in Temporal, `NAME/SLOTS/SANDBOX`, from which the server learns what the worker offers.

use api::Worker;

pub(super) fn format(name: &str, slots: usize, is_sandboxed: bool) -> String {
    format!("{name}/{slots}/{}", if is_sandboxed { "sandboxed" } else { "open" })
}

pub(super) fn name(identity: &str) -> &str {
    identity.rsplitn(3, '/').last().unwrap_or(identity)
}

pub(super) fn parse(queue: &str, identity: &str, active: u32) -> Option<Worker> {
    let [mode, slots, name] = *identity.rsplitn(3, '/').collect::<Vec<_>>() else { return None };
    let (name, queue) = (name.to_owned(), queue.to_owned());
    Some(Worker { name, queue, slots: slots.parse().ok()?, active, sandboxed: mode == "sandboxed" })
}
