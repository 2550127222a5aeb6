//! Protected workspaces, and adding, creating and removing workspaces.

use reqwest::Method;

use crate::harness::*;

const PIN: &str = "open sesame";

#[test]
fn every_change_to_a_protected_workspace_needs_the_pin_however_its_path_is_spelt() {
    let project = Project::new();
    project.commit("src/a.txt", "a");
    let link = project.home.join("link");
    std::os::unix::fs::symlink(&project.repo, &link).unwrap();
    let server = project.serve();
    project.start(&["workspace", "protect", "src"], PIN).finish().exits(0);
    let session = server.post("/tasks/plan", json!({"pin": PIN}))["session_id"].take();
    let before = server.get("flow")["cursor"].take();

    let review = json!({"taskId": "T1", "commit": "c", "verdict": "approve", "reviewer": "A reviewer"});
    for path in [link, project.repo.join("src/"), project.repo.join("src/..")] {
        let api = server.in_workspace(path.to_str().unwrap());
        for (route, body) in [
            ("tasks.run", json!({"goal": "Go"})),
            ("action", json!({"action": "land"})),
            ("import", json!({"content": "{}"})),
            ("review", review.clone()),
            ("config", json!({"changes": {"budget.taskUsd": 1}, "version": "v"})),
            ("host", json!({})),
            ("/tasks", json!({"workspace": path, "objective": "Go"})),
            ("/tasks/plan", json!({"workspace": path})),
            (&format!("/tasks/plan/{}/submit", text(&session)), json!({})),
            ("/workspaces/protect", json!({"path": path, "protected": false})),
        ] {
            api.refused_post(route, body).is(403, "PIN_REQUIRED", "protected");
        }
        Refusal::of(api.request(Method::DELETE, "/workspaces").json(&json!({"path": path}))).is(
            403,
            "PIN_REQUIRED",
            "PIN",
        );
        api.refused_post("/workspaces", json!({"path": path.join("inner"), "create": true}));
    }
    assert_mentions(&project.sdlc(&["pause"]).exits(1).stderr, "needs the PIN");
    server.refused_post("action", json!({"action": "pause", "pin": "wrong"})).is(
        403,
        "WRONG_PIN",
        "4 attempts left",
    );
    assert_eq!(server.get("flow")["cursor"], before);

    project.start(&["pause"], &format!("{PIN}\r\n")).finish().exits(0);
    let resume =
        server.request(Method::POST, "action").header("X-SDLC-PIN", PIN).json(&json!({"action": "resume"}));
    assert_eq!(resume.send().unwrap().status(), 200);
    server.wait_for(&server.launch(json!({"goal": "Go", "pin": PIN})), "DONE");
}

#[test]
fn verify_auth_says_yes_or_no_and_then_locks_out() {
    let project = Project::new();
    let server = project.serve();
    let (route, with) =
        ("/workspaces/verify-auth", |pin: &str| json!({"workspace": project.repo, "pin": pin}));
    assert_includes(&server.post(route, with("")), json!({"authorized": true, "is_protected": false}));
    server.post("/workspaces/protect", json!({"path": project.repo, "protected": true, "pin": PIN}));
    assert_includes(&server.post(route, with(PIN)), json!({"authorized": true, "is_protected": true}));

    for _ in 0..4 {
        assert_eq!(server.post(route, with("wrong"))["authorized"], false);
    }
    server.refused_post(route, with("wrong")).is(429, "LOCKED_OUT", "Try again in");
    let right = server.request(Method::POST, route).json(&with(PIN)).send().unwrap();
    assert!(right.status() == 429 && right.headers().contains_key("retry-after"));
}

#[test]
fn removing_a_workspace_saves_its_work_and_adding_it_again_brings_back_its_history() {
    let project = Project::new();
    project.script("T1-1", "echo half > half.txt; signal working; await never");
    let server = project.serve();
    server.run("Go");
    project.await_signal("working");

    assert_eq!(
        project.sdlc(&["workspace", "remove", ".", "--json"]).exits(0).json()["workspaces"],
        json!([])
    );

    assert_eq!(project.show("refs/sdlc/runs/T1-1", "half.txt"), "half");
    assert!(project.repo.join(".sdlc/config.yml").exists());
    server.refused_post("tasks.run", json!({"goal": "Go"})).is(404, "NOT_FOUND", "not a workspace");
    server.post("/workspaces", json!({"path": format!(" \"{}/\" ", project.repo.display())}));
    server.wait_for("T1", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "T1.txt", "half.txt"]);
}

