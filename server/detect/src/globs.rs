//! The globs with which a workspace lists its members.

use serde_json::Value;

use crate::values::strings;

/// The globs of `pnpm-workspace.yaml`, or of the `workspaces` field in either of its forms.
pub(crate) fn workspace_globs(declared: &Value) -> Vec<&str> {
    strings(declared.get("packages").unwrap_or(declared)).collect()
}

/// Whether one of the globs takes `folder` and none that starts with `!` leaves it out.
pub(crate) fn is_listed(globs: &[&str], folder: &str) -> bool {
    let mut excluded = globs.iter().filter_map(|glob| glob.strip_prefix('!'));
    globs.iter().any(|glob| glob_matches(glob, folder)) && !excluded.any(|glob| glob_matches(glob, folder))
}

/// Matches a workspace glob, in which `**` is any number of folders and a name may hold one `*`.
fn glob_matches(glob: &str, folder: &str) -> bool {
    fn matches(glob: &[&str], names: &[&str]) -> bool {
        match (glob, names) {
            (["**", rest @ ..], _) => (0..=names.len()).any(|skipped| matches(rest, &names[skipped..])),
            ([pattern, rest @ ..], [name, deeper @ ..]) => {
                let fits = match pattern.split_once('*') {
                    Some((start, end)) => name.strip_prefix(start).is_some_and(|name| name.ends_with(end)),
                    None => pattern == name,
                };
                fits && matches(rest, deeper)
            }
            _ => glob.is_empty() && names.is_empty(),
        }
    }
    let glob: Vec<&str> = glob.split('/').filter(|part| !["", "."].contains(part)).collect();
    matches(&glob, &folder.split('/').collect::<Vec<_>>())
}
