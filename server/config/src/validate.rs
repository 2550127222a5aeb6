//! What a config must satisfy beyond having the right shape.

use std::path::{Component, Path};

use api::config::{BUILT_IN_AGENTS, Command, Config, Problem, ServicePreset, is_plain_name};
use api::text;
use domain::agents;
use domain::paths::PathSet;

const MAX_RETRIES: u32 = 10;
const PLAIN_NAME: &str = "Use up to 64 letters, digits, `-` and `_`.";

#[derive(Default)]
struct Problems(Vec<Problem>);

impl Problems {
    fn require(&mut self, holds: bool, key: impl Into<String>, message: impl Into<String>) {
        if !holds {
            self.0.push(Problem { key: key.into(), message: message.into() });
        }
    }

    fn require_queue(&mut self, queue: Option<&str>, key: String) {
        self.require(queue.is_none_or(is_plain_name), key, PLAIN_NAME);
    }

    fn require_inside(&mut self, file: &str, key: String) {
        let inside = Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
        let message = "Give it from the repository's root, without `..` or a leading `./`.";
        self.require(inside && !file.is_empty(), key, message);
    }

    fn require_globs(&mut self, globs: &[String], key: String) {
        if let Err(error) = PathSet::new(globs) {
            self.require(false, key, error.detail);
        }
    }

    fn require_command(&mut self, command: &Command, key: String) {
        let is_empty = match command {
            Command::Shell(script) => script.trim().is_empty(),
            Command::Direct(words) => words.first().is_none_or(String::is_empty),
        };
        self.require(!is_empty, key, "Give a command to run.");
    }
}

pub(super) fn problems(config: &Config) -> Vec<Problem> {
    let mut found = Problems::default();
    check_agents(config, &mut found);
    check_commands(config, &mut found);
    check_services(config, &mut found);
    check_numbers(config, &mut found);
    check_schedules(config, &mut found);
    config.notify.command.iter().for_each(|command| found.require_command(command, "notify.command".into()));
    config
        .preview
        .command
        .iter()
        .for_each(|command| found.require_command(command, "preview.command".into()));
    for (index, file) in config.instructions.iter().enumerate() {
        found.require_inside(file, format!("instructions.{index}"));
    }
    for (index, file) in config.copy_files.iter().enumerate() {
        found.require_inside(file, format!("copyFiles.{index}"));
        found.require_globs(std::slice::from_ref(file), format!("copyFiles.{index}"));
    }
    found.require_globs(
        config.risk.sensitive_paths.as_deref().unwrap_or_default(),
        "risk.sensitivePaths".into(),
    );
    let is_ours = config.base_branch.as_ref().is_some_and(|branch| branch.starts_with("sdlc/"));
    found.require(!is_ours, "baseBranch", "Branches under sdlc/ belong to the engine. Name one of yours.");
    found.0
}

fn check_agents(config: &Config, found: &mut Problems) {
    for (name, profile) in &config.agents {
        let built_in = BUILT_IN_AGENTS.contains(&profile.preset.as_ref().unwrap_or(name).as_str());
        found.require_queue(profile.queue.as_deref(), format!("agents.{name}.queue"));
        if let Some(Err(error)) =
            profile.fallback.as_ref().map(|other| agents::require_profile(config, other))
        {
            found.require(false, format!("agents.{name}.fallback"), error.detail);
        }
        let presets = text::list(BUILT_IN_AGENTS);
        let command_key = format!("agents.{name}.command");
        if let Some(preset) = &profile.preset {
            let message = format!("There is no preset `{preset}`. Choose one of {presets}.");
            found.require(built_in, format!("agents.{name}.preset"), message);
        }
        match &profile.command {
            Some(command) => found.require_command(command, command_key),
            None => {
                let message = format!("Give a command, or a preset ({presets}).");
                found.require(built_in || profile.preset.is_some(), command_key, message);
            }
        }
    }
    let (tiers, workflow) = (&config.tiers, &config.workflow);
    for (key, name) in [
        ("tiers.cheap", &tiers.cheap),
        ("tiers.base", &tiers.base),
        ("tiers.elevated", &tiers.elevated),
        ("workflow.default", &workflow.default),
        ("workflow.architect", &workflow.architect),
        ("workflow.worker", &workflow.worker),
        ("workflow.helper", &workflow.helper),
        ("workflow.planner", &workflow.planner),
        ("workflow.reviewer", &workflow.reviewer),
    ] {
        if let Some(Err(error)) = name.as_ref().map(|name| agents::require_profile(config, name)) {
            found.require(false, key, error.detail);
        }
    }
}

