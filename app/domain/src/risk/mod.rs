//! How risky a change is, read from its diff, with reasons that a person can check.

use crate::api::{FileChange, FileStatus};
use crate::config::Config;
use crate::paths::{PathSet, file_name};
use crate::{Risk, text};

/// One file of a change, with the lines that it adds and removes.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    pub change: FileChange,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// For a file that [`needs_whole_text`]: all of it, before and after.
    pub whole_text: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    pub risk: Risk,
    pub reasons: Vec<String>,
}

const SENSITIVE_WORDS: &[&str] = &[
    "auth",
    "authn",
    "authz",
    "oauth",
    "authentication",
    "authorization",
    "secret",
    "secrets",
    "credentials",
    "crypto",
    "payment",
    "payments",
];
const SENSITIVE_PATHS: &[&str] =
    &["**/.env", "**/*.pem", ".github/workflows", ".gitlab-ci.yml", ".circleci", ".ci", "Jenkinsfile"];
const MANIFESTS: &[&str] = &[
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
    "bun.lockb",
    "Cargo.toml",
    "go.mod",
    "go.sum",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "Pipfile",
    "pom.xml",
    "Gemfile",
    "composer.json",
    "packages.lock.json",
    "Directory.Packages.props",
    "libs.versions.toml",
];
const MANIFEST_ENDINGS: &[&str] = &[".lock", ".gradle", ".gradle.kts", ".gemspec", ".csproj", ".fsproj"];
const PROSE_AND_ART: &[&str] =
    &["md", "mdx", "txt", "rst", "adoc", "png", "jpg", "jpeg", "gif", "webp", "ico", "svg", "pdf", "csv"];
const TEST_WORDS: &[&str] = &["test", "tests", "spec", "specs", "e2e", "end2end", "testdata"];
const TEST_OPENINGS: &[&str] = &[
    "#[test]",
    "#[tokio::test",
    "def test_",
    "async def test_",
    "func Test",
    "it(",
    "test(",
    "it '",
    "it \"",
    "@Test",
    "[Fact",
    "[Test",
    "public function test",
];
const SKIP_MARKS: &[&str] = &[
    "#[ignore",
    "it.skip",
    "test.skip",
    "describe.skip",
    ".only(",
    "skip: true",
    "mark.skip",
    "mark.xfail",
    "pytest.skip(",
    "@unittest.skip",
    "t.Skip",
    "@Disabled",
    "@Ignore",
    "markTestSkipped",
    "Skip = ",
];
/// A word in a gate's command, and a file that this program takes its orders from.
const RUNNER_FILES: &[(&str, &str)] = &[
    ("make", "Makefile"),
    ("make", "makefile"),
    ("make", "GNUmakefile"),
    ("just", "justfile"),
    ("just", "Justfile"),
    ("rake", "Rakefile"),
    ("tox", "tox.ini"),
    ("pytest", "pytest.ini"),
];

/// Manifests hold the scripts that gates run, and Rust files hold their own tests.
pub fn needs_whole_text(path: &str) -> bool {
    matches!(file_name(path), "package.json" | "composer.json") || path.ends_with(".rs")
}

