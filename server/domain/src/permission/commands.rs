//! The shell commands that need no person where there is no sandbox: the gates' own programs, and reading git.
//!
//! An agent can already run any code by writing it into a test. So this only guards against mistakes, such as
//! `npm publish` under a gate of `npm test`, and not against a hostile agent.

use api::config::Gate;

use crate::paths::program_name;
use crate::word_list::is_listed;

/// These run whatever a later word names, so that word is part of what a gate allows.
const LAUNCHERS: &str = "npm pnpm yarn bun npx bunx corepack deno node cargo go make just uv uvx poetry pdm hatch \
    pipenv python sh bash bundle ruby rails rake php artisan composer dotnet mvn mvnw gradle gradlew mix swift \
    run exec env time";
/// The word after one of these is its value, and not what is launched.
const TAKES_VALUE: &str = "--group --extra --with --project --directory --filter --dir --cwd --prefix -C";
/// Programs that pass only as part of a gate's whole command, since other arguments could do harm.
const EXACT_MATCH_ONLY: &str = "rm mv cp ln chmod kill pkill curl wget ssh scp rsync sudo git docker kubectl find xargs \
    eval export sed awk perl dd tee psql";

fn steps(script: &str) -> impl Iterator<Item = &str> {
    script.split("&&").flat_map(|part| part.split('|')).map(str::trim)
}

fn words(step: &str) -> Vec<&str> {
    step.split(' ').filter(|word| !word.is_empty() && *word != "2>&1").collect()
}

/// No shell syntax can add a command, and no path leads out of the worktree.
fn is_plain(word: &str) -> bool {
    let stays_inside = |part: &str| !part.starts_with(['/', '~']) && part.split('/').all(|name| name != "..");
    word.chars().all(|c| c.is_alphanumeric() || "_-./~^:=,@+*[]'\"".contains(c))
        && word.replace(['\'', '"'], "").split('=').all(stays_inside)
}

/// Splits the start of a step into the words that name its program, and the options and variables among them.
fn program<'a>(words: &[&'a str]) -> (Vec<&'a str>, Vec<&'a str>) {
    let (mut named, mut options) = (Vec::new(), Vec::<&str>::new());
    for (index, &word) in words.iter().enumerate() {
        let is_value = index > 0 && is_listed(TAKES_VALUE, words[index - 1]);
        if is_value || word.contains('=') || (word.starts_with('-') && word != "--test") {
            options.push(word);
            continue;
        }
        named.push(word);
        if !is_listed(LAUNCHERS, program_name(word)) {
            break;
        }
    }
    (named, options)
}

fn is_variant(step: &[&str], gate_step: &[&str]) -> bool {
    let ((named, options), (gates, gate_options)) = (program(step), program(gate_step));
    named == gates
        && named.last().is_some_and(|name| !is_listed(EXACT_MATCH_ONLY, name))
        && !gate_options.contains(&"-c")
        && !gate_options.contains(&"-e")
        && options.iter().all(|option| gate_options.contains(option))
}

fn is_read_only_git(words: &[&str]) -> bool {
    const READS: &str = "status diff log show blame ls-files rev-parse";
    const OPTIONS: &str = "-- -s -p -n --short --stat --oneline --cached --name-only --porcelain";
    let is_harmless = |word: &&str| {
        let word = word.trim_matches(['\'', '"']);
        word.strip_prefix('-').is_none_or(|rest| is_listed(OPTIONS, word) || rest.parse::<u32>().is_ok())
    };
    matches!(words, ["git", verb, rest @ ..] if is_listed(READS, verb) && rest.iter().all(is_harmless))
}

pub(super) fn is_harmless(command: &str, gates: &[Gate]) -> bool {
    let scripts = Vec::from_iter(gates.iter().map(|gate| gate.command.to_string()));
    let gate_steps = Vec::from_iter(scripts.iter().flat_map(|script| steps(script)).map(words));
    let is_harmless = |step: Vec<&str>| {
        let is_own_variable =
            |word: &&str| word.contains('=') && gate_steps.iter().any(|it| it.contains(word));
        let is_known = matches!(step[..], ["cd", _] | ["tail" | "head", ..])
            || is_read_only_git(&step)
            || gate_steps.iter().any(|gate_step| is_variant(&step, gate_step));
        let sets_variables = step.first() == Some(&"export") && gate_steps.contains(&step);
        sets_variables || (is_known && step.iter().all(|word| is_plain(word) || is_own_variable(word)))
    };
    scripts.iter().any(|script| script == command.trim()) || steps(command.trim()).map(words).all(is_harmless)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(command: &str) -> bool {
        let gates = [
            "npm test",
            "node --test test/",
            "rm -rf out && ./check.sh all",
            "cd api && export DB=$SDLC_PORT_DB && uv run --group tests pytest -q",
            "sh -c 'cargo test'",
        ];
        is_harmless(command, &gates.map(|command| Gate::new("gate".into(), command.into())))
    }

    #[test]
    fn a_gates_program_may_have_other_arguments_and_git_may_be_read() {
        for command in [
            "npm test",
            "npm test -- test/cart.js 2>&1 | tail -20",
            "node --test test/one.js",
            "./check.sh fast",
            "cd api && export DB=$SDLC_PORT_DB && uv run pytest tests/test_cart.py::test_total -k 'not slow'",
            "git status --short",
            "git log -5 --oneline",
            "git diff HEAD~1 -- src/a.rs",
        ] {
            assert!(allows(command), "{command}");
        }
    }

    #[test]
    fn anything_else_needs_a_person() {
        for command in [
            "",
            "npm publish",
            "npm test && rm x",
            "npm test > ~/.profile",
            "npm test & rm x",
            "npm test || rm x",
            "npm test --prefix=/other",
            "node -e 1",
            "rm -rf src",
            "uv run python x.py",
            "uv run --with other pytest",
            "sh -c 'cargo publish'",
            "cd .. && npm test",
            "git push",
            "git status; rm x",
            "git status\nrm x",
            "git diff --output=x",
            "git diff /etc/hosts a",
            "git log $(id)",
        ] {
            assert!(!allows(command), "{command}");
        }
    }
}
