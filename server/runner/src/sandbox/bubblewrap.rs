//! Bubblewrap gives the command its own view of the file system, and its own processes.

use std::ffi::OsString;
use std::path::Path;

use super::rules::{Access, Rule};

/// With its own process namespace, the command cannot reach the server's files and environment through `/proc`.
const ISOLATION: &str = "--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --cap-drop ALL";

pub(super) fn arguments(program: &Path, rules: &[Rule], temp: &Path) -> Vec<OsString> {
    let mut arguments = vec![OsString::from(program)];
    arguments.extend(ISOLATION.split(' ').map(OsString::from));
    let mut add = |option: &str, paths: &[&Path]| {
        arguments.push(option.into());
        arguments.extend(paths.iter().map(OsString::from));
    };
    for (path, access) in rules {
        match access {
            Access::Write => add("--bind", &[path, path]),
            Access::Read => add("--ro-bind", &[path, path]),
            Access::Temp if path == Path::new("/tmp") => add("--bind", &[temp, path]),
            Access::Hide | Access::Temp if path.is_dir() => add("--tmpfs", &[path]),
            Access::Hide | Access::Temp => add("--ro-bind", &[Path::new("/dev/null"), path]),
        }
    }
    // Hiding the folder of worktrees also hides the links to the paths outside the repository, so they are made again.
    for link in temp.parent().into_iter().flat_map(crate::worktree_paths::links_in) {
        if let Ok(target) = link.canonicalize() {
            add("--symlink", &[&target, &link]);
        }
    }
    add("--", &[]);
    arguments
}
