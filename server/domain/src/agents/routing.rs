//! Which profile a run gets.

use api::config::{BUILT_IN_AGENTS, Config};
use api::{Error, ProfileRule, Result, Risk, Role, Route};

use super::Launch;
use crate::Task;

/// Everything that affects the choice of a profile.
pub struct ProfileQuery<'a> {
    pub role: Role,
    pub request: Option<&'a str>,
    /// For a helper or a follow-up: the profile of the run that asked for it.
    pub spawner: Option<&'a str>,
    pub risk: Option<Risk>,
    pub repairs: u32,
}

pub fn require_profile(config: &Config, name: &str) -> Result<()> {
    let known: Vec<_> = config.agents.keys().map(String::as_str).chain(BUILT_IN_AGENTS).collect();
    if known.contains(&name) {
        return Ok(());
    }
    let known = known.join(", ");
    Err(Error::bad_request(format!(
        "There is no agent profile `{name}`. Add it under `agents`, or use one of {known}."
    )))
}

/// The profile, its `fallback`, that one's, and so on. Each is listed once, so two may name each other.
pub fn with_fallbacks(config: &Config, profile: &str) -> Vec<String> {
    let mut chain = vec![profile.to_owned()];
    let fallback_of = |name: &String| config.agents.get(name)?.fallback.clone();
    while let Some(next) = chain.last().and_then(fallback_of).filter(|next| !chain.contains(next)) {
        chain.push(next);
    }
    chain
}

/// The profiles of the cheap, base and elevated tiers, with unset tiers filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Routing([String; 3]);

impl Routing {
    pub const TIERS: [&str; 3] = ["cheap", "base", "elevated"];

    /// An unset tier borrows another's profile; failing that, a pin, the first profile, or what is installed.
    pub fn of(config: &Config, installed: impl FnOnce() -> Option<&'static str>) -> Option<Self> {
        let (tiers, workflow) = (&config.tiers, &config.workflow);
        let named = [&tiers.base, &tiers.cheap, &tiers.elevated, &workflow.worker, &workflow.default];
        let named = named.into_iter().flatten().chain(config.agents.keys()).next().cloned();
        let fallback = named.or_else(|| installed().map(str::to_owned))?;
        Some(Self(
            [&tiers.cheap, &tiers.base, &tiers.elevated]
                .map(|tier| tier.as_ref().unwrap_or(&fallback).clone()),
        ))
    }

    /// The profile that a worker of each tier really gets.
    pub fn routes(&self, config: &Config) -> Vec<Route> {
        let pins =
            [("workflow.worker", &config.workflow.worker), ("workflow.default", &config.workflow.default)];
        let (pinned_by, pinned) = pins.into_iter().find_map(|(key, pin)| Some((key, pin.as_ref()?))).unzip();
        let route = |(tier, own): (&&str, &String)| Route {
            tier: (*tier).to_owned(),
            profile: pinned.unwrap_or(own).clone(),
            model: Launch::of(config, pinned.unwrap_or(own)).model,
            pinned_by: pinned_by.map(str::to_owned),
        };
        Self::TIERS.iter().zip(&self.0).map(route).collect()
    }

    /// The profile for a task's next run, and the rule that chose it.
    pub fn choose(&self, config: &Config, task: &Task) -> (String, ProfileRule) {
        let stored = task.profile.name().filter(|name| require_profile(config, name).is_ok());
        let (request, spawner) = match task.profile.rule() {
            // A profile that came from a tier is chosen again for each run, so that a repair can move up a
            // tier.
            Some(ProfileRule::Tier) => (None, None),
            Some(ProfileRule::Spawner) => (None, stored),
            _ => (stored, None),
        };
        let (risk, repairs) = (task.declared_risk, task.attempts.used);
        self.pick(config, &ProfileQuery { role: task.role(), request, spawner, risk, repairs })
    }

    /// The Planner's profile when none is pinned. Only a built-in agent is chosen, since a custom command may
    /// be unable to converse.
    pub fn for_planner(&self, config: &Config) -> Option<String> {
        let mut profiles = config.workflow.default.iter().chain(&self.0);
        profiles.find(|profile| Launch::of(config, profile).preset().is_some()).cloned()
    }

    /// The one place where a profile is picked.
    pub fn pick(&self, config: &Config, query: &ProfileQuery) -> (String, ProfileRule) {
        let pin = match query.role {
            Role::Architect => &config.workflow.architect,
            Role::Helper => &config.workflow.helper,
            Role::Reviewer => &config.workflow.reviewer,
            Role::Worker | Role::System | Role::Person => &config.workflow.worker,
        };
        let first_tier = match (query.role, query.risk) {
            (Role::Architect | Role::Reviewer, _) | (_, Some(Risk::R4)) => 2,
            (_, Some(Risk::R1)) => 0,
            _ => 1,
        };
        let tier = &self.0[(first_tier + query.repairs as usize).min(2)];
        let overrides = [
            (pin.as_deref(), ProfileRule::RolePin),
            (config.workflow.default.as_deref(), ProfileRule::WorkflowDefault),
            (query.request, ProfileRule::Request),
            (query.spawner, ProfileRule::Spawner),
        ];
        let chosen = overrides.into_iter().find_map(|(name, rule)| Some((name?.to_owned(), rule)));
        chosen.unwrap_or_else(|| (tier.clone(), ProfileRule::Tier))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing;
    use crate::testing::task;

    #[test]
    fn a_pin_beats_a_request_and_each_repair_goes_one_tier_up() {
        let mut config = testing::config("tiers: { cheap: qwen, base: codex, elevated: claude }");
        let routing = Routing::of(&config, || None).unwrap();
        let mut task = Task { declared_risk: Some(Risk::R1), ..task() };
        for expected in ["qwen", "codex", "claude", "claude"] {
            assert_eq!(routing.choose(&config, &task), (expected.into(), ProfileRule::Tier));
            task.attempts.used += 1;
        }
        task.profile = crate::task::ProfileChoice::Requested("gemini".into());
        assert_eq!(routing.choose(&config, &task), ("gemini".into(), ProfileRule::Request));
        config.workflow.worker = Some("opencode".into());
        assert_eq!(routing.choose(&config, &task), ("opencode".into(), ProfileRule::RolePin));
    }

    #[test]
    fn each_rule_yields_only_to_those_before_it() {
        let mut config =
            testing::config("workflow: { helper: claude, default: codex }\ntiers: { base: qwen }");
        let routing = Routing::of(&config, || None).unwrap();
        let mut query = ProfileQuery {
            role: Role::Helper,
            request: Some("gemini"),
            spawner: Some("opencode"),
            risk: None,
            repairs: 0,
        };
        assert_eq!(routing.pick(&config, &query), ("claude".into(), ProfileRule::RolePin));
        config.workflow.helper = None;
        assert_eq!(routing.pick(&config, &query), ("codex".into(), ProfileRule::WorkflowDefault));
        config.workflow.default = None;
        assert_eq!(routing.pick(&config, &query), ("gemini".into(), ProfileRule::Request));
        query.request = None;
        assert_eq!(routing.pick(&config, &query), ("opencode".into(), ProfileRule::Spawner));
        query.spawner = None;
        assert_eq!(routing.pick(&config, &query), ("qwen".into(), ProfileRule::Tier));
    }
}
