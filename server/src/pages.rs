//! The server-rendered dashboard and its server functions.

use std::net::SocketAddr;

use axum::Router;
use axum::http::request::Parts;
use domain::services::{Caller, Services};
use leptos::prelude::*;
use leptos_axum::{LeptosRoutes, generate_route_list};

pub(crate) fn router(services: Services, address: SocketAddr) -> Router {
    let options = LeptosOptions::builder().output_name("sdlc").site_addr(address).build();
    let context = move || {
        provide_context(services.clone());
        if let Some(caller) =
            use_context::<Parts>().and_then(|request| request.extensions.get::<Caller>().cloned())
        {
            provide_context(caller);
        }
    };
    let shell = {
        let options = options.clone();
        move || app::shell(options.clone())
    };
    Router::new()
        .leptos_routes_with_context(&options, generate_route_list(app::App), context, shell)
        .with_state(options)
}
