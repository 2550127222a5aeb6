//! One folder of a commit as a detector sees it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Display;

use serde_json::Value;

use crate::job::{Job, JobStep};
use crate::paths::is_vendored_or_fixture;
use crate::tree::Tree;

/// Every path that goes in or comes out is relative to the folder.
pub(crate) struct Project<'a> {
    tree: &'a Tree,
    prefix: String,
    paths: BTreeSet<&'a str>,
    jobs: &'a [Job],
    warnings: RefCell<Vec<String>>,
    /// What to do about a broken manifest, other than fixing it.
    workaround: &'static str,
}

impl<'a> Project<'a> {
    pub fn new(tree: &'a Tree, folder: &str) -> Self {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let paths = tree.paths.iter().filter_map(|path| path.strip_prefix(&prefix)).collect();
        Self {
            tree,
            prefix,
            paths,
            jobs: &[],
            warnings: RefCell::default(),
            workaround: "add its gates by hand",
        }
    }

    pub fn with_jobs(self, jobs: &'a [Job]) -> Self {
        Self { jobs, ..self }
    }

    /// The whole repository as a project. Warnings recorded on it do not reach this one.
    pub fn root(&self) -> Self {
        Self::new(self.tree, "").with_jobs(self.jobs)
    }

    /// Relative to the root, for which it is empty.
    pub fn folder(&self) -> &str {
        self.prefix.trim_end_matches('/')
    }

    /// The jobs of the whole repository, in order of precedence.
    pub fn jobs(&self) -> &'a [Job] {
        self.jobs
    }

    /// The declared steps that run in this folder, in order of precedence.
    pub fn declared(&self) -> impl Iterator<Item = JobStep<'a>> {
        self.jobs.iter().flat_map(Job::steps_in_context).filter(|found| found.step.folder == self.folder())
    }

    /// Whether some declared step here begins with these words.
    pub fn declares(&self, start: &str) -> bool {
        self.declared().any(|found| found.step.runs(start))
    }

    pub fn with_workaround(self, workaround: &'static str) -> Self {
        Self { workaround, ..self }
    }

    pub fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    pub fn has_any(&self, paths: &[&str]) -> bool {
        paths.iter().any(|path| self.has(path))
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        let start = format!("{folder}/");
        self.paths.range(start.as_str()..).next().is_some_and(|path| path.starts_with(&start))
    }

    pub fn all_files(&self) -> impl Iterator<Item = &'a str> {
        self.paths.iter().copied()
    }

    /// The project's own files, in order.
    pub fn files(&self) -> impl Iterator<Item = &'a str> {
        self.paths.iter().copied().filter(|path| !is_vendored_or_fixture(path))
    }

    /// The files that were read. They are few, however large the project.
    pub fn read_files(&self) -> impl Iterator<Item = &'a str> {
        self.tree.contents.keys().filter_map(|path| path.strip_prefix(&self.prefix))
    }

    /// The text of a file that was read, without a BOM.
    pub fn text(&self, path: &str) -> Option<&'a str> {
        let text = self.tree.contents.get(&format!("{}{path}", self.prefix))?;
        Some(text.trim_start_matches('\u{feff}'))
    }

    /// The trimmed lines of a file, without blank lines and `#` comments.
    pub fn lines(&self, path: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let lines = self.text(path).unwrap_or_default().lines();
        lines.map(|line| line.split('#').next().unwrap_or_default().trim()).filter(|line| !line.is_empty())
    }

    pub fn submodules(&self) -> Vec<&'a str> {
        self.lines(".gitmodules").filter_map(|line| line.strip_prefix("path = ")).collect()
    }

    pub fn mentions(&self, path: &str, word: &str) -> bool {
        self.lines(path).any(|line| line.contains(word))
    }

    pub fn json(&self, path: &str) -> Option<Value> {
        self.parse(path, serde_json::from_str)
    }

    pub fn toml(&self, path: &str) -> Option<Value> {
        self.parse(path, |text| toml::from_str(text).map_err(|error| error.message().to_owned()))
    }

    pub fn yaml(&self, path: &str) -> Option<Value> {
        self.parse(path, serde_saphyr::from_str)
    }

    /// `None` for a manifest that is absent or, with a warning, unusable.
    fn parse<E: Display>(&self, path: &str, parser: impl Fn(&'a str) -> Result<Value, E>) -> Option<Value> {
        if !self.has(path) {
            return None;
        }
        let cause = match self.text(path).map(parser) {
            Some(Ok(manifest @ (Value::Object(_) | Value::Null))) => return Some(manifest),
            Some(Ok(_)) => "it is not a map".to_owned(),
            Some(Err(error)) => error.to_string().lines().next().unwrap_or_default().to_owned(),
            None => {
                self.warn(path, "was not read. Add its gates by hand.");
                return None;
            }
        };
        self.warn_broken(path, &cause);
        None
    }

    pub fn warn_broken(&self, path: &str, cause: &str) {
        self.warn(path, &format!("cannot be parsed ({cause}). Fix it, or {}.", self.workaround));
    }

    /// Records a sentence whose subject is `path`.
    pub fn warn(&self, path: &str, rest: &str) {
        self.warnings.borrow_mut().push(format!("{}{path} {rest}", self.prefix));
    }

    /// Records a sentence whose subject is the project's tests.
    pub fn warn_of_tests(&self, toolchain: &str, rest: &str) {
        let location = if self.prefix.is_empty() { String::new() } else { format!(" in {}", self.prefix) };
        self.warnings.borrow_mut().push(format!("The {toolchain} tests{location} {rest}"));
    }

    /// Warns unless git ignores `output`, since whatever a worktree holds is committed as the agent's work.
    pub fn expect_ignored(&self, output: &str) {
        let applies = |path: &str| {
            path.strip_suffix(".gitignore").is_some_and(|folder| self.prefix.starts_with(folder))
        };
        let mut ignore_files = self.tree.contents.iter().filter(|(path, _)| applies(path));
        if !ignore_files.any(|(_, text)| text.contains(output.trim_start_matches("*."))) {
            self.warn(output, "is not in .gitignore. Add it, or it may be committed with an agent's work.");
        }
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner()
    }
}
