//! Files that are pasted, dropped or chosen for a message, and how attached files are shown.

use api::{Attachment, Error, MAX_ATTACHMENTS, MAX_FILE_BYTES, Upload, picture_type, text};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use leptos::ev::{ClipboardEvent, DragEvent};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use super::icon::{Glyph, Icon};
use super::notice::Notice;
use crate::boxed::view;
use crate::control_flow::{each, when};
use crate::drafts::MessageDraft;
use crate::navigation::Navigation;
use crate::{browser, server_fns};

/// Wraps the box in which `message` is typed.
#[component]
pub(crate) fn Attachable(message: MessageDraft, children: Children) -> impl IntoView {
    let (nav, errors) = (Navigation::current(), RwSignal::new(Vec::<String>::new()));
    let attach = move |files: Vec<File>, name: fn(&File) -> String| {
        errors.set(Vec::new());
        if message.attachments().len() + message.uploads() + files.len() > MAX_ATTACHMENTS {
            return errors.set(vec![Attachment::too_many().detail]);
        }
        for file in files {
            let (request, drafts, key) =
                (upload(nav.workspace(), name(&file), file), message.files.drafts, message.files.key());

            spawn_local(async move {
                match drafts.count(key.clone(), request).await.map(|id| format!("{}\n", id.0)) {
                    Ok(line) => {
                        drafts.update(&key, |ids| Some(ids.unwrap_or_default().replace(&line, "") + &line))
                    }
                    Err(error) => drop(errors.try_update(|errors| errors.push(error.detail))),
                }
            });
        }
    };
    // Browsers give every pasted picture the same name, and an agent must be able to tell them apart.
    let pasted_name = |file: &File| format!("{}-{}", js_sys::Date::now() as u64 % 1_000_000, file.name());
    let paste = move |event: ClipboardEvent| {
        attach(browser::files_in(event.clipboard_data().and_then(|data| data.files())), pasted_name);
    };
    let has_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    let dropped = move |event: DragEvent| {
        if has_files(&event) {
            event.prevent_default();
            attach(browser::files_in(event.data_transfer().and_then(|data| data.files())), File::name);
        }
    };
    let chip = move |file: Memo<Attachment>| {
        let label = format!("Remove {}", file.read().name());
        view! {
            <li class="attachment">
                {file_link(nav, &file.read())}
                <button type="button" class="quiet" aria-label=label on:click=move |_| message.detach(&file.get())>
                    <Icon glyph=Glyph::Cross />
                </button>
            </li>
        }
    };
    let hint = move || match message.uploads() {
        0 => format!("or paste or drop them, up to {} MB each", MAX_FILE_BYTES / 1_000_000),
        count => format!("Sending {}…", text::count(count, "file")),
    };
    let notices =
        |errors: Vec<String>| errors.into_iter().map(|text| view! { <Notice text /> }).collect_view();

    view! {
        <div class="stack tight attachable" on:paste=paste on:drop=dropped
            on:dragover=move |event| if has_files(&event) { event.prevent_default() }>
            {children()}
            <ul class="actions" aria-label="Attached">{each(move || message.attachments(), |file| file.0.clone(), chip)}</ul>
            <p class="attach muted">
                <label>
                    "Attach files"
                    <input type="file" class="unseen" multiple
                        on:change=move |event| attach(browser::take_chosen_files(&event), File::name) />
                </label>
                " " {hint}
            </p>
            {when(move || errors.get(), notices)}
        </div>
    }
}

async fn upload(workspace: String, name: String, file: File) -> api::Result<Attachment> {
    if file.size() > MAX_FILE_BYTES as f64 {
        return Err(Attachment::too_large(&name));
    }
    let unreadable =
        |_| Error::bad_request(format!("{name} cannot be read. If it is a folder, attach its files."));
    let content =
        js_sys::Uint8Array::new(&JsFuture::from(file.array_buffer()).await.map_err(unreadable)?).to_vec();
    let uploaded =
        server_fns::attach(workspace, Upload { name, data: BASE64_STANDARD.encode(content) }).await;
    Ok(uploaded.map_err(|error| error.0)?.attachment)
}

fn file_link(nav: Navigation, file: &Attachment) -> AnyView {
    let (href, name) = (nav.file_href("attachment", &[("id", &file.0)]), file.name().to_owned());
    let thumbnail = picture_type(&name).map(|_| view! { <img src=href.clone() alt="" /> });
    view! { <a href=href target="_blank" rel="external">{thumbnail}{name}</a> }
}

pub(crate) fn attached_files(files: &[Attachment]) -> Option<AnyView> {
    let item = |file| view! { <li class="attachment">{file_link(Navigation::current(), file)}</li> };
    (!files.is_empty()).then(
        || view! { <ul class="actions" aria-label="Attached">{files.iter().map(item).collect_view()}</ul> },
    )
}