pub fn assess(files: &[ChangedFile], config: &Config, declared: Option<Risk>) -> Assessment {
    let mut found = Vec::new();
    let mut note = |risk, what: &str, matches: &dyn Fn(&ChangedFile) -> bool| {
        let paths: Vec<_> = files.iter().filter(|file| matches(file)).map(|file| &file.change.path).collect();
        if !paths.is_empty() {
            found.push((risk, format!("{what}: {}", text::list(paths))));
        }
    };
    let is_sensitive = sensitivity(config);
    note(Risk::R4, "Touches sensitive paths", &|file| file.paths().any(&is_sensitive));
    note(Risk::R4, "Changes what a gate runs", &|file| file.steers_a_gate(config));
    note(Risk::R4, "Adds conflict markers", &ChangedFile::adds_conflict_markers);
    note(Risk::R3, "Deletes tests", &ChangedFile::deletes_tests);
    note(Risk::R3, "Skips tests", &ChangedFile::skips_tests);
    note(Risk::R3, "Touches migrations", &|file| file.paths().any(is_migration));
    note(Risk::R3, "Touches dependency manifests or lock files", &|file| file.paths().any(is_manifest));
    if !files.iter().any(ChangedFile::changes_tests) {
        note(Risk::R2, "Changes source with no test change", &|file| file.paths().any(is_source));
    }

    let lines = lines_changed(files) as usize;
    for (amount, noun, [for_r3, for_r2]) in [(lines, "line", [400, 100]), (files.len(), "file", [15, 5])] {
        if let Some((risk, limit)) =
            [(Risk::R3, for_r3), (Risk::R2, for_r2)].iter().find(|row| amount > row.1)
        {
            found.push((*risk, format!("Changes {}, over {limit}", text::count(amount, noun))));
        }
    }
    found.extend(declared.filter(|&risk| risk > Risk::R1).map(|risk| (risk, format!("Declared {risk}"))));
    if found.is_empty() {
        let (lines, files) = (text::count(lines, "line"), text::count(files.len(), "file"));
        found.push((Risk::R1, format!("Changes {lines} in {files}, and no source without its tests")));
    }
    found.sort_by_key(|(risk, _)| std::cmp::Reverse(*risk));
    Assessment { risk: found[0].0, reasons: found.into_iter().map(|(_, reason)| reason).collect() }
}

pub fn lines_changed(files: &[ChangedFile]) -> u64 {
    files.iter().map(|file| file.change.added + file.change.removed).sum()
}

/// Whether `command` takes its orders from the file at `path`.
pub(crate) fn is_run_by(command: &crate::config::Command, path: &str) -> bool {
    let argv = command.argv();
    names_script(&argv.iter().flat_map(|word| shell_words(word)).collect::<Vec<_>>(), path)
}

fn sensitivity(config: &Config) -> impl Fn(&str) -> bool {
    let own = config.risk.sensitive_paths.as_deref();
    let (listed, by_word) = (own.map_or_else(|| PathSet::new(SENSITIVE_PATHS), PathSet::new), own.is_none());
    move |path| {
        path.starts_with(".sdlc/")
            || listed.as_ref().map_or(true, |listed| listed.contains(path))
            || (by_word && has_word(path, SENSITIVE_WORDS))
    }
}

impl ChangedFile {
    /// A rename touches both of its names.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.change.path.as_str()).chain(self.change.old_path.as_deref())
    }

    fn steers_a_gate(&self, config: &Config) -> bool {
        config.commands().any(|command| {
            let argv = command.argv();
            let words: Vec<_> =
                argv.iter().map(String::as_str).chain(argv.iter().flat_map(|a| shell_words(a))).collect();
            self.paths().any(|path| names_script(&words, path)) || self.changes_script_run_by(&words)
        })
    }

    /// Scripts call each other, so any that changes or goes counts, as does a new `pre` or `post` hook.
    fn changes_script_run_by(&self, words: &[&str]) -> bool {
        let runners: &[&str] = match file_name(&self.change.path) {
            "package.json" => &["npm", "pnpm", "yarn", "bun", "turbo"],
            "composer.json" => &["composer"],
            _ => return false,
        };
        let Some((before, after)) = &self.whole_text else { return false };
        let [before, after] = [before, after].map(|text| {
            let manifest: serde_json::Value =
                serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
            manifest["scripts"].as_object().cloned().unwrap_or_default()
        });
        let is_hook = |name: &String| name.starts_with("pre") || name.starts_with("post");
        let is_run = |name: &String| is_hook(name) || words.contains(&name.as_str());
        words.iter().any(|word| runners.contains(word))
            && (before.iter().any(|(name, script)| after.get(name) != Some(script))
                || after.keys().any(|name| is_run(name) && !before.contains_key(name)))
    }

    /// What an agent's half-done merge or rebase leaves. A fixture or a guide may mean them, so a person decides.
    fn adds_conflict_markers(&self) -> bool {
        ["<<<<<<< ", ">>>>>>> "].iter().all(|marker| self.added.iter().any(|line| line.starts_with(marker)))
    }

    fn holds_tests(&self) -> bool {
        self.paths().any(is_test) || self.change.path.ends_with(".rs")
    }

    fn changes_tests(&self) -> bool {
        fn inline_tests(text: &str) -> Option<&str> {
            Some(text.split_once("#[cfg(test)]")?.1)
        }
        is_test(&self.change.path)
            || self.holds_tests() && count_tests(&self.added) > 0
            || self
                .whole_text
                .as_ref()
                .is_some_and(|(before, after)| inline_tests(before) != inline_tests(after))
    }

    fn deletes_tests(&self) -> bool {
        let FileChange { path, old_path, status, .. } = &self.change;
        (*status == FileStatus::Deleted && is_test(path))
            || (old_path.as_deref().is_some_and(is_test) && !is_test(path))
            || (self.holds_tests() && count_tests(&self.removed) > count_tests(&self.added))
    }

    fn skips_tests(&self) -> bool {
        let is_skip = |line: &&String| {
            SKIP_MARKS.iter().any(|mark| line.contains(mark))
                || ["xit(", "xit ", "xdescribe("].iter().any(|mark| line.trim_start().starts_with(mark))
        };
        self.holds_tests()
            && self.added.iter().filter(is_skip).count() > self.removed.iter().filter(is_skip).count()
    }
}

