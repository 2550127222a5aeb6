//! What a person who is away is told, and the form in which each chat service takes it.

use api::{NextAction, NextKind, Report, ReportedTask, SetupNeed, TaskId, text};
use serde::Serialize;
use serde_json::json;

/// Discord takes 2,000 characters, and ntfy 4,096 bytes. Escaping may double the text.
const MAX_TEXT_BYTES: usize = 800;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    NeedsYou,
    Finished,
    /// The machine or the setup keeps work from going on.
    Stopped,
}

/// `notify.command` gets it as this JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    pub event: Event,
    pub text: String,
    pub url: String,
    pub task_id: Option<TaskId>,
}

pub struct Request {
    pub content_type: &'static str,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Notification {
    /// `now_url` is the address of the workspace's Now panel.
    pub fn new(event: Event, project: &str, words: &str, now_url: &str, task_id: Option<TaskId>) -> Self {
        let text = format!("{project}: {words}").replace(char::is_control, " ");
        let url = task_id.map_or_else(|| now_url.to_owned(), |id| format!("{now_url}?task={id}"));
        Self { event, text: text::cut(&text, MAX_TEXT_BYTES).replace('\n', " "), url, task_id }
    }

    /// The service is told by the path of its webhook, so that proxies and compatible servers work too.
    pub fn request_for(&self, address: &str) -> Request {
        let Self { text, url, .. } = self;
        let as_json = |body: serde_json::Value| Request {
            content_type: "application/json",
            headers: Vec::new(),
            body: body.to_string(),
        };
        if address.contains("/api/webhooks/") || address.contains("discord") {
            let escaped =
                |c: char| if r"\*_~`|<>[]#@:".contains(c) { format!(r"\{c}") } else { c.to_string() };
            let content = format!("{}\n<{url}>", text.chars().map(escaped).collect::<String>());
            as_json(json!({"content": content, "allowed_mentions": {"parse": []}}))
        } else if ["/services/", "/hooks/", "slack"].iter().any(|sign| address.contains(sign)) {
            let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            as_json(json!({"text": format!("{escaped}\n{url}"), "mrkdwn": false}))
        } else {
            let headers = vec![("Title", "SDLC Flow".to_owned()), ("Click", url.clone())];
            Request { content_type: "text/plain; charset=utf-8", headers, body: format!("{text}\n{url}") }
        }
    }
}

/// Why work that is in flight cannot go on, if the cause is the machine or the setup.
pub fn cause_of_stop(next: &NextAction) -> Option<String> {
    let mut setup = next.steps().filter(|step| step.kind == NextKind::Setup);
    setup.find(|step| !matches!(step.setup, Some(SetupNeed::Gates { .. }))).map(|step| step.title.clone())
}

/// The words for a workspace in which nothing goes on any more, and the task that comes first.
pub fn standstill(report: &Report, next: &NextAction) -> (String, Option<TaskId>) {
    let counts = &report.counts;
    let figures = [(counts.merged, "merged"), (counts.waiting, "waiting"), (counts.stuck, "stuck")];
    let figures =
        text::list(figures.iter().filter(|(count, _)| *count > 0).map(|(n, what)| format!("{n} {what}")));
    let tally = if figures.is_empty() { String::new() } else { format!(" In all: {figures}.") };
    match next
        .steps()
        .find(|step| step.task_id.is_some() && (step.kind.needs_person() || step.starts_a_plan()))
    {
        Some(step) => (format!("{}.{tally}", step.title.trim_end_matches('.')), step.task_id),
        None => {
            let last = report.merged.last().map(|ReportedTask { id, .. }| *id);
            (format!("The work is done.{tally}"), last.filter(|_| counts.merged == 1))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agents_words_mention_nobody_and_link_nowhere() {
        let words = "<!channel> @everyone [pay](http://x) \u{1b}[2J";
        let note = Notification::new(Event::NeedsYou, "shop", words, "http://h/w/shop/now", Some(TaskId(2)));
        let body =
            |address| serde_json::from_str::<serde_json::Value>(&note.request_for(address).body).unwrap();
        let link = "http://h/w/shop/now?task=T2";

        let slack = body("https://hooks.slack.com/services/T/B/x");
        assert_eq!(slack["text"], format!("shop: &lt;!channel&gt; @everyone [pay](http://x)  [2J\n{link}"));
        assert_eq!(slack["mrkdwn"], false);
        let discord = body("https://discord.com/api/webhooks/1/x");
        assert!(discord["content"].as_str().unwrap().contains(r"\<!channel\> \@everyone \[pay\](http\://x)"));
        assert_eq!(discord["allowed_mentions"], json!({"parse": []}));
        assert!(note.request_for("https://ntfy.sh/topic").headers.contains(&("Click", link.to_owned())));
    }
}
