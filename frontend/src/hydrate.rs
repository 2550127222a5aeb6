//! The entry point that the page calls once the wasm has loaded.

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    wasm_bindgen_futures::spawn_local(async {
        app::fetch_those_shown().await;
        leptos::mount::hydrate_body(app::App);
    });
}
