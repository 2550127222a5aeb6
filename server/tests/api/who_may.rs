//! Walks every route, server function and MCP tool with each kind of caller.
//!
//! The lists are compared with what the server really has, so a new endpoint fails here until it is listed.

use std::collections::BTreeSet;

use reqwest::Method;
use reqwest::blocking::RequestBuilder;

use crate::harness::*;

const PIN: &str = "open sesame";
const SECRET: &str = "a goal that only its own workspace may show";

/// The least that a caller must be.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Rank {
    Anyone,
    Browser,
    Reviewer,
    Owner,
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    /// Needs the PIN in a protected workspace.
    Changes,
    /// The same, but not for the owner, whose scripts gave the PIN when they opened the conversation.
    EditsDraft,
}

use Effect::*;
use Rank::*;

type Door = (&'static str, Rank, Effect, Value);

fn line_edit() -> Value {
    json!({"taskId": "T1", "commit": "c", "reviewer": "Grace", "path": "a", "line": 1, "old": "", "new": ""})
}

/// Each request gets as far as the permission checks. Those that would upset the walk then fail, or do nothing.
fn routes(place: &str) -> Vec<Door> {
    let verdict = json!({"taskId": "T1", "commit": "c", "verdict": "approve", "reviewer": "Grace"});
    vec![
        ("GET /health", Anyone, Reads, json!({})),
        ("GET /api/openapi.json", Browser, Reads, json!({})),
        ("GET /api/sdlc.status", Browser, Reads, json!({})),
        ("GET /api/sdlc.flow", Browser, Reads, json!({})),
        ("GET /api/sdlc.report", Browser, Reads, json!({})),
        ("GET /api/sdlc.board", Browser, Reads, json!({"q": "goal"})),
        ("GET /api/sdlc.task", Browser, Reads, json!({"id": "T1"})),
        ("GET /api/sdlc.log", Browser, Reads, json!({"run": "T1-1"})),
        ("GET /api/sdlc.diff", Browser, Reads, json!({"run": "T1-1"})),
        ("GET /api/sdlc.compare", Browser, Reads, json!({"task": "T1", "a": "T1-1", "b": "T1-1"})),
        ("GET /api/sdlc.preview", Browser, Reads, json!({})),
        ("GET /api/sdlc.attachment", Browser, Reads, json!({"id": "a"})),
        ("GET /api/sdlc.screenshot", Browser, Reads, json!({"run": "T1-1", "name": "a.png"})),
        ("GET /api/sdlc.image", Browser, Reads, json!({"commit": "c", "path": "a"})),
        ("GET /api/sdlc.export", Browser, Reads, json!({"id": "T1"})),
        ("GET /api/sdlc.download", Browser, Reads, json!({"id": "T1"})),
        ("GET /api/sdlc.config", Browser, Reads, json!({})),
        ("GET /api/sdlc.host", Browser, Reads, json!({})),
        ("GET /api/sdlc.baseCheck", Browser, Reads, json!({})),
        ("GET /api/sdlc.startingPoint", Browser, Reads, json!({})),
        ("GET /api/sdlc.storage", Browser, Reads, json!({})),
        ("GET /api/sdlc.metrics", Browser, Reads, json!({})),
        ("GET /api/sdlc.events", Browser, Reads, json!({})),
        ("GET /github/repositories", Browser, Reads, json!({})),
        ("GET /github/branches", Browser, Reads, json!({"repository": "a/b"})),
        ("GET /forges/repositories", Browser, Reads, json!({})),
        ("GET /forges/branches", Browser, Reads, json!({"forge": "Gitea", "repository": "a/b"})),
        ("GET /workspaces", Browser, Reads, json!({})),
        ("GET /tasks/plan/{session_id}", Browser, Reads, json!({})),
        ("POST /tasks/plan/{session_id}/message", Browser, EditsDraft, json!({"fields": {}})),
        ("POST /workspaces", Reviewer, Reads, json!({"path": place})),
        ("POST /workspaces/verify-auth", Browser, Reads, json!({"workspace": place})),
        ("POST /api/sdlc.tasks.run", Browser, Changes, json!({"goal": ""})),
        ("POST /api/sdlc.action", Browser, Changes, json!({"action": "retry", "taskId": "T1"})),
        ("POST /api/sdlc.import", Browser, Changes, json!({"content": "{}"})),
        ("POST /api/sdlc.doctor", Browser, Changes, json!({})),
        ("POST /api/sdlc.gc", Browser, Changes, json!({})),
        ("POST /tasks", Browser, Changes, json!({"workspace": place})),
        ("POST /tasks/plan", Browser, Changes, json!({"workspace": place})),
        ("POST /tasks/plan/{session_id}/submit", Browser, Changes, json!({})),
        ("POST /api/sdlc.attach", Browser, Changes, json!({"name": "a", "data": ""})),
        ("POST /api/sdlc.editLine", Reviewer, Changes, line_edit()),
        ("POST /api/sdlc.notify", Browser, Changes, json!({})),
        ("POST /api/sdlc.approve", Reviewer, Changes, json!({"reviewer": "Grace", "changes": []})),
        ("POST /api/sdlc.review", Reviewer, Changes, verdict),
        ("POST /api/sdlc.config", Reviewer, Changes, json!({"changes": {"gates": []}, "version": "old"})),
        ("POST /api/sdlc.host", Reviewer, Changes, json!({})),
        ("POST /pin", Reviewer, Reads, json!({"newPin": ""})),
        ("POST /backup", Owner, Reads, json!({"path": "relative"})),
        ("POST /workspaces/protect", Browser, Changes, json!({"path": place, "protected": false})),
        ("DELETE /workspaces", Browser, Changes, json!({"path": place})),
    ]
}

fn server_functions(place: &str, session: &str) -> Vec<Door> {
    let verdict = json!({"taskId": "T1", "commit": "c", "verdict": "approve", "reviewer": "Grace"});
    let viewed = json!({"viewed": {"path": "a", "viewed": true}});
    let mut doors = vec![
        ("POST /fn/flow", Browser, Reads, json!({"query": {}})),
        ("POST /fn/board", Browser, Reads, json!({"query": {}})),
        ("POST /fn/task", Browser, Reads, json!({"id": "T1"})),
        ("POST /fn/log", Browser, Reads, json!({"query": {"run": "T1-1"}})),
        ("POST /fn/diff", Browser, Reads, json!({"query": {"run": "T1-1"}})),
        ("POST /fn/compare", Browser, Reads, json!({"query": {"task": "T1", "a": "T1-1", "b": "T1-1"}})),
        ("POST /fn/draft", Browser, Reads, json!({"run": "T1-1"})),
        ("POST /fn/starting_point", Browser, Reads, json!({"base_branch": "main"})),
        ("POST /fn/config", Browser, Reads, json!({})),
        ("POST /fn/host", Browser, Reads, json!({})),
        ("POST /fn/storage", Browser, Reads, json!({})),
        ("POST /fn/workspaces", Browser, Reads, json!({})),
        ("POST /fn/check_path", Browser, Reads, json!({"path": place})),
        ("POST /fn/add_workspace", Reviewer, Reads, json!({"new": {"path": place}})),
        ("POST /fn/repositories", Browser, Reads, json!({"search": ""})),
        ("POST /fn/branches", Browser, Reads, json!({"forge": "Gitea", "repository": "a/b"})),
        ("POST /fn/clone_progress", Browser, Reads, json!({"url": ""})),
        ("POST /fn/conversation", Browser, Reads, json!({"session": session})),
        ("POST /fn/planner_turn", Browser, EditsDraft, json!({"session": session, "turn": {"fields": {}}})),
        ("POST /fn/pin_state", Browser, Reads, json!({})),
        ("POST /fn/start_goal", Browser, Changes, json!({"goal": {"goal": ""}})),
        ("POST /fn/act", Browser, Changes, json!({"action": {"action": "retry", "taskId": "T1"}})),
        ("POST /fn/import", Browser, Changes, json!({"plan": {"content": "{}"}})),
        ("POST /fn/collect", Browser, Changes, json!({})),
        ("POST /fn/edit_draft", Browser, Changes, json!({"run": "T1-1", "edit": viewed})),
        ("POST /fn/open_conversation", Browser, Changes, json!({})),
        ("POST /fn/submit_conversation", Browser, Changes, json!({"session": session, "confirm": false})),
        ("POST /fn/plan_page", Browser, Reads, json!({"query": {"plan": "T1"}})),
        ("POST /fn/preview", Browser, Reads, json!({"query": {}})),
        ("POST /fn/earlier_comments", Browser, Reads, json!({"run": "T1-1"})),
        ("POST /fn/attach", Browser, Changes, json!({"upload": {"name": "a", "data": ""}})),
        ("POST /fn/edit_line", Reviewer, Changes, json!({"edit": line_edit()})),
        ("POST /fn/report", Browser, Reads, json!({"since": 0})),
        ("POST /fn/record_visit", Browser, Reads, json!({"has_read": false})),
        ("POST /fn/try_notifications", Browser, Changes, json!({})),
        ("POST /fn/mark_viewed", Browser, Changes, json!({"run": "T1-1", "viewed": true})),
        ("POST /fn/approve", Reviewer, Changes, json!({"approvals": {"reviewer": "Grace", "changes": []}})),
        ("POST /fn/give_verdict", Reviewer, Changes, json!({"review": verdict})),
        (
            "POST /fn/save_config",
            Reviewer,
            Changes,
            json!({"changes": {"changes": {"gates": []}, "version": "old"}}),
        ),
        ("POST /fn/use_host", Reviewer, Changes, json!({})),
        ("POST /fn/try_gate", Reviewer, Changes, json!({"gate": {"name": "try", "command": "true"}})),
        ("POST /fn/answer_setup", Reviewer, Changes, json!({"answer": "addProposedGates"})),
        ("POST /fn/set_pin", Reviewer, Reads, json!({"pin": {"newPin": ""}})),
        ("POST /fn/protect", Browser, Changes, json!({"protected": false})),
        ("POST /fn/remove_workspace", Browser, Changes, json!({})),
        ("POST /fn/lock", Browser, Reads, json!({})),
        ("POST /fn/unlock", Browser, Reads, json!({"pin": PIN})),
    ];
    doors.iter_mut().for_each(|door| door.3["workspace"] = place.into());
    doors
}

struct Caller {
    rank: Rank,
    /// An unlocked browser gave it lately.
    has_pin: bool,
    headers: Vec<(&'static str, String)>,
}

struct Walk<'a> {
    server: &'a Server<'a>,
    /// A workspace's path, and a conversation in it.
    place: (String, String),
}

impl Walk<'_> {
    fn doors(&self) -> Vec<Door> {
        let (place, session) = &self.place;
        routes(place).into_iter().chain(server_functions(place, session)).collect()
    }

    fn request(&self, (name, _, _, fields): &Door, caller: &Caller) -> RequestBuilder {
        let (method, path) = name.split_once(' ').unwrap();
        let request =
            self.server.anonymous(method.parse().unwrap(), &path.replace("{session_id}", &self.place.1));
        let request =
            caller.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let request = request.query(&[("workspace", &self.place.0)]);
        if method == Method::GET { request.query(fields) } else { request.json(fields) }
    }

    fn callers(&self, run_token: &str) -> Vec<Caller> {
        let bearer = |token: &str| ("authorization", format!("Bearer {token}"));
        let caller = |rank, has_pin, headers| Caller { rank, has_pin, headers };
        vec![
            caller(Anyone, false, vec![]),
            caller(Anyone, false, vec![bearer(run_token)]),
            caller(Browser, false, vec![("cookie", self.server.sign_in())]),
            caller(Reviewer, true, vec![("cookie", self.server.sign_in())]),
            caller(Owner, false, vec![bearer(&self.server.token)]),
            caller(Owner, true, vec![bearer(&self.server.token), ("x-sdlc-pin", PIN.to_owned())]),
        ]
    }

    /// Returns all that was answered.
    fn run(&self, run_token: &str, is_protected: bool) -> String {
        let (doors, mut answers) = (self.doors(), String::new());
        for caller in self.callers(run_token) {
            if caller.rank == Reviewer {
                assert_eq!(self.request(doors.last().unwrap(), &caller).send().unwrap().status(), 200);
            }
            for door @ (name, rank, effect, _) in &doors {
                let needs_pin = *effect == Changes || (*effect == EditsDraft && caller.rank != Owner);
                let lacks_pin = is_protected && needs_pin && !caller.has_pin;
                let response = self.request(door, &caller).send().unwrap();
                let status = response.status().as_u16();
                let body = if name.ends_with("events") { String::new() } else { response.text().unwrap() };
                let expected = match () {
                    () if caller.rank == Anyone && *rank > Anyone => &[401][..],
                    () if caller.rank < *rank || lacks_pin => &[403],
                    () => &[200, 400, 404, 409, 422],
                };
                let who = (caller.rank, caller.has_pin, is_protected);
                assert!(expected.contains(&status), "{name} for {who:?}: {status} {body}");
                assert!(
                    !body.contains("/api/openapi.json ") || name.ends_with("json"),
                    "{name} was malformed: {body}"
                );
                answers += &body;
                if status == 200
                    && ["protect", "remove_workspace", "DELETE"].iter().any(|it| name.contains(it))
                {
                    self.restore(is_protected);
                }
            }
        }
        answers
    }

    fn restore(&self, protected: bool) {
        let path = &self.place.0;
        self.server.request(Method::POST, "/workspaces").json(&json!({"path": path})).send().unwrap();
        self.server.post("/workspaces/protect", json!({"path": path, "protected": protected, "pin": PIN}));
    }
}

