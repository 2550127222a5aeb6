//! GitLab, hosted or self-managed.

mod replies;
mod routes;

pub(crate) use routes::GitLab;
