//! The hash that names gate passes, config versions and tokens.

use sha2::{Digest, Sha256};

/// SHA-256, in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
