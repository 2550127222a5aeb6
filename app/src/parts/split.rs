//! Marks where the wasm is cut. Without the feature `split` it stays whole, and every part is there at once.

pub(crate) struct NotFetched;

#[cfg(feature = "split")]
impl From<wasm_split_helpers::SplitLoaderError> for NotFetched {
    fn from(_: wasm_split_helpers::SplitLoaderError) -> Self {
        Self
    }
}

/// Defines a function that shows each part, and `ALL`.
macro_rules! parts {
    ($($file:ident: $name:ident($($argument:ident: $kind:ty),*) => $view:expr;)*) => {
        pub(super) const ALL: &[super::fetch::Part] = &[$($name::PART),*];

        $(
            pub(crate) fn $name($($argument: $kind),*) -> AnyView {
                let arguments = ($($argument,)*);
                super::view::show($name::PART, Box::new(move || {
                    let ($($argument,)*) = Clone::clone(&arguments);
                    futures::FutureExt::now_or_never($name::$name($($argument),*))?.ok()
                }))
            }

            mod $name {
                use super::*;
                use crate::parts::fetch::Part;
                use crate::parts::split::NotFetched;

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

pub(super) use parts;
