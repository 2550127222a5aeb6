//! Confines a command with bubblewrap: the machine is read-only, apart from a short list of places.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use domain::agents::Preset;
use tokio::process::Command;
use tokio::sync::OnceCell;

/// A process namespace of its own keeps `/proc` from leading to the server's files and environment.
const ISOLATION: [&str; 11] = [
    "--ro-bind",
    "/",
    "/",
    "--dev",
    "/dev",
    "--proc",
    "/proc",
    "--unshare-pid",
    "--unshare-ipc",
    "--cap-drop",
    "ALL",
];

/// A package manager, and where under the home directory it keeps what it downloads. Its settings and its
/// programs stay read-only, since they would run later outside the sandbox.
const CACHES: [(&str, &[&str]); 11] = [
    ("sh", &[".cache/"]),
    ("npm", &[".npm/"]),
    ("pnpm", &[".local/share/pnpm/store/"]),
    ("yarn", &[".yarn/berry/"]),
    ("bun", &[".bun/install/cache/"]),
    ("go", &["go/pkg/"]),
    ("uv", &[".local/share/uv/python/"]),
    ("mvn", &[".m2/repository/", ".m2/wrapper/"]),
    ("java", &[".gradle/caches/", ".gradle/wrapper/", ".gradle/daemon/", ".gradle/native/", ".gradle/.tmp/"]),
    ("bundle", &[".bundle/cache/", ".local/share/gem/"]),
    ("dotnet", &[".nuget/packages/", ".local/share/NuGet/"]),
];
const CARGO_CACHES: [&str; 5] =
    ["registry/", "git/", ".package-cache", ".package-cache-mutate", ".global-cache"];

#[derive(Clone, Copy)]
enum Access {
    Write,
    Read,
    Hide,
}

#[derive(Default)]
pub(super) struct Bubblewrap {
    works: OnceCell<bool>,
}

impl Bubblewrap {
    /// Being installed is not enough, since many containers forbid the namespaces that it needs.
    pub async fn find(&self) -> Option<PathBuf> {
        let program = which::which("bwrap").ok()?;
        let trial = async || {
            let output = Command::new(&program).args(ISOLATION).args(["/bin/sh", "-c", ":"]).output().await;
            output.is_ok_and(|output| output.status.success())
        };
        self.works.get_or_init(trial).await.then_some(program)
    }
}

#[derive(Clone)]
pub(super) struct Sandbox {
    program: PathBuf,
    home: PathBuf,
    /// A deeper path outranks the one that holds it, and a later one outranks its equal.
    mounts: Vec<(PathBuf, Access)>,
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

impl Sandbox {
    /// `extra` is the config's list, in which `~` stands for the home directory.
    pub fn new(program: PathBuf, extra: &[String], read_only: [&Path; 2], data: &Path) -> Self {
        let home = std::env::home_dir().unwrap_or_default();
        let mut sandbox = Self { program, home: home.clone(), mounts: vec![(home.clone(), Access::Read)] };
        sandbox.mount(Access::Write, ["/tmp".into(), "/var/tmp".into(), std::env::temp_dir()]);
        // Each of these sockets would run a command, or sign one, outside the sandbox.
        let sockets = ["SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"].into_iter().filter_map(variable);
        sandbox.mount(Access::Hide, sockets.chain(["/run/docker.sock".into()]));
        sandbox.mount(Access::Hide, [".ssh", ".gnupg"].map(|name| home.join(name)));

        let is_installed = |program: &str| which::which(program).is_ok();
        for (_, caches) in CACHES.iter().filter(|(program, _)| is_installed(program)) {
            sandbox.open(&home, caches);
        }
        if is_installed("cargo") {
            sandbox.open(&variable("CARGO_HOME").unwrap_or_else(|| home.join(".cargo")), &CARGO_CACHES);
        }
        sandbox.mount(Access::Write, variable("XDG_CACHE_HOME"));
        sandbox.mount(Access::Write, variable("GOPATH").map(|path| path.join("pkg")));
        sandbox.open(&home, &Vec::from_iter(extra.iter().map(|path| path.trim_start_matches("~/"))));
        sandbox.mount(Access::Read, read_only.map(Path::to_owned));
        sandbox.mount(Access::Hide, [data.to_owned()]);
        sandbox
    }

    pub fn allow(&mut self, dir: &Path) {
        self.mount(Access::Write, [dir.to_owned()]);
    }

    /// `named` gives the value that the agent will see for a variable.
    pub fn allow_state(&mut self, preset: &Preset, named: impl Fn(&str) -> Option<PathBuf>) {
        self.open(&self.home.clone(), preset.state_paths);
        self.mount(Access::Write, preset.config_variables.iter().filter_map(|name| named(name)));
        let moved = ["XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"].into_iter().filter_map(named);
        self.mount(Access::Write, moved.map(|dir| dir.join(preset.name)));
    }

    /// A name that ends in `/` is made first, since nothing can be made beside it from within.
    fn open(&mut self, parent: &Path, names: &[&str]) {
        for dir in names.iter().filter(|name| name.ends_with('/')) {
            std::fs::create_dir_all(parent.join(dir)).ok();
        }
        self.mount(Access::Write, names.iter().map(|name| parent.join(name)));
    }

    fn mount(&mut self, access: Access, paths: impl IntoIterator<Item = PathBuf>) {
        self.mounts.extend(paths.into_iter().map(|path| (path, access)));
    }

    /// What goes before the command.
    pub fn arguments(&self) -> Vec<OsString> {
        let real = |(path, access): &(PathBuf, Access)| Some((path.canonicalize().ok()?, *access));
        let mut mounts: Vec<_> = self.mounts.iter().filter_map(real).collect();
        mounts.retain(|(path, _)| path.parent().is_some());
        mounts.sort_by_key(|(path, _)| path.components().count());

        let mut arguments = vec![self.program.clone().into_os_string()];
        arguments.extend(ISOLATION.map(OsString::from));
        for (path, access) in mounts {
            let (is_dir, path) = (path.is_dir(), path.into_os_string());
            arguments.extend(match access {
                Access::Write => vec!["--bind".into(), path.clone(), path],
                Access::Read => vec!["--ro-bind".into(), path.clone(), path],
                Access::Hide if is_dir => vec!["--tmpfs".into(), path],
                Access::Hide => vec!["--ro-bind".into(), "/dev/null".into(), path],
            });
        }
        arguments.push("--".into());
        arguments
    }
}
