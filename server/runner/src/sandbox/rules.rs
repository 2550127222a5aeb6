//! What a job may touch, whichever sandbox enforces it.

use std::path::{Path, PathBuf};

use domain::environment::Variables;
use domain::home::{self, Downloads};
use serde::{Deserialize, Serialize};

/// Whoever can reach one of these can run a command outside the sandbox.
const SOCKETS: [&str; 4] = ["/run/docker.sock", "/var/run/docker.sock", "/run/podman", "/run/containerd"];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Access {
    Write,
    Read,
    Hide,
    /// One of the machine's temporary folders, which is replaced by the job's own where the sandbox can do that.
    Temp,
}

pub(super) type Rule = (PathBuf, Access);

/// Paths with no rule are read-only. A deeper path overrides its parent, and a later rule overrides one for the
/// same path.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    home: PathBuf,
    list: Vec<Rule>,
}

fn absolute(variables: &Variables, name: &str) -> Option<PathBuf> {
    variables.get(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

impl Rules {
    /// The rules that every job starts from. `server` is the server's environment.
    pub fn base(server: &Variables) -> Self {
        let home = std::env::home_dir().unwrap_or_default();
        let mut rules = Self { home: home.clone(), list: Vec::new() };
        rules.add(Access::Temp, ["/tmp".into(), "/var/tmp".into(), std::env::temp_dir()]);
        rules.add(Access::Read, [home.clone()]);
        let sockets =
            ["SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"].into_iter().filter_map(|name| absolute(server, name));
        rules.add(Access::Hide, sockets.chain(SOCKETS.map(PathBuf::from)));

        if cfg!(target_os = "macos") {
            // The cache folder that Apple's compilers use lies beside the user's temporary one.
            rules.add(Access::Write, [std::env::temp_dir().with_file_name("C")]);
        }
        let on_macos = home::DOWNLOADS_ON_MACOS.iter().filter(|_| cfg!(target_os = "macos"));
        let mut installed = std::collections::HashMap::new();
        for Downloads { programs, moved_by, root, writable } in home::DOWNLOADS.iter().chain(on_macos) {
            if programs
                .iter()
                .any(|name| *installed.entry(name).or_insert_with(|| which::which(name).is_ok()))
            {
                let moved = moved_by.and_then(|(name, inside)| Some(absolute(server, name)?.join(inside)));
                rules.allow_writes(&moved.unwrap_or_else(|| home.join(root)), writable);
            }
        }
        rules
    }

    pub fn add(&mut self, access: Access, paths: impl IntoIterator<Item = PathBuf>) {
        self.list.extend(paths.into_iter().map(|path| (path, access)));
    }

    /// A relative name, or one that starts with `~/`, is in the home directory.
    pub fn add_in_home(&mut self, access: Access, names: &[impl AsRef<str>]) {
        let names = Vec::from_iter(names.iter().map(|name| name.as_ref().trim_start_matches("~/")));
        let home = self.home.clone();
        match access {
            Access::Write => self.allow_writes(&home, &names),
            _ => self.add(access, names.iter().map(|name| home.join(name))),
        }
    }

    /// A name that ends in `/` is created first, since its parent is read-only inside the sandbox.
    fn allow_writes(&mut self, parent: &Path, names: &[&str]) {
        for name in names {
            let path: PathBuf = parent.join(name).components().collect();
            if name.ends_with('/') {
                std::fs::create_dir_all(&path).ok();
            }
            self.list.push((path, Access::Write));
        }
    }

    /// Where gems go if Ruby's own folder is read-only, as it is unless a version manager installed it.
    /// Compiled gems fit one Ruby only, so each has its own. RubyGems still finds those that are installed.
    pub fn gem_home(&self) -> Option<PathBuf> {
        let ruby = which::which("ruby").ok()?;
        if matches!(rule_for(&self.list, &ruby), Some((_, Access::Write))) {
            return None;
        }
        let name = domain::digest(ruby.canonicalize().ok()?.as_os_str().as_encoded_bytes());
        Some(self.home.join(".gem/sdlc").join(&name[..12]))
    }

    /// The rules for the paths that exist, with links resolved, ordered so that later rules override earlier
    /// ones. Paths in `wanted` that are in a temporary folder become readable.
    pub(super) fn resolve(&self, wanted: &[PathBuf]) -> Vec<Rule> {
        let real = |(path, access): &Rule| Some((path.canonicalize().ok()?, *access));
        let mut rules: Vec<Rule> = Vec::new();
        for rule in self.list.iter().filter_map(real).filter(|(path, _)| path.parent().is_some()) {
            rules.retain(|(path, _)| *path != rule.0);
            rules.push(rule);
        }
        for path in wanted.iter().filter_map(|path| path.canonicalize().ok()) {
            if rule_for(&rules, &path)
                .is_some_and(|(parent, access)| *access == Access::Temp && *parent != path)
            {
                rules.push((path, Access::Read));
            }
        }
        rules.sort_by_key(|(path, _)| path.components().count());
        rules
    }
}

fn rule_for<'a>(rules: &'a [Rule], path: &Path) -> Option<&'a Rule> {
    let parents = rules.iter().filter(|(parent, _)| path.starts_with(parent));
    parents.max_by_key(|(parent, _)| parent.components().count())
}

/// Adapts the rules for a sandbox that cannot mount one folder over another. Many programs write to `/tmp`
/// whatever `TMPDIR` says, so it stays writable, unless it holds a repository or anything else that is protected.
pub(super) fn share_temp(rules: Vec<Rule>) -> Vec<Rule> {
    let is_protected = |(path, access): &Rule| matches!(access, Access::Read | Access::Hide) && path.is_dir();
    let holds_protected = |path| rules.iter().any(|rule| rule.0.starts_with(path) && is_protected(rule));
    rules.iter().filter(|(path, access)| *access != Access::Temp || !holds_protected(path)).cloned().collect()
}
