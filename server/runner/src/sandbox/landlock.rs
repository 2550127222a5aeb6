//! Landlock lets a process give up rights to files, with no privilege and no namespace.
//!
//! Its rules can only allow, and a rule for a folder covers everything in it. So for a folder that holds an
//! exception, each of the other entries is allowed in place of the folder.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use landlock::{
    ABI, Access as _, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};

use super::rules::{Access, Rule};

/// The first argument, by which the `sdlc` binary knows to call [`main`].
pub const ARGUMENT: &str = "__confine";

/// Linux 6.2. Before it, a read-only file can be truncated.
const OLDEST_ABI: ABI = ABI::V3;
/// The restrictions of newer kernels are used where they are available.
const NEWEST_ABI: ABI = ABI::V9;
const DEVICES: [&str; 9] = ["null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm"];

pub(super) fn arguments(program: &Path, rules: &[Rule]) -> Vec<OsString> {
    let mut arguments = vec![program.into(), ARGUMENT.into()];
    for (path, access) in rules {
        arguments.extend([serde_json::json!(access).to_string().into(), path.into()]);
    }
    arguments.push("--".into());
    arguments
}

/// Takes pairs of an access and a path, then `--` and the command.
pub fn main(arguments: &[OsString]) -> ExitCode {
    let Err(error) = confine_and_run(arguments);
    eprintln!("{error:#}");
    127.into()
}

fn confine_and_run(arguments: &[OsString]) -> Result<std::convert::Infallible> {
    let end = arguments.iter().position(|word| word == "--").context("No command to confine")?;
    let rule = |[access, path]: &[OsString; 2]| {
        Ok((path.into(), serde_json::from_slice(access.as_encoded_bytes())?))
    };
    confine(&arguments[..end].as_chunks().0.iter().map(rule).collect::<Result<Vec<Rule>>>()?)?;
    let (program, arguments) = arguments[end + 1..].split_first().context("No command to confine")?;
    Err(Command::new(program).args(arguments).exec())
        .with_context(|| format!("Cannot start {}", program.display()))
}

fn confine(rules: &[Rule]) -> Result<()> {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let ruleset =
        ruleset.handle_access(AccessFs::from_all(OLDEST_ABI)).context("Landlock needs Linux 6.2 or newer")?;
    let ruleset =
        ruleset.set_compatibility(CompatLevel::BestEffort).handle_access(AccessFs::from_all(NEWEST_ABI))?;
    let mut ruleset = ruleset.scope(Scope::from_all(NEWEST_ABI))?.create()?;

    let reading = AccessFs::Execute | AccessFs::ReadFile;
    let writing = AccessFs::from_write(NEWEST_ABI) & !AccessFs::ResolveUnix;
    let mut grants: Vec<(PathBuf, BitFlags<AccessFs>)> = vec![("/".into(), AccessFs::ReadDir.into())];
    grants.extend(DEVICES.map(|name| (Path::new("/dev").join(name), AccessFs::from_all(NEWEST_ABI))));
    let mut grant = |rights, has: &dyn Fn(Access) -> bool| {
        grants
            .extend(allowed(Path::new("/"), Access::Read, rules, has).into_iter().map(|path| (path, rights)));
    };
    grant(reading, &|access| access != Access::Hide);
    grant(writing, &|access| matches!(access, Access::Write | Access::Temp));
    // Refuse connections to sockets in the machine's temporary folders. The job has its own folder for sockets.
    let temps = ["/tmp", "/var/tmp"].map(|path| (PathBuf::from(path), Access::Temp));
    let with_temps = Vec::from_iter(temps.into_iter().chain(rules.iter().cloned()));
    let may_connect = |access| matches!(access, Access::Read | Access::Write);
    let sockets = allowed(Path::new("/"), Access::Read, &with_temps, &may_connect);
    grants.extend(sockets.into_iter().map(|path| (path, AccessFs::ResolveUnix.into())));

    for (path, rights) in grants {
        let rights = if path.is_dir() { rights } else { rights & AccessFs::from_file(NEWEST_ABI) };
        if let Ok(file) = PathFd::new(&path) {
            ruleset = ruleset.add_rule(PathBeneath::new(file, rights))?;
        }
    }
    ruleset.restrict_self()?;
    Ok(())
}

/// The largest subtrees of `path` in which `has` is true of every rule. `outer` is the access of the parent of
/// `path`.
fn allowed(path: &Path, outer: Access, rules: &[Rule], has: &dyn Fn(Access) -> bool) -> Vec<PathBuf> {
    let access = rules.iter().rfind(|(it, _)| it == path).map_or(outer, |(_, access)| *access);
    let inside = Vec::from_iter(rules.iter().filter(|(it, _)| it != path && it.starts_with(path)));
    let entries: Vec<PathBuf> = if !has(access) {
        let first_step = |(it, _): &&Rule| Some(path.join(it.strip_prefix(path).ok()?.components().next()?));
        Vec::from_iter(inside.iter().filter_map(first_step).collect::<std::collections::BTreeSet<_>>())
    } else if inside.iter().all(|(_, access)| has(*access)) {
        return vec![path.to_owned()];
    } else {
        // Links are skipped, since Landlock checks their targets.
        let entries = path.read_dir().into_iter().flatten().flatten();
        entries.filter(|it| it.file_type().is_ok_and(|kind| !kind.is_symlink())).map(|it| it.path()).collect()
    };
    entries.iter().flat_map(|entry| allowed(entry, access, rules, has)).collect()
}