#[test]
fn every_endpoint_admits_exactly_whom_it_should_and_shows_one_workspace_only() {
    let (project, walked) = (Project::new(), Project::new());
    project.script("T1", &format!("echo '{SECRET}'; {HOLD}"));
    let server = project.serve();
    server.run(SECRET);
    let agent = project.tools(&server, "T1-1");
    let place = walked.repo.display().to_string();
    server.post("/workspaces", json!({"path": place}));
    server.in_workspace(&place).launch(json!({"goal": "Another goal", "backlog": true}));
    let session = text(&server.post("/tasks/plan", json!({"workspace": place}))["session_id"]).to_owned();
    server.post("/pin", json!({"newPin": PIN}));
    let walk = Walk { server: &server, place: (place, session) };

    let document: Value = server.request(Method::GET, "/api/openapi.json").send().unwrap().json().unwrap();
    let mut real = BTreeSet::from(["GET /api/openapi.json".to_owned()]);
    for (path, methods) in document["paths"].as_object().unwrap() {
        real.extend(
            methods.as_object().unwrap().keys().map(|method| format!("{} {path}", method.to_uppercase())),
        );
    }
    // Naming the dashboard links it into this test, which registers its server functions.
    std::hint::black_box(app::shell);
    real.extend(leptos::server_fn::axum::server_fn_paths().map(|(path, method)| format!("{method} {path}")));
    assert_eq!(real, walk.doors().iter().map(|door| door.0.to_owned()).collect());

    for is_protected in [false, true] {
        walk.restore(is_protected);
        let answers = walk.run(&agent.token, is_protected);
        assert!(answers.contains("Another goal") && !answers.contains(SECRET));
    }
    assert_mentions(&server.detail("T1").to_string(), SECRET);
}

