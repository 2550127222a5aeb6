//! Work that an agent did and that its run's commit cannot hold, such as ignored files and edits in submodules.

use std::collections::{BTreeSet, HashSet};

use api::{LeftOut, LeftOutKind, Risk, text};

use crate::caches;
use crate::paths::{file_name, parent};
use crate::risk::{self, Assessment};
use crate::too_many_files::{KEPT_IN, MAX_NEW_FILES};
use crate::word_list::is_listed;

/// What tools write while tests and builds run.
const BY_PRODUCTS: &str =
    "log pid lock sock tmp bak orig swp cache map tsbuildinfo lcov info out xml d db-journal";
/// These are code in one project, and a compiler's output in another.
const OFTEN_COMPILED: &str = "c cjs cpp css js mjs";
const COMPILED_FROM: &str = "ts tsx mts cts jsx scss pyx coffee vue svelte";
/// Beside a manifest these hold a build or a report. Elsewhere, as in `src/build`, they may hold source.
const OUTPUT: &str =
    "_build build coverage dist htmlcov out public site staticfiles storage tmp log logs test-results";

/// Whether an ignored folder is worth looking into.
pub fn may_hold_work(dir: &str) -> bool {
    let dir = dir.trim_end_matches('/');
    let name = file_name(dir);
    !((name.starts_with('.') && name != ".github")
        || name == "__pycache__"
        || caches::is_cache(&format!("{dir}/")))
}

fn stem_and_ending(path: &str) -> (&str, &str) {
    let name = file_name(path);
    (name.split('.').next().unwrap_or(name), name.rsplit_once('.').map_or("", |(_, ending)| ending))
}

/// Of the text files that an agent wrote, those that may be its own work and not a tool's output.
pub fn handwritten(written: Vec<String>, tracked: &[&str]) -> Vec<String> {
    let projects: HashSet<_> =
        tracked.iter().filter(|path| risk::is_manifest(path)).map(|path| parent(path)).chain([""]).collect();
    let is_dotnet = tracked.iter().any(|path| path.ends_with("proj"));
    let is_output = |dir: &str| {
        let name = file_name(dir);
        (is_listed(OUTPUT, name) || (is_dotnet && name == "bin")) && projects.contains(parent(dir))
    };
    let all = tracked.iter().copied().chain(written.iter().map(String::as_str)).map(stem_and_ending);
    let compiled: HashSet<_> =
        all.filter(|(_, ending)| is_listed(COMPILED_FROM, ending)).map(|(stem, _)| stem).collect();
    let is_work = |path: &&String| {
        let (stem, ending) = stem_and_ending(path);
        let is_among_sources = path.split('/').any(|part| part == "src") && ending != "c";
        let is_compiled = is_listed(OFTEN_COMPILED, ending) && compiled.contains(stem) && !is_among_sources;
        let is_a_tools = stem.is_empty()
            || is_listed(BY_PRODUCTS, ending)
            || ["-lock.json", "-lock.yaml", ".d.ts", ".d.mts", ".d.cts", "coverage.json"]
                .iter()
                .any(|it| path.ends_with(it));
        // Git lists the files of a cache one by one if that has a `.gitignore` of its own, as pytest's does.
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        !(is_a_tools || is_compiled || folders.any(|dir| is_output(dir) || !may_hold_work(dir)))
    };
    let mut work: Vec<_> = written.iter().filter(is_work).cloned().collect();
    work.sort();
    work
}

/// The warning that is shown on the run, and given to the next run's agent.
pub fn warning(left_out: &LeftOut) -> String {
    let (paths, saved) = (text::list(&left_out.paths), place(left_out));
    match left_out.kind {
        LeftOutKind::Ignored => format!(
            "Git ignores {paths}, so the change lacks what the agent wrote there. It is saved in \
             {saved}. To include such a file, use `git add --force` or edit .gitignore."
        ),
        LeftOutKind::Service => format!(
            "The change lacks {paths}, in a folder that a service made. That is saved in {saved}. A \
             service should keep its files in $SDLC_SERVICE_DIR."
        ),
        LeftOutKind::Stash => format!(
            "The agent left its edits to {paths} in a stash, so the change lacks them. They are saved in {saved}."
        ),
        LeftOutKind::TooMany => format!(
            "A change may add at most {MAX_NEW_FILES} files, so it lacks the new files in {paths}. They are saved in \
             {saved}. If they are dependencies or build output, add their folder to .gitignore."
        ),
        LeftOutKind::Submodule => format!(
            "The edits in the submodule {paths} are not part of the change, since it is another repository. Its \
             files are saved in {saved}."
        ),
    }
}

fn place(left_out: &LeftOut) -> String {
    let in_folder = || format!("`{KEPT_IN}` in the run's folder");
    left_out.saved.as_ref().map_or_else(in_folder, |commit| format!("the commit {}", commit.short()))
}

/// Raises the risk, so that a reviewer learns that part of the work will not merge. `left_out` covers all the
/// task's runs, and `changed` are the paths of its latest change.
pub fn raise_risk<'a>(
    assessment: &mut Assessment,
    left_out: impl Iterator<Item = &'a LeftOut>,
    changed: &BTreeSet<String>,
) {
    let mut named = HashSet::new();
    for part in left_out {
        let (risk, what) = match part.kind {
            LeftOutKind::Ignored => (Risk::R2, "Leaves out files that git ignores"),
            LeftOutKind::Service => (Risk::R2, "Leaves out files in a service's folder"),
            LeftOutKind::Submodule => (Risk::R4, "Leaves out edits in a submodule"),
            LeftOutKind::Stash => (Risk::R2, "Leaves out stashed edits"),
            LeftOutKind::TooMany => (Risk::R4, "Leaves out folders with too many new files"),
        };
        let is_missing = |path: &&String| part.kind == LeftOutKind::Submodule || !changed.contains(*path);
        let missing = Vec::from_iter(part.paths.iter().filter(is_missing));
        if !missing.is_empty() && named.insert(missing.clone()) {
            assessment.raise(risk, format!("{what}: {} (saved in {})", text::list(missing), place(part)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn source_in_an_ignored_folder_is_work_and_a_build_is_not() {
        let tracked = ["package.json", "web/package.json", "web/src/app.ts", "src/parse.ts"];
        let work = [
            "bin/deploy.sh",
            "data/cities.csv",
            "web/src/build/plan.ts",
            "web/src/lib/en.json",
            "web/src/lib/parse.js",
        ];
        let output = [
            ".env",
            ".pytest_cache/README.md",
            "coverage/prettify.js",
            "lib/parse.d.ts",
            "lib/parse.js",
            "package-lock.json",
            "tests/run.log",
            "web/dist/main.js",
        ];
        let written = work.iter().chain(&output).map(|&path| path.to_owned()).collect();
        assert_eq!(handwritten(written, &tracked), work);
    }
}
