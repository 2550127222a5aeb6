//! The JSON routes of one workspace, called with the owner's token.

use std::path::Path;

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::redirect::Policy;

use super::{Value, WAIT_TIMEOUT, assert_mentions, each, includes, items, json, text, wait_until};

#[derive(Clone)]
pub struct Api {
    pub url: String,
    pub token: String,
    workspace: String,
    http: Client,
}

#[derive(Debug)]
pub struct Refusal {
    pub status: u16,
    pub body: Value,
}

impl Refusal {
    #[track_caller]
    pub fn of(request: RequestBuilder) -> Self {
        answer(request).map(|body| format!("{body:#}")).expect_err("It was not refused")
    }

    /// Checks the status, the code, and that the detail names the cause.
    #[track_caller]
    pub fn is(self, status: u16, code: &str, cause: &str) -> Value {
        assert_eq!((self.status, &self.body["error"]), (status, &json!(code)), "{:#}", self.body);
        assert_mentions(text(&self.body["detail"]), cause);
        self.body
    }
}

#[track_caller]
fn answer(request: RequestBuilder) -> Result<Value, Refusal> {
    let response = request.send().unwrap();
    let (status, body) = (response.status().as_u16(), response.text().unwrap());
    let body: Value =
        serde_json::from_str(&body).unwrap_or_else(|_| panic!("{status}, and not JSON: {body}"));
    assert_eq!(body["ok"], status == 200, "{status} with {body:#}");
    if status == 200 { Ok(body) } else { Err(Refusal { status, body }) }
}

impl Api {
    pub(super) fn new(url: &str, token: &str, workspace: &Path) -> Self {
        runner::install_tls_provider();
        let http = Client::builder()
            .no_proxy()
            .no_gzip()
            .no_brotli()
            .redirect(Policy::none())
            .timeout(WAIT_TIMEOUT)
            .build()
            .unwrap();
        Self {
            url: url.to_owned(),
            token: token.to_owned(),
            workspace: workspace.display().to_string(),
            http,
        }
    }

    pub fn in_workspace(&self, workspace: &str) -> Self {
        Self { workspace: workspace.to_owned(), ..self.clone() }
    }

    /// A route that starts with `/` is a path, and any other is short for `/api/sdlc.ROUTE`.
    pub fn anonymous(&self, method: Method, route: &str) -> RequestBuilder {
        if route.starts_with('/') {
            return self.http.request(method, format!("{}{route}", self.url));
        }
        let request = self.http.request(method, format!("{}/api/sdlc.{route}", self.url));
        request.query(&[("workspace", &self.workspace)])
    }

    pub fn request(&self, method: Method, route: &str) -> RequestBuilder {
        self.anonymous(method, route).bearer_auth(&self.token)
    }

    #[track_caller]
    pub fn get(&self, route: &str) -> Value {
        self.get_with(route, &[])
    }

    #[track_caller]
    pub fn get_with(&self, route: &str, query: &[(&str, &str)]) -> Value {
        answer(self.request(Method::GET, route).query(query)).unwrap()
    }

    #[track_caller]
    pub fn post(&self, route: &str, body: Value) -> Value {
        answer(self.request(Method::POST, route).json(&body)).unwrap()
    }

    #[track_caller]
    pub fn refused_get(&self, route: &str) -> Refusal {
        Refusal::of(self.request(Method::GET, route))
    }

    #[track_caller]
    pub fn refused_post(&self, route: &str, body: Value) -> Refusal {
        Refusal::of(self.request(Method::POST, route).json(&body))
    }

    #[track_caller]
    pub fn run(&self, goal: &str) -> String {
        self.launch(json!({"goal": goal}))
    }

    #[track_caller]
    pub fn launch(&self, goal: Value) -> String {
        text(&self.post("tasks.run", goal)["taskId"]).to_owned()
    }

    #[track_caller]
    pub fn import(&self, plan: &Value) -> Value {
        self.post("import", json!({"content": plan.to_string()}))
    }

    #[track_caller]
    pub fn act(&self, action: &str, task: &str) -> Value {
        self.post("action", json!({"action": action, "taskId": task}))
    }

    #[track_caller]
    pub fn act_on_all(&self, action: &str) -> Value {
        self.post("action", json!({"action": action}))
    }

    #[track_caller]
    pub fn decide(&self, escalation: &Value, disposition: &str) -> Value {
        self.post(
            "action",
            json!({"action": "decide", "escalationId": escalation["id"], "disposition": disposition}),
        )
    }

