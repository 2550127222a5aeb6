//! Which checks need the gates, and which gates those are.

use api::config::{Config, Gate};

use crate::acceptance::gate_applies;
use crate::risk::Change;
use crate::word_list::is_listed;

const TEST_WORDS: &str = "*test* spec specs rspec jest mocha ava tap bats phpunit tox nox cov coverage";
/// A gate with these words and none of those above only reads the code.
const LINT_WORDS: &str = "*lint* fmt *fmt format formatting prettier black ruff flake8 biome clippy vet rubocop \
    style types typecheck typing mypy pyright phpstan shellcheck spelling audit";

/// What one check showed.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// `log` is that of the last gate, if any ran.
    Passed {
        log: Option<String>,
    },
    Failed {
        tests: Vec<String>,
        log: Option<String>,
    },
    NotMade(Reason),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    SwitchedOff,
    NoTestChanged,
    NoSourceChanged,
    InlineTests,
    NoTestGate,
    SetupFailed,
    RedBase,
}

pub struct Plan {
    /// The gates that run tests, and those that may build what the tests need.
    pub gates: Vec<Gate>,
    /// Each answer that is known without running them.
    pub old_tests: Option<Answer>,
    pub new_tests: Option<Answer>,
}

impl Plan {
    pub fn of(change: &Change, config: &Config) -> Self {
        let changed = Vec::from_iter(change.paths());
        let mut gates = config.gates.clone();
        gates.retain(|gate| may_run_tests(gate) && gate_applies(gate, &changed));
        let has_test_files = !change.test_paths().is_empty();
        let obstacle = match () {
            () if !config.review.proof => Some(Reason::SwitchedOff),
            () if !has_test_files && !change.has_inline_tests() => Some(Reason::NoTestChanged),
            () if gates.is_empty() => Some(Reason::NoTestGate),
            () if change.source_paths().is_empty() => Some(Reason::NoSourceChanged),
            () if !has_test_files => Some(Reason::InlineTests),

            () => None,
        };
        let new_tests = obstacle.map(Answer::NotMade);
        let old_tests = match () {
            () if obstacle.is_some() => new_tests.clone(),
            () if !change.only_adds_inline_tests() => Some(Answer::NotMade(Reason::InlineTests)),
            () if change.leaves_old_tests_alone() => Some(Answer::Passed { log: None }),
            () => None,
        };
        Self { gates, old_tests, new_tests }
    }
}

/// A linter may fail on a tree that mixes two versions, and that would say nothing about the tests.
fn may_run_tests(gate: &Gate) -> bool {
    let text = format!("{} {}", gate.name, gate.command).to_lowercase();
    let has_any =
        |list, text: &str| text.split(|c: char| !c.is_alphanumeric()).any(|word| is_listed(list, word));
    // A linter's command often names the folder of tests, so the gate's own name counts first.
    let name = gate.name.to_lowercase();
    has_any(TEST_WORDS, &name)
        || !has_any(LINT_WORDS, &name) && (has_any(TEST_WORDS, &text) || !has_any(LINT_WORDS, &text))
}

impl Reason {
    /// The check had nothing to find out, as opposed to a question that it could not answer.
    pub(super) fn is_skip(self) -> bool {
        matches!(self, Self::SwitchedOff | Self::NoTestChanged | Self::NoSourceChanged)
    }

    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::SwitchedOff => "`review.proof` is off",
            Self::NoTestChanged => "it changes no tests",
            Self::NoSourceChanged => "it changes no source",
            Self::InlineTests => "its tests are inside source files",
            Self::NoTestGate => "no gate runs tests on these files",
            Self::SetupFailed => "setup fails on that mix of old and new files",
            Self::RedBase => "the base fails its own tests",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gate_runs_tests_unless_it_is_plainly_a_linter() {
        let runs_tests = |name: &str, command: &str| may_run_tests(&Gate::new(name.into(), command.into()));
        assert!(runs_tests("check", "make check") && runs_tests("build", "npm run build"));
        assert!(runs_tests("ci", "npm run lint && npm test") && runs_tests("lint-and-test", "make"));
        assert!(!runs_tests("lint", "ruff check src tests") && !runs_tests("check", "cargo clippy"));
    }
}
