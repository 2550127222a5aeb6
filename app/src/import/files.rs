//! Reads the files that the user chose in the browser.

use api::{Error, PlanFile, Result};
use js_sys::{Array, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, HtmlInputElement};

fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

pub(super) async fn read(input: HtmlInputElement) -> Result<Vec<PlanFile>> {
    let chosen = Array::from(&field(&input, "files"));
    let (mut files, mut size) = (Vec::new(), 0.0);
    for file in chosen.iter() {
        let in_folder = field(&file, "webkitRelativePath").as_string().filter(|path| !path.is_empty());
        if in_folder.as_deref().is_some_and(|path| !PlanFile::is_candidate(path)) {
            continue;
        }
        let name = in_folder.or(field(&file, "name").as_string()).unwrap_or_default();
        let file: Blob = file.unchecked_into();
        size += file.size();
        if size > api::MAX_PLAN_BYTES as f64 {
            return Err(PlanFile::too_large());
        }
        let content = JsFuture::from(file.text()).await.ok().and_then(|text| text.as_string());
        let content =
            content.ok_or_else(|| Error::bad_request(format!("{name} cannot be read. Choose it again.")))?;
        files.push(PlanFile { name, content });
    }
    if files.is_empty() {
        return Err(Error::bad_request("That holds no JSON or Markdown file. Choose a plan."));
    }
    Ok(files)
}
