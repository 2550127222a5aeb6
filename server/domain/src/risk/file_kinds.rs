//! What kind of file a path names: sensitive, a test, a manifest, a migration, prose or source.

use api::config::Config;

use crate::paths::{PathSet, file_name};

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

const TEST_WORDS: &[&str] = &["test", "tests", "spec", "specs", "e2e", "end2end", "testdata"];

const SENSITIVE_PATHS: &[&str] =
    &["**/.env", "**/*.pem", ".github/workflows", ".gitlab-ci.yml", ".circleci", ".ci", "Jenkinsfile"];
const PROSE_AND_ART: &[&str] =
    &["md", "mdx", "txt", "rst", "adoc", "png", "jpg", "jpeg", "gif", "webp", "ico", "svg", "pdf", "csv"];

pub(super) fn sensitivity(config: &Config) -> impl Fn(&str) -> bool {
    let own = config.risk.sensitive_paths.as_deref();
    let (listed, by_word) = (own.map_or_else(|| PathSet::new(SENSITIVE_PATHS), PathSet::new), own.is_none());
    move |path| {
        path.starts_with(".sdlc/")
            || listed.as_ref().map_or(true, |listed| listed.contains(path))
            || (by_word && has_word(path, SENSITIVE_WORDS))
    }
}

pub(super) fn is_prose_or_art(path: &str) -> bool {
    let name = file_name(path);
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    name != "CMakeLists.txt"
        && (extension.is_some_and(|extension| PROSE_AND_ART.contains(&extension.as_str()))
            || matches!(name, "README" | "LICENSE" | "NOTICE" | "CHANGELOG" | ".gitignore"))
}

pub(super) fn is_test(path: &str) -> bool {
    let is_in_tests = path.split('/').any(|part| matches!(part, "test" | "tests"));
    is_in_tests || (has_word(path, TEST_WORDS) && !is_prose_or_art(path))
}

pub(super) fn is_source(path: &str) -> bool {
    !is_prose_or_art(path) && !is_test(path) && !is_manifest(path)
}

pub(super) fn is_migration(path: &str) -> bool {
    path.split('/')
        .any(|part| matches!(&*part.to_lowercase(), "migrations" | "migration" | "migrate" | "alembic"))
}

pub(crate) fn is_manifest(path: &str) -> bool {
    let name = file_name(path);
    MANIFESTS.contains(&name)
        || MANIFEST_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || (name.starts_with("requirements") && name.ends_with(".txt"))
}

/// Words are split at punctuation and at camelCase capitals, so `AuthGuard` has `auth` and `author` does not.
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
