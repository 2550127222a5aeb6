//! Which files are read, and which folders may hold a project.

use std::collections::BTreeSet;

use crate::declared::{self, JUSTFILES, MAKEFILES};
use crate::paths::{AUXILIARY, file_name, is_vendored_or_fixture, parent};
use crate::services;
use crate::toolchains::{dotnet, jvm, php, python};
use crate::tree::Tree;

pub(crate) const MAX_WANTED: usize = 80;
/// How far below the root a project of its own is looked for.
const MAX_PROJECT_DEPTH: usize = 2;
const MAX_SETTINGS_DEPTH: usize = 4;

/// Files that make their folder a project.
const MANIFESTS: [&str; 13] = [
    "package.json",
    "pnpm-workspace.yaml",
    "Cargo.toml",
    "go.mod",
    "go.work",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "Pipfile",
    "Gemfile",
    "composer.json",
    "pom.xml",
];
const BESIDE_MANIFESTS: [&str; 7] =
    [".gitignore", ".gitmodules", "Rakefile", "noxfile.py", "tox.toml", "mypy.ini", "CMakeLists.txt"];

/// The kinds of file that are read, those that matter most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    AtRoot,
    Ci,
    Manifest,
    Script,
    Settings,
}

impl Purpose {
    /// Keeps many files of one kind from crowding out the other kinds.
    fn limit(self) -> usize {
        match self {
            Self::AtRoot => MAX_WANTED,
            Self::Ci => 16,
            Self::Manifest => 44,
            Self::Script => 10,
            Self::Settings => 20,
        }
    }
}

/// The files whose text [`detect`](crate::detect) needs: at most 80, the most useful first.
pub fn wanted(paths: &[String]) -> Vec<String> {
    let own = paths.iter().filter(|path| !is_vendored_or_fixture(path));
    let mut wanted: Vec<(Purpose, &String)> = own.filter_map(|path| Some((purpose(path)?, path))).collect();
    wanted.sort_by_key(|&(purpose, path)| {
        let is_likely_check = purpose == Purpose::Ci
            && ["test", "ci.", "main.", "lint", "check", "build."].iter().any(|word| path.contains(word));
        (purpose, !is_likely_check, path.matches('/').count(), path)
    });
    let kinds = wanted.chunk_by(|a, b| a.0 == b.0).flat_map(|kind| kind.iter().take(kind[0].0.limit()));
    kinds.take(MAX_WANTED).map(|(_, path)| (*path).clone()).collect()
}

fn purpose(path: &str) -> Option<Purpose> {
    let (name, folder) = (file_name(path), parent(path));
    let is_compose = name.contains("compose") && (name.ends_with(".yml") || name.ends_with(".yaml"));
    let lists = [&BESIDE_MANIFESTS[..], &MAKEFILES, &JUSTFILES, &php::PHPUNIT_FILES];
    let is_beside = lists.iter().any(|list| list.contains(&name)) || is_compose;
    // These tell which other folders a package reaches into.
    let has_imports =
        name == "tsconfig.json" || name.starts_with("vite.config.") || name.starts_with("vitest.config.");
    let is_manifest = is_manifest(name) || python::is_requirements(path);

    if declared::is_ci_file(path) {
        Some(Purpose::Ci)
    } else if folder.is_empty() && (is_manifest || is_beside) {
        Some(Purpose::AtRoot)
    // Workspace members and .NET projects lie at any depth; for the rest only a project's root counts.
    } else if (is_manifest && is_project_folder(folder))
        || name == "package.json"
        || dotnet::is_solution(path)
        || dotnet::is_project(path)
    {
        Some(Purpose::Manifest)
    } else if declared::script_owner(path).is_some_and(is_project_folder)
        || (is_beside && is_project_folder(folder))
    {
        Some(Purpose::Script).filter(|_| name != "CMakeLists.txt")
    } else {
        let is_settings = services::is_settings(path) && path.matches('/').count() < MAX_SETTINGS_DEPTH;
        (is_settings || (has_imports && !folder.is_empty() && is_project_folder(folder)))
            .then_some(Purpose::Settings)
    }
}

fn is_manifest(name: &str) -> bool {
    MANIFESTS.contains(&name) || name == "requirements.txt" || jvm::GRADLE_FILES.contains(&name)
}

fn is_project_folder(folder: &str) -> bool {
    let is_auxiliary = |name: &str| name.starts_with('.') || AUXILIARY.contains(&name);
    folder.split('/').count() <= MAX_PROJECT_DEPTH && !folder.split('/').any(is_auxiliary)
}

/// The folders that may hold a project of their own, each before those inside it.
pub(crate) fn subfolders(tree: &Tree) -> BTreeSet<&str> {
    let markers =
        tree.paths.iter().filter(|path| is_manifest(file_name(path)) && !is_vendored_or_fixture(path));
    markers
        .map(|path| parent(path))
        .filter(|folder| !folder.is_empty() && is_project_folder(folder))
        .collect()
}
