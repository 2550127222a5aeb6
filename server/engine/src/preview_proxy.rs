//! What stands between a browser and an app that is being previewed. The server provides it, since it speaks HTTP.

use std::sync::Arc;

use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

pub trait PreviewProxy: Send + Sync {
    /// Passes requests on to `app_port` until `stop`, and tells `on_request` of each. Returns its own port.
    fn start(&self, app_port: u16, on_request: Arc<Notify>, stop: CancellationToken) -> anyhow::Result<u16>;
}