/// Routes outside the OpenAPI document cannot be listed at run time, so the source is searched for them.
#[test]
fn every_other_route_is_listed_and_is_open_only_if_meant_to_be() {
    let listed = [
        ("\"/sdlc.css\"", "/sdlc.css", 200),
        ("\"/theme.js\"", "/theme.js", 200),
        ("\"/icon.svg\"", "/icon.svg", 200),
        ("\"/health\"", "/health", 200),
        ("\"/sign-in\"", "/sign-in?key=wrong", 401),
        ("\"/api/openapi.json\"", "/api/openapi.json", 401),
        ("&format!(\"/pkg/{}/{name}\"", "/pkg/sdlc.js", 401),
        ("PATH", "/mcp", 401),
        // The cluster tests walk these with the worker token and a job's.
        ("\"/worker/{*operation}\"", "/worker/claim", if cfg!(feature = "temporal") { 405 } else { 401 }),
    ];
    let project = Project::new();
    let mut search = project.command("grep");
    let found = search
        .args(["-rhoE", r"\.route\([^,]*", concat!(env!("CARGO_MANIFEST_DIR"), "/src")])
        .output()
        .unwrap();
    let found = String::from_utf8(found.stdout).unwrap().replace(".route(", "");
    // These are the JSON routes, which are walked through the OpenAPI document.
    let found = found.replacen("&<description!($module\n", "", 1);
    assert_eq!(BTreeSet::from_iter(found.lines()), listed.iter().map(|route| route.0).collect());

    let server = project.serve();
    for (_, path, status) in listed {
        assert_eq!(server.anonymous(Method::GET, path).send().unwrap().status(), status, "{path}");
    }
}

