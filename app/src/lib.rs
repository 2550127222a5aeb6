use leptos::prelude::*;
pub fn shell(_: LeptosOptions) -> impl IntoView {
    view! {<App/>}
}
#[component]
pub fn App() -> impl IntoView {
    view! {<p>"x"</p>}
}
