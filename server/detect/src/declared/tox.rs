//! A tox environment as a script: what it installs, the variables that it sets, and its commands.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::paths::join;
use crate::project::Project;
use crate::shell::{self, word};
use crate::values::{items, strings, variables};

type Sections<'a> = BTreeMap<&'a str, BTreeMap<&'a str, Vec<&'a str>>>;

#[derive(Default)]
struct Environment {
    deps: Vec<String>,
    extras: Vec<String>,
    groups: Vec<String>,
    variables: Vec<String>,
    folder: Vec<String>,
    commands: Vec<String>,
}

/// A name such as `py312` gives the base environment. Any other name must be defined.
pub(super) fn script(root: &Project, folder: &str, name: &str) -> Option<String> {
    let text = |file| root.text(&join(folder, file));
    let toml = |file| text(file).and_then(|text| toml::from_str::<Value>(text).ok());
    let table =
        toml("tox.toml").or_else(|| toml("pyproject.toml")?["tool"].get("tox").cloned()).unwrap_or_default();
    let ini = text("tox.ini").or(table["legacy_tox_ini"].as_str());
    let environment = ini.map_or_else(|| from_toml(&table, name), |ini| from_ini(ini, name))?;

    let mut install = vec!["pip install".to_owned()];
    install.extend(environment.deps.iter().map(|dep| match dep.strip_prefix("-r") {
        Some(file) => format!("-r {}", word(fill(file).trim())),
        None => word(&fill(dep)),
    }));
    install.push(match environment.extras.join(",").replace(' ', "") {
        extras if extras.is_empty() => "-e .".to_owned(),
        extras => format!("-e {}", word(&format!(".[{extras}]"))),
    });
    let groups = environment.groups.iter().flat_map(|line| line.split(','));
    install.extend(groups.map(|group| format!("--group {}", word(group.trim()))));

    let mut lines = vec![install.join(" ")];
    let assignments = environment.variables.iter().filter_map(|line| line.split_once('='));
    lines.extend(
        assignments.map(|(name, value)| format!("export {}={}", name.trim(), word(&fill(value.trim())))),
    );
    lines.extend(environment.folder.iter().map(|folder| format!("cd {}", fill(folder))));
    lines.extend(environment.commands.iter().map(|command| fill(command)));
    Some(lines.join("\n"))
}

fn is_base(name: &str) -> bool {
    let version = name.split('-').next().unwrap_or_default().trim_start_matches("py");
    name.contains('$') || version.chars().all(|c| c.is_ascii_digit() || c == '.')
}

fn from_ini(text: &str, name: &str) -> Option<Environment> {
    let sections = sections(text);
    let own = sections.get(format!("testenv:{name}").as_str());
    let base = sections.get("testenv");
    own.or(base.filter(|_| is_base(name)))?;
    let get = |spellings: &[&str]| -> Vec<String> {
        let lines =
            own.into_iter().chain(base).find_map(|section| spellings.iter().find_map(|key| section.get(key)));
        lines.into_iter().flatten().filter_map(|line| for_factors(line, name)).map(str::to_owned).collect()
    };
    Some(Environment {
        deps: get(&["deps"]),
        extras: get(&["extras"]),
        groups: get(&["dependency_groups"]),
        variables: get(&["setenv", "set_env"]),
        folder: get(&["changedir", "change_dir"]),
        commands: get(&["commands"]),
    })
}

/// A line such as `dj42: Django<5` counts only in an environment with that factor.
fn for_factors<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let is_condition = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "!,-_.{}".contains(c));
    let Some((condition, rest)) = line.split_once(": ").filter(|(condition, _)| is_condition(condition))
    else {
        return Some(line);
    };
    let has = |factor: &str| {
        factor.starts_with("test") && is_base(name) || name.split('-').any(|own| own == factor)
    };
    let holds = |factor: &str| factor.strip_prefix('!').map_or_else(|| has(factor), |absent| !has(absent));
    condition.split(',').any(|all| all.split('-').all(holds)).then_some(rest.trim())
}

fn sections(text: &str) -> Sections<'_> {
    let mut sections = Sections::new();
    let (mut section, mut key) = ("", "");
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        let mut value = line.split(" #").next().unwrap_or_default();
        if let Some(header) = line.strip_prefix('[') {
            section = header.trim_end().trim_end_matches(']');
            continue;
        } else if let Some((name, first)) = value.split_once('=').filter(|_| !line.starts_with([' ', '\t'])) {
            (key, value) = (name.trim(), first);
        }
        let values = sections.entry(section).or_default().entry(key).or_default();
        values.extend(Some(value.trim()).filter(|value| !value.is_empty()));
    }
    sections
}

fn from_toml(table: &Value, name: &str) -> Option<Environment> {
    let (own, base) = (table["env"].get(name), table.get("env_run_base"));
    own.or(base.filter(|_| is_base(name)))?;
    let get = |key: &str| own.into_iter().chain(base).find_map(|it| it.get(key)).unwrap_or(&Value::Null);
    let list = |key: &str| strings(get(key)).map(str::to_owned).collect();
    let command = |parts: &Value| {
        // A table stands for the arguments given to tox, and holds their default.
        let texts = items(parts).flat_map(|part| part.as_str().into_iter().chain(strings(&part["default"])));
        texts
            .map(|text| if text.contains('{') { text.to_owned() } else { word(text) })
            .collect::<Vec<_>>()
            .join(" ")
    };
    Some(Environment {
        deps: list("deps"),
        extras: list("extras"),
        groups: list("dependency_groups"),
        variables: variables(get("set_env")).iter().map(|(name, value)| format!("{name}={value}")).collect(),
        folder: get("change_dir").as_str().map(str::to_owned).into_iter().collect(),
        commands: items(get("commands")).map(command).collect(),
    })
}

/// Fills in tox's `{…}`. One that is not known becomes a shell variable, so that its command is not plain.
fn fill(text: &str) -> String {
    let text = text.replace("{toxinidir}/", "").replace("{tox_root}/", "");
    shell::fill(&text, "{", "}", |inner| {
        let (name, default) = inner.split_once(':').unwrap_or((inner, ""));
        let value = match name {
            "posargs" => default,
            "tty" => "",
            "toxinidir" | "tox_root" => ".",
            "envpython" | "env_python" => "python",
            "env" => default.split_once(':').map_or("$UNKNOWN", |(_, fallback)| fallback),
            _ => "$UNKNOWN",
        };
        Some(value.to_owned())
    })
}
