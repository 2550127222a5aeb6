//! The wasm module, which hydrates the dashboard in the browser.

mod hydrate;

pub use hydrate::hydrate;
