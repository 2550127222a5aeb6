//! A request in progress, with the type of its response erased.

use futures::TryFutureExt;
use futures::future::LocalBoxFuture;

use super::error::ApiResult;

/// Resolves to a callback that handles the response.
pub(crate) type Pending = LocalBoxFuture<'static, ApiResult<Box<dyn FnOnce()>>>;

/// Erases the response's type, so that the code that waits for it is in the wasm only once.
pub(crate) fn pending<T: 'static>(
    request: impl Future<Output = ApiResult<T>> + 'static,
    then: impl FnOnce(T) + 'static,
) -> Pending {
    Box::pin(request.map_ok(|response| Box::new(move || then(response)) as _))
}
