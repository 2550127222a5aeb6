//! What kind of file a path names: sensitive, a test, a manifest, a migration, docs or an asset.
//!
//! In the lists here, `*` stands for any text.

use api::config::Config;

use crate::paths::{PathSet, extension, file_name, parent};
use crate::word_list::is_listed;

const SENSITIVE_WORDS: &str = "auth authn authz oauth authentication authorization secret secrets credentials \
    crypto payment payments";
const SENSITIVE_PATHS: &[&str] = &[
    "**/.env",
    "**/*.pem",
    ".github/workflows",
    ".github/actions",
    ".gitlab-ci.yml",
    ".circleci",
    ".ci",
    "Jenkinsfile",
    "**/CODEOWNERS",
];
/// Nothing in these folders is part of the product.
const EXAMPLE_FOLDERS: &str = "example examples sample samples demo demos doc docs";

const MANIFESTS: &str = "package.json package-lock.json pnpm-lock.yaml pnpm-workspace.yaml bun.lockb Cargo.toml \
    go.mod go.sum pyproject.toml setup.py setup.cfg Pipfile pom.xml Gemfile composer.json packages.lock.json \
    Directory.Packages.props libs.versions.toml *.lock *.gradle *.gradle.kts *.gemspec *.csproj *.fsproj \
    requirements*.txt *-requirements.txt constraints*.txt";

const TEST_FOLDERS: &str = "test tests Tests __tests__ e2e end2end testdata *.Tests *_tests *-tests __mocks__ \
    __snapshots__ __fixtures__ androidTest";
const TEST_FILES: &str = "test.* tests.* test_* test-* *_test.* *_tests.* *-test.* *-tests.* *.test.* *.test-d.* \
    *.spec.* *_spec.rb *.cy.* *Test.* *Tests.* *.bats *.snap *.ambr *.golden";
const SNAPSHOTS: &str =
    "*.snap *.snapshot *.ambr *.golden *.approved.* *.expected* expected.* *.stderr *.stdout";
const FIXTURE_FOLDERS: &str = "fixture fixtures";
const DATA: &str = "json jsonl txt csv tsv xml yml yaml html out";
const SNAPSHOT_FOLDERS: &str = "__snapshots__ snapshots golden expected";

const PROSE: &str = "md markdown mdx txt rst adoc";
const PROSE_NAMES: &str = "README LICENSE LICENSE-MIT LICENSE-APACHE LICENCE UNLICENSE COPYING NOTICE CHANGELOG CHANGES HISTORY NEWS AUTHORS .mailmap";
const NOT_PROSE: &str = "CMakeLists.txt robots.txt runtime.txt";
/// Text in these folders is read by the product or by its tools.
const PRODUCT_FOLDERS: &str = "templates prompts public static requirements";
/// Files that are binary by nature.
const ASSETS: &str =
    "png jpg jpeg gif webp avif ico icns bmp pdf woff woff2 ttf otf eot mp3 mp4 ogg wav webm mo";

fn folders(path: &str) -> impl Iterator<Item = &str> {
    parent(path).split('/')
}

/// Whether a path is on the config's list, or else on the built-in one. `.sdlc/` always is.
pub(super) fn listed_as_sensitive(config: &Config) -> impl Fn(&str) -> bool {
    let listed =
        config.risk.sensitive_paths.as_deref().map_or_else(|| PathSet::new(SENSITIVE_PATHS), PathSet::new);
    move |path| path.starts_with(".sdlc/") || listed.as_ref().map_or(true, |listed| listed.contains(path))
}

/// Whether a path of the product has a word such as `auth`.
pub(super) fn sounds_sensitive(path: &str) -> bool {
    // Only at the top, since `example` is also part of many Java packages.
    let is_example = folders(path).next().is_some_and(|top| is_listed(EXAMPLE_FOLDERS, top));
    !is_example && has_word(path, SENSITIVE_WORDS)
}

fn is_prose(path: &str) -> bool {
    let (name, extension) = (file_name(path), extension(path));
    let is_in_docs = folders(path).any(|folder| is_listed(EXAMPLE_FOLDERS, folder));
    let is_in_product =
        !is_in_docs && (extension == "mdx" || folders(path).any(|it| is_listed(PRODUCT_FOLDERS, it)));
    let is_read_by_tools = is_listed(NOT_PROSE, name) || is_manifest(path) || is_in_product;
    (is_listed(PROSE, &extension) || is_listed(PROSE_NAMES, name)) && !is_read_by_tools
}

pub(crate) fn is_docs(path: &str) -> bool {
    is_prose(path) && !is_test(path)
}

pub(super) fn is_asset(path: &str) -> bool {
    is_listed(ASSETS, &extension(path))
}

/// Tests, with their helpers and their data.
pub(crate) fn is_test(path: &str) -> bool {
    let is_in_tests = folders(path).any(|folder| is_listed(TEST_FOLDERS, folder));
    let is_in_specs = path.starts_with("spec/") && !is_prose(path);
    let is_in_fixtures = folders(path).any(|folder| is_listed(FIXTURE_FOLDERS, folder));
    let is_test_data = (is_in_fixtures || is_snapshot(path)) && is_listed(DATA, &extension(path));
    (is_in_tests && !file_name(path).starts_with("README"))
        || is_in_specs
        || is_test_data
        || is_named_as_test(path)
}

pub(super) fn is_named_as_test(path: &str) -> bool {
    // Such as the workflow `.github/workflows/test.yml`.
    let is_for_a_tool = path.starts_with('.');
    is_listed(TEST_FILES, file_name(path)) && !is_prose(path) && !is_for_a_tool
}

/// Recorded output that a test compares with.
pub(super) fn is_snapshot(path: &str) -> bool {
    is_listed(SNAPSHOTS, file_name(path)) || folders(path).any(|folder| is_listed(SNAPSHOT_FOLDERS, folder))
}

pub(super) fn is_migration(path: &str) -> bool {
    path.split('/').any(|part| is_listed("migrations migration migrate alembic", &part.to_lowercase()))
}

pub(crate) fn is_manifest(path: &str) -> bool {
    is_listed(MANIFESTS, file_name(path))
}

/// Words are split at punctuation and at camelCase capitals, so `AuthGuard` has `auth` and `author` does not.
pub(super) fn has_word(text: &str, wanted: &str) -> bool {
    let mut spaced = String::new();
    let mut after_lowercase = false;
    for c in text.chars() {
        if after_lowercase && c.is_uppercase() {
            spaced.push(' ');
        }
        after_lowercase = c.is_lowercase();
        spaced.push(c.to_ascii_lowercase());
    }
    spaced.split(|c: char| !c.is_alphabetic()).any(|word| is_listed(wanted, word))
}
