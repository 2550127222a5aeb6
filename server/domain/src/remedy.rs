//! What to do about a setup command or a gate that fails in a worktree, read from its output.

use api::text;

/// What differs between a worktree and the user's checkout.
#[derive(Default)]
pub struct Facts {
    pub is_sandboxed: bool,
    pub home: String,
    /// What git ignores in the checkout, and `copyFiles` does not name. A folder ends in `/`.
    pub ignored: Vec<String>,
}

fn mentions(output: &str, signs: &[&str]) -> bool {
    let output = output.to_lowercase();
    signs.iter().any(|sign| output.contains(sign))
}

/// Another process listens on a port that the command wanted.
pub fn is_port_clash(output: &str) -> bool {
    let signs = [
        "eaddrinuse",
        "address already in use",
        "address in use",
        "addrinuse",
        "is already in use",
        "port is already allocated",
    ];
    mentions(output, &signs)
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || "'\"`‘’()[]{},:".contains(c)).filter(|word| !word.is_empty())
}

/// The program that was not found, as shells and `env` report it.
fn missing_program(output: &str) -> Option<&str> {
    output.lines().find_map(|line| {
        let from_shell = line.strip_suffix(": not found").or(line.strip_suffix(": command not found"));
        let from_env =
            line.strip_suffix(": No such file or directory").filter(|start| start.contains("env: "));
        words(from_shell.or(from_env)?).last().filter(|name| !name.contains('/'))
    })
}

fn refused_write(output: &str, facts: &Facts) -> Option<String> {
    let signs = ["read-only file system", "erofs", "permission denied", "eacces", "operation not permitted"];
    let lines = output.lines().filter(|line| mentions(line, &signs));
    let path = lines.flat_map(words).find(|word| word.starts_with('/') && !word.starts_with("/bin/"))?;
    let shown =
        match path.strip_prefix(&facts.home).filter(|rest| !facts.home.is_empty() && rest.starts_with('/')) {
            Some(rest) => format!("~{rest}"),
            None => path.to_owned(),
        };
    Some(format!(
        "The sandbox may have kept it from {shown}. If it needs that, list its folder under \
         execution.sandboxWritable, or under execution.sandboxReadable if it only reads."
    ))
}

fn missing_ignored_file<'a>(output: &str, facts: &'a Facts) -> Vec<&'a str> {
    let is_named = |path: &&str| {
        words(output)
            .any(|word| word.trim_start_matches("./") == *path || word.ends_with(&format!("/{path}")))
    };
    let files = facts
        .ignored
        .iter()
        .filter(|path| !crate::caches::is_cache(path))
        .map(|path| path.trim_end_matches('/'));
    files.filter(is_named).collect()
}

/// Starts a line that the engine adds below a command's output, about something that the worktree lacks.
pub const NOTE: &str = "[sdlc] ";

/// A few sentences, or `None` when the output shows no cause that is known here.
pub fn for_output(output: &str, facts: &Facts) -> Option<String> {
    let (printed, notes) = output.split_once(&format!("\n{NOTE}")).unwrap_or((output, ""));
    let sentences = Vec::from_iter(
        known_cause(printed, facts).into_iter().chain(notes.lines().next().map(str::to_owned)),
    );
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn known_cause(output: &str, facts: &Facts) -> Option<String> {
    let says = |signs: &[&str]| mentions(output, signs);
    let named = missing_ignored_file(output, facts);
    let settings =
        Vec::from_iter(facts.ignored.iter().filter(|path| crate::paths::file_name(path).starts_with(".env")));
    let remedy = if says(&["\\r", "^m"]) && says(&["bad interpreter", "not found", "no such file"]) {
        "A script has Windows line endings here. Check core.autocrlf, or add `*.sh eol=lf` to .gitattributes."
    } else if says(&["version https://git-lfs"]) || (says(&["git-lfs"]) && says(&["not found"])) {
        "The project uses Git LFS. Install git-lfs, then run `git lfs install` and `git lfs pull`."
    } else if says(&["smudge filter", "external filter"]) {
        "One of git's checkout filters failed. Its program must be on the server's PATH, and its key in `.git` or \
         outside the checkout."
    } else if is_port_clash(output) {
        "Its port is taken. Have it listen on $SDLC_PORT, or stop the program that holds that port."
    } else if let Some(program) = missing_program(output) {
        return Some(format!(
            "`{program}` was not found. Install it on the server's PATH, or add the command that installs it to setup."
        ));
    } else if let Some(remedy) = refused_write(output, facts).filter(|_| facts.is_sandboxed) {
        return Some(remedy);
    } else if !named.is_empty() {
        return Some(format!(
            "A worktree lacks {}, which git ignores. Add that to copyFiles.",
            text::list(named)
        ));
    } else if says(&[
        "ebadengine",
        "unsupported engine",
        "requires-python",
        "requires a different python",
        "requires rustc",
    ]) {
        "The project wants another version of its toolchain. Start the server in a shell that has that version."
    } else if says(&["getaddrinfo", "eai_again", "could not resolve host", "name resolution", "dns error"]) {
        "A download failed. Check the network, and the proxy and index variables in the server's environment."
    } else if says(&["econnrefused", "connection refused"]) {
        "It could not reach a server. If the tests need a database or the like, add it under services."
    } else if !settings.is_empty() {
        return Some(format!(
            "If it needs {}, which git ignores, add that to copyFiles.",
            text::list(settings)
        ));
    } else {
        return None;
    };
    Some(remedy.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_known_cause_names_its_setting() {
        let ignored = ["config/master.key", "node_modules/"].map(str::to_owned).into();
        let facts = Facts { is_sandboxed: true, home: "/home/ada".into(), ignored };
        for (output, expected) in [
            ("sh: 1: mocha: not found", "`mocha` was not found"),
            ("/usr/bin/env: ‘node’: No such file or directory", "`node` was not found"),
            ("/usr/bin/env: 'sh\\r': No such file or directory", "line endings"),
            ("Error: EROFS: read-only file system, mkdir '/home/ada/.tool/x'", "from ~/.tool/x."),
            ("No such file: './config/master.key' in node_modules", "lacks config/master.key,"),
            ("Error: listen EADDRINUSE :::3000", "$SDLC_PORT"),
            ("connect ECONNREFUSED 127.0.0.1:5432", "services"),
            ("no such file\n[sdlc] The submodule lib is empty.", "The submodule lib is empty."),
        ] {
            assert!(for_output(output, &facts).is_some_and(|remedy| remedy.contains(expected)), "{output}");
        }
        assert_eq!(for_output("FileNotFoundError: expected 2, got 3", &facts), None);
    }
}
