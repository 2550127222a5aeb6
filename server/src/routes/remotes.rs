//! The repositories that the server's tokens can reach.

use api::{BranchList, GITHUB, Repositories};
use serde::Deserialize;

use super::extract::{Answer, Call, Params, Reply};

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Search {
    /// Words that must all occur in `owner/name`.
    q: Option<String>,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct OfRepository {
    /// `owner/name`.
    repository: String,
}

/// The first 50 of GITHUB_TOKEN's repositories that match
#[utoipa::path(get, path = "/github/repositories", params(Search), responses((status = OK, body = Repositories)))]
pub(super) async fn repositories(call: Call, Params(search): Params<Search>) -> Answer<Repositories> {
    Ok(Reply(
        call.services.remotes.repositories(&call.caller, Some(GITHUB), &search.q.unwrap_or_default()).await?,
    ))
}

/// The branches of a repository on GitHub
#[utoipa::path(get, path = "/github/branches", params(OfRepository), responses((status = OK, body = BranchList)))]
pub(super) async fn branches(call: Call, Params(of): Params<OfRepository>) -> Answer<BranchList> {
    Ok(Reply(call.services.remotes.branches(&call.caller, GITHUB, &of.repository).await?))
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct OnForge {
    /// GitHub, GitLab or Gitea.
    forge: String,
    repository: String,
}

/// The first 50 repositories that match, on each forge that the server has a token for
#[utoipa::path(get, path = "/forges/repositories", params(Search), responses((status = OK, body = Repositories)))]
pub(super) async fn all_repositories(call: Call, Params(search): Params<Search>) -> Answer<Repositories> {
    Ok(Reply(call.services.remotes.repositories(&call.caller, None, &search.q.unwrap_or_default()).await?))
}

/// The branches of a repository on any forge
#[utoipa::path(get, path = "/forges/branches", params(OnForge), responses((status = OK, body = BranchList)))]
pub(super) async fn branches_on(call: Call, Params(of): Params<OnForge>) -> Answer<BranchList> {
    Ok(Reply(call.services.remotes.branches(&call.caller, &of.forge, &of.repository).await?))
}
