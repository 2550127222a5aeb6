//! The jobs of `.gitlab-ci.yml`. Included files are not followed.

use serde_json::Value;

use super::ci::{is_about_releases, yaml};
use crate::job::{Container, Job};
use crate::project::Project;
use crate::shell::{self, Env, Step};
use crate::values::{entries, items, strings, variables};

pub(super) const FILE: &str = ".gitlab-ci.yml";
/// How many of a job's templates are read. The limit ends a circle of `extends`.
const MAX_LAYERS: usize = 12;

pub(super) fn jobs(root: &Project) -> Vec<Job> {
    let file = yaml(root, FILE);
    let jobs = entries(&file).filter(|(name, job)| !name.starts_with('.') && job.is_object());
    jobs.filter_map(|(name, job)| read_job(name, &layers(&file, job))).collect()
}

/// The job, its templates and the file's defaults, in order of precedence.
fn layers<'a>(file: &'a Value, job: &'a Value) -> Vec<&'a Value> {
    let (mut layers, mut pending) = (Vec::new(), vec![job]);
    while let Some(layer) = pending.pop().filter(|_| layers.len() < MAX_LAYERS) {
        layers.push(layer);
        pending.extend(
            layer["extends"].as_str().into_iter().chain(strings(&layer["extends"])).map(|name| &file[name]),
        );
    }
    layers.extend([&file["default"], file]);
    layers
}

fn read_job(name: &str, layers: &[&Value]) -> Option<Job> {
    let get = |key: &str| layers.iter().find_map(|layer| layer.get(key)).unwrap_or(&Value::Null);
    let is_release = is_about_releases(name) || get("stage").as_str().is_some_and(is_about_releases);
    let is_optional = get("when") == "manual" || get("allow_failure") == true;
    if get("script").is_null() || is_release || is_optional || strings(get("only")).eq(["tags"]) {
        return None;
    }
    let written: Env = layers.iter().rev().flat_map(|layer| variables(&layer["variables"])).collect();
    let env: Env =
        written.iter().map(|(name, value)| (name.clone(), shell::substitute(value, &written))).collect();
    let containers = items(get("services")).filter_map(|service| {
        let image = shell::substitute(service.as_str().or(service["name"].as_str())?, &env);
        let host = service["alias"].as_str().or(image.split(':').next())?.replace('/', "-");
        Container::new(
            &host,
            &image,
            env.clone().into_iter().chain(variables(&service["variables"])).collect(),
            [],
        )
    });
    let script = [get("before_script"), get("script")].map(lines).concat().join("\n");
    Some(Job {
        source: FILE.to_owned(),
        name: name.to_owned(),
        is_ci: true,
        is_nightly: get("image").to_string().contains("nightly"),
        containers: containers.collect(),
        steps: shell::parse(&script, &Step { env, ..Step::at("") }),
        ..Job::default()
    })
}

fn lines(script: &Value) -> Vec<&str> {
    script.as_str().into_iter().chain(items(script).flat_map(lines)).collect()
}
