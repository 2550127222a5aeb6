//! The JavaScript package managers, and how each installs and runs.

use serde_json::Value;

use crate::project::Project;
use crate::shell::quote;

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Manager {
    Npm,
    Pnpm,
    #[strum(serialize = "yarn")]
    YarnClassic,
    #[strum(serialize = "yarn")]
    YarnBerry,
    Bun,
}

impl Manager {
    pub fn of(project: &Project, manifest: &Value) -> Self {
        let declared = manifest["packageManager"].as_str().unwrap_or_default();
        let yarn = if project.has(".yarnrc.yml") { Self::YarnBerry } else { Self::YarnClassic };
        match declared.split_once('@').unwrap_or((declared, "")) {
            ("npm", _) => Self::Npm,
            ("pnpm", _) => Self::Pnpm,
            ("bun", _) => Self::Bun,
            ("yarn", "") => yarn,
            ("yarn", version) if version.starts_with("1.") => Self::YarnClassic,
            ("yarn", _) => Self::YarnBerry,
            _ => {
                let locked =
                    [Self::Pnpm, Self::Bun, yarn, Self::Npm].into_iter().find(|one| one.is_locked(project));
                let hints =
                    [("pnpm-workspace.yaml", Self::Pnpm), ("bunfig.toml", Self::Bun), (".yarnrc.yml", yarn)];
                let hinted = hints.into_iter().find_map(|(file, one)| project.has(file).then_some(one));
                let in_ci = project.declared().find_map(|found| {
                    let installs = |one: &Self| {
                        found.step.runs(one.program()) && found.step.has_any(&["install", "i", "ci"])
                    };
                    let is_global = found.step.has_any(&["-g", "-fg", "--global"]);
                    [Self::Pnpm, Self::Bun, yarn, Self::Npm].into_iter().find(installs).filter(|_| !is_global)
                });
                locked.or(in_ci).or(hinted).unwrap_or(Self::Npm)
            }
        }
    }

    pub fn program(self) -> &'static str {
        self.into()
    }

    pub fn is_locked(self, project: &Project) -> bool {
        project.has_any(match self {
            Self::Npm => &["package-lock.json", "npm-shrinkwrap.json"],
            Self::Pnpm => &["pnpm-lock.yaml"],
            Self::YarnClassic | Self::YarnBerry => &["yarn.lock"],
            Self::Bun => &["bun.lock", "bun.lockb"],
        })
    }

    /// Where the manager allows it, no lock file is written: it would end up in the agent's change.
    pub fn install(self, is_locked: bool) -> &'static str {
        match (self, is_locked) {
            (Self::Npm, true) => "npm ci",
            (Self::Npm, false) => "npm install --no-package-lock",
            (Self::Pnpm, true) => "pnpm install --frozen-lockfile",
            (Self::Pnpm, false) => "pnpm install --no-lockfile",
            (Self::YarnClassic, true) => "yarn install --frozen-lockfile",
            (Self::YarnClassic, false) => "yarn install --no-lockfile",
            (Self::YarnBerry, true) => "yarn install --immutable",
            (Self::YarnBerry, false) => "yarn install --no-immutable",
            (Self::Bun, true) => "bun install --frozen-lockfile",
            (Self::Bun, false) => "bun install --no-save",
        }
    }

    pub fn run(self, script: &str) -> String {
        // `bun test` is Bun's own runner and ignores the script.
        let verb = if script == "test" && self != Self::Bun { "" } else { " run" };
        format!("{}{verb} {script}", self.program())
    }

    /// Runs a program that the project has installed.
    pub fn exec(self, command: &str) -> String {
        let start = match self {
            Self::Npm => "npx --no-install",
            Self::Pnpm => "pnpm exec",
            Self::YarnClassic | Self::YarnBerry => "yarn run",
            Self::Bun => "bun run",
        };
        if command.starts_with("node ") { command.to_owned() } else { format!("{start} {command}") }
    }

    /// Runs `script` in every member that has it. Yarn has no such command in all its versions.
    pub fn run_in_all(self, script: &str) -> Option<String> {
        match self {
            Self::Npm => Some(format!("npm run {script} --workspaces --if-present")),
            Self::Pnpm => Some(format!("pnpm --recursive run {script}")),
            Self::Bun => Some(format!("bun run --filter '*' {script}")),
            Self::YarnClassic | Self::YarnBerry => None,
        }
    }

    pub fn run_in(self, folder: &str, script: &str) -> String {
        let folder = quote(folder);
        match self {
            Self::Npm => format!("npm run {script} --workspace {folder}"),
            Self::Pnpm => format!("pnpm --dir {folder} run {script}"),
            Self::YarnClassic | Self::YarnBerry => format!("yarn --cwd {folder} run {script}"),
            Self::Bun => format!("bun run --cwd {folder} {script}"),
        }
    }
}
