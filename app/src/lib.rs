//! The dashboard: one module per panel, rendered on the server and hydrated in the browser.

// Leptos nests view types deeply.
#![recursion_limit = "256"]

mod add;
mod api;
mod browser;
mod clone;
mod detail;
mod flow;
mod frame;
mod home;
mod import;
mod live;
mod load;
mod now;
mod pin;
mod place;
mod planner;
mod review;
mod settings;
mod tasks;
mod widgets;

use leptos::prelude::*;
use leptos_meta::{MetaTags, Title, provide_meta_context};
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::{SsrMode, path};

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
    browser::Hydrated::provide();
    view! {
        <Title text="SDLC Flow" />
        <Router>
            <FlatRoutes fallback=home::NoSuchPage>
                <Route path=path!("/") view=home::Home ssr=SsrMode::Async />
                <Route path=path!("/add") view=|| view! { <add::AddDirectory /> } />
                <Route path=path!("/create") view=|| view! { <add::AddDirectory create=true /> } />
                <Route path=path!("/clone") view=clone::ClonePage />
                <Route path=path!("/w/:workspace/:panel") view=frame::Frame ssr=SsrMode::Async />
            </FlatRoutes>
        </Router>
    }
}
