//! The containers that a job starts beside its steps.

use serde_json::Value;

use super::{entries, items, scalar, variables, yaml};
use crate::stack::project::{Project, file_name, join, strings};
use crate::stack::shell::{self, Env, Step, unquote};

#[derive(Clone)]
pub(in crate::stack) struct Container {
    /// Its host name for other containers.
    pub host: String,
    /// Without registry, owner or tag.
    pub image: String,
    pub env: Env,
    /// The ports of the machine that lead to it.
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

/// The variables of a file such as `.env`.
pub(in crate::stack) fn dotenv(project: &Project, path: &str) -> Env {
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
    // A service that is built here is the product itself.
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
