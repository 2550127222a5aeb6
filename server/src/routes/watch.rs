//! Routes for programs that watch: metrics, and the stream of events.

use std::fmt::Display;

use api::{Error, Event, FlowQuery};
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use axum::response::sse::{self, KeepAlive, Sse};
use futures::{StreamExt, stream};

use super::extract::{Call, InWorkspace, Refusal};

/// Prometheus text. A figure that is unknown has no sample
#[utoipa::path(
    get, path = "/api/sdlc.metrics", params(InWorkspace),
    responses((status = OK, body = String, content_type = "text/plain"))
)]
pub(super) async fn metrics(call: Call) -> Result<impl IntoResponse, Refusal> {
    let status = call.services.tasks.status(&call.caller, &call.workspace).await?;
    let (totals, id) = (&status.totals, &status.project.id);
    let mut text = String::new();
    let mut family = |name: &str, kind: &str, help: &str, samples: Vec<(String, String)>| {
        text += &format!("# HELP sdlc_{name} {help}\n# TYPE sdlc_{name} {kind}\n");
        for (labels, value) in samples {
            text += &format!("sdlc_{name}{{workspace=\"{id}\"{labels}}} {value}\n");
        }
    };
    fn known(value: Option<impl Display>) -> Vec<(String, String)> {
        value.map(|value| (String::new(), value.to_string())).into_iter().collect()
    }
    let by_state =
        totals.by_state.iter().map(|(state, count)| (format!(",state=\"{state}\""), count.to_string()));
    let (spend, workers) = (&totals.spend, &totals.parallelism);
    family("tasks", "gauge", "Tasks by state.", by_state.collect());
    family("needs_person", "gauge", "Items that wait for a person.", known(Some(totals.needs_you)));
    family(
        "unlanded_changes",
        "gauge",
        "Merges that the base branch lacks.",
        known(Some(status.project.unlanded)),
    );
    family("workers_active", "gauge", "Agents that hold a slot.", known(Some(workers.active)));
    family("workers_limit", "gauge", "Slots for agents.", known(Some(workers.effective)));
    family("runs_total", "counter", "Finished agent runs.", known(Some(spend.runs)));
    family(
        "runs_without_cost_total",
        "counter",
        "Finished runs of unknown cost.",
        known(Some(spend.runs_without_cost)),
    );
    family("cost_usd_total", "counter", "Cost of the runs whose cost is known.", known(spend.cost_usd));
    family("tokens_total", "counter", "Tokens of the runs that reported any.", known(spend.tokens));
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text))
}

/// Server-sent events, each named by its kind, with an `Event` as its data
#[utoipa::path(
    get, path = "/api/sdlc.events",
    params(InWorkspace, ("Last-Event-ID" = Option<i64>, Header, description = "Resume after this event. Without it, from now")),
    responses((status = OK, body = String, content_type = "text/event-stream"))
)]
pub(super) async fn events(call: Call, headers: HeaderMap) -> Result<impl IntoResponse, Refusal> {
    let now = call.services.tasks.flow(&call.caller, &call.workspace, FlowQuery::default()).await?.cursor;
    let after = match headers.get("last-event-id") {
        Some(id) => id.to_str().ok().and_then(|id| id.parse::<i64>().ok()).map(|id| id.min(now)),
        None => Some(now),
    };
    let after =
        after.ok_or_else(|| Error::bad_request("Last-Event-ID is not a number. Send the id of an event."))?;
    let batches = stream::unfold((call, after), async |(call, after)| {
        let events = call.services.tasks.events(&call.caller, &call.workspace, after).await.ok()?;
        let newest = events.last()?.id;
        Some((stream::iter(events), (call, newest)))
    });
    let frame = |event: Event| {
        sse::Event::default().id(event.id.to_string()).event(event.kind.as_str()).json_data(event)
    };
    Ok(Sse::new(batches.flatten().map(frame)).keep_alive(KeepAlive::default()))
}