#[test]
fn a_new_project_has_a_commit_and_a_config_and_init_commits_no_file() {
    let project = Project::new();
    let server = project.serve();
    let git = |dir: &str, args: &[&str]| {
        project.git(&[&["-C", project.home.join(dir).to_str().unwrap()], args].concat())
    };

    server.post("/workspaces", json!({"path": r"~/new\ one/app", "create": true}));
    assert_eq!(git("new one/app", &["ls-tree", "--name-only", "main"]), "README.md");
    assert_eq!(server.in_workspace("app").get("status")["project"]["baseBranch"], "main");
    server.refused_post("/workspaces", json!({"path": "~/scripts", "create": true})).is(
        409,
        "REFUSED",
        "not empty",
    );

    server.refused_post("/workspaces", json!({"path": "~/scripts"})).is(400, "NOT_A_REPOSITORY", "git init");
    server.post("/workspaces", json!({"path": "~/scripts", "init": true}));
    assert_eq!(git("scripts", &["ls-tree", "main"]), "");
}

#[test]
fn a_locked_browser_adds_no_workspace_by_any_route_that_takes_a_url() {
    let (project, other) = (Project::new(), Project::new());
    // Git reads this URL as the other project's folder, so no request leaves the machine.
    let url = "https://forge.invalid/team/other";
    project.git(&["config", "--global", &format!("url.{}.insteadOf", other.repo.display()), url]);
    let server = project.serve();
    server.post("/pin", json!({"newPin": PIN}));
    let cookie = server.sign_in();
    let post = |route: &str, body: &Value| {
        server.anonymous(Method::POST, route).header("cookie", &cookie).json(body)
    };

    for (route, body) in [
        ("/workspaces", json!({"path": url})),
        ("/workspaces", json!({"path": other.repo})),
        ("/fn/add_workspace", json!({"new": {"path": url}})),
        ("/fn/open_conversation", json!({"workspace": url})),
        ("/tasks/plan", json!({"workspace": url})),
        ("/tasks", json!({"workspace": url, "objective": "Go"})),
    ] {
        Refusal::of(post(route, &body)).is(403, "FORBIDDEN", "Unlock");
    }
    assert!(!project.home.join("sdlc").exists());
    assert_eq!(post("/workspaces", &json!({"path": url, "pin": PIN})).send().unwrap().status(), 200);
}

#[test]
fn a_submit_names_the_version_of_the_spec_that_was_shown() {
    let project = Project::new();
    let server = project.serve();
    server.post("/workspaces/protect", json!({"path": project.repo, "protected": true, "pin": PIN}));
    let session =
        format!("/tasks/plan/{}", text(&server.post("/tasks/plan", json!({"pin": PIN}))["session_id"]));
    let spec =
        |objective| json!({"fields": {"objective": objective, "languages": ["sh"], "frameworks": ["none"]}});
    let shown = server.post(&format!("{session}/message"), spec("Add a note"))["version"].take();
    let cookie = server.sign_in();
    let post = |step: &str, body: Value| {
        server.anonymous(Method::POST, &format!("{session}/{step}")).header("cookie", &cookie).json(&body)
    };
    let submit = |version: &Value| post("submit", json!({"confirm": true, "version": version, "pin": PIN}));

    Refusal::of(post("message", spec("Delete it all"))).is(403, "PIN_REQUIRED", "protected");
    let latest = server.post(&format!("{session}/message"), spec("Add two notes"))["version"].take();
    Refusal::of(submit(&shown)).is(409, "SPEC_CHANGED", "Read it");
    Refusal::of(submit(&Value::Null)).is(400, "BAD_REQUEST", "`version`");
    assert_eq!(submit(&latest).send().unwrap().status(), 200);
    assert_eq!(server.detail("T1")["task"]["title"], "Add two notes");
}
