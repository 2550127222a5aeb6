//! The folders whose manifests say nothing about the product, such as examples and tests.

use crate::paths::AUXILIARY;

/// Folders that are skipped besides the vendored and auxiliary ones.
const SAMPLES: [&str; 5] = ["sample", "demos", "fixture", "__tests__", "third-party"];
/// Auxiliary names that mean a product when they are directly in `apps/`.
const APPS: [&str; 3] = ["docs", "android", "ios"];

pub(super) fn is_auxiliary(folder: &str) -> bool {
    let folder = folder.to_ascii_lowercase();
    let names: Vec<&str> = folder.split('/').collect();
    let below_app = match names.as_slice() {
        ["apps", app, rest @ ..] if APPS.contains(app) => rest,
        all => all,
    };
    below_app.iter().any(|name| name.starts_with('.') || AUXILIARY.contains(name) || SAMPLES.contains(name))
}
