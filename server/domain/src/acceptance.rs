//! Whether a change may merge. The diff and the gates decide; what the agent says plays no part.

use std::collections::BTreeSet;

use api::config::{AutoAccept, Gate};
use api::{Failure, FailureCode, GateResult, GateStatus, Risk, Run, text};

use crate::Task;
use crate::paths::PathSet;
use crate::risk::{self, Assessment, ChangedFile};

/// Whether a run that left no change has given an answer. A silent agent has not, nor one whose edits were left out.
pub fn found_nothing_to_change(task: &Task, run: &Run, files: &[ChangedFile]) -> bool {
    let has_answered = run.written_by.is_some() || (run.summary.is_some() && run.left_out.is_empty());
    files.is_empty() && has_answered && !task.kind.is_system() && task.candidates.is_empty()
}

/// What is wrong with a change before any gate has run.
pub fn inspect(task: &Task, files: &[ChangedFile]) -> Option<Failure> {
    // A sync may be empty, if every conflict was resolved in favour of the existing code.
    if files.is_empty() && task.kind.sync_commit().is_none() {
        return Some(Failure::new(FailureCode::NoChanges, "The agent finished without changing any file."));
    }
    let outside = outside_paths(task, files);
    if !outside.is_empty() && !task.scope.is_guessed() {
        let detail = format!(
            "The change leaves {}: it touches {}.",
            text::list(task.scope.paths()),
            text::list(&outside)
        );
        return Some(Failure::new(FailureCode::ScopeViolation, detail));
    }
    let is_marker = |line: &str| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ");
    let marked = files.iter().filter(|file| file.added().any(is_marker)).map(|file| &file.change.path);
    let marked: Vec<_> = marked.filter(|path| task.next_run.conflicts.contains(path)).collect();
    (!marked.is_empty()).then(|| {
        Failure::new(
            FailureCode::ConflictMarkers,
            format!("Conflict markers are left in {}.", text::list(marked)),
        )
    })
}

/// The files that a change touches beyond the task's `paths`.
pub fn outside_paths(task: &Task, files: &[ChangedFile]) -> Vec<String> {
    let Some(scope) = PathSet::new(task.scope.paths()).ok().filter(|_| !task.scope.paths().is_empty()) else {
        return Vec::new();
    };
    files
        .iter()
        .flat_map(ChangedFile::paths)
        .filter(|path| !scope.contains(path))
        .map(str::to_owned)
        .collect()
}

/// Whether the gate must run on a change to these files.
pub fn gate_applies(gate: &Gate, changed: &[String]) -> bool {
    let is_touched = |paths: PathSet| changed.iter().any(|path| paths.contains(path));
    gate.paths.is_empty() || PathSet::new(&gate.paths).map_or(true, is_touched)
}

/// Whether a gate made edits that could be why it passed. `changed` are the paths of the change.
pub fn has_dropped_code(gates: &[GateResult], changed: &BTreeSet<String>) -> bool {
    gates
        .iter()
        .flat_map(|gate| &gate.dropped_edits)
        .any(|path| changed.contains(path) || !risk::is_docs(path))
}

/// The files that a gate rewrites only with this change, such as snapshots or generated code, will not merge that way.
pub fn raise_risk_for_dropped_edits(
    assessment: &mut Assessment,
    gates: &[GateResult],
    on_base: &[GateResult],
    changed: &BTreeSet<String>,
) {
    let is_edited_anyway = |path: &String| on_base.iter().any(|gate| gate.dropped_edits.contains(path));
    for GateResult { gate, dropped_edits, .. } in gates {
        let (own, mut others): (Vec<_>, Vec<_>) =
            dropped_edits.iter().partition(|path| changed.contains(*path));
        others.retain(|path| risk::is_test(path) || !(risk::is_docs(path) || is_edited_anyway(path)));
        for (what, paths) in [("rewrote other files", others), ("deleted files of the change", own)] {
            if !paths.is_empty() {
                assessment
                    .raise(Risk::R2, format!("The {gate} gate {what} as it ran: {}", text::list(paths)));
            }
        }
    }
}

