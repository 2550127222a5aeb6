//! Reads JSON. The browser's own parser does it there, since serde_json would add much code for each type.

use serde::de::DeserializeOwned;

#[cfg(target_arch = "wasm32")]
pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> Option<T> {
    serde_wasm_bindgen::from_value(js_sys::JSON::parse(json).ok()?).ok()
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> Option<T> {
    serde_json::from_str(json).ok()
}
