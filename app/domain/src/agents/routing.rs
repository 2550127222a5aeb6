//! Which profile a run gets.

use super::Launch;
use crate::api::Route;
use crate::config::{BUILT_IN_AGENTS, Config};
use crate::{Error, ProfileRule, Result, Risk, Role, Task};

/// All that bears on the choice.
pub struct Wish<'a> {
    pub role: Role,
    pub request: Option<&'a str>,
    /// The profile of the run that asks.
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

/// The profiles of the three tiers, with gaps filled.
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

    pub fn routes(&self, config: &Config) -> Vec<Route> {
        let route = |(tier, profile): (&&str, &String)| Route {
            tier: (*tier).to_owned(),
            profile: profile.clone(),
            model: Launch::of(config, profile).model,
        };
        Self::TIERS.iter().zip(&self.0).map(route).collect()
    }

    /// The profile for a task's next run, and the rule that chose it.
    pub fn choose(&self, config: &Config, task: &Task) -> (String, ProfileRule) {
        let stored = |is_wanted: fn(Option<ProfileRule>) -> bool| {
            task.profile
                .as_deref()
                .filter(|name| is_wanted(task.profile_rule) && require_profile(config, name).is_ok())
        };
        // A stored choice of tier is not a request, so that repairs still go up.
        let request = stored(|rule| !matches!(rule, Some(ProfileRule::Tier | ProfileRule::Spawner)));
        let spawner = stored(|rule| rule == Some(ProfileRule::Spawner));
        self.pick(
            config,
            &Wish {
                role: task.role(),
                request,
                spawner,
                risk: task.declared_risk,
                repairs: task.attempts_used,
            },
        )
    }

    /// The Planner's, when none is pinned. A command of the user's own may be able to do nothing but edit files.
    pub fn for_planner(&self, config: &Config) -> Option<String> {
        let mut profiles = config.workflow.default.iter().chain(&self.0);
        profiles.find(|profile| Launch::of(config, profile).preset().is_some()).cloned()
    }

    /// The one place where a profile is picked.
    pub fn pick(&self, config: &Config, wish: &Wish) -> (String, ProfileRule) {
        let pin = match wish.role {
            Role::Architect => &config.workflow.architect,
            Role::Helper => &config.workflow.helper,
            Role::Worker | Role::System => &config.workflow.worker,
        };
        let first_tier = match (wish.role, wish.risk) {
            (Role::Architect, _) | (_, Some(Risk::R4)) => 2,
            (_, Some(Risk::R1)) => 0,
            _ => 1,
        };
        let tier = &self.0[(first_tier + wish.repairs as usize).min(2)];
        let overrides = [
            (pin.as_deref(), ProfileRule::RolePin),
            (config.workflow.default.as_deref(), ProfileRule::WorkflowDefault),
            (wish.request, ProfileRule::Request),
            (wish.spawner, ProfileRule::Spawner),
        ];
        let chosen = overrides.into_iter().find_map(|(name, rule)| Some((name?.to_owned(), rule)));
        chosen.unwrap_or_else(|| (tier.clone(), ProfileRule::Tier))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::testing::task;
    use crate::config::parse;

    #[test]
    fn a_pin_beats_a_request_and_each_repair_goes_one_tier_up() {
        let mut config = parse("tiers: { cheap: qwen, base: codex, elevated: claude }").unwrap();
        let routing = Routing::of(&config, || None).unwrap();
        let mut task = Task { declared_risk: Some(Risk::R1), ..task() };
        for expected in ["qwen", "codex", "claude", "claude"] {
            assert_eq!(routing.choose(&config, &task), (expected.into(), ProfileRule::Tier));
            task.attempts_used += 1;
        }
        task.profile = Some("gemini".into());
        assert_eq!(routing.choose(&config, &task), ("gemini".into(), ProfileRule::Request));
        config.workflow.worker = Some("opencode".into());
        assert_eq!(routing.choose(&config, &task), ("opencode".into(), ProfileRule::RolePin));
    }

    #[test]
    fn each_rule_yields_only_to_those_before_it() {
        let mut config =
            parse("workflow: { helper: claude, default: codex }\ntiers: { base: qwen }").unwrap();
        let routing = Routing::of(&config, || None).unwrap();
        let mut wish = Wish {
            role: Role::Helper,
            request: Some("gemini"),
            spawner: Some("opencode"),
            risk: None,
            repairs: 0,
        };
        assert_eq!(routing.pick(&config, &wish), ("claude".into(), ProfileRule::RolePin));
        config.workflow.helper = None;
        assert_eq!(routing.pick(&config, &wish), ("codex".into(), ProfileRule::WorkflowDefault));
        config.workflow.default = None;
        assert_eq!(routing.pick(&config, &wish), ("gemini".into(), ProfileRule::Request));
        wish.request = None;
        assert_eq!(routing.pick(&config, &wish), ("opencode".into(), ProfileRule::Spawner));
        wish.spawner = None;
        assert_eq!(routing.pick(&config, &wish), ("qwen".into(), ProfileRule::Tier));
    }
}
