//! GitHub and GitHub Enterprise Server, through the REST API.

mod client;
mod replies;
mod routes;

pub(crate) use client::GitHub;
