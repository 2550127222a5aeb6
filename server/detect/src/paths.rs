//! Paths within a repository, and the folders that hold no part of the product.

pub(crate) use domain::paths::{file_name, parent};

/// Folders that hold other people's code or test data.
const VENDORED_OR_FIXTURES: [&str; 8] =
    ["node_modules", "vendor", "third_party", ".venv", "venv", "fixtures", "__fixtures__", "testdata"];

/// Folders whose projects support the product and are not part of it.
pub(crate) const AUXILIARY: [&str; 12] = [
    "doc",
    "docs",
    "example",
    "examples",
    "samples",
    "templates",
    "test",
    "tests",
    "e2e",
    "end2end",
    "android",
    "ios",
];

pub(crate) fn is_vendored_or_fixture(path: &str) -> bool {
    parent(path).split('/').any(|folder| VENDORED_OR_FIXTURES.contains(&folder))
}

/// A path in `folder`, as seen from the root. One that leaves the repository starts with `..`.
pub(crate) fn join(folder: &str, path: &str) -> String {
    if path.starts_with(['/', '~']) {
        return "..".to_owned();
    }
    let mut names: Vec<&str> = Vec::new();
    for name in folder.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => _ = names.pop(),
            _ => names.push(name),
        }
    }
    names.join("/")
}

/// Whether `path` is `folder` or lies in it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
