//! Keeps a command's programs usable when they are in a folder that the sandbox hides or replaces.

use std::path::{Path, PathBuf};

use anyhow::Result;
use domain::environment::Variables;
use domain::paths::program_name;

use crate::worktree_paths::links_in;

fn is_temporary(path: &Path) -> bool {
    path.starts_with("/tmp") || path.starts_with("/var/tmp") || path.starts_with(std::env::temp_dir())
}

/// The job's `PATH`. Entries in a hidden folder are resolved first, since fnm puts a link there.
pub(super) fn search_path(server: &Variables, supplied: Option<PathBuf>) -> Result<String> {
    let is_hidden =
        |dir: &Path| is_temporary(dir) || server.get("XDG_RUNTIME_DIR").is_some_and(|it| dir.starts_with(it));
    let resolve = |dir: PathBuf| if is_hidden(&dir) { dir.canonicalize().unwrap_or(dir) } else { dir };
    let given = server.get("PATH").cloned().unwrap_or_default();
    let dirs = std::env::split_paths(&given).map(resolve).chain(supplied);
    Ok(std::env::join_paths(dirs)?.to_string_lossy().into_owned())
}

/// What a command that runs in `dir` needs from temporary folders: its programs, the files that it is given, and
/// what is linked beside its worktree.
pub(super) fn used_by(argv: &[String], variables: &Variables, dir: &Path) -> Vec<PathBuf> {
    let search_path = variables.get("PATH").cloned().unwrap_or_default();
    let dirs = Vec::from_iter(std::env::split_paths(&search_path).filter(|dir| is_temporary(dir)));
    let leads_to_temp = |link: &PathBuf| link.read_link().is_ok_and(|target| is_temporary(&target));
    let linked = dirs.iter().flat_map(|dir| links_in(dir)).filter(leads_to_temp);
    let program = argv.first().and_then(|name| which::which_in(name, Some(&search_path), dir).ok());
    let programs = Vec::from_iter(linked.chain(program).filter_map(|path| path.canonicalize().ok()));
    let installed = dirs.iter().chain(&programs).map(|path| installation(path));

    let named = words_that_run(argv).into_iter().chain(variables.values().map(String::as_str));
    // Only regular files, since the sandbox must keep sockets in those folders out of reach.
    let named = named.map(PathBuf::from).filter(|path| path.is_absolute() && path.is_file());
    installed.chain(named).chain(dir.parent().into_iter().flat_map(links_in)).collect()
}

/// All words of an argument list. For a shell command, only its program, and its script if that is an
/// interpreter.
fn words_that_run(argv: &[String]) -> Vec<&str> {
    const INTERPRETERS: [&str; 6] = ["sh", "bash", "node", "python", "ruby", "perl"];
    let script = match argv {
        [.., shell, option, script] if shell == "sh" && option == "-c" => script,
        _ => return argv.iter().map(String::as_str).collect(),
    };
    let words = script.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    let words = Vec::from_iter(words.filter(|word| *word != "exec"));
    let is_interpreter = words.first().is_some_and(|word| INTERPRETERS.contains(&program_name(word)));
    words.into_iter().take(if is_interpreter { 2 } else { 1 }).collect()
}

/// The folder that holds a program or a `bin` folder together with its libraries.
fn installation(path: &Path) -> PathBuf {
    let is_prefix = |dir: &&Path| ["lib", "libexec"].iter().any(|name| dir.join(name).is_dir());
    let prefix =
        path.ancestors().take(2).find(|dir| dir.ends_with("bin")).and_then(Path::parent).filter(is_prefix);
    let packages = path.ancestors().filter(|dir| dir.ends_with("node_modules")).last();
    packages.or(prefix).unwrap_or(path).to_owned()
}
