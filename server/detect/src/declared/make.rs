//! The targets of a Makefile, as far as they can be read without running `make`.

use super::target::{Target, Targets};
use crate::shell::{self, Env};

pub(crate) const FILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

pub(super) fn targets(text: &str) -> Targets {
    let text = text.replace('\r', "").replace("\\\n", " ");
    let mut variables = Env::from([("MAKE".to_owned(), "make".to_owned())]);
    let mut targets = Targets::new();
    let mut current: Vec<String> = Vec::new();
    for line in text.lines() {
        if let Some(command) = line.strip_prefix('\t') {
            for name in &current {
                targets.entry(name.clone()).or_default().scripts.push(command.to_owned());
            }
            continue;
        }
        let line = fill(line.split('#').next().unwrap_or_default(), &variables);
        if let Some((name, operator, value)) = assignment(&line) {
            // Keep the first value, since a later one is usually in the other branch of a condition.
            let known = variables.entry(name.to_owned()).or_default();
            if known.is_empty() || operator.ends_with('+') {
                *known = format!("{known} {value}").trim().to_owned();
            }
        } else if let Some((names, rest)) = line.split_once(':') {
            let (prerequisites, inline) = rest.trim_start_matches(':').split_once(';').unwrap_or((rest, ""));
            current = names.split_whitespace().map(str::to_owned).collect();
            for name in current.iter().filter(|_| !prerequisites.contains('=')) {
                let target: &mut Target = targets.entry(name.clone()).or_default();
                target.prerequisites.extend(prerequisites.split_whitespace().map(str::to_owned));
                target.scripts.push(inline.to_owned());
            }
        }
    }
    for script in targets.values_mut().flat_map(|target| &mut target.scripts) {
        let filled = fill(&fill(script, &variables), &variables).replace("$$", "$");
        let command = filled.trim_start_matches(['@', '+', ' ', '\t']);
        *script =
            command.strip_prefix('-').map_or(command.to_owned(), |optional| format!("{optional} || true"));
    }
    targets
}

fn assignment(line: &str) -> Option<(&str, &str, &str)> {
    let (left, value) = line.trim_start_matches("export ").split_once('=')?;
    let name = left.trim_end_matches([':', '?', '+', ' ', '\t']);
    shell::is_name(name.trim()).then(|| (name.trim(), &left[name.len()..], value.trim()))
}

fn fill(text: &str, variables: &Env) -> String {
    let value = |name: &str| variables.get(name).cloned();
    shell::fill(&shell::fill(text, "$(", ")", value), "${", "}", value)
}
