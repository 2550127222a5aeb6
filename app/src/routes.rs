//! The HTML document, and the page for each URL.

use leptos::prelude::*;
use leptos_meta::{MetaTags, Title, provide_meta_context};
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::{SsrMode, path};

use crate::add_directory::add_directory;
use crate::browser::Hydrated;
use crate::clone::{self, clone_page};
use crate::frame::{self, WorkspacePage};
use crate::home::{Home, NoSuchPage};
use crate::parts::{self, Part};
use crate::{detail, now, pin};

/// In the order in which they are fetched.
const PARTS: &[&[Part]] = &[
    now::SUMMARY_PARTS,
    frame::PARTS,
    now::STEP_PARTS,
    detail::PARTS,
    pin::PARTS,
    crate::add_directory::PARTS,
    clone::PARTS,
];

/// Call this before hydrating, which needs every view that the server has written.
pub async fn fetch_those_shown() {
    parts::fetch_those_shown(PARTS).await;
}

pub fn shell(options: LeptosOptions) -> impl IntoView {
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <link rel="icon" href="/icon.svg" />
                <link rel="stylesheet" href=format!("/sdlc.css?{}", options.output_name) />
                <script src=format!("/theme.js?{}", options.output_name)></script>
                <AutoReload options=options.clone() />
                <HydrationScripts options />
                <MetaTags />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}

#[component]
pub fn App() -> impl IntoView {
    provide_meta_context();
    Hydrated::provide();
    Effect::new(|| parts::fetch_all(PARTS));
    view! {
        <Title text="SDLC Flow" />
        <Router>
            <FlatRoutes fallback=NoSuchPage>
                <Route path=path!("/") view=Home ssr=SsrMode::Async />
                <Route path=path!("/add") view=|| add_directory(false) />
                <Route path=path!("/create") view=|| add_directory(true) />
                <Route path=path!("/clone") view=clone_page />
                <Route path=path!("/w/:workspace/:panel") view=WorkspacePage ssr=SsrMode::Async />
            </FlatRoutes>
        </Router>
    }
}
