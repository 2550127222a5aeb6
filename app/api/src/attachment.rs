//! Files that a person gives to an agent, and pictures that Review shows.

use serde::{Deserialize, Serialize};

use crate::{CommitId, Error, ErrorCode, RunId, text};

/// For each attachment, and for each picture that Review shows.
pub const MAX_FILE_BYTES: usize = 10_000_000;
/// For each goal, message or comment.
pub const MAX_ATTACHMENTS: usize = 10;

camel_case_types! {
    /// An id that `sdlc.attach` gave. The owner may also send the full path of a file on the server's machine.
    pub struct Attachment(pub String);

    #[serde(deny_unknown_fields)]
    pub struct Upload {
        pub name: String,
        /// The file's bytes, in base64.
        pub data: String,
    }

    pub struct Uploaded {
        pub attachment: Attachment,
    }

    /// A picture that an agent or a gate left in a run's folder.
    pub struct Screenshot {
        pub run: RunId,
        /// Its path in that folder.
        pub name: String,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct AttachmentQuery {
    pub id: Attachment,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ScreenshotQuery {
    pub run: RunId,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ImageQuery {
    pub commit: CommitId,
    pub path: String,
}

impl Attachment {
    /// An id is a hash of the content, a slash and this name.
    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    /// `words`, followed by the names of the files that came with them.
    pub fn mention(words: &str, attachments: &[Self]) -> String {
        match Vec::from_iter(attachments.iter().map(Self::name)).join(", ") {
            names if names.is_empty() => words.trim().to_owned(),
            names => format!("{} (attached: {names})", words.trim()).trim_start().to_owned(),
        }
    }

    pub fn too_large(name: &str) -> Error {
        let most = text::size(MAX_FILE_BYTES as u64);
        ErrorCode::TooLarge
            .because(format!("{name} is over {most}, the limit for a file. Shrink it, or send a part."))
    }

    pub fn too_many() -> Error {
        ErrorCode::TooLarge
            .because(format!("At most {MAX_ATTACHMENTS} files can be attached at once. Leave some out."))
    }
}

/// The media type of a file that browsers show as a picture, by its name.
pub fn picture_type(name: &str) -> Option<&'static str> {
    Some(match &*name.rsplit_once('.')?.1.to_ascii_lowercase() {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "avif" => "image/avif",
        "ico" => "image/x-icon",
        "svg" => "image/svg+xml",
        _ => return None,
    })
}
