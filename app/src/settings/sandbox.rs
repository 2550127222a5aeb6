//! The description of the sandbox, which Flow shows too.

pub(crate) fn sandbox_effect(is_on: bool) -> &'static str {
    if is_on {
        "Agents and gates write only their worktree and caches"
    } else {
        "Agents and gates run as you"
    }
}
