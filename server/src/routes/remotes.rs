//! The repositories that the server's token can reach on the forge.

use api::{BranchList, Repositories};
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

/// The first 50 of the token's repositories that match
#[utoipa::path(get, path = "/github/repositories", params(Search), responses((status = OK, body = Repositories)))]
pub(super) async fn repositories(call: Call, Params(search): Params<Search>) -> Answer<Repositories> {
    Ok(Reply(call.services.remotes.repositories(&call.caller, &search.q.unwrap_or_default()).await?))
}

/// A repository's branches
#[utoipa::path(get, path = "/github/branches", params(OfRepository), responses((status = OK, body = BranchList)))]
pub(super) async fn branches(call: Call, Params(of): Params<OfRepository>) -> Answer<BranchList> {
    Ok(Reply(call.services.remotes.branches(&call.caller, &of.repository).await?))
}
