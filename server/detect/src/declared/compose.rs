//! The containers that a job starts beside its steps.

use serde_json::Value;

use super::ci::yaml;
use crate::job::Container;
use crate::paths::join;
use crate::project::Project;
use crate::shell::{self, Env, Step, unquote};
use crate::values::{entries, items, scalar, strings, variables};

/// The variables of a file such as `.env`.
pub(crate) fn dotenv(project: &Project, path: &str) -> Env {
    let mut env = Env::new();
    for (name, value) in
        project.lines(path).filter_map(|line| line.trim_start_matches("export ").split_once('='))
    {
        let value = shell::substitute(unquote(value.trim()), &env);
        env.insert(name.trim().to_owned(), value);
    }
    env
}

pub(super) fn started_by(root: &Project, step: &Step) -> Vec<Container> {
    if (step.runs("docker compose") || step.runs("docker-compose")) && step.has("up") {
        composed(root, step)
    } else if step.runs("docker run") && step.has_any(&["-d", "--detach"]) {
        detached(step).into_iter().collect()
    } else {
        Vec::new()
    }
}

fn composed(root: &Project, step: &Step) -> Vec<Container> {
    let mut names = step.values(&["-f", "--file"]);
    if names.is_empty() {
        names = vec!["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];
    }
    let mut env = dotenv(root, &join(&step.folder, ".env"));
    env.extend(step.env.clone());
    let files: Vec<Value> = names.iter().map(|name| yaml(root, &join(&step.folder, name))).collect();
    let services: Vec<_> = files.iter().flat_map(|file| entries(&file["services"])).collect();
    let starts_all = !services.iter().any(|(name, _)| step.has(name));

    let is_started =
        |name: &str, service: &Value| step.has(name) || (starts_all && service["profiles"].is_null());
    // Skip services that are built from this repository: they are the product, not something that it needs.
    let started = services
        .into_iter()
        .filter(|(name, service)| is_started(name, service) && service["build"].is_null());
    let container = |(name, service): (&String, &Value)| {
        let listed = strings(&service["environment"]).filter_map(|entry| entry.split_once('='));
        let listed = listed.map(|(name, value)| (name.to_owned(), value.to_owned()));
        let own = listed
            .chain(variables(&service["environment"]))
            .map(|(name, value)| (name, shell::substitute(&value, &env)));
        let inherited = if service["env_file"].is_null() { Env::new() } else { env.clone() };
        let ports = items(&service["ports"]).filter_map(scalar).map(|port| shell::substitute(&port, &env));
        let image = shell::substitute(service["image"].as_str()?, &env);
        Container::new(name, &image, inherited.into_iter().chain(own).collect(), ports)
    };
    started.filter_map(container).collect()
}

fn detached(step: &Step) -> Option<Container> {
    let operands =
        shell::without(&step.arguments()[1..], &["-d", "--detach", "--rm", "-i", "-t", "-it"], &["-*"]);
    let env = step.values(&["-e", "--env"]).into_iter().filter_map(|entry| unquote(entry).split_once('='));
    let env = env.map(|(name, value)| (name.to_owned(), unquote(value).to_owned())).collect();
    Container::new(
        "container",
        operands.first()?,
        env,
        step.values(&["-p", "--publish"]).into_iter().map(str::to_owned),
    )
}
