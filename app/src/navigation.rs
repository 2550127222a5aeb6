//! The current workspace, panel and task. All of it is kept in the URL, so that Back and reload work.

use std::str::FromStr;

use api::TaskId;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_location, use_navigate, use_params_map};
use leptos_router::location::Url;
use leptos_router::params::ParamsMap;

use crate::panel::Panel;

#[derive(Clone, Copy)]
pub(crate) struct Navigation {
    /// Never changes, because switching workspace loads a new page.
    workspace: StoredValue<String>,
    pub panel: Memo<Option<Panel>>,
    query: Memo<ParamsMap>,
    /// A URL to go to, and whether it replaces the current entry in the history.
    destination: RwSignal<Option<(String, bool)>>,
}

/// Used instead of the router's query map, which decodes each value twice.
fn parse_query(search: &str) -> ParamsMap {
    let pairs = search.split('&').filter_map(|pair| pair.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), value.replace('+', " "))).collect()
}

impl Navigation {
    pub fn provide() -> Self {
        let (params, search) = (use_params_map(), use_location().search);
        let named =
            move |panel: &Panel| params.read().get_str("panel") == Some(&panel.label().to_ascii_lowercase());
        let nav = Self {
            workspace: StoredValue::new(params.read_untracked().get("workspace").unwrap_or_default()),
            panel: Memo::new(move |_| Panel::ALL.into_iter().find(named)),
            query: Memo::new(move |_| parse_query(&search.read())),
            destination: RwSignal::new(None),
        };
        let navigate = use_navigate();
        Effect::new(move || {
            if let Some((url, replace)) = nav.destination.get() {
                navigate(&url, NavigateOptions { replace, scroll: false, ..NavigateOptions::default() });
            }
        });
        provide_context(nav);
        nav
    }

    pub fn current() -> Self {
        expect_context()
    }

    pub fn workspace(self) -> String {
        self.workspace.get_value()
    }

    pub fn param<T: FromStr>(self, name: &str) -> Option<T> {
        self.query.read().get_str(name).filter(|value| !value.is_empty())?.parse().ok()
    }

    pub fn task(self) -> Option<TaskId> {
        self.param("task")
    }

    pub fn href(self, panel: Panel) -> String {
        panel.href(&self.workspace())
    }

    pub fn review_href(self, task: TaskId) -> String {
        format!("{}?task={task}", self.href(Panel::Review))
    }

    /// The map filtered to one plan, with its parent open beside it.
    pub fn plan_href(self, parent: TaskId) -> String {
        self.step_href(parent, parent)
    }

    /// The map filtered to one plan, at one of its steps.
    pub fn step_href(self, plan: TaskId, step: TaskId) -> String {
        format!("{}?plan={plan}&task={step}", self.href(Panel::Flow))
    }

    /// The address of a file that a JSON route serves, such as `image`.
    pub fn file_href(self, route: &str, query: &[(&str, &str)]) -> String {
        let pairs =
            String::from_iter(query.iter().map(|(name, value)| format!("&{name}={}", Url::escape(value))));
        format!("/api/sdlc.{route}?workspace={}{pairs}", self.workspace())
    }

    /// Opens the task beside the current panel, or beside the list.
    pub fn task_href(self, task: TaskId) -> String {
        match self.panel.get() {
            Some(panel) if panel.has_detail() => self.with([("task", Some(task.to_string()))]),
            _ => format!("{}?task={task}", self.href(Panel::Tasks)),
        }
    }

    /// The current URL, with some parameters set or removed.
    pub fn with<const N: usize>(self, changes: [(&'static str, Option<String>); N]) -> String {
        let mut query = self.query.get();
        for (name, value) in changes {
            match value {
                Some(value) => query.replace(name, Url::escape(&value)),
                None => drop(query.remove(name)),
            }
        }
        self.href(self.panel.get().unwrap_or(Panel::Now)) + &query.to_query_string()
    }

    pub fn go(self, url: String) {
        self.destination.set(Some((url, false)));
    }

    pub fn replace(self, url: String) {
        self.destination.set(Some((url, true)));
    }
}
