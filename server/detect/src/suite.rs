//! Turns a project's test command into a gate, with the variables, services and steps that CI gives it.

use api::text;

use crate::job::{JobStep, names_browser};
use crate::paths::join;
use crate::project::Project;
use crate::proposal::{GateKind, Proposal};
use crate::services::{self, NeededServer};
use crate::shell::{self, Env, Step};

/// Variables that only make sense on a CI runner, or that would make a tool rebuild its cache.
const CI_VARIABLES: [&str; 27] = [
    "CARGO",
    "RUST",
    "GITHUB",
    "GH_",
    "GIT_",
    "PIP_",
    "UV_",
    "POETRY_",
    "TOX",
    "NOX",
    "BUNDLE_",
    "COV",
    "COLOR",
    "CACHE_DIR",
    "VERSION",
    "TOOLCHAIN",
    "GOPATH",
    "GRADLE",
    "MAVEN",
    "TURBO",
    "NX_",
    "DOCKER",
    "CIBW",
    "TARGET",
    "PLATFORM",
    "COMMAND",
    "PKGS",
];
/// Words that make a command one that sets up a database's tables.
const MIGRATIONS: [&str; 9] = [
    "migrate",
    "db:migrate",
    "db:push",
    "db:setup",
    "migration:run",
    "migrate:latest",
    "migrate:up",
    "migrate:deploy",
    "upgrade",
];

/// A project's tests.
#[derive(Default)]
pub(crate) struct Suite<'a> {
    /// The declared step that runs them, if there is one.
    pub found: Option<JobStep<'a>>,
    /// Run in order. The last runs the tests.
    pub commands: Vec<String>,
    pub env: Env,
    /// The servers that the project's settings ask for, whether or not CI starts them.
    pub implied: Vec<NeededServer>,
}

/// The step that best shows how the project runs its ordinary tests.
pub(crate) fn choose<'a>(project: &Project<'a>, is_test: impl Fn(&Step) -> bool) -> Option<JobStep<'a>> {
    let is_ordinary = |found: &JobStep| is_test(found.step) && !names_browser(found.step);
    // Skip a side job that needs a browser or a secret, since the ordinary tests may need neither.
    let candidates = project
        .declared()
        .filter(is_ordinary)
        .filter(|it| !it.job.is_side_job() || it.unmet_need().is_none());
    candidates.min_by_key(|found| {
        let job = found.job;
        let lacks_preset =
            job.containers.iter().any(|container| NeededServer::of(container).preset.is_none());
        (
            job.is_nightly,
            !job.is_ci,
            job.is_on_macos,
            found.unmet_need().is_some(),
            job.is_side_job(),
            lacks_preset,
        )
    })
}

pub(crate) fn is_migration(step: &Step) -> bool {
    (step.has_any(&MIGRATIONS) || (step.has("db") && step.has("push")))
        && !step.has_any(&["pip", "apt", "apt-get", "sudo", "brew"])
}

impl<'a> Suite<'a> {
    pub fn new(found: Option<JobStep<'a>>, command: impl Into<String>) -> Self {
        Self { found, commands: vec![command.into()], ..Self::default() }
    }

    /// Puts commands before the tests.
    pub fn after(mut self, commands: impl IntoIterator<Item = String>) -> Self {
        self.commands.splice(0..0, commands);
        self
    }

