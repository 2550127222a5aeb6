//! Reading and changing the config, and the agent that this machine resolves.

use crate::harness::*;

const FILE: &str = ".sdlc/config.yml";
const CONFIG: &str = "\
# Our settings
execution:
  maxAttempts: 2 # keep it cheap

# What must pass
gates:
  - { name: check, command: exit 0 }
";

fn with_config() -> Project {
    let project = Project::unconfigured();
    project.write(FILE, CONFIG);
    project
}

#[test]
fn a_change_keeps_the_comments_and_the_order() {
    let project = with_config();
    let server = project.serve();
    let loaded = server.get("config");
    assert_includes(&loaded, json!({"config": {"execution": {"maxAttempts": 2}}, "validation": []}));

    let saved =
        server.post("config", json!({"changes": {"execution.maxAttempts": 5}, "version": loaded["version"]}));

    assert_eq!(project.read(FILE), CONFIG.replace("maxAttempts: 2", "maxAttempts: 5"));
    assert_ne!(saved["version"], loaded["version"]);
    assert_eq!(server.get("config"), saved);
    assert_eq!(server.get("status")["project"]["maxAttempts"], 5);
}

#[test]
fn an_invalid_change_names_its_field_and_leaves_the_file() {
    let project = with_config();
    let server = project.serve();
    let version = server.get("config")["version"].take();

    for (key, value) in [
        ("execution.maxAttempts", json!(0)),
        ("review.autoAcceptUpTo", json!("R4")),
        ("tiers.base", json!("nobody")),
        ("execution.maxAttemps", json!(4)),
    ] {
        let changes = json!({"budget.taskUsd": 1, key: value});
        let refusal = server.refused_post("config", json!({"changes": changes, "version": version}));
        assert_eq!(each(&refusal.is(422, "INVALID_CONFIG", key)["validation"], "key"), [key]);
    }
    assert_eq!(project.read(FILE), CONFIG);
}

#[test]
fn an_edit_made_on_disk_is_never_overwritten() {
    let project = with_config();
    let server = project.serve();
    let version = server.get("config")["version"].take();
    let edited = format!("{CONFIG}# A new thought\n");
    project.write(FILE, &edited);

    let stale = json!({"changes": {"execution.maxAttempts": 5}, "version": version});
    server.refused_post("config", stale).is(409, "CONFIG_CHANGED", "changed on disk");
    assert_eq!(project.read(FILE), edited);
}

#[test]
fn a_config_that_was_never_valid_can_be_read_and_mended() {
    let project = Project::unconfigured();
    project.write(FILE, "execution:\n  maxAttempts: 0\n");
    let server = project.serve();

    let loaded = server.get("config");
    assert_eq!(each(&loaded["validation"], "key"), ["execution.maxAttempts"]);
    server.post("config", json!({"changes": {"execution.maxAttempts": 1}, "version": loaded["version"]}));

    assert_eq!(server.get("status")["project"]["maxAttempts"], 1);
}

#[test]
fn the_hosts_agent_and_model_can_take_over_all_tiers() {
    let project = with_config();
    let server = project.serve();
    assert_includes(&server.get("host"), json!({"agent": null, "model": null}));
    server.refused_post("host", json!({})).is(409, "REFUSED", "npm install");

    project.install("codex-acp", "signal started");
    std::fs::create_dir(project.home.join(".codex")).unwrap();
    std::fs::write(project.home.join(".codex/config.toml"), "model = \"some-model\"\n").unwrap();
    assert_includes(&server.get("host"), json!({"agent": "codex", "model": "some-model"}));
    server.post("host", json!({}));

    let route = json!({"profile": "host", "model": "some-model"});
    assert_includes(&server.get("status")["project"]["routing"], json!([route, route, route]));
    assert!(project.read(FILE).starts_with(CONFIG));
    assert!(!project.has_signal("started"));
}
