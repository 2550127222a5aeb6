//! The dashboard's `view!`: Leptos's macro, with the result boxed so that less code is compiled.
//!
//! Every Leptos view has a type of its own. For each type, `into_any` compiles every way to render it: in the
//! browser and on the server, blocking and async. That is slow to build, and makes the wasm large. This `view!`
//! compiles only the ways that are used, and gives the same HTML and DOM. Leptos's own remedy,
//! `--cfg erase_components`, needs a `.cargo/config.toml`, which `cargo install --git` does not read.
//!
//! A boxed view cannot wait for data on the server. Write `<Suspense>`, and any view around one, with
//! Leptos's own `view!`, as `routes` does.

#[cfg(not(feature = "ssr"))]
mod browser;
mod macros;
#[cfg(feature = "ssr")]
mod server;
#[cfg(all(test, feature = "ssr"))]
mod tests;

#[cfg(not(feature = "ssr"))]
pub(crate) use browser::boxed;
pub(crate) use macros::view;
#[cfg(feature = "ssr")]
pub(crate) use server::boxed;
