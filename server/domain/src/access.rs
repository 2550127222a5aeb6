//! Who may do what, and the rules of the PIN.

use api::services::{Caller, Identity};
use api::{Changes, Error, ErrorCode, Result, Timestamp};

pub const UNLOCK_MS: Timestamp = 15 * 60 * 1000;
const TRIES_BEFORE_LOCKOUT: u32 = 5;

/// The settings that cannot weaken a check or change what runs. Every other one is guarded.
const OPEN_SETTINGS: [&str; 9] = [
    "budget",
    "pricing",
    "execution.maxParallelWorkers",
    "execution.maxParallelGates",
    "execution.maxAttempts",
    "execution.runTimeoutSeconds",
    "execution.worktreeRetentionDays",
    "execution.workAhead",
    "execution.waitForPersonSeconds",
];

fn is_reviewer(caller: &Caller) -> bool {
    matches!(caller.identity, Identity::Owner | Identity::Browser { unlocked: true, .. })
}

pub fn may_review(caller: &Caller, in_browser: bool) -> Result<()> {
    let cause = if !in_browser && caller.identity != Identity::Owner {
        "This workspace takes verdicts only from the command line. Run `sdlc review`."
    } else if !is_reviewer(caller) {
        "A verdict needs a reviewer. Unlock with the PIN, or run `sdlc review`."
    } else {
        return Ok(());
    };
    Err(ErrorCode::Forbidden.because(cause))
}

/// Checks that the caller may make a backup, which holds every workspace and the PIN's hash, and is written to
/// any path.
pub fn may_back_up(caller: &Caller) -> Result<()> {
    match caller.identity {
        Identity::Owner => Ok(()),
        Identity::Browser { .. } => {
            Err(ErrorCode::Forbidden.because("Only the owner can. Run `sdlc backup FILE`."))
        }
    }
}

/// Checks that the caller may change the PIN, or the gates, review, risk and agent settings.
pub fn may_change_safeguards(caller: &Caller, pin_exists: bool) -> Result<()> {
    if pin_exists && !is_reviewer(caller) {
        return Err(ErrorCode::Forbidden
            .because("This change needs a reviewer. Unlock with the PIN in Settings first."));
    }
    Ok(())
}

/// Whether the caller is a browser that is not unlocked.
pub fn is_locked(caller: &Caller) -> bool {
    !is_reviewer(caller)
}

/// Checks that a browser says which spec it showed. Others may edit the draft of a protected workspace too.
pub fn require_shown_version(caller: &Caller, is_protected: bool, version: Option<&str>) -> Result<()> {
    if is_protected && caller.identity != Identity::Owner && version.is_none() {
        return Err(Error::bad_request(
            "This workspace is protected. Send the `version` of the spec that you read.",
        ));
    }
    Ok(())
}

/// The PIN to check before this caller changes a protected workspace. `None` for a browser that is already
/// unlocked.
pub fn pin_to_check(caller: &Caller) -> Result<Option<&str>> {
    match (&caller.identity, &caller.pin) {
        (_, Some(pin)) => Ok(Some(pin)),
        (Identity::Browser { unlocked: true, .. }, None) => Ok(None),
        (Identity::Browser { .. }, None) => {
            Err(ErrorCode::PinRequired.because("This workspace is protected. Unlock it with the PIN first."))
        }
        (Identity::Owner, None) => Err(ErrorCode::PinRequired.because(
            "This workspace is protected. Send the PIN as `pin` in the body or as the header X-SDLC-PIN.",
        )),
    }
}

pub fn touches_safeguards(changes: &Changes) -> bool {
    let is_under =
        |key: &str, open: &str| key.strip_prefix(open).is_some_and(|r| r.is_empty() || r.starts_with('.'));
    changes.keys().any(|key| !OPEN_SETTINGS.iter().any(|open| is_under(key, open)))
}

pub fn check_new_pin(pin: &str) -> Result<()> {
    match pin.chars().count() {
        4..=128 => Ok(()),
        _ => Err(Error::bad_request("A PIN has 4 to 128 characters. Choose another.")),
    }
}

/// How long the PIN is refused after this many wrong tries in a row: 30 s, doubling up to an hour.
pub fn lockout_ms(wrong_tries: u32) -> Option<Timestamp> {
    wrong_tries.checked_sub(TRIES_BEFORE_LOCKOUT).map(|beyond| (30_000 << beyond.min(7)).min(3_600_000))
}

pub fn locked_out(remaining_ms: Timestamp) -> Error {
    let seconds = (remaining_ms as u32).div_ceil(1000);
    let detail =
        format!("Too many wrong PINs. Try again in {seconds} seconds, or reset it with `sdlc pin set`.");
    Error { retry_after_seconds: Some(seconds), ..ErrorCode::LockedOut.because(detail) }
}

pub fn wrong_pin(wrong_tries: u32) -> Error {
    lockout_ms(wrong_tries).map(locked_out).unwrap_or_else(|| {
        let left = api::text::count((TRIES_BEFORE_LOCKOUT - wrong_tries) as usize, "attempt");
        ErrorCode::WrongPin.because(format!("That PIN is wrong. {left} left before a lockout."))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lockout_starts_at_five_and_grows_to_an_hour() {
        let seconds = [4, 5, 6, 7, 500].map(|tries| lockout_ms(tries).map(|ms| ms / 1000));
        assert_eq!(seconds, [None, Some(30), Some(60), Some(120), Some(3600)]);
    }

    #[test]
    fn a_whole_section_is_guarded_when_any_of_it_is() {
        let guarded = |key: &str| touches_safeguards(&Changes::from([(key.to_owned(), 1.into())]));
        assert!(guarded("execution") && guarded("execution.permissions") && guarded("setup"));
        assert!(!guarded("budget.taskUsd") && !guarded("execution.maxAttempts"));
    }
}
