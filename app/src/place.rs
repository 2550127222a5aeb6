//! Where the person is. All of it lives in the URL, so that Back and reload work.

use std::str::FromStr;

use domain::TaskId;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_location, use_navigate, use_params_map};
use leptos_router::location::Url;
use leptos_router::params::ParamsMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Panel {
    Now,
    Flow,
    Tasks,
    Review,
    Settings,
    Plan,
    Import,
}

impl Panel {
    pub const ALL: [Self; 7] =
        [Self::Now, Self::Flow, Self::Tasks, Self::Review, Self::Settings, Self::Plan, Self::Import];

    pub fn label(self) -> &'static str {
        match self {
            Self::Now => "Now",
            Self::Flow => "Flow",
            Self::Tasks => "Tasks",
            Self::Review => "Review",
            Self::Settings => "Settings",
            Self::Plan => "Plan",
            Self::Import => "Import",
        }
    }

    pub fn href(self, workspace: &str) -> String {
        format!("/w/{workspace}/{}", self.label().to_lowercase())
    }

    /// Task detail opens beside it.
    pub fn has_detail(self) -> bool {
        matches!(self, Self::Now | Self::Flow | Self::Tasks)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// Fixed for the page's life: another workspace is another page load.
    workspace: StoredValue<String>,
    pub panel: Memo<Option<Panel>>,
    query: Memo<ParamsMap>,
    /// A URL to go to, and whether it replaces the present entry in the history.
    destination: RwSignal<Option<(String, bool)>>,
}

/// A `ParamsMap` decodes what is put into it, so the router's own has decoded each value twice.
fn parse_query(search: &str) -> ParamsMap {
    let pairs = search.split('&').filter_map(|pair| pair.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), value.replace('+', " "))).collect()
}

impl Place {
    pub fn provide() -> Self {
        let (params, search) = (use_params_map(), use_location().search);
        let named =
            move |panel: &Panel| params.read().get_str("panel") == Some(&panel.label().to_lowercase());
        let place = Self {
            workspace: StoredValue::new(params.read_untracked().get("workspace").unwrap_or_default()),
            panel: Memo::new(move |_| Panel::ALL.into_iter().find(named)),
            query: Memo::new(move |_| parse_query(&search.read())),
            destination: RwSignal::new(None),
        };
        let navigate = use_navigate();
        Effect::new(move || {
            if let Some((url, replace)) = place.destination.get() {
                navigate(&url, NavigateOptions { replace, scroll: false, ..NavigateOptions::default() });
            }
        });
        provide_context(place);
        place
    }

    pub fn here() -> Self {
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

    /// The map of one plan alone, with its parent open beside it.
    pub fn plan_href(self, parent: TaskId) -> String {
        format!("{}?plan={parent}&task={parent}", self.href(Panel::Flow))
    }

    /// Opens the task beside the present panel, or beside the list.
    pub fn task_href(self, task: TaskId) -> String {
        match self.panel.get() {
            Some(panel) if panel.has_detail() => self.with([("task", Some(task.to_string()))]),
            _ => format!("{}?task={task}", self.href(Panel::Tasks)),
        }
    }

    /// The present URL, with some parameters set or removed.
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
