//! The registry of allowed directories, each of which sees only its own rows.

use crate::harness::*;

#[test]
fn workspaces_share_nothing() {
    let (project, other) = (Project::new(), Project::new());
    let first = project.serve();
    let other_path = other.repo.to_str().unwrap();
    first.in_workspace(other_path).refused_get("status").is(404, "NOT_FOUND", "not a workspace");

    let listed = first.post("/workspaces", json!({"path": other_path}));
    let expected = json!([{"id": "my-shop", "is_default": true}, {"id": "my-shop-2", "path": other_path}]);
    assert_includes(&listed["workspaces"], expected);
    let second = first.in_workspace("my-shop-2");
    first.act_on_all("pause");
    assert_eq!([first.run("Apples"), first.run("More apples"), second.run("Pears")], ["T1", "T2", "T1"]);
    second.wait_for("T1", "DONE");

    assert_eq!((project.files(INTEGRATION).len(), other.files(INTEGRATION).len()), (1, 2));
    second.refused_get("task?id=T2").is(404, "NOT_FOUND", "T2");
    first.refused_get("log?run=T1-1").is(404, "NOT_FOUND", "T1-1");
    for route in ["flow", "flow?after=0", "board", "task?id=T1"] {
        assert!(!first.get(route).to_string().contains("Pears"), "{route}");
        assert!(!second.get(route).to_string().contains("pples"), "{route}");
    }
}

#[test]
fn a_directory_that_cannot_be_added_says_why() {
    let project = Project::new();
    let linked = project.home.join("linked");
    project.git(&["worktree", "add", linked.to_str().unwrap()]);
    let server = project.serve();

    for (path, status, code, cause) in [
        (project.home.join("nowhere"), 404, "NOT_FOUND", "does not exist"),
        (project.repo.join("README.md"), 400, "NOT_A_DIRECTORY", "is a file"),
        (project.home.clone(), 400, "NOT_A_REPOSITORY", "git init"),
        ("relative".into(), 400, "BAD_REQUEST", "full path"),
        (project.repo.join(".sdlc"), 409, "ALREADY_ADDED", "my-shop"),
        (linked.clone(), 409, "ALREADY_ADDED", "my-shop"),
    ] {
        server.refused_post("/workspaces", json!({"path": path})).is(status, code, cause);
    }
    server.in_workspace(linked.to_str().unwrap()).refused_get("status").is(
        404,
        "NOT_FOUND",
        "another checkout",
    );
    assert_eq!(items(&server.get("/workspaces")["workspaces"]).len(), 1);
}

#[test]
fn a_workspace_that_is_moved_away_says_so_and_works_once_it_is_back() {
    let project = Project::new();
    let server = project.serve();
    server.get("status");
    let away = project.home.join("away");

    std::fs::rename(&project.repo, &away).unwrap();
    let refusal = server.refused_get("status");
    std::fs::rename(&away, &project.repo).unwrap();

    refusal.is(404, "NOT_FOUND", "no longer exists");
    server.wait_for(&server.run("Write a note"), "DONE");
}

#[test]
fn a_refused_addition_sets_no_pin() {
    let (project, other) = (Project::new(), Project::new());
    let server = project.serve();
    let protected = |path, pin| json!({"path": path, "protected": true, "pin": pin});

    server.refused_post("/workspaces", protected(project.home.join("nowhere"), "a typo")).is(
        404,
        "NOT_FOUND",
        "",
    );

    let listed = server.post("/workspaces", protected(other.repo.clone(), "the real one"));
    assert_eq!(each(&listed["workspaces"], "is_protected"), [false, true]);
}
