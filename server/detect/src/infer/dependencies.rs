//! Reads the names of what one manifest depends on.

use serde_json::Value;

use super::ecosystem::{Ecosystem, GRADLE_CATALOG, PNPM_WORKSPACE};
use super::python;
use super::syntax::{self, Parsed};
use crate::project::Project;
use crate::toolchains::node::DEPENDENCY_TABLES;
use crate::values::{keys, values};
use crate::xml;

/// `None`, with a warning on the project, for a broken manifest.
pub(super) fn of(ecosystem: Ecosystem, project: &Project, file: &str) -> Option<Vec<String>> {
    let text = project.text(file)?;
    let parsed = match (ecosystem, file) {
        (Ecosystem::Node, PNPM_WORKSPACE) => Ok(project.yaml(file).map(|_| Vec::new())?),
        (Ecosystem::Node, _) => Ok(keys_of(&project.json(file)?, &DEPENDENCY_TABLES)),
        (Ecosystem::Php, _) => Ok(keys_of(&project.json(file)?, &["require", "require-dev"])),
        (Ecosystem::Cargo, _) => Ok(cargo(&project.toml(file)?)),
        (Ecosystem::Go, _) => go(text),
        (Ecosystem::Python, "pyproject.toml" | "Pipfile") => Ok(python::in_toml(&project.toml(file)?)),
        (Ecosystem::Python, "setup.py") => python::in_setup_script(project, text),
        (Ecosystem::Python, "setup.cfg") => Ok(python::in_setup_config(text)),
        (Ecosystem::Python, _) => python::in_requirements(project, file),
        (Ecosystem::Jvm, "pom.xml") => maven(text),
        (Ecosystem::Jvm, GRADLE_CATALOG) => Ok(gradle_catalog(&project.toml(file)?)),
        (Ecosystem::Jvm, _) => gradle(text),
        (Ecosystem::Ruby, _) => ruby(project, file),
        (Ecosystem::Dotnet, _) => msbuild(text),
    };
    parsed.inspect_err(|cause| project.warn_broken(file, cause)).ok()
}

fn keys_of(manifest: &Value, tables: &[&str]) -> Vec<String> {
    tables.iter().flat_map(|table| keys(&manifest[table])).map(str::to_owned).collect()
}

fn cargo(manifest: &Value) -> Vec<String> {
    let owners = [manifest, &manifest["workspace"]].into_iter().chain(values(&manifest["target"]));
    let tables = owners.flat_map(|owner| [&owner["dependencies"], &owner["dev-dependencies"]]);
    // A renamed dependency has its real name in `package`.
    let names = tables.flat_map(|table| keys(table).map(|key| table[key]["package"].as_str().unwrap_or(key)));
    names.map(str::to_owned).collect()
}

/// The direct requirements, without a major version such as `/v2`.
fn go(text: &str) -> Parsed<Vec<String>> {
    let mut names = Vec::new();
    let mut block = None;
    let mut has_module = false;
    for line in text.lines() {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let code = code.replace('(', " ( ");
        let words: Vec<&str> = block.as_deref().into_iter().chain(code.split_whitespace()).collect();
        let is_indirect = comment.split(';').next().is_some_and(|word| word.trim() == "indirect");
        match words.as_slice() {
            [directive, "("] => block = Some(String::from(*directive)),
            [.., ")"] => block = None,
            ["module", _] => has_module = true,
            ["require", module, _] if !is_indirect => {
                let module = module.trim_matches('"');
                let versioned = module.rsplit_once("/v").filter(|(_, major)| major.parse::<u32>().is_ok());
                names.push(versioned.map_or(module, |(name, _)| name).to_owned());
            }
            _ => {}
        }
    }
    match (has_module, block) {
        (false, _) => Err("it names no module"),
        (true, Some(_)) => Err("a block is not closed"),
        (true, None) => Ok(names),
    }
}

fn maven(text: &str) -> Parsed<Vec<String>> {
    xml::read(text, |elements| {
        let used = elements.iter().filter(|it| ["parent", "dependency", "plugin"].contains(&xml::name(**it)));
        used.flat_map(|element| {
            let field =
                |name| element.children().find(|child| xml::name(*child) == name).map_or("", xml::text);
            [field("groupId").to_owned(), format!("{}:{}", field("groupId"), field("artifactId"))]
        })
        .collect()
    })
}

/// The group, or plugin id, of `group:artifact:version`, and the group with the artifact.
fn coordinates(notation: &str) -> [String; 2] {
    [1, 2].map(|parts| notation.split(':').take(parts).collect::<Vec<_>>().join(":"))
}

fn gradle(text: &str) -> Parsed<Vec<String>> {
    let mut names = Vec::new();
    for literal in syntax::literals(text, "//")? {
        let words: Vec<&str> = literal.before.split(|c: char| !c.is_alphanumeric()).collect();
        let is_assigned = literal.before.split_whitespace().eq(["group", "="]);
        match words.iter().rfind(|word| !word.is_empty()) {
            _ if is_assigned || words.iter().any(|word| word.starts_with("exclude")) => {}
            Some(&"kotlin") => names.push("org.jetbrains.kotlin".to_owned()),
            Some(&("id" | "plugin" | "group")) => names.push(literal.text.to_owned()),
            _ if literal.text.contains(':') => names.extend(coordinates(literal.text)),
            _ => {}
        }
    }
    Ok(names)
}

fn gradle_catalog(catalog: &Value) -> Vec<String> {
    let notation = |entry: &Value| {
        let whole = [entry, &entry["module"], &entry["id"]].into_iter().find_map(Value::as_str);
        let in_parts = || Some(format!("{}:{}", entry["group"].as_str()?, entry["name"].as_str()?));
        whole.map(str::to_owned).or_else(in_parts)
    };
    let entries = values(&catalog["libraries"]).chain(values(&catalog["plugins"]));
    entries.filter_map(notation).flat_map(|notation| coordinates(&notation)).collect()
}

fn ruby(project: &Project, file: &str) -> Parsed<Vec<String>> {
    let mut names = Vec::new();
    let mut in_comment = false;
    for line in project.lines(file) {
        if line.starts_with("=begin") || line.starts_with("=end") {
            in_comment = line.starts_with("=begin");
        }
        let Some((call, rest)) = line.split_once(['"', '\'']).filter(|_| !in_comment) else { continue };
        let method = call.trim_end_matches([' ', '\t', '(']).rsplit('.').next().unwrap_or_default();
        if ["gem", "add_dependency", "add_runtime_dependency"].contains(&method) {
            match rest.split_once(['"', '\'']) {
                Some((name, _)) => names.push(name.to_owned()),
                // The `#` of an interpolation cuts the line short, as a comment does.
                None if project.text(file).is_some_and(|text| text.contains(&format!("{line}#{{"))) => {}
                None => return Err("a string is not closed"),
            }
        }
    }
    Ok(names)
}

fn msbuild(text: &str) -> Parsed<Vec<String>> {
    xml::read(text, |elements| {
        let listed = elements.iter().filter_map(|&element| match xml::name(element) {
            "Project" | "Import" => element.attribute("Sdk"),
            "Sdk" => element.attribute("Name"),
            "PackageReference" | "FrameworkReference" => element.attribute("Include"),
            property if element.parent().map(xml::name) == Some("PropertyGroup") => {
                xml::text(element).eq_ignore_ascii_case("true").then_some(property)
            }
            _ => None,
        });
        // A list is separated by `;`, and an SDK may have its version after a `/`.
        listed.flat_map(|list| list.split([';', '/'])).map(|name| name.trim().to_owned()).collect()
    })
}
