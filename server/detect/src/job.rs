//! A job that a project declares, in CI or in a task runner, with its steps and containers.

use crate::paths::file_name;
use crate::shell::{Env, Step};

/// Words in the name of a job that does not run the ordinary tests.
const SIDE_JOBS: [&str; 16] = [
    "e2e",
    "integration",
    "downstream",
    "nightly",
    "bench",
    "fuzz",
    "cov",
    "doc",
    "smoke",
    "wasm",
    "miri",
    "msrv",
    "minim",
    "legacy",
    "property",
    "example",
];
const BROWSER_WORDS: [&str; 7] =
    ["e2e", "end2end", "playwright", "cypress", "selenium", "browser", "test:system"];

#[derive(Default)]
pub(crate) struct Job {
    /// The file that declares it.
    pub source: String,
    pub name: String,
    pub is_ci: bool,
    /// It also runs for pull requests, which get no secrets when they come from a fork.
    pub checks_pull_requests: bool,
    /// It installs a nightly toolchain, whose options a stable one refuses.
    pub is_nightly: bool,
    pub is_on_macos: bool,
    pub containers: Vec<Container>,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub(crate) struct Container {
    /// Its host name for other containers.
    pub host: String,
    /// Without registry, owner or tag.
    pub image: String,
    pub env: Env,
    /// The host ports that are mapped to it.
    pub ports: Vec<String>,
}

impl Container {
    /// `None` for an empty image, which is how a matrix row switches a service off.
    pub fn new(host: &str, image: &str, env: Env, ports: impl IntoIterator<Item = String>) -> Option<Self> {
        let name = if image.contains('$') { host } else { file_name(image).split([':', '@']).next()? };
        let ports =
            ports.into_iter().filter_map(|mapping| Some(mapping.rsplit(':').nth(1)?.to_owned())).collect();
        (!name.is_empty()).then(|| Self { host: host.to_owned(), image: name.to_owned(), env, ports })
    }
}

/// A step in its job.
#[derive(Clone, Copy)]
pub(crate) struct JobStep<'a> {
    pub job: &'a Job,
    pub step: &'a Step,
    pub before: &'a [Step],
}

impl Job {
    pub fn steps_in_context(&self) -> impl Iterator<Item = JobStep<'_>> {
        self.steps.iter().enumerate().map(|(at, step)| JobStep { job: self, step, before: &self.steps[..at] })
    }

    pub fn is_side_job(&self) -> bool {
        let name = format!("{} {}", file_name(&self.source), self.name).to_ascii_lowercase();
        name.split(|c: char| !c.is_ascii_alphanumeric())
            .any(|word| SIDE_JOBS.iter().any(|side| word.starts_with(side)))
    }
}

impl JobStep<'_> {
    /// What the step needs and a gate cannot provide, worded for a warning.
    pub fn unmet_need(&self) -> Option<&'static str> {
        // If another step of the job runs browser tests, the installed browser is for that step.
        let is_for_another = self.job.steps.iter().any(|step| names_browser(step) && !installs_browser(step));
        if self.before.iter().any(installs_browser) && !is_for_another {
            Some("a browser")
        } else {
            (!self.job.checks_pull_requests && !self.secrets().is_empty()).then_some("secrets")
        }
    }

    /// The variables that CI fills from its secrets, apart from those for reports and caches.
    pub fn secrets(&self) -> Vec<&str> {
        let for_ci =
            ["GITHUB", "GH_", "COV", "SONAR", "TURBO", "NX_", "NPM", "NODE_AUTH", "GRADLE", "DEVELOCITY"];
        let secrets = self
            .step
            .env
            .iter()
            .filter(|(_, value)| value.contains("{{ secrets.") || value.contains("{{secrets."));
        secrets
            .map(|(name, _)| name.as_str())
            .filter(|name| !for_ci.iter().any(|part| name.contains(part)))
            .collect()
    }
}

fn installs_browser(step: &Step) -> bool {
    step.has_any(&["install", "install-deps"])
        && step.words.iter().any(|word| ["playwright", "cypress", "browsers"].contains(&file_name(word)))
        && !step.has_any(&["pip", "pip3"])
}

pub(crate) fn names_browser(step: &Step) -> bool {
    let is_excluded =
        step.words.iter().any(|word| ["ignore", "exclude", "not ", "!"].iter().any(|no| word.contains(no)));
    let is_named = step
        .words
        .iter()
        .filter(|word| !word.contains(' '))
        .any(|word| BROWSER_WORDS.iter().any(|name| word.contains(name)));
    is_named && !is_excluded && !["echo", "pip", "rm", "mkdir"].contains(&step.program())
}
