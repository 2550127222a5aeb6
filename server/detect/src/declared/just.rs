//! The recipes of a justfile, as they run with no arguments.

use super::target::{Target, Targets};
use crate::shell::{self, Env, unquote};

pub(crate) const FILES: [&str; 3] = ["justfile", "Justfile", ".justfile"];

pub(super) fn targets(text: &str) -> Targets {
    let text = text.replace('\r', "").replace("\\\n", " ");
    let assignments = text.lines().filter_map(|line| line.trim_start_matches("export ").split_once(":="));
    let literals = assignments
        .map(|(name, value)| (name.trim(), value.trim()))
        .filter(|(_, value)| unquote(value) != *value);
    let variables: Env = literals.map(|(name, value)| (name.to_owned(), unquote(value).to_owned())).collect();

    let mut targets = Targets::new();
    let mut folder = None;
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(attribute) = line.strip_prefix("[working-directory") {
            folder = Some(attribute.trim_matches([':', ' ', '(', ')', ']']));
        }
        let is_header = !line.starts_with(['#', '[', ' ', '\t']) && !line.contains(":=");
        let Some((header, prerequisites)) = line.split_once(':').filter(|_| is_header) else { continue };
        let header = shell::words(header.trim_start_matches('@'));
        let [name, parameters @ ..] = &header[..] else { continue };
        let mut variables = variables.clone();
        variables.extend(parameters.iter().filter_map(|parameter| default_value(parameter)));

        let mut scripts = Vec::new();
        while let Some(line) = lines.next_if(|line| line.is_empty() || line.starts_with([' ', '\t'])) {
            let filled = shell::fill(line, "{{", "}}", |name| variables.get(name).cloned());
            // The `$` keeps a command with an unknown value from counting as plain.
            scripts.push(filled.trim_start_matches(['@', ' ', '\t']).replace("{{", "${{"));
        }
        if scripts.first().is_some_and(|line| line.starts_with("#!")) {
            scripts = vec![scripts.join("\n")];
        }
        if let Some(folder) = folder.take() {
            scripts = scripts.iter().map(|script| format!("cd {folder}\n{script}")).collect();
        }
        let names = prerequisites.split('#').next().unwrap_or_default().split([' ', '(', ')']);
        targets
            .insert(name.to_owned(), Target { prerequisites: names.map(str::to_owned).collect(), scripts });
    }
    targets
}

/// A recipe and its dependencies as one shell command, unless they use something that only `just` provides.
pub(crate) fn script(text: &str, name: &str) -> Option<String> {
    let targets = targets(text);
    let target = targets.get(name)?;
    let earlier: Vec<&Target> = target.prerequisites.iter().filter_map(|name| targets.get(name)).collect();
    let is_nested =
        earlier.iter().flat_map(|target| &target.prerequisites).any(|name| targets.contains_key(name));
    let lines = earlier.into_iter().chain([target]).flat_map(|target| &target.scripts);
    let lines: Vec<&String> =
        lines.filter(|line| !line.is_empty() && !line.starts_with('#') || line.starts_with("#!")).collect();
    let needs_just =
        |line: &&String| line.contains(['$', '#', '\n']) || line.starts_with('-') || line.contains("just ");
    // Each line has a shell of its own.
    let isolate =
        |line: &&String| if line.contains(['&', ';', '|']) { format!("({line})") } else { (*line).clone() };
    (!is_nested && !lines.iter().any(needs_just))
        .then(|| lines.iter().map(isolate).collect::<Vec<_>>().join(" && "))
}

fn default_value(parameter: &str) -> Option<(String, String)> {
    let (name, value) =
        parameter.split_once('=').or(parameter.starts_with('*').then_some((parameter, "")))?;
    Some((name.trim_start_matches(['*', '+', '$']).to_owned(), unquote(value).to_owned()))
}
