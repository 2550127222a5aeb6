//! `sdlc doctor`, completions, and the files that the binary carries.

use reqwest::Method;

use crate::harness::*;

fn health(project: &Project, exit: i32) -> Vec<String> {
    let checks = project.sdlc(&["doctor", "--json"]).exits(exit).json()["checks"].take();
    for check in items(&checks) {
        assert_eq!(check["remedy"].is_null(), check["health"] == "good", "{check}");
    }
    items(&checks)
        .iter()
        .map(|check| format!("{} {}", text(&check["name"]), text(&check["health"])))
        .collect()
}

#[test]
fn the_doctor_checks_each_part_and_gives_each_fault_its_remedy() {
    let project = Project::new();
    project.gate("signal gated; cat needed.txt");
    assert_eq!(health(&project, 0), ["git good", "agent good", "sandbox warning", "config warning"]);
    assert!(!project.has_signal("gated"), "a repository that was not added is not trusted");

    project.sdlc(&["workspace", "add", "."]).exits(0);
    assert_eq!(
        health(&project, 1),
        ["git good", "agent good", "sandbox warning", "config good", "gates bad"]
    );
    assert_mentions(&project.sdlc(&["doctor"]).stdout, "needed.txt: No such file");
    project.commit("needed.txt", "x");
    assert_eq!(health(&project, 0)[4], "gates good");

    project.configure(json!({"tiers": {"base": "codex"}, "execution": {"sandbox": "require"}}));
    assert_eq!(health(&project, 1)[1..3], ["agent bad", "sandbox warning"]);
    assert_mentions(&project.sdlc(&["doctor"]).stdout, "npm install -g @agentclientprotocol/codex-acp");
    project.write(".sdlc/config.yml", "gate: []");
    assert_eq!(health(&project, 1)[1..], ["agent warning", "sandbox warning", "config bad"]);
    assert_mentions(&project.sdlc(&["doctor"]).stdout, "Not checked, since the config is not valid");

    project.install("git", "echo git version 2.30.1");
    assert_eq!(health(&project, 1)[0], "git bad");
}

#[cfg(target_os = "linux")]
#[test]
fn the_binary_does_the_main_job_with_its_source_and_its_build_folder_gone() {
    let project = Project::new();
    ["unshare", "mount", "cp"].iter().for_each(|tool| project.allow_tool(tool));
    let hide =
        r#"cp "$1" ~/sdlc; mount -t tmpfs none "${1%/*}"; mount -t tmpfs none "$0"; shift; exec ~/sdlc "$@""#;
    let checkout = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let server = project.serve_within(&["unshare", "-rm", "sh", "-ec", hide, checkout]);

    server.wait_for(&server.run("Write a note"), "DONE");

    let get = |path: &str| server.request(Method::GET, path).send().unwrap().error_for_status().unwrap();
    let html = get("/w/my-shop/tasks").text().unwrap();
    let wasm = html.split('"').find(|part| part.ends_with(".wasm")).unwrap();
    assert!(get(wasm).bytes().unwrap().starts_with(b"\0asm"));
    assert_mentions(&get("/sdlc.css").text().unwrap(), ".node");
}

#[test]
fn completions_name_the_commands_and_touch_no_data() {
    let project = Project::new();

    for shell in ["bash", "zsh", "fish"] {
        assert_mentions(&project.sdlc(&["completions", shell]).exits(0).stdout, "leave-out-finished");
    }

    assert_mentions(&project.sdlc(&["run", "--help"]).exits(0).stdout, "Examples:");
    assert!(!project.data.exists());
}

#[test]
fn a_page_has_a_fresh_nonce_and_its_files_are_compressed_and_cached_by_hash() {
    let project = Project::new();
    let server = project.serve();
    let get = |path: &str, encoding| {
        server.request(Method::GET, path).header("accept-encoding", encoding).send().unwrap()
    };
    let page = || {
        let response = get("/w/my-shop/now", "identity");
        (response.headers()["content-security-policy"].to_str().unwrap().to_owned(), response.text().unwrap())
    };

    let (policy, html) = page();
    assert!(
        policy.starts_with("default-src 'none'") && !policy.contains("unsafe-inline") && policy != page().0
    );
    let script =
        html.split('"').find(|part| part.starts_with("/pkg/sdlc-") && part.ends_with(".js")).unwrap();
    for encoding in ["br", "gzip"] {
        let response = get(script, encoding);
        assert_eq!(response.headers()["content-encoding"], encoding);
        assert_mentions(response.headers()["cache-control"].to_str().unwrap(), "immutable");
    }
    assert_eq!(get("/sdlc.css", "identity").headers()["cache-control"], "no-cache");
}
