//! Finds a sandbox that works on this machine. Each is tested, since many machines have one installed and forbid
//! what it needs.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use tokio::process::Command;
use tokio::sync::Mutex;

use super::{Access, Kind, Rules, Sandbox};

const APPARMOR_SWITCH: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
/// Bubblewrap's errors when it can make a namespace, but AppArmor allows nothing in it.
const APPARMOR_MESSAGES: [&str; 2] =
    ["setting up uid map: Permission denied", "RTM_NEWADDR: Operation not permitted"];
const APPARMOR_REMEDY: &str = "Allow it with an AppArmor profile: write `abi <abi/4.0>, profile bwrap /usr/bin/bwrap \
    flags=(unconfined) { userns, }` to /etc/apparmor.d/bwrap, run `sudo apparmor_parser -r /etc/apparmor.d/bwrap`, \
    and restart sdlc.";

#[derive(Clone, Default)]
pub struct Availability {
    pub kind: Option<Kind>,
    /// Why each preferred sandbox is not in use, as sentences.
    pub obstacles: Vec<String>,
    pub remedy: Option<&'static str>,
}

pub(crate) struct Probe {
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    own_program: PathBuf,
    scratch: PathBuf,
    /// The last result, and bubblewrap's path at that time, so that installing it needs no restart.
    last: Mutex<Option<(Option<PathBuf>, Availability)>>,
}

impl Probe {
    pub fn new(own_program: PathBuf, scratch: PathBuf) -> Self {
        Self { own_program, scratch, last: Mutex::default() }
    }

    pub async fn availability(&self) -> Availability {
        let bubblewrap = which::which("bwrap").ok();
        let mut last = self.last.lock().await;
        if let Some((_, known)) = last.as_ref().filter(|(path, _)| *path == bubblewrap) {
            return known.clone();
        }
        let found = self.detect(bubblewrap.clone()).await;
        let obstacles = found.obstacles.join(" ");
        match &found.kind {
            Some(kind) => tracing::info!(obstacles, "The sandbox is {}", kind.name()),
            None => tracing::info!(obstacles, "This machine has no sandbox"),
        }
        last.insert((bubblewrap, found)).1.clone()
    }

    async fn detect(&self, bubblewrap: Option<PathBuf>) -> Availability {
        let mut found = Availability::default();
        let mut candidates = Vec::new();
        if cfg!(target_os = "macos") {
            candidates.push(Kind::Seatbelt);
        } else if let Some(program) = bubblewrap {
            candidates.push(Kind::Bubblewrap(program));
        } else {
            found.obstacles.push("bubblewrap is not installed.".to_owned());
            found.remedy = Some("Install the package `bubblewrap`.");
        }
        #[cfg(target_os = "linux")]
        candidates.push(Kind::Landlock(self.own_program.clone()));

        for kind in candidates {
            let Err(error) = self_test(&kind, &self.scratch).await else {
                return Availability { kind: Some(kind), ..found };
            };
            let (name, message) = (kind.name(), format!("{error:#}"));
            let is_bubblewrap = matches!(kind, Kind::Bubblewrap(_));
            if is_bubblewrap && is_apparmor(&message) {
                found.obstacles.push(format!("AppArmor keeps {name} from using namespaces ({message})."));
                found.remedy = Some(APPARMOR_REMEDY);
            } else {
                found.obstacles.push(format!("{name} does not work here ({message})."));
                if is_bubblewrap {
                    found.remedy = Some("Allow unprivileged user namespaces, and restart sdlc.");
                }
            }
        }
        found
    }
}

fn is_apparmor(message: &str) -> bool {
    APPARMOR_MESSAGES.iter().any(|known| message.contains(known))
        || std::fs::read_to_string(APPARMOR_SWITCH).is_ok_and(|switch| switch.trim() == "1")
}

/// Checks that the sandbox allows one write and refuses another.
async fn self_test(kind: &Kind, scratch: &Path) -> Result<()> {
    let dir = tempfile::Builder::new().prefix("probe-").tempdir_in(scratch)?;
    let [open, closed] = ["open", "closed"].map(|name| dir.path().join(name));
    std::fs::create_dir(&open)?;
    let mut rules = Rules::default();
    rules.add(Access::Write, [open.clone()]);
    let before = Sandbox { kind: kind.clone(), rules, temp: open.clone() }.arguments(&[]);
    let mut command = Command::new(&before[0]);
    command.args(&before[1..]).args(["/bin/sh", "-c", r#"echo > "$1"; echo > "$2""#, "sh"]);
    let output =
        command.arg(open.join("file")).arg(&closed).stdin(std::process::Stdio::null()).output().await?;
    if !open.join("file").exists() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).trim());
    }
    ensure!(!closed.exists(), "it let through a write that it had to refuse");
    Ok(())
}
