//! The id of an attachment, which is also its path in a folder of attachments.

use api::{Attachment, Error, Result};

const HASH_LENGTH: usize = 16;
const MAX_NAME_BYTES: usize = 120;

pub fn id_for(name: &str, content: &[u8]) -> Attachment {
    Attachment(format!("{}/{}", &crate::digest(content)[..HASH_LENGTH], plain_name(name)))
}

/// Refuses an id that [`id_for`] cannot have made, so that none leads out of its folder.
pub fn path_of(id: &Attachment) -> Result<&str> {
    let is_hash = |hash: &str| hash.len() == HASH_LENGTH && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_valid = id.0.split_once('/').is_some_and(|(hash, name)| is_hash(hash) && plain_name(name) == name);
    if is_valid { Ok(&id.0) } else { Err(unknown(id)) }
}

pub fn unknown(id: &Attachment) -> Error {
    Error::not_found(format!("There is no attachment `{}`. Send the file to `sdlc.attach` first.", id.0))
}

/// Adds those of `new` that `known` lacks.
pub fn add(known: &mut Vec<Attachment>, new: &[Attachment]) {
    for attachment in new {
        if !known.contains(attachment) {
            known.push(attachment.clone());
        }
    }
}

/// The last part of a path. A long one keeps its end, where the extension is.
fn plain_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, " ");
    let name = name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..].trim();
    if name.trim_matches('.').is_empty() { "file" } else { name }.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_gives_an_id_that_stays_in_its_folder() {
        let long = format!("{}.png", "é".repeat(200));
        for (given, end) in
            [("../../a.png", "/a.png"), ("C:\\b c.png", "/b c.png"), ("..", "/file"), (&long, "é.png")]
        {
            assert!(path_of(&id_for(given, b"x")).unwrap().ends_with(end), "{given}");
        }
        for id in ["../token", "0123456789abcdef/../../token", "0123456789abcdef/..", "0123456789abcdef/"] {
            assert!(path_of(&Attachment(id.to_owned())).is_err(), "{id}");
        }
    }
}