#[test]
fn every_tool_takes_only_a_runs_token_and_its_role_and_needs_no_pin() {
    let calls = [
        ("list_tasks", json!({})),
        ("update_task", json!({"id": "inspect-context", "status": "in_progress"})),
        ("submit_plan", json!({"plan": plan(&[("a", &[])])})),
        ("run_gates", json!({})),
        ("ask_user", json!({"question": ""})),
        ("create_task", json!({"title": "Later"})),
        ("spawn_session", json!({"prompt": ""})),
        ("get_session", json!({"session_id": "T2-1"})),
    ];
    let project = Project::new();
    project.script("any", HOLD);
    let server = project.serve();
    server.run("Work");
    server.post("/tasks", json!({"objective": "Plan", "languages": ["sh"], "frameworks": ["none"]}));
    let [worker, architect] = ["T1-1", "T2-1"].map(|run| project.tools(&server, run));
    server.post("/workspaces/protect", json!({"path": project.repo, "protected": true, "pin": PIN}));
    worker.call("spawn_session", json!({"prompt": "Help"}));
    let (helper, cookie) = (project.tools(&server, "T1-2"), server.sign_in());

    let barred = [
        (&architect, &[][..]),
        (&worker, &["submit_plan"]),
        (&helper, &["submit_plan", "spawn_session", "get_session"]),
    ];
    for (tools, barred) in barred {
        let offered: Vec<_> = calls.iter().map(|call| call.0).filter(|name| !barred.contains(name)).collect();
        assert_eq!(each(&tools.list(), "name"), offered);
        for (name, arguments) in calls.clone() {
            match name {
                _ if barred.contains(&name) => tools.refuses(name, arguments, "FORBIDDEN"),
                "ask_user" | "spawn_session" => tools.refuses(name, arguments, "is empty"),
                "get_session" => tools.refuses(name, arguments, "not a helper of this run"),
                _ => drop(tools.call(name, arguments)),
            }
        }
    }
    for (name, arguments) in calls {
        let call = || server.mcp("tools/call", json!({"name": name, "arguments": arguments}));
        for request in [call(), call().bearer_auth(&server.token), call().header("cookie", &cookie)] {
            Refusal::of(request).is(401, "UNAUTHORIZED", "running agent");
        }
    }
}