    /// Waits for the task to need a review, and returns the body that would give this verdict.
    #[track_caller]
    pub fn verdict(&self, id: &str, verdict: &str) -> Value {
        let detail = self.wait_on(id, "review");
        let commit = &detail["task"]["work"]["commit"];
        json!({"taskId": id, "commit": commit, "verdict": verdict, "reviewer": "Grace"})
    }

    #[track_caller]
    pub fn approve(&self, id: &str) {
        self.post("review", self.verdict(id, "approve"));
    }

    /// Waits until nothing is in flight.
    #[track_caller]
    pub fn settle(&self) {
        self.wait_for_answer("status", json!({"totals": {"inFlight": 0}}));
    }

    /// Imports the plan and runs all of it.
    #[track_caller]
    pub fn run_plan(&self, plan: &Value) {
        self.import(plan);
        self.act_on_all("dispatch");
    }

    #[track_caller]
    pub fn request_changes(&self, id: &str, comment: &str) {
        let mut verdict = self.verdict(id, "changes");
        verdict["comments"] = json!([{"text": comment}]);
        self.post("review", verdict);
    }

    /// The role of each of the task's runs.
    #[track_caller]
    pub fn roles(&self, id: &str) -> Vec<String> {
        each(&self.detail(id)["runs"], "role").into_iter().map(|role| text(role).to_owned()).collect()
    }

    /// The task with its runs, events and escalations.
    #[track_caller]
    pub fn detail(&self, id: &str) -> Value {
        self.get(&format!("task?id={id}"))
    }

    #[track_caller]
    pub fn next_action(&self) -> Value {
        self.get("status")["nextAction"].take()
    }

    #[track_caller]
    pub fn prompt(&self, run: &str) -> String {
        self.run_file(run, "prompt.md")
    }

    #[track_caller]
    pub fn run_file(&self, run: &str, name: &str) -> String {
        let detail = self.detail(run.split_once('-').unwrap().0);
        let run = items(&detail["runs"]).iter().find(|known| known["id"] == run).expect("no such run");
        std::fs::read_to_string(Path::new(text(&run["artifactsDir"])).join(name)).unwrap()
    }

    #[track_caller]
    pub fn message(&self, id: &str, words: &str) -> Value {
        self.post("action", json!({"action": "message", "taskId": id, "text": words}))
    }

    /// The cookie of a browser that followed the sign-in link.
    pub fn cookie_from(&self, link: &str) -> String {
        let response = self.anonymous(Method::GET, link.strip_prefix(&self.url).unwrap()).send().unwrap();
        let cookie = response.headers()["set-cookie"].to_str().unwrap();
        assert_mentions(cookie, "HttpOnly");
        cookie.split(';').next().unwrap().to_owned()
    }

    /// The text of the first page of a log, such as `run=T1-1` or `run=T1-1&file=check`.
    #[track_caller]
    pub fn log(&self, query: &str) -> String {
        items(&self.get(&format!("log?{query}"))["entries"])
            .iter()
            .map(|entry| text(&entry["text"]))
            .collect()
    }

    /// Waits until a route's answer includes `expected`, and returns that answer.
    #[track_caller]
    pub fn wait_for_answer(&self, route: &str, expected: Value) -> Value {
        wait_until(&format!("{route} to include {expected}"), || {
            match answer(self.request(Method::GET, route)) {
                Ok(body) if includes(&body, &expected) => Ok(body),
                Ok(body) | Err(Refusal { body, .. }) => Err(format!("{body:#}")),
            }
        })
    }

    #[track_caller]
    pub fn wait_for_detail(&self, id: &str, expected: Value) -> Value {
        self.wait_for_answer(&format!("task?id={id}"), expected)
    }

    #[track_caller]
    pub fn wait_for(&self, id: &str, state: &str) -> Value {
        self.wait_for_detail(id, json!({"task": {"state": state}}))
    }

    #[track_caller]
    pub fn wait_on(&self, id: &str, obstacle: &str) -> Value {
        self.wait_for_detail(id, json!({"task": {"waitingOn": obstacle}}))
    }

    #[track_caller]
    pub fn wait_for_escalation(&self, id: &str, kind: &str) -> Value {
        let open = json!({"taskId": id, "kind": kind, "resolution": null});
        wait_until(&format!("a {kind} escalation on {id}"), || {
            let flow = self.get("flow");
            let found = items(&flow["escalations"]).iter().find(|escalation| includes(escalation, &open));
            found.cloned().ok_or_else(|| format!("{:#}", flow["tasks"]))
        })
    }
}
