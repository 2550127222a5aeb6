//! Which forge the server talks to.

use std::sync::Arc;

use crate::github::GitHub;
use crate::interface::Forge;

/// The forge that the server's variables give a token for, if any.
pub fn from_environment() -> anyhow::Result<Option<Arc<dyn Forge>>> {
    Ok(GitHub::from_environment()?.map(|github| Arc::new(github) as _))
}
