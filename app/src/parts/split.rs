//! Marks where the wasm is cut. Without the feature `split` it stays whole, and every part is there at once.

pub(crate) struct NotFetched;

#[cfg(feature = "split")]
impl From<wasm_split_helpers::SplitLoaderError> for NotFetched {
    fn from(_: wasm_split_helpers::SplitLoaderError) -> Self {
        Self
    }
}

/// Defines a function that shows each part, and `PARTS`, which belongs in the list in `routes`.
///
/// Each part follows the name of its wasm file. Whatever only parts reach is left out of the main file. Parts share a
/// few files, since the code that any two files have in common makes one more.
macro_rules! parts {
    ($($file:ident: $name:ident($($argument:ident: $kind:ty),*) => $view:expr;)*) => {
        pub(crate) const PARTS: &[crate::parts::Part] = &[$($name::PART),*];

        $(
            pub(crate) fn $name($($argument: $kind),*) -> AnyView {
                let arguments = ($($argument,)*);
                crate::parts::show($name::PART, Box::new(move || {
                    let ($($argument,)*) = Clone::clone(&arguments);
                    futures::FutureExt::now_or_never($name::$name($($argument),*))?.ok()
                }))
            }

            mod $name {
                use super::*;
                use crate::parts::{NotFetched, Part};

                pub const PART: Part =
                    Part { name: stringify!($name), fetch: || Box::pin(async { fetch().await.is_ok() }) };

                #[cfg(feature = "split")]
                #[wasm_split_helpers::wasm_split($file, preload(fetch), fallible)]
                pub fn $name($($argument: $kind),*) -> Result<AnyView, NotFetched> {
                    Ok($view)
                }

                #[cfg(not(feature = "split"))]
                pub async fn $name($($argument: $kind),*) -> Result<AnyView, NotFetched> {
                    Ok($view)
                }

                #[cfg(not(feature = "split"))]
                async fn fetch() -> Result<(), NotFetched> {
                    Ok(())
                }
            }
        )*
    };
}

pub(crate) use parts;