    /// Adds the gate, or a warning if it could not pass.
    pub fn add_to(self, project: &Project, proposal: &mut Proposal) {
        let toolchain = proposal.toolchain;
        let tests = self.commands.last().cloned().unwrap_or_default();
        if let Some(need) = self.found.and_then(|found| found.unmet_need()) {
            return refuse(project, proposal, &tests, need);
        }
        let mut env = self.found.map(|found| portable(&found.step.env)).unwrap_or_default();
        env.extend(self.env);
        let started = self.found.iter().flat_map(|found| &found.job.containers).map(NeededServer::of);
        let mut needs: Vec<NeededServer> = started.chain(self.implied).collect();
        needs.extend(services::named_in(&env));
        let needs = services::distinct(needs);

        let (certain, possible): (Vec<&NeededServer>, Vec<&NeededServer>) =
            needs.iter().filter(|need| need.preset.is_none()).partition(|need| need.is_certain);
        if let Some(need) = certain.first() {
            let missing = format!("{}, which has no preset and must be added under `services`", need.name);
            return refuse(project, proposal, &tests, &missing);
        }
        if !possible.is_empty() {
            let names = text::list(possible.iter().map(|need| need.name.as_str()));
            project.warn_of_tests(
                toolchain,
                &format!(
                    "run beside {names} in CI, with no preset here. Add what they need under `services`."
                ),
            );
        }
        if let Some(secrets) = self.found.as_ref().map(JobStep::secrets).filter(|names| !names.is_empty()) {
            let names = text::list(&secrets);
            project.warn_of_tests(
                toolchain,
                &format!("get {names} from CI's secrets. Add what they need to `execution.passEnv`."),
            );
        }

        let exports = services::connect(project, proposal, &needs, env);
        let export = (!exports.is_empty()).then(|| shell::command("export", &exports));
        let files = self.found.map(|found| file_steps(project, found)).unwrap_or_default();
        // Folders are made in the gate too: git does not track an empty folder, so a reused worktree would lose
        // it.
        let (folders, copies): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|step| step.starts_with("mkdir"));
        let is_copying = copies.iter().any(|copy| !proposal.setup.contains(copy));
        for step in folders.iter().filter(|_| is_copying).chain(&copies) {
            if !proposal.setup.contains(step) {
                proposal.setup.push(step.clone());
            }
        }
        let commands: Vec<String> = export.into_iter().chain(folders).chain(self.commands).collect();
        proposal.gate(GateKind::Test, commands.join(" && "));
    }
}

pub(crate) fn refuse(project: &Project, proposal: &mut Proposal, command: &str, need: &str) {
    let rest =
        format!("are not a gate, because they need {need}. Where they can run, add `{command}` as one.");
    project.warn_of_tests(proposal.toolchain, &rest);
    proposal.has_refused_tests = true;
}

/// The variables whose values are known and mean the same outside CI.
fn portable(env: &Env) -> Env {
    let is_portable = |name: &str, value: &str| {
        let is_for_ci =
            CI_VARIABLES.iter().any(|part| name.contains(part)) || ["CI", "PATH", "HOME"].contains(&name);
        shell::is_name(name)
            && !is_for_ci
            && !value.is_empty()
            && !value.contains(['$', '`', '\n'])
            && !value.starts_with(['/', '~'])
    };
    env.iter()
        .filter(|(name, value)| is_portable(name, value))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

/// The job's steps that make a folder, or copy a sample of a settings file, without touching a tracked file.
fn file_steps(project: &Project, found: JobStep) -> Vec<String> {
    let is_new =
        |path: &str| !project.has(&join("", path)) && !join(project.folder(), path).starts_with("..");
    let steps = found.before.iter().filter(|step| step.is_plain && step.folder == project.folder());
    let commands = steps.filter_map(|step| {
        let paths = shell::without(&step.arguments(), &["-*"], &[]);
        match (step.program(), &paths[..]) {
            ("mkdir", [_, ..]) if paths.iter().all(|path| is_new(path)) => {
                Some(shell::command("mkdir -p", &paths))
            }
            ("cp" | "mv", [from, to]) if project.has(&join("", from)) && is_new(to) => Some(copy(from, to)),
            ("cp", [from, to]) if is_new(to) => {
                let folder = from.strip_suffix("/*")?;
                let mut names =
                    project.files().filter_map(|path| path.strip_prefix(folder)?.strip_prefix('/'));
                (project.has_folder(folder) && names.all(|name| is_new(&format!("{to}/{name}"))))
                    .then(|| format!("cp {from} {to}"))
            }
            _ => None,
        }
    });
    commands.collect()
}

/// A command that copies a sample file, without overwriting one that `copyFiles` put there.
pub(crate) fn copy(from: &str, to: &str) -> String {
    if to.ends_with(['/', '.']) {
        format!("cp {from} {to}")
    } else {
        format!("(test -e {to} || cp {from} {to})")
    }
}
