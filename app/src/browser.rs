//! Browser APIs. Call these only from effects and event handlers, which never run on the server.

use api::Timestamp;
use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{HtmlElement, Notification, NotificationOptions, NotificationPermission};

/// Where the name that verdicts and hand-backs are recorded under is stored.
pub(crate) const PERSON_NAME: &str = "reviewer";

/// False on the server and until the wasm has hydrated the page. Buttons are disabled until then.
#[derive(Clone, Copy)]
pub(crate) struct Hydrated(pub ReadSignal<bool>);

impl Hydrated {
    pub fn provide() {
        let (is_hydrated, set) = signal(false);
        Effect::new(move || set.set(true));
        provide_context(Self(is_hydrated));
    }

    pub fn signal() -> ReadSignal<bool> {
        expect_context::<Self>().0
    }
}

pub(crate) fn read_stored(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(key).ok()?
}

pub(crate) fn store(key: &str, value: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        storage.set_item(key, value).ok();
    }
}

/// Lasts as long as the tab, and no other tab shares it.
pub(crate) fn tab_storage() -> Option<web_sys::Storage> {
    window().session_storage().ok()?
}

/// The key, unless it is being typed into a field, is part of a combination, or a dialog is open.
pub(crate) fn shortcut_key(event: &KeyboardEvent) -> Option<String> {
    let fields = "input:not([type=checkbox], [type=radio]), textarea, select";
    let is_typing = event_target::<web_sys::Element>(event).matches(fields).unwrap_or(false);
    let has_dialog = matches!(document().query_selector("dialog[open]"), Ok(Some(_)));
    (!(is_typing || has_dialog || event.ctrl_key() || event.meta_key() || event.alt_key()))
        .then(|| event.key())
}

/// Does a full page load, as when the workspace changes.
pub(crate) fn go_to(url: &str) {
    window().location().assign(url).ok();
}

pub(crate) fn reload() {
    window().location().reload().ok();
}

/// Waits a frame, since the element may be part of a view that is still being built.
pub(crate) fn focus(id: impl Into<String>) {
    let id = id.into();
    request_animation_frame(move || {
        if let Some(element) = document().get_element_by_id(&id) {
            element.unchecked_ref::<HtmlElement>().focus().ok();
        }
    });
}

/// Scrolls to the start of the block, named by `selector`, in which a button turned the page.
pub(crate) fn scroll_to_start(click: &MouseEvent, selector: &str) {
    if let Ok(Some(block)) = event_target::<web_sys::Element>(click).closest(selector) {
        block.scroll_into_view();
    }
}

pub(crate) fn host_name() -> String {
    window().location().hostname().unwrap_or_default()
}

pub(crate) fn files_in(list: Option<web_sys::FileList>) -> Vec<web_sys::File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

/// Empties the input, so that choosing the same file again counts as a change.
pub(crate) fn take_chosen_files(change: &web_sys::Event) -> Vec<web_sys::File> {
    let input = event_target::<web_sys::HtmlInputElement>(change);
    let files = files_in(input.files());
    input.set_value("");
    files
}

/// Gives the focus back to what has it now, once the calling effect's view is gone.
pub(crate) fn restore_focus_on_cleanup() {
    let opener = StoredValue::new_local(document().active_element());
    on_cleanup(move || opener.try_get_value().flatten().into_iter().for_each(restore_focus));
}

pub(crate) fn exact_time(at: Timestamp) -> String {
    js_sys::Date::new(&JsValue::from_f64(at as f64)).to_locale_string("default", &JsValue::UNDEFINED).into()
}

pub(crate) fn switch_theme() {
    let Some(root) = document().document_element() else { return };
    let system = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    let system = if system.is_some_and(|query| query.matches()) { "dark" } else { "light" };
    let shown = root.get_attribute("data-theme").filter(|theme| !theme.is_empty());
    let other = if shown.as_deref().unwrap_or(system) == "dark" { "light" } else { "dark" };
    // Switching to the system's theme clears the choice, so that the page changes with the system again.
    let theme = if other == system { "" } else { other };
    root.set_attribute("data-theme", theme).ok();
    store("theme", theme);
}

/// Browsers offer notifications only on HTTPS and on localhost.
fn has_notifications() -> bool {
    window().is_secure_context() && js_sys::Reflect::has(&window(), &"Notification".into()).unwrap_or(false)
}

pub(crate) fn notifications_enabled() -> bool {
    read_stored("notify").as_deref() == Some("on")
        && has_notifications()
        && Notification::permission() == NotificationPermission::Granted
}

/// Returns whether notifications are on afterwards.
pub(crate) async fn set_notifications_enabled(wanted: bool) -> bool {
    store("notify", if wanted { "on" } else { "off" });
    if wanted
        && has_notifications()
        && let Ok(request) = Notification::request_permission()
    {
        wasm_bindgen_futures::JsFuture::from(request).await.ok();
    }
    notifications_enabled()
}

/// Notifications with the same tag replace each other, so several open tabs show only one.
pub(crate) fn notify(title: &str, body: &str, tag: &str) {
    if notifications_enabled() {
        let options = NotificationOptions::new();
        options.set_body(body);
        options.set_tag(tag);
        Notification::new_with_options(title, &options).ok();
    }
}

/// Focuses `element` again, unless the user has focused something else meanwhile.
fn restore_focus(element: web_sys::Element) {
    request_animation_frame(move || {
        if document().active_element().is_none_or(|active| active.tag_name() == "BODY") {
            // SVG elements have the same method.
            element.unchecked_ref::<HtmlElement>().focus().ok();
        }
    });
}
