//! The servers that tests need, and the variables that point the tests at their own run's instance.

use std::collections::BTreeSet;

use api::config::Service;

use crate::declared;
use crate::job::Container;
use crate::paths::{file_name, parent};
use crate::project::Project;
use crate::proposal::Proposal;
use crate::shell::{self, Env, word};

const HOST: &str = "127.0.0.1";
/// Stands for the port in a value until the value is quoted.
const PORT_MARK: char = '\0';

#[derive(PartialEq)]
pub(crate) struct Preset {
    name: &'static str,
    service: &'static str,
    /// How the names of its images begin.
    images: &'static [&'static str],
    /// How its URLs begin.
    scheme: &'static str,
    port: &'static str,
    /// Words in the names of its variables.
    words: &'static [&'static str],
}

const POSTGRES: Preset = Preset {
    name: "postgres",
    service: "db",
    images: &["postgres"],
    scheme: "postgres",
    port: "5432",
    words: &["POSTGRES", "POSTGRESQL", "PG", "DB", "DATABASE", "SQL"],
};
const REDIS: Preset = Preset {
    name: "redis",
    service: "redis",
    images: &["redis", "valkey"],
    scheme: "redis",
    port: "6379",
    words: &["REDIS"],
};
/// The URL schemes of databases that have no preset.
const OTHER_SCHEMES: [&str; 5] = ["mysql", "mariadb", "mongo", "mssql", "sqlserver"];

/// A server that tests may use.
#[derive(Clone)]
pub(crate) struct NeededServer {
    pub name: String,
    pub preset: Option<&'static Preset>,
    /// True if the tests' settings point at it, and false if CI merely starts it.
    pub is_certain: bool,
    container: Option<Container>,
}

impl NeededServer {
    pub fn of(container: &Container) -> Self {
        Self { is_certain: false, container: Some(container.clone()), ..Self::named(&container.image) }
    }

    pub fn named(name: &str) -> Self {
        let preset = [&POSTGRES, &REDIS]
            .into_iter()
            .find(|preset| preset.images.iter().any(|start| name.starts_with(start)));
        Self {
            name: preset.map_or(name, |preset| preset.name).to_owned(),
            preset,
            is_certain: true,
            container: None,
        }
    }
}

/// The databases that variables such as `DATABASE_URL` point at.
pub(crate) fn named_in(env: &Env) -> Vec<NeededServer> {
    let schemes = env.values().filter_map(|value| Some(value.split_once("://")?.0));
    let names = [POSTGRES.scheme].into_iter().chain(OTHER_SCHEMES);
    let mut needs: Vec<NeededServer> = schemes
        .filter_map(|scheme| names.clone().find(|name| scheme.starts_with(name)))
        .map(NeededServer::named)
        .collect();
    needs.extend(env.contains_key("PGHOST").then(|| NeededServer::named(POSTGRES.name)));
    // A suite that is given several databases usually tests those that it can reach.
    if needs.iter().any(|need| need.name != needs[0].name) {
        needs.iter_mut().for_each(|need| need.is_certain = false);
    }
    needs
}

pub(crate) fn distinct(needs: Vec<NeededServer>) -> Vec<NeededServer> {
    let mut kept: Vec<NeededServer> = Vec::new();
    for need in needs {
        match kept.iter_mut().find(|other| other.name == need.name) {
            Some(other) => other.is_certain |= need.is_certain,
            None => kept.push(need),
        }
    }
    kept
}

/// Whether a file may say which variables hold a database's address.
pub(crate) fn is_settings(path: &str) -> bool {
    let (name, folder) = (file_name(path), file_name(parent(path)));
    let is_python = name.ends_with("settings.py")
        || name == "config.py"
        || (folder == "settings" && name.ends_with(".py"));
    is_python
        || (folder == "config" && name.starts_with("database."))
        || [".env", ".env.example", ".env.test"].contains(&name)
}

/// Adds the services to the proposal. Returns `env` as shell assignments, with its addresses pointing at them.
pub(crate) fn connect(
    project: &Project,
    proposal: &mut Proposal,
    needs: &[NeededServer],
    env: Env,
) -> Vec<String> {
    let mut words: Env = env.iter().map(|(name, value)| (name.clone(), word(value))).collect();
    for (need, preset) in needs.iter().filter_map(|need| Some((need, need.preset?))) {
        // Exported variables win over the files from which a program loads its own.
        let mut known = declared::dotenv(&project.root(), ".env");
        known.extend([".env", ".env.test"].iter().flat_map(|file| declared::dotenv(project, file)));
        known.extend(env.clone());
        let service = service(need, preset, &known);

        let mut address: Env = known
            .iter()
            .filter_map(|(name, value)| Some((name.clone(), redirect(need, preset, name, value)?)))
            .collect();
        for name in read_by_settings(project) {
            if let Some(value) = default_for(preset, &service, name).filter(|_| !env.contains_key(name)) {
                address.entry(name.to_owned()).or_insert(value);
            }
        }
        if *preset == POSTGRES {
            // Every client that is built on libpq, and most others, fall back on these.
            let user = known.get("PGUSER").unwrap_or(&service.env["POSTGRES_USER"]);
            let fallbacks =
                [("PGHOST", HOST.to_owned()), ("PGPORT", PORT_MARK.to_string()), ("PGUSER", user.clone())];
            address.extend(fallbacks.map(|(name, value)| (name.to_owned(), value)));
        } else if address.is_empty() {
            address.insert("REDIS_URL".to_owned(), format!("redis://{HOST}:{PORT_MARK}"));
        }
        if address.keys().all(|name| name.starts_with("PG") || name == "REDIS_URL") {
            warn_of_fixed_port(project, preset, &service);
        }
        let port = format!("${}", service.port_variable());
        for (name, value) in address {
            let parts =
                value.split(PORT_MARK).map(|part| if part.is_empty() { String::new() } else { word(part) });
            words.insert(name, parts.collect::<Vec<_>>().join(&port));
        }
        proposal.services.push(service);
    }
    words
        .iter()
        .filter(|(name, _)| shell::is_name(name))
        .map(|(name, value)| format!("{name}={value}"))
        .collect()
}