fn shell_words(script: &str) -> impl Iterator<Item = &str> {
    script.split(|c: char| c.is_whitespace() || ";&|()<>'\"=".contains(c)).filter(|word| !word.is_empty())
}

fn names_script(words: &[&str], path: &str) -> bool {
    // After `cd dir`, a command names a script by the end of its path.
    let names = |word: &str| path == word || (words.contains(&"cd") && path.ends_with(&format!("/{word}")));
    words.iter().any(|word| {
        let orders = |(runner, file): &(&str, &str)| *runner == file_name(word) && names(file);
        (names(word.trim_start_matches("./")) && !is_prose_or_art(path)) || RUNNER_FILES.iter().any(orders)
    })
}

fn count_tests(lines: &[String]) -> usize {
    lines
        .iter()
        .filter(|line| TEST_OPENINGS.iter().any(|opening| line.trim_start().starts_with(opening)))
        .count()
}

/// Words end at punctuation and where camelCase turns, so `AuthGuard` has `auth` and `author` does not.
fn has_word(path: &str, wanted: &[&str]) -> bool {
    let mut spaced = String::new();
    let mut after_lowercase = false;
    for c in path.chars() {
        if after_lowercase && c.is_uppercase() {
            spaced.push(' ');
        }
        after_lowercase = c.is_lowercase();
        spaced.push(c.to_ascii_lowercase());
    }
    spaced.split(|c: char| !c.is_alphabetic()).any(|word| wanted.contains(&word))
}

fn is_prose_or_art(path: &str) -> bool {
    let name = file_name(path);
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    name != "CMakeLists.txt"
        && (extension.is_some_and(|extension| PROSE_AND_ART.contains(&extension.as_str()))
            || matches!(name, "README" | "LICENSE" | "NOTICE" | "CHANGELOG" | ".gitignore"))
}

pub(crate) fn is_test(path: &str) -> bool {
    let is_in_tests = path.split('/').any(|part| matches!(part, "test" | "tests"));
    is_in_tests || (has_word(path, TEST_WORDS) && !is_prose_or_art(path))
}

fn is_source(path: &str) -> bool {
    !is_prose_or_art(path) && !is_test(path) && !is_manifest(path)
}

fn is_migration(path: &str) -> bool {
    path.split('/')
        .any(|part| matches!(&*part.to_lowercase(), "migrations" | "migration" | "migrate" | "alembic"))
}

pub(crate) fn is_manifest(path: &str) -> bool {
    let name = file_name(path);
    MANIFESTS.contains(&name)
        || MANIFEST_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || (name.starts_with("requirements") && name.ends_with(".txt"))
}

#[cfg(test)]
pub(crate) mod tests;
