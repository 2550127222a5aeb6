//! `preview.command`, run on a task's tree or on `sdlc/proposed`.

use reqwest::blocking::{Client, RequestBuilder};

use crate::harness::*;

/// Answers with its files, its service's port, the cookies that it got, and whether it can write the home folder.
const APP: &str = r#"
const fs = require("fs");
let isConfined = false;
try { fs.writeFileSync(process.env.HOME + "/escaped", ""); } catch { isConfined = true; }
require("http").createServer((request, response) => {
  const files = fs.readdirSync(".").filter((name) => name.endsWith(".txt"));
  response.end(JSON.stringify({ files, isConfined, cookie: request.headers.cookie, db: process.env.SDLC_PORT_DB }));
}).listen(process.env.SDLC_PORT, "127.0.0.1", () => console.log("The shop is open"));
"#;

fn with_app(sandbox: Sandbox, settings: Value) -> Project {
    let project = sandbox.project(settings);
    project.allow_tool("node");
    project.commit("app.js", APP);
    project
}

fn waiting_change(server: &Server) -> String {
    let id = server.launch(json!({"goal": "Write", "risk": "R2"}));
    server.wait_on(&id, "review");
    id
}

fn get(url: &Value) -> RequestBuilder {
    Client::builder().no_proxy().build().unwrap().get(text(url))
}

#[test]
fn it_runs_in_the_sandbox_with_its_services_and_never_gets_the_dashboards_cookie() {
    for sandbox in Sandbox::real() {
        let services = json!([{"name": "db", "command": "await never", "ready": "true"}]);
        let project = with_app(sandbox, json!({"preview": {"command": "node app.js"}, "services": services}));
        let server = project.serve();
        waiting_change(&server);

        let url = project.sdlc(&["preview", "T1", "--json"]).exits(0).json()["url"].take();

        assert!(text(&url).starts_with("http://localhost:") && server.url.starts_with("http://127.0.0.1:"));
        let cookies = format!("{}; cart=1", server.sign_in());
        let seen: Value = get(&url).header("cookie", cookies).send().unwrap().json().unwrap();
        assert_includes(&seen, json!({"files": ["T1.txt"], "cookie": "cart=1", "isConfined": true}));
        assert!(seen["db"].is_string(), "{seen}");
        assert_mentions(text(&server.get("preview?task=T1")["log"]), "The shop is open");
        assert_eq!(server.act("preview", "T1")["url"], url);

        project.configure(json!({"preview": {"command": "node app.js --other"}}));
        assert_eq!(server.get("preview?task=T1")["isCurrent"], false);
        assert_ne!(server.act("preview", "T1")["url"], url);

        project.sdlc(&["preview", "T1", "--stop"]).exits(0);
        assert_eq!(server.get("preview?task=T1")["status"], "off");
    }
}

#[test]
fn proposed_holds_every_waiting_change_and_stops_when_idle() {
    let project = with_app(Sandbox::Off, json!({"preview": {"command": "node app.js", "idleSeconds": 3}}));
    let server = project.serve();
    waiting_change(&server);
    waiting_change(&server);

    let url = server.act_on_all("preview")["url"].take();

    assert_eq!(get(&url).send().unwrap().json::<Value>().unwrap()["files"], json!(["T1.txt", "T2.txt"]));
    assert_mentions(text(&server.wait_for_answer("preview", json!({"status": "off"}))["note"]), "no request");
    #[cfg(target_os = "linux")]
    assert!(project.processes().iter().all(|command| !command.contains("app.js")));
}

#[test]
fn a_missing_command_is_proposed_and_one_that_fails_shows_its_log() {
    let project = Project::new();
    project.commit("package.json", r#"{"scripts": {"dev": "vite"}}"#);
    let server = project.serve();
    let start = json!({"action": "preview", "taskId": waiting_change(&server)});
    server.refused_post("action", start.clone()).is(409, "REFUSED", "npm run dev -- --port $SDLC_PORT");

    project.configure(json!({"preview": {"command": "echo No such module; exit 1"}}));

    server.refused_post("action", start).is(409, "REFUSED", "No such module");
    assert_eq!(server.get("preview?task=T1")["status"], "failed");
}