/// `sdlc mcp` acts with the owner's token and never asks for the PIN.
#[test]
fn every_tool_of_the_owners_own_agent_is_listed_and_changes_no_protected_workspace() {
    let calls = [
        ("status", Reads, json!({})),
        ("list_tasks", Reads, json!({})),
        ("get_task", Reads, json!({"id": "T1"})),
        ("create_task", Changes, json!({"title": "Later"})),
        ("import_plan", Changes, json!({"content": plan(&[("a", &[])]).to_string()})),
    ];
    let project = Project::new();
    let server = project.serve();
    server.launch(json!({"goal": "Write", "backlog": true}));
    server.post("/workspaces/protect", json!({"path": project.repo, "protected": true, "pin": PIN}));
    let answer = |method: &str, params: Value| {
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
        let messages = [
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            json!({"jsonrpc": "2.0", "id": 2, "method": method, "params": params}),
        ];
        let printed = project.start(&["mcp"], &messages.map(|it| format!("{it}\n")).concat()).finish().stdout;
        serde_json::from_str::<Value>(printed.lines().last().unwrap()).unwrap()["result"].take()
    };

    assert_eq!(
        each(&answer("tools/list", json!({}))["tools"], "name"),
        Vec::from_iter(calls.iter().map(|call| call.0))
    );
    for (name, effect, arguments) in calls {
        let result = answer("tools/call", json!({"name": name, "arguments": arguments}));
        assert_eq!(result.to_string().contains("PIN_REQUIRED"), effect == Changes, "{name}: {result}");
    }
}
