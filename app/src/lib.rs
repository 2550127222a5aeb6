//! The dashboard, rendered on the server and hydrated in the browser.
//!
//! `routes` maps URLs to pages, and `frame` puts the current panel on a workspace's page. Each panel is a
//! module, and all but Now are fetched as `parts`. Panels read the URL through `navigation` and the workspace
//! through `snapshot`, call the server through `server_fns`, keep typed text in `drafts`, and are built from
//! `widgets` with the `view!` of `boxed`.

// Leptos nests view types deeply.
#![recursion_limit = "256"]

mod add_directory;
mod boxed;
mod browser;
mod clone;
mod control_flow;
mod detail;
mod drafts;
mod flow;
mod frame;
mod home;
mod import;
mod json;
mod load;
mod map;
mod navigation;
mod now;
mod panel;
mod parts;
mod pin;
mod planner;
mod preloaded;
mod review;
mod routes;
mod server_fns;
mod settings;
mod snapshot;
mod tasks;
mod widgets;

pub use routes::{App, fetch_those_shown, shell};
