//! Reads the files that the user chose in the browser.

use api::{Error, PlanFile, Result};
use js_sys::{Promise, Reflect};
use wasm_bindgen_futures::JsFuture;

pub(super) async fn read(chosen: Vec<web_sys::File>) -> Result<Vec<PlanFile>> {
    let (mut files, mut size) = (Vec::new(), 0.0);
    for file in chosen {
        let in_folder = Reflect::get(&file, &"webkitRelativePath".into()).unwrap_or_default();
        let in_folder = in_folder.as_string().filter(|path| !path.is_empty());
        if in_folder.as_deref().is_some_and(|path| !PlanFile::is_candidate(path)) {
            continue;
        }
        let name = in_folder.unwrap_or_else(|| file.name());
        size += file.size();
        if size > api::MAX_PLAN_BYTES as f64 {
            return Err(PlanFile::too_large());
        }
        let content = text_of(&file).await;
        let content =
            content.ok_or_else(|| Error::bad_request(format!("{name} cannot be read. Choose it again.")))?;
        files.push(PlanFile { name, content });
    }
    if files.is_empty() {
        return Err(Error::bad_request("That holds no JSON or Markdown file. Choose a plan."));
    }
    Ok(files)
}

/// Unlike `File.text`, a `FileReader` follows a byte order mark, and so reads UTF-16 too.
async fn text_of(file: &web_sys::File) -> Option<String> {
    let reader = web_sys::FileReader::new().ok()?;
    let ended = Promise::new(&mut |resolve, _| reader.set_onloadend(Some(&resolve)));
    reader.read_as_text(file).ok()?;
    JsFuture::from(ended).await.ok()?;
    reader.result().ok()?.as_string()
}
