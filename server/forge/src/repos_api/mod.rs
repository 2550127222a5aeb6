//! The part of GitHub's API that Gitea and Forgejo have too, under the same routes.

pub(crate) mod replies;
pub(crate) mod routes;
