//! The cryptography behind every HTTPS connection of the process.

/// Must be called before any `reqwest` client is built, even one for plain HTTP, which otherwise panics.
/// A second call does nothing.
///
/// The provider is `ring`, since the default one, aws-lc, adds over a minute to the build.
#[allow(deprecated, reason = "rustls deprecates ring because it has no post-quantum key exchange")]
pub fn install_tls_provider() {
    rustls::crypto::ring::default_provider().install_default().ok();
}
