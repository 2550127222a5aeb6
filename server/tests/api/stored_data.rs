//! What a release stored opens whole, a newer schema is left alone, and a backup is a working data directory.

use std::fs;
use std::path::Path;

use crate::harness::*;

fn run_sql(project: &Project, script: String) {
    rusqlite::Connection::open(project.data.join("sdlc.db")).unwrap().execute_batch(&script).unwrap();
}

/// Each folder in `fixtures` was written by the release that had that schema, with `@ROOT@` for its paths.
fn restore(fixture: &Path) -> (Project, Value) {
    let project = Project::unconfigured();
    let (repo, root) = (project.repo.to_str().unwrap(), project.repo.parent().unwrap().to_str().unwrap());
    let read = |name| {
        fs::read_to_string(fixture.join(name)).unwrap().replace("@ROOT@/shop", repo).replace("@ROOT@", root)
    };
    let stream = fs::File::open(fixture.join("repository.stream")).unwrap();
    let imported = project.command("git").args(["fast-import", "--quiet", "--force"]).stdin(stream).status();
    assert!(imported.unwrap().success());
    project.write(".sdlc/config.yml", &read("config.yml"));
    fs::create_dir_all(project.data.join("runs/shop/T3-1")).unwrap();
    fs::write(project.data.join("runs/shop/T3-1/transcript.jsonl"), read("transcript.jsonl")).unwrap();
    run_sql(&project, read("database.sql"));
    let shown = serde_json::from_str(&read("T3.json")).unwrap();
    (project, shown)
}

#[test]
fn a_data_directory_of_each_released_schema_opens_whole_and_its_work_goes_on() {
    let fixtures: Vec<_> =
        fs::read_dir("tests/fixtures").unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!fixtures.is_empty());
    for fixture in fixtures {
        let (project, mut shown) = restore(&fixture);
        let server = project.serve();

        // Later releases offer more actions.
        shown.as_object_mut().unwrap().remove("actions");
        assert_includes(&server.detail("T3"), shown);
        assert_eq!(server.log("run=T3-1"), "Working on T3-1\n");
        assert_eq!(server.detail("T1")["plan"]["risks"], json!(["Rounding"]));
        assert_eq!(each(&server.detail("T3")["dependents"], "id"), ["T5"]);
        let counts = json!({"BACKLOG": 3, "BLOCKED": 1, "VERIFYING": 1, "FAILED": 1, "DONE": 1});
        assert_includes(&server.get("status")["totals"], json!({"byState": counts, "spend": {"runs": 3}}));
        assert_eq!(server.get("board?q=vouch&state=BACKLOG")["columns"][0]["tasks"][0]["id"], "T7");
        server.post(
            "/workspaces/protect",
            json!({"path": project.repo, "protected": true, "pin": "open sesame"}),
        );
        server.post(
            "/workspaces/protect",
            json!({"path": project.repo, "protected": false, "pin": "open sesame"}),
        );

        project.configure(json!({}));
        server.approve("T3");
        server.act("retry", "T4");
        server.wait_for("T1", "DONE");
        assert_eq!(project.files(INTEGRATION), ["README.md", "T2.txt", "T3.txt", "T4.txt", "T5.txt"]);
    }
}

#[test]
fn a_newer_schema_is_refused_untouched() {
    let project = Project::new();
    project.sdlc(&["run", "Write a note", "--port", "0"]).exits(0);
    run_sql(
        &project,
        "INSERT INTO _sqlx_migrations VALUES (9999, 'later', CURRENT_TIMESTAMP, 1, x'00', 1)".into(),
    );
    let bytes = || fs::read(project.data.join("sdlc.db")).unwrap();
    let before = bytes();

    for command in [&["status"][..], &["serve", "--port", "0", "--no-open"]] {
        assert_mentions(&project.sdlc(command).exits(1).stderr, "a newer sdlc wrote it");
    }

    assert!(bytes() == before);
}

#[test]
fn a_backup_made_under_writes_holds_whole_transactions_and_replaces_no_file() {
    let project = Project::new();
    let server = project.serve();
    let add_plan = |n: u32| {
        let steps: Vec<_> =
            (0..99).map(|step| json!({"id": format!("{n}-{step}"), "summary": "Write"})).collect();
        server.import(&json!({"steps": steps}));
    };
    add_plan(0);
    let copy = project.home.join("restored/sdlc.db");
    fs::create_dir(copy.parent().unwrap()).unwrap();

    std::thread::scope(|scope| {
        let backup = scope.spawn(|| project.sdlc(&["backup", copy.to_str().unwrap()]).exits(0));
        (1..).take_while(|_| !backup.is_finished()).for_each(add_plan);
    });

    assert_mentions(&project.sdlc(&["backup", copy.to_str().unwrap()]).exits(1).stderr, "exists");
    let restored = |args: &[&str]| {
        project
            .sdlc(&[&["--json", "--data-dir", copy.parent().unwrap().to_str().unwrap()], args].concat())
            .json()
    };
    let tasks = restored(&["status"])["totals"]["tasks"].as_u64().unwrap();
    assert!(tasks >= 100 && tasks % 100 == 0, "{tasks}");
    assert_eq!(restored(&["show", &format!("T{tasks}")])["events"][0]["kind"], "task_created");
}
