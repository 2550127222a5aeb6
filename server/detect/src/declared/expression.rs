//! The part of GitHub's `${{ … }}` language that can be worked out without running a workflow.

use serde_json::{Map, Value};

use crate::shell::{self, Env, unquote};
use crate::values::{entries, items, scalar, variables};

/// Matrix values that stand for another system, a toolchain that is not stable, or a database with no preset.
const UNSUITABLE: [&str; 9] =
    ["windows", "macos", "nightly", "beta", "pypy", "mysql", "maria", "mssql", "oracle"];

#[derive(Clone, Default)]
pub(super) struct Context {
    pub env: Env,
    /// One row of the job's matrix. `None` when it is computed, or is not to be used.
    pub matrix: Option<Value>,
}

impl Context {
    /// Fills in what is known. The rest keeps its `$`, which marks a command as not plain.
    pub fn fill(&self, text: &str) -> String {
        shell::fill(text, "${{", "}}", |expression| {
            let mut values = expression.split("||").map(|term| self.value(term.trim()));
            values.find(|value| value.as_deref() != Some("")).unwrap_or(Some(String::new()))
        })
    }

    pub fn with_env(&self, map: &Value) -> Self {
        let mut inner = self.clone();
        inner.env.extend(variables(map).into_iter().map(|(name, value)| (name, self.fill(&value))));
        inner
    }

    /// Whether an `if` may hold for a pull request on Linux. An unknown term counts as true.
    pub fn allows(&self, condition: &Value) -> bool {
        let Some(condition) = scalar(condition) else { return true };
        let condition = condition.trim().trim_start_matches("${{").trim_end_matches("}}");
        condition.split("||").any(|all| all.split("&&").all(|term| self.holds(term.trim()) != Some(false)))
    }

    fn holds(&self, term: &str) -> Option<bool> {
        let is_equal = |(left, right): (&str, &str)| {
            Some(self.value(left.trim())?.eq_ignore_ascii_case(&self.value(right.trim())?))
        };
        if let Some(sides) = term.split_once("!=") {
            is_equal(sides).map(|is_equal| !is_equal)
        } else if let Some(negated) = term.strip_prefix('!') {
            self.holds(negated.trim_start_matches('!')).map(|holds| !holds)
        } else if term.contains("refs/tags") || ["failure()", "cancelled()"].contains(&term) {
            Some(false)
        } else if let Some(sides) = term.split_once("==") {
            is_equal(sides)
        } else if let Some(call) = term.strip_prefix("startsWith(").or(term.strip_prefix("contains(")) {
            let (whole, part) = call.trim_end_matches(')').split_once(',')?;
            Some(self.value(whole.trim())?.contains(&self.value(part.trim())?))
        } else {
            self.value(term).map(|value| !["", "false"].contains(&value.as_str()))
        }
    }

    fn value(&self, term: &str) -> Option<String> {
        if unquote(term) != term || ["true", "false"].contains(&term) || term.parse::<f64>().is_ok() {
            return Some(unquote(term).to_owned());
        }
        if term.contains([' ', '(']) {
            return None;
        }
        match term.split_once('.')? {
            ("env", name) => self.env.get(name).cloned(),
            ("runner", "os") => Some("Linux".to_owned()),
            ("matrix", path) => {
                let value = path.split('.').fold(self.matrix.as_ref()?, |value, key| &value[key]);
                Some(scalar(value).unwrap_or_default())
            }
            // The port that GitHub maps a service to. It is replaced like the service's usual one.
            ("job", path) => {
                Some(path.split_once(".ports")?.1.trim_matches(['[', ']', '\'', '.']).to_owned())
            }
            _ => None,
        }
    }
}

/// The row of a matrix that is most like a developer's machine.
pub(super) fn matrix_row(matrix: &Value) -> Option<Value> {
    if matrix.is_string() || entries(matrix).any(|(_, axis)| axis.is_string()) {
        return None;
    }
    let is_unsuitable =
        |value: &&Value| UNSUITABLE.iter().any(|word| value.to_string().to_lowercase().contains(word));
    let axes = entries(matrix).filter(|(name, _)| !["include", "exclude"].contains(&name.as_str()));
    let mut row: Map<String, Value> = axes
        .filter_map(|(name, axis)| Some((name.clone(), items(axis).min_by_key(is_unsuitable)?.clone())))
        .collect();
    let extends_row =
        |extra: &&Value| entries(extra).all(|(name, value)| row.get(name).is_none_or(|own| own == value));
    if let Some(extra) = items(&matrix["include"]).filter(extends_row).min_by_key(is_unsuitable) {
        row.extend(entries(extra).map(|(name, value)| (name.clone(), value.clone())));
    }
    Some(row.into())
}
