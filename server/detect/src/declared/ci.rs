//! What the readers of CI files share.

use serde_json::Value;

use crate::project::Project;

/// A file that cannot be parsed reads as null, without a warning, since the manifests still give gates.
pub(super) fn yaml(root: &Project, path: &str) -> Value {
    root.text(path).and_then(|text| serde_saphyr::from_str(text).ok()).unwrap_or_default()
}

pub(super) fn is_about_releases(name: &str) -> bool {
    let words = [
        "release",
        "deploy",
        "publish",
        "codeql",
        "scorecard",
        "stale",
        "label",
        "autofix",
        "pages",
        "issue",
    ];
    let name = name.to_ascii_lowercase();
    words.iter().any(|word| name.contains(word)) && !name.contains("test")
}
