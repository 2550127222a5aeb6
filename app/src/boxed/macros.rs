//! The macro. Importing it by name hides the `view!` of Leptos's prelude.

macro_rules! boxed_view {
    ($($markup:tt)*) => {
        $crate::boxed::boxed(leptos::view! { $($markup)* })
    };
}

pub(crate) use boxed_view as view;
