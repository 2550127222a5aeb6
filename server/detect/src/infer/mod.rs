//! Names the languages and frameworks of a repository from its manifests.
//!
//! The caller lists a commit's paths, reads the files that [`manifests`] names, and passes both to [`infer`].
//! Projects count at any depth, unless they are auxiliary or the root's workspace leaves them out.

mod auxiliary;
mod dependencies;
mod ecosystem;
mod python;
mod repository;
mod syntax;
#[cfg(test)]
mod tests;

pub use repository::{infer, manifests};
