//! Turns a file's bytes into text.

use api::{Error, PlanFile, Result};

/// The file is UTF-8, or UTF-16 with a byte order mark.
pub fn decode(name: String, bytes: &[u8]) -> Result<PlanFile> {
    let (content, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err(not_text(&name));
    }
    Ok(PlanFile { name, content: content.into_owned() })
}

pub(crate) fn not_text(name: &str) -> Error {
    Error::bad_request(format!(
        "{name} is not readable as text. Save it as UTF-8; in a spreadsheet, choose \"CSV UTF-8\"."
    ))
}
