//! Turns the file's text into a config, or into problems that name their key.

use api::config::{Config, FILE, Problem};
use api::{Changes, Error, ErrorCode, Result};
use serde_json::Value;

use crate::{edit, validate};

const MAX_BYTES: usize = 1024 * 1024;

/// The config as far as it can be read, and everything that is wrong with it.
pub fn inspect(text: &str) -> (Option<Config>, Vec<Problem>) {
    match read(text) {
        Ok(config) => {
            let problems = validate::problems(&config);
            (Some(config), problems)
        }
        Err(problem) => (None, vec![problem]),
    }
}

pub fn parse(text: &str) -> Result<Config> {
    require_valid(text, &format!("{FILE} is not valid."), "Correct the file; nothing starts until then.")
}

/// The file's new text, with its comments and order kept. It is always a valid config.
pub fn change(text: &str, changes: &Changes) -> Result<String> {
    let meaning = |settings: &Value| Some(serde_json::json!(read(&settings.to_string()).ok()?));
    let as_written = edit::keep_spelling(text, changes, meaning);
    let changed = edit::apply(text, as_written.as_ref().unwrap_or(changes))
        .map_err(|cause| ErrorCode::InvalidConfig.because(cause))?;
    require_valid(&changed, "Those settings are not valid.", "The file is unchanged.")?;
    Ok(changed)
}

pub fn sets_auto_accept(text: &str) -> bool {
    text.contains("autoAcceptUpTo")
        && serde_saphyr::from_str::<Value>(text)
            .is_ok_and(|file| file.pointer("/review/autoAcceptUpTo").is_some())
}

fn require_valid(text: &str, opening: &str, closing: &str) -> Result<Config> {
    match inspect(text) {
        (Some(config), problems) if problems.is_empty() => Ok(config),
        (_, validation) => {
            let causes: Vec<_> = validation.iter().map(Problem::to_string).collect();
            let detail = format!("{opening} {} {closing}", causes.join(" "));
            Err(Error { validation, ..ErrorCode::InvalidConfig.because(detail) })
        }
    }
}

fn read(text: &str) -> Result<Config, Problem> {
    if text.len() > MAX_BYTES {
        let message = "The file is over 1 MB. Move long commands into scripts.".to_owned();
        return Err(Problem { key: String::new(), message });
    }
    let mut track = serde_path_to_error::Track::new();
    let read = serde_saphyr::with_deserializer_from_str(text, |yaml| {
        serde::Deserialize::deserialize(serde_path_to_error::Deserializer::new(yaml, &mut track))
    });
    read.map(Option::<Config>::unwrap_or_default).map_err(|error| {
        let path = track.path().to_string().replace('[', ".").replace([']', '?'], "");
        let key = path.trim_matches('.').to_owned();
        let message = wrong_shape(text, &key).unwrap_or_else(|| explain(error.without_snippet()));
        Problem { key, message }
    })
}

/// A message for the case that `key` holds the wrong kind of value, such as a list where keys belong.
fn wrong_shape(text: &str, key: &str) -> Option<String> {
    let pointer =
        String::from_iter(key.split('.').filter(|part| !part.is_empty()).map(|part| format!("/{part}")));
    let file: Value = serde_saphyr::from_str(text).ok()?;
    let usual = serde_json::json!(Config::default());
    let (section, entry) = key.split_once('.').unwrap_or_default();
    let is_entry =
        ["gates", "services", "schedules", "agents", "pricing"].contains(&section) && !entry.contains('.');
    let wants_list = usual.pointer(&pointer).is_some_and(Value::is_array);
    let wants_keys = is_entry || usual.pointer(&pointer).is_some_and(Value::is_object);
    let (found, holder) = (file.pointer(&pointer)?, if key.is_empty() { "The file" } else { "This" });
    let kind = match found {
        Value::Array(_) => "a list",
        Value::Object(_) => "keys",
        _ => "a single value",
    };
    if wants_keys && !found.is_object() {
        let example = match section {
            "gates" | "services" => "`- { name: test, command: npm test }`",
            "schedules" => "`- { name: deps, cron: \"0 2 * * 1\", goal: Update the dependencies }`",
            _ if key.is_empty() => "`gates: []`",
            _ => "`key: value`",
        };
        Some(format!("{holder} holds {kind}, and must hold keys with their values, such as {example}."))
    } else {
        let message = format!("{holder} holds {kind}, and must be a list. Start each entry with `- `.");
        (wants_list && !found.is_array()).then_some(message)
    }
}

fn explain(error: &serde_saphyr::Error) -> String {
    let serde_saphyr::Error::SerdeUnknownField { field, expected, location } = error else {
        return format!("{}.", error.render_with_formatter(&serde_saphyr::UserMessageFormatter));
    };
    let similarity = |key: &str| strsim::jaro_winkler(&key.to_lowercase(), &field.to_lowercase());
    let nearest = expected.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    let hint = nearest.map(|key| format!(" Did you mean `{key}`?")).unwrap_or_default();
    format!("Unknown key `{field}` on line {}.{hint}", location.line())
}