fn check_commands(config: &Config, found: &mut Problems) {
    for (key, commands) in [("setup", &config.setup), ("format", &config.format)] {
        for (index, command) in commands.iter().enumerate() {
            found.require_command(command, format!("{key}.{index}"));
        }
    }
    for (index, gate) in config.gates.iter().enumerate() {
        let key = |field| format!("gates.{index}.{field}");
        let is_first = config.gates[..index].iter().all(|earlier| earlier.name != gate.name);
        found.require(!gate.name.trim().is_empty(), key("name"), "Give the gate a name.");
        found.require(is_first, key("name"), "Another gate has this name. Rename one.");
        found.require_command(&gate.command, key("command"));
        found.require_globs(&gate.paths, key("paths"));
        found.require_queue(gate.queue.as_deref(), key("queue"));
        found.require(gate.retries <= MAX_RETRIES, key("retries"), format!("Use 0 to {MAX_RETRIES}."));
        found.require(gate.timeout_seconds > 0, key("timeoutSeconds"), "Use 1 or more.");
    }
}

fn check_services(config: &Config, found: &mut Problems) {
    for (index, service) in config.services.iter().enumerate() {
        let key = |field| format!("services.{index}.{field}");
        let is_first =
            config.services[..index].iter().all(|it| it.port_variable() != service.port_variable());
        found.require(is_plain_name(&service.name), key("name"), PLAIN_NAME);
        found.require(is_first, key("name"), "Another service has this name. Rename one.");
        let presets = text::list(ServicePreset::ALL);
        let message = format!("Give either a command or a preset ({presets}).");
        found.require(service.command.is_some() != service.preset.is_some(), key("command"), message);
        service.command.iter().for_each(|command| found.require_command(command, key("command")));
        service.ready.iter().for_each(|command| found.require_command(command, key("ready")));
        found.require(service.start_limit() > 0, key("timeoutSeconds"), "Use 1 or more.");
    }
}

fn check_schedules(config: &Config, found: &mut Problems) {
    for (index, schedule) in config.schedules.iter().enumerate() {
        let key = |field| format!("schedules.{index}.{field}");
        let is_first = config.schedules[..index].iter().all(|earlier| earlier.name != schedule.name);
        found.require(!schedule.name.trim().is_empty(), key("name"), "Give the schedule a name.");
        found.require(is_first, key("name"), "Another schedule has this name. Rename one.");
        if let Err(error) = domain::board::create::check_objective(&schedule.goal, "goal") {
            found.require(false, key("goal"), error.detail);
        }
        if let Err(message) = domain::cron::CronLine::parse(&schedule.cron) {
            found.require(false, key("cron"), message);
        }
    }
}

fn check_numbers(config: &Config, found: &mut Problems) {
    let (execution, budget) = (&config.execution, &config.budget);
    found.require(execution.max_attempts > 0, "execution.maxAttempts", "Use 1 or more.");
    found.require(execution.run_timeout_seconds > 0, "execution.runTimeoutSeconds", "Use 1 or more.");
    found.require(config.preview.idle_seconds > 0, "preview.idleSeconds", "Use 1 or more.");
    for (key, limit) in [
        ("budget.taskUsd", budget.task_usd),
        ("budget.dailyUsd", budget.daily_usd),
        ("budget.taskTokens", budget.task_tokens.map(|tokens| tokens as f64)),
    ] {
        found.require(limit.is_none_or(|amount| amount > 0.0), key, "Use an amount above 0, or none.");
    }
    for (model, price) in &config.pricing {
        let is_sane = price.input >= 0.0 && price.output >= 0.0;
        found.require(is_sane, format!("pricing.{model}"), "A price cannot be negative.");
    }
}
