//! A git repository with its own home, data directory and PATH, all in one scratch folder.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Value, json, wait_until};

pub const INTEGRATION: &str = "sdlc/integration";

/// All that the server finds on its PATH, so that it can never reach a real coding agent.
const TOOLS: [&str; 13] =
    ["sh", "git", "cat", "env", "grep", "head", "ln", "mkdir", "mv", "rm", "seq", "sleep", "yes"];

/// Runs the most specific script that the test gave.
const AGENT: &str = r#"for name in "$SDLC_RUN_ID" "$SDLC_TASK_ID" "$SDLC_STEP_ID" any; do
    if [ -f "$HOME/scripts/$name" ]; then exec sh -e "$HOME/scripts/$name" "$@"; fi
done"#;
/// `signal NAME [TEXT]` and `await NAME` are how scripts and tests wait for each other.
const SIGNAL: &str = r#"echo "$2" > "$HOME/signals/.$$" && mv "$HOME/signals/.$$" "$HOME/signals/$1""#;
const AWAIT: &str = r#"while [ -d "$HOME" ] && [ ! -e "$HOME/signals/$1" ]; do sleep 0.05; done"#;

pub struct Project {
    pub repo: PathBuf,
    pub home: PathBuf,
    pub data: PathBuf,
    bin: PathBuf,
    _scratch: TempDir,
}

impl Project {
    /// With a config: an agent that writes `<task id>.txt`, and a gate that fails on the word BROKEN.
    pub fn new() -> Self {
        let project = Self::unconfigured();
        project.configure(json!({}));
        project
    }

    /// One commit on `main`, with no config and no toolchain.
    pub fn unconfigured() -> Self {
        let scratch = tempfile::Builder::new().prefix("sdlc-test-").tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let [repo, home, data, bin] = ["my shop", "home", "data", "bin"].map(|name| root.join(name));
        for dir in [&repo, &bin, &home.join("scripts"), &home.join("signals")] {
            fs::create_dir_all(dir).unwrap();
        }
        let project = Self { repo, home, data, bin, _scratch: scratch };
        TOOLS.iter().for_each(|tool| project.allow_tool(tool));
        for (name, script) in [("scripted-agent", AGENT), ("signal", SIGNAL), ("await", AWAIT)] {
            project.install(name, script);
        }
        project.script("any", r#"echo "$SDLC_RUN_ID" > "$SDLC_TASK_ID.txt""#);
        fs::write(project.home.join(".gitconfig"), "[user]\nname = Ada\nemail = ada@example.com\n").unwrap();
        project.git(&["init", "--initial-branch=main"]);
        project.commit("README.md", "# Shop\n");
        project
    }

    /// Writes the usual config with `settings` over it. Sections are merged one level deep.
    pub fn configure(&self, settings: Value) {
        let mut config = json!({
            "agents": {"scripted": {"protocol": "command", "command": ["scripted-agent"]}},
            "gates": [{"name": "check", "command": "! grep -r BROKEN --include='*.txt' ."}],
            // Scripts signal through files in the home directory, and many gates wait for a test's signal.
            "execution": {"maxParallelWorkers": 4, "sandbox": "off", "checkBase": false},
        });
        for (key, value) in settings.as_object().unwrap() {
            match (config[key].as_object_mut(), value.as_object()) {
                (Some(section), Some(more)) => section.extend(more.clone()),
                _ => config[key] = value.clone(),
            }
        }
        let lines = config.as_object().unwrap().iter().map(|(key, value)| format!("{key}: {value}\n"));
        // A running server must never read half of it.
        self.write(".sdlc/next.yml", &lines.collect::<String>());
        fs::rename(self.repo.join(".sdlc/next.yml"), self.repo.join(".sdlc/config.yml")).unwrap();
    }

    /// Adds profiles that all run the scripted agent, each with a model of its own name.
    pub fn configure_profiles(&self, names: &[&str], mut settings: Value) {
        for name in names {
            settings["agents"][name] = json!({"command": ["scripted-agent", "{model}"], "model": name});
        }
        self.configure(settings);
    }

    pub fn gate(&self, command: &str) {
        self.configure(json!({"gates": [{"name": "check", "command": command}]}));
    }

    /// What the agent does for one run (`T1-2`), task (`T1`) or plan step, or for `any` other.
    pub fn script(&self, name: &str, script: &str) {
        fs::write(self.home.join("scripts").join(name), script).unwrap();
    }

    pub fn allow_tool(&self, name: &str) {
        let path = std::env::var_os("PATH").unwrap();
        let found = std::env::split_paths(&path).map(|dir| dir.join(name)).find(|file| file.is_file());
        symlink(found.unwrap_or_else(|| panic!("This test needs `{name}`")), self.bin.join(name)).unwrap();
    }

    /// Puts a shell script on the PATH, and returns where.
    pub fn install(&self, name: &str, script: &str) -> PathBuf {
        let file = self.bin.join(name);
        // Writing through a link to a real program would overwrite that.
        fs::remove_file(&file).ok();
        fs::write(&file, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o755)).unwrap();
        file
    }