fn service(need: &NeededServer, preset: &'static Preset, known: &Env) -> Service {
    let mut env = Env::new();
    if *preset == POSTGRES {
        let given = |name: &str| {
            need.container
                .as_ref()?
                .env
                .get(name)
                .map(String::as_str)
                .filter(|it| !it.is_empty() && !it.contains('$'))
        };
        let url = known
            .values()
            .filter_map(|value| Url::parse(value))
            .find(|url| url.start.starts_with(preset.scheme));
        let user = given("POSTGRES_USER").or(url.as_ref().and_then(Url::user)).unwrap_or("postgres");
        let database = given("POSTGRES_DB").or(url.as_ref().and_then(Url::database)).unwrap_or(user);
        let password = given("POSTGRES_PASSWORD").unwrap_or("postgres");
        let values = [("POSTGRES_USER", user), ("POSTGRES_PASSWORD", password), ("POSTGRES_DB", database)];
        env.extend(values.map(|(name, value)| (name.to_owned(), value.to_owned())));
    }
    Service {
        name: preset.service.to_owned(),
        preset: preset.name.parse().ok(),
        env,
        command: None,
        ready: None,
        timeout_seconds: None,
    }
}

/// The new value of a variable that holds the server's address.
fn redirect(need: &NeededServer, preset: &Preset, name: &str, value: &str) -> Option<String> {
    if let Some(url) = Url::parse(value) {
        return url
            .start
            .starts_with(preset.scheme)
            .then(|| format!("{}{HOST}:{PORT_MARK}{}", url.start, url.end));
    }
    let is_mapped = need.container.iter().flat_map(|container| &container.ports).any(|port| port == value);
    let is_host =
        need.container.as_ref().is_some_and(|container| container.host == value) || value == "localhost";
    if name.ends_with("PORT") && (value == preset.port || is_mapped) {
        Some(PORT_MARK.to_string())
    } else {
        (is_host && is_own(preset, name) && (name.ends_with("HOST") || name.ends_with("SERVER")))
            .then(|| HOST.to_owned())
    }
}

fn is_own(preset: &Preset, name: &str) -> bool {
    let is_of = |preset: &Preset| name.split('_').any(|part| preset.words.contains(&part));
    is_of(preset) && (*preset == REDIS || !is_of(&REDIS))
}

fn default_for(preset: &Preset, service: &Service, name: &str) -> Option<String> {
    match name.rsplit('_').next().filter(|_| is_own(preset, name))? {
        "PORT" => Some(PORT_MARK.to_string()),
        "HOST" | "SERVER" => Some(HOST.to_owned()),
        "URL" if *preset == REDIS => Some(format!("redis://{HOST}:{PORT_MARK}")),
        "URL" if name == "DATABASE_URL" => {
            let [user, database] = ["POSTGRES_USER", "POSTGRES_DB"].map(|key| &service.env[key]);
            Some(format!("postgresql://{user}@{HOST}:{PORT_MARK}/{database}"))
        }
        "USER" | "USERNAME" => service.env.get("POSTGRES_USER").cloned(),
        _ => None,
    }
}

/// The words of the project's settings files that could be names of variables.
fn read_by_settings<'a>(project: &Project<'a>) -> BTreeSet<&'a str> {
    let lines = project.read_files().filter(|path| is_settings(path)).flat_map(|path| project.lines(path));
    lines
        .flat_map(|line| line.split(|c| !shell::is_name_character(c)))
        .filter(|word| word.contains('_'))
        .collect()
}

fn warn_of_fixed_port(project: &Project, preset: &Preset, service: &Service) {
    if let Some(path) =
        project.read_files().find(|path| is_settings(path) && project.mentions(path, preset.port))
    {
        let (port, variable) = (preset.port, service.port_variable());
        project.warn(
            path,
            &format!("names port {port}. Make the tests use ${variable}, or they miss their own server."),
        );
    }
}

/// The parts of a URL before and after its host and port.
struct Url<'a> {
    /// The scheme and the credentials.
    start: &'a str,
    end: &'a str,
}

impl<'a> Url<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let authority = text.find("://").filter(|_| !text.contains('$'))? + "://".len();
        let end = text[authority..].find(['/', '?']).map_or(text.len(), |at| authority + at);
        let host = text[..end].rfind('@').map_or(authority, |at| at + 1);
        Some(Self { start: &text[..host], end: &text[end..] })
    }

    fn user(&self) -> Option<&'a str> {
        self.start.split_once("://")?.1.split([':', '@']).next().filter(|user| !user.is_empty())
    }

    fn database(&self) -> Option<&'a str> {
        self.end.strip_prefix('/')?.split('?').next().filter(|name| !name.is_empty())
    }
}