pub fn dropped_edits_warning(GateResult { gate, dropped_edits, .. }: &GateResult) -> Option<String> {
    let files = Some(text::list(dropped_edits)).filter(|files| !files.is_empty())?;
    Some(format!("The {gate} gate edited {files}. Those edits were dropped."))
}

/// Why a change that failed no gate needs a reviewer, or `None` when it may merge now.
pub fn review_reason(risk: Risk, gates: &[GateResult], policy: AutoAccept) -> Option<String> {
    if !gates.iter().any(|gate| gate.status == GateStatus::Pass) {
        Some("no gate checked it".to_owned())
    } else if merges_unreviewed(risk, policy) {
        None
    } else if policy == AutoAccept::None {
        Some("every change is reviewed here".to_owned())
    } else {
        Some(format!("it is {risk}, and only work up to {policy} merges unreviewed"))
    }
}

fn merges_unreviewed(risk: Risk, policy: AutoAccept) -> bool {
    match policy {
        AutoAccept::None => false,
        AutoAccept::R1 => risk <= Risk::R1,
        AutoAccept::R2 => risk <= Risk::R2,
        AutoAccept::R3 => risk <= Risk::R3,
    }
}

/// Whether a repair ended in the same failure as before. Timings are ignored, since they differ on every run.
pub(crate) fn is_same_failure(earlier: &Failure, later: &Failure) -> bool {
    fn words(failure: &Failure) -> impl Iterator<Item = &str> {
        let is_timing = |word: &str| {
            let word = word.trim_matches(|c: char| !c.is_alphanumeric());
            let number = word.trim_end_matches(['m', 'µ', 'n', 's']);
            let is_number =
                !number.is_empty() && number.chars().all(|c| c.is_ascii_digit() || ".:".contains(c));
            is_number && (number != word || number.contains(['.', ':']))
        };
        let evidence = failure.evidence.as_deref().unwrap_or_default();
        failure
            .detail
            .split_whitespace()
            .chain(evidence.split_whitespace())
            .filter(move |word| !is_timing(word))
    }
    earlier.code == later.code && earlier.profile == later.profile && words(earlier).eq(words(later))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::risk::tests::edit;
    use crate::task::{NextRun, Scope};
    use crate::testing::task;

    #[test]
    fn a_rename_out_of_scope_is_a_violation() {
        let task = Task { scope: Scope::Required(vec!["docs".into()]), ..task() };
        let mut renamed = edit("docs/a.md", "", "");
        assert_eq!(inspect(&task, &[renamed.clone()]), None);
        renamed.change.old_path = Some("src/a.md".into());
        assert_eq!(
            inspect(&task, &[renamed]).unwrap().detail,
            "The change leaves docs: it touches src/a.md."
        );
    }

    #[test]
    fn markers_fail_only_in_files_that_conflicted() {
        let files = [edit("a.md", "", "<<<<<<< ours")];
        assert_eq!(inspect(&task(), &files), None);
        let task =
            Task { next_run: NextRun { conflicts: vec!["a.md".into()], ..NextRun::default() }, ..task() };
        assert_eq!(inspect(&task, &files).unwrap().code, FailureCode::ConflictMarkers);
    }

    #[test]
    fn r4_and_ungated_work_never_merge_unreviewed() {
        let passed = [GateResult::cached_pass("test".into())];
        assert_eq!(review_reason(Risk::R3, &passed, AutoAccept::R3), None);
        for &policy in AutoAccept::ALL {
            assert!(review_reason(Risk::R4, &passed, policy).is_some());
            assert!(review_reason(Risk::R1, &[], policy).is_some());
        }
    }

    #[test]
    fn timings_do_not_make_a_failure_new_but_values_do() {
        let failed = |output: &str| Failure::new(FailureCode::GateFailed, "").with_evidence(output.into());
        assert!(is_same_failure(&failed("got 1 (12ms) in 0.52"), &failed("got 1 (9ms) in 1.07")));
        assert!(!is_same_failure(&failed("got 1"), &failed("got 2")));
    }
}
