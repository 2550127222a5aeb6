//! Who gets in, and what a browser may not do.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use reqwest::Method;
use reqwest::blocking::RequestBuilder;

use crate::harness::*;

const DOORS: [(Method, &str); 9] = [
    (Method::GET, "status"),
    (Method::GET, "events"),
    (Method::GET, "metrics"),
    (Method::POST, "tasks.run"),
    (Method::GET, "/workspaces"),
    (Method::POST, "/pin"),
    (Method::POST, "/fn/flow"),
    (Method::GET, "/"),
    (Method::GET, "/w/my-shop/now"),
];

fn status(request: RequestBuilder) -> u16 {
    request.send().unwrap().status().as_u16()
}

fn sign_in_key<'a>(server: &'a Server) -> &'a str {
    text(&server.info["signInUrl"]).split_once("key=").unwrap().1
}

#[test]
fn no_token_a_foreign_origin_and_a_foreign_host_are_refused_everywhere() {
    let project = Project::new();
    let server = project.serve();
    let cookie = server.sign_in();

    for (method, route) in DOORS {
        let anonymous = || server.anonymous(method.clone(), route).json(&json!({"goal": "Sneak in"}));
        assert_eq!(status(anonymous()), 401, "{route}");
        assert_eq!(status(anonymous().header("accept", "text/html")), 401, "{route}");
        for wrong in ["", "wrong", sign_in_key(&server)] {
            assert_eq!(status(anonymous().bearer_auth(wrong)), 401, "{route} with {wrong:?}");
        }
        assert_eq!(status(anonymous().header("cookie", format!("{cookie}0"))), 401, "{route}");

        for foreign in [("origin", "http://evil.example"), ("origin", "null"), ("host", "evil.example")] {
            for signed_in in [anonymous().bearer_auth(&server.token), anonymous().header("cookie", &cookie)] {
                Refusal::of(signed_in.header(foreign.0, foreign.1)).is(403, "FORBIDDEN", foreign.1);
            }
        }
    }
    assert_eq!(server.get("status")["totals"]["tasks"], 0);
    assert_eq!(status(server.anonymous(Method::GET, "/health")), 200);
    assert_eq!(status(server.anonymous(Method::GET, "/sign-in?key=wrong")), 401);
}

#[test]
fn a_browser_can_start_work_but_cannot_give_a_verdict() {
    let project = Project::new();
    let server = project.serve();
    let cookie = server.sign_in();
    let browser = |route, body: Value| {
        server
            .anonymous(Method::POST, route)
            .header("cookie", &cookie)
            .header("origin", &server.url)
            .json(&body)
    };

    assert_eq!(status(browser("tasks.run", json!({"goal": "Write a note", "risk": "R2"}))), 200);
    for verdict in ["approve", "changes", "reject"] {
        Refusal::of(browser("review", server.verdict("T1", verdict))).is(403, "FORBIDDEN", "reviewer");
    }
    assert_eq!(server.detail("T1")["task"]["waitingOn"], "review");
}

#[test]
fn once_there_is_a_pin_a_locked_browser_cannot_change_the_safeguards() {
    let project = Project::new();
    let server = project.serve();
    let cookie = server.sign_in();
    project.start(&["pin", "set"], "correct horse\n").finish().exits(0);
    let browser =
        |route, body: Value| server.anonymous(Method::POST, route).header("cookie", &cookie).json(&body);
    let save = |changes: Value| {
        browser("config", json!({"changes": changes, "version": server.get("config")["version"]}))
    };

    for request in [
        save(json!({"gates": []})),
        save(json!({"review.autoAcceptUpTo": "R3"})),
        browser("host", json!({})),
        browser("/pin", json!({"newPin": "mine now"})),
    ] {
        Refusal::of(request).is(403, "FORBIDDEN", "needs a reviewer");
    }
    assert_eq!(status(save(json!({"budget.taskUsd": 5}))), 200);
}

fn all_bytes(dir: &Path) -> Vec<u8> {
    let paths = std::fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { all_bytes(&path) } else { std::fs::read(path).unwrap() })
        .collect()
}

#[test]
fn the_pin_is_stored_only_as_an_argon2id_hash() {
    let project = Project::new();
    assert_mentions(&project.start(&["pin", "set"], "12\n").finish().exits(1).stderr, "4 to 128");

    let set = project.start(&["pin", "set"], "correct horse\n").finish().exits(0);

    let stored = String::from_utf8_lossy(&all_bytes(&project.data)).into_owned();
    assert!(stored.contains("$argon2id$"));
    assert!([stored, set.stdout, set.stderr].iter().all(|text| !text.contains("correct horse")));
}

#[test]
fn the_secrets_are_private_to_the_user() {
    let project = Project::new();
    let _server = project.serve();
    for (name, mode) in [("", 0o700), ("token", 0o600), ("server.json", 0o600)] {
        assert_eq!(project.data.join(name).metadata().unwrap().permissions().mode() & 0o777, mode, "{name}");
    }
}