    pub fn signal(&self, name: &str) {
        fs::write(self.home.join("signals").join(name), "").unwrap();
    }

    pub fn has_signal(&self, name: &str) -> bool {
        self.home.join("signals").join(name).exists()
    }

    /// Returns the text that came with the signal.
    #[track_caller]
    pub fn await_signal(&self, name: &str) -> String {
        let file = self.home.join("signals").join(name);
        let read = || fs::read_to_string(&file).map_err(|error| error.to_string());
        wait_until(&format!("the signal {name}"), read).trim().to_owned()
    }

    /// A command in the repository that inherits nothing from the machine.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(self.bin.join(program));
        command.current_dir(&self.repo).env_clear().env("PATH", &self.bin).env("HOME", &self.home);
        command
            .env("SDLC_DATA_DIR", &self.data)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_OPTIONAL_LOCKS", "0");
        command
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let output = self.command("git").args(args).output().unwrap();
        assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    /// The command lines of all that runs with this project's home, whoever started it.
    #[cfg(target_os = "linux")]
    pub fn processes(&self) -> Vec<String> {
        let mark = format!("HOME={}\0", self.home.display());
        let read = |file: PathBuf| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
        let dirs = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        dirs.filter(|dir| read(dir.join("environ")).contains(&mark))
            .map(|dir| read(dir.join("cmdline")))
            .collect()
    }

    #[cfg(target_os = "linux")]
    #[track_caller]
    pub fn await_no_processes(&self) {
        wait_until("every process to end", || match self.processes() {
            left if left.is_empty() => Ok(()),
            left => Err(left.join("\n")),
        });
    }

    pub fn write(&self, path: &str, content: &str) {
        let file = self.repo.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.repo.join(path)).unwrap()
    }

    /// The user commits one file. Returns the commit.
    pub fn commit(&self, path: &str, content: &str) -> String {
        self.write(path, content);
        self.git(&["add", "--", path]);
        self.git(&["commit", "--message", &format!("Write {path}")]);
        self.resolve("HEAD")
    }

    #[track_caller]
    pub fn resolve(&self, revision: &str) -> String {
        self.git(&["rev-parse", "--verify", revision])
    }

    #[track_caller]
    pub fn show(&self, revision: &str, path: &str) -> String {
        self.git(&["show", &format!("{revision}:{path}")])
    }

    #[track_caller]
    pub fn files(&self, revision: &str) -> Vec<String> {
        let listing = self.git(&["ls-tree", "-r", "-z", "--name-only", revision]);
        listing.split_terminator('\0').map(str::to_owned).collect()
    }

    pub fn refs(&self, prefix: &str) -> Vec<String> {
        self.git(&["for-each-ref", "--format=%(refname)", prefix]).lines().map(str::to_owned).collect()
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> bool {
        self.git(&["rev-list", older, "--not", newer]).is_empty()
    }
}
