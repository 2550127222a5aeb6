//! JavaScript projects and workspaces under npm, pnpm, Yarn or Bun.

use serde_json::Value;

use super::project::{Project, Recipe, keys, quote, strings};

pub(super) const DEPENDENCY_TABLES: [&str; 4] =
    ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

/// Each kind of gate, cheapest first, with the scripts that can serve as it.
const SCRIPTS: [(&str, &[&str]); 4] = [
    ("lint", &["lint"]),
    ("typecheck", &["typecheck", "type-check", "check-types"]),
    ("build", &["build"]),
    ("test", &["test", "test:ci", "test:unit"]),
];

#[derive(Clone, Copy, PartialEq)]
enum Manager {
    Npm,
    Pnpm,
    YarnClassic,
    YarnBerry,
    Bun,
}

impl Manager {
    fn of(project: &Project, manifest: &Value) -> Self {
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
                locked.or(hinted).unwrap_or(Self::Npm)
            }
        }
    }

    fn program(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Pnpm => "pnpm",
            Self::YarnClassic | Self::YarnBerry => "yarn",
            Self::Bun => "bun",
        }
    }

    fn is_locked(self, project: &Project) -> bool {
        project.has_any(match self {
            Self::Npm => &["package-lock.json", "npm-shrinkwrap.json"],
            Self::Pnpm => &["pnpm-lock.yaml"],
            Self::YarnClassic | Self::YarnBerry => &["yarn.lock"],
            Self::Bun => &["bun.lock", "bun.lockb"],
        })
    }

    /// Where the manager allows it, no lock file is written: it would end up in the agent's change.
    fn install(self, is_locked: bool) -> &'static str {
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

    fn run(self, script: &str) -> String {
        // `bun test` is Bun's own runner and ignores the script.
        let verb = if script == "test" && self != Self::Bun { "" } else { " run" };
        format!("{}{verb} {script}", self.program())
    }

    /// Runs `script` in every member that has it. Yarn has no such command in all its versions.
    fn run_in_all(self, script: &str) -> Option<String> {
        match self {
            Self::Npm => Some(format!("npm run {script} --workspaces --if-present")),
            Self::Pnpm => Some(format!("pnpm --recursive run {script}")),
            Self::Bun => Some(format!("bun run --filter '*' {script}")),
            Self::YarnClassic | Self::YarnBerry => None,
        }
    }

    fn run_in(self, folder: &str, script: &str) -> String {
        let folder = quote(folder);
        match self {
            Self::Npm => format!("npm run {script} --workspace {folder}"),
            Self::Pnpm => format!("pnpm --dir {folder} run {script}"),
            Self::YarnClassic | Self::YarnBerry => format!("yarn --cwd {folder} run {script}"),
            Self::Bun => format!("bun run --cwd {folder} {script}"),
        }
    }
}

struct Member<'a> {
    folder: &'a str,
    manifest: Value,
}

pub(super) fn detect(project: &Project) -> Option<Recipe> {
    if !project.has_any(&["package.json", "pnpm-workspace.yaml"]) {
        return None;
    }
    let manifest = project.json("package.json").unwrap_or_default();
    let manager = Manager::of(project, &manifest);
    let members = members(project, &manifest, manager);
    let mut recipe = Recipe::new(manager.program());

    let has_dependencies = DEPENDENCY_TABLES.iter().any(|table| keys(&manifest[table]).next().is_some());
    // Members need linking to each other, and Berry runs no script before an install.
    if has_dependencies || !members.is_empty() || manager == Manager::YarnBerry {
        recipe.setup.push(manager.install(manager.is_locked(project)).to_owned());
        if manager != Manager::YarnBerry {
            project.expect_ignored("node_modules");
        }
    }

    for (kind, scripts) in SCRIPTS {
        let at_root = scripts.iter().find(|script| is_usable(&manifest, script));
        let in_members =
            || scripts.iter().find_map(|script| run_in_members(manager, &manifest, &members, script));
        if let Some(command) = at_root.map(|script| manager.run(script)).or_else(in_members) {
            recipe.gate(kind, command);
        }
    }
    if !recipe.has_tests() {
        if manifest["scripts"]["test"].as_str().is_some_and(watches) {
            project.warn(
                "package.json",
                "has a test script that watches and never ends. Add a gate that runs once.",
            );
        } else if manager == Manager::Bun && project.files().any(is_bun_test) {
            recipe.gate("test", "bun test");
        }
    }
    Some(recipe)
}

fn run_in_members(manager: Manager, root: &Value, members: &[Member], script: &str) -> Option<String> {
    let usable = members.iter().filter(|member| is_usable(&member.manifest, script));
    let commands: Vec<String> = usable.map(|member| manager.run_in(member.folder, script)).collect();
    if commands.is_empty() {
        return None;
    }
    // One command for all also covers later members, but it would run a placeholder too.
    let mut manifests = members.iter().map(|member| &member.manifest).chain([root]);
    let all_usable = manifests.all(|one| one["scripts"].get(script).is_none() || is_usable(one, script));
    Some(manager.run_in_all(script).filter(|_| all_usable).unwrap_or_else(|| commands.join(" && ")))
}

/// Whether the script exists, checks something and ends. npm's placeholder only echoes and exits.
fn is_usable(manifest: &Value, script: &str) -> bool {
    let Some(command) = manifest["scripts"][script].as_str() else { return false };
    let mut programs = command.split(['&', '|', ';']).filter_map(|part| part.split_whitespace().next());
    programs.any(|program| !["echo", "exit", "true", "false", ":"].contains(&program)) && !watches(command)
}

fn watches(command: &str) -> bool {
    let words: Vec<&str> = command.split_whitespace().collect();
    let is_flag = |at: usize| ["--watch", "--watchAll"].contains(&words[at]);
    (0..words.len()).any(|at| is_flag(at) && words.get(at + 1) != Some(&"false"))
}

fn is_bun_test(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(stem, extension)| {
        ["js", "jsx", "ts", "tsx"].contains(&extension)
            && [".test", "_test", ".spec", "_spec"].iter().any(|suffix| stem.ends_with(suffix))
    })
}

fn members<'a>(project: &Project<'a>, manifest: &Value, manager: Manager) -> Vec<Member<'a>> {
    let declared = match manager {
        Manager::Pnpm => project.yaml("pnpm-workspace.yaml").unwrap_or_default(),
        _ => manifest["workspaces"].clone(),
    };
    let globs = workspace_globs(&declared);
    let is_member = |folder: &&str| is_listed(&globs, folder);

    let mut members = Vec::new();
    let mut unread = 0;
    for folder in project.files().filter_map(|path| path.strip_suffix("/package.json")).filter(is_member) {
        let path = format!("{folder}/package.json");
        match project.text(&path) {
            Some(_) => members.push(Member { folder, manifest: project.json(&path).unwrap_or_default() }),
            None => unread += 1,
        }
    }
    if unread > 0 {
        let rest =
            format!("has {unread} workspace members that were not read. Check that the gates cover them.");
        project.warn("package.json", &rest);
    }
    members
}

/// The globs of `pnpm-workspace.yaml`, or of the `workspaces` field in either of its forms.
pub(super) fn workspace_globs(declared: &Value) -> Vec<&str> {
    strings(declared.get("packages").unwrap_or(declared)).collect()
}

/// Whether one of the globs takes `folder` and none that starts with `!` leaves it out.
pub(super) fn is_listed(globs: &[&str], folder: &str) -> bool {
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