#[cfg(test)]
mod tests {
    use api::config::{AutoAccept, Command, Limit};

    use super::*;

    const FULL: &str = "\
baseBranch: trunk
agents:
  fast: { preset: codex, model: small }
  mine: { protocol: command, command: [my-agent, '{prompt}', 3], env: { RETRIES: 2 }, passEnv: [MY_KEY] }
tiers: { cheap: fast, base: mine, elevated: claude }
workflow: { default: null }
setup: [npm ci, [make, deps]]
gates:
  - { name: test, command: npm test, timeoutSeconds: 60 }
  - { name: noop, command: true }
review:
  autoAcceptUpTo: none
execution:
  maxParallelWorkers: 3
  maxParallelGates: auto
  sandbox: off
budget: { taskUsd: 2, dailyUsd: null }
pricing: { small: { input: 1.25, output: 10 } }
";

    #[test]
    fn reads_every_spelling() {
        let config = parse(FULL).unwrap();
        assert_eq!(config.agents["mine"].command.as_ref().unwrap().argv(), ["my-agent", "{prompt}", "3"]);
        assert_eq!(config.agents["mine"].env["RETRIES"], "2");
        assert_eq!(config.gates[1].command, Command::Shell("true".into()));
        assert_eq!(config.gates[1].timeout_seconds, 900);
        assert_eq!(config.review.auto_accept_up_to, AutoAccept::None);
        assert_eq!(config.execution.max_parallel_workers, Limit::Fixed(3));
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        assert_eq!(parse(&format!("\u{feff}{}", FULL.replace('\n', "\r\n"))), parse(FULL));
    }

    #[test]
    fn an_empty_file_or_section_means_the_defaults() {
        for text in ["", "# nothing yet\n", "gates:\nreview:\n"] {
            assert_eq!(parse(text), Ok(Config::default()), "{text:?}");
        }
    }

    #[test]
    fn an_unknown_key_names_its_line_and_the_nearest_key() {
        let error = parse("gates: []\nreview:\n  autoAccept: R2\n").unwrap_err();
        assert!(error.detail.contains("`autoAccept` on line 3. Did you mean `autoAcceptUpTo`?"), "{error}");
    }

    #[test]
    fn a_value_of_the_wrong_kind_is_told_what_belongs_there() {
        for (text, expected) in [
            ("- npm test\n", "The file holds a list, and must hold keys"),
            ("npm test\n", "The file holds a single value, and must hold keys"),
            ("review: R2", "review: This holds a single value, and must hold keys"),
            ("setup: npm ci", "setup: This holds a single value, and must be a list"),
            ("gates: [npm test]", "gates.0: This holds a single value, and must hold keys"),
        ] {
            let detail = parse(text).unwrap_err().detail;
            assert!(detail.contains(expected), "{detail}");
        }
    }

    #[test]
    fn each_problem_names_its_field() {
        for (text, key) in [
            ("review: { autoAcceptUpTo: R4 }", "review.autoAcceptUpTo"),
            ("execution: { maxParallelWorkers: 0 }", "execution.maxParallelWorkers"),
            ("execution: { maxAttempts: 0 }", "execution.maxAttempts"),
            ("gates: [{ name: a, command: x, timeoutSeconds: soon }]", "gates.0.timeoutSeconds"),
            ("gates: [{ name: a, command: x }, { name: a, command: y }]", "gates.1.name"),
            ("gates: [{ name: a, command: ' ' }]", "gates.0.command"),
            ("tiers: { base: nobody }", "tiers.base"),
            ("agents: { mine: { model: m } }", "agents.mine.command"),
            ("agents: { mine: { preset: nobody } }", "agents.mine.preset"),
            ("services: [{ name: db }]", "services.0.command"),
            ("services: [{ name: 'my db', preset: postgres }]", "services.0.name"),
            ("gates: [{ name: a, command: x, paths: ['a/[b'] }]", "gates.0.paths"),
            ("copyFiles: [../secret]", "copyFiles.0"),
            ("risk: { sensitivePaths: ['a/[b'] }", "risk.sensitivePaths"),
            ("budget: { taskUsd: -1 }", "budget.taskUsd"),
            ("agents: { claude: { fallback: nobody } }", "agents.claude.fallback"),
            ("instructions: [/etc/passwd]", "instructions.0"),
            ("schedules: [{ name: a, cron: nightly, goal: Go }]", "schedules.0.cron"),
            ("schedules: [{ name: a, cron: '@daily', goal: '' }]", "schedules.0.goal"),
        ] {
            let keys: Vec<_> = parse(text).unwrap_err().validation.into_iter().map(|p| p.key).collect();
            assert_eq!(keys, [key], "{text}");
        }
    }
}
