//! The files that people have attached, in the data directory. Each is kept under its id, and never changes.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use api::services::{Caller, Identity};
use api::{Attachment, Error, MAX_ATTACHMENTS, MAX_FILE_BYTES, Result};
use domain::attachments;

pub(crate) struct Attachments(pub PathBuf);

impl Attachments {
    pub fn store(&self, name: &str, content: &[u8]) -> Result<Attachment> {
        if content.len() > MAX_FILE_BYTES {
            return Err(Attachment::too_large(name));
        }
        let id = attachments::id_for(name, content);
        let (path, write) = (self.0.join(&id.0), |path: &Path| {
            let folder = path.parent().context("It has no folder")?;
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(content)?;
            anyhow::Ok(file.persist(path)?.sync_all()?)
        });
        write(&path).with_context(|| format!("Cannot keep {name}"))?;
        Ok(id)
    }

    pub fn read(&self, id: &Attachment) -> Result<Vec<u8>> {
        std::fs::read(self.0.join(attachments::path_of(id)?)).map_err(|_| attachments::unknown(id))
    }

    /// Checks the attachments of a request. Paths that the owner gave are stored, and replaced with their ids.
    pub fn resolve(&self, caller: &Caller, given: &mut [Attachment]) -> Result<()> {
        if given.len() > MAX_ATTACHMENTS {
            return Err(Attachment::too_many());
        }
        for attachment in given {
            if caller.identity == Identity::Owner && Path::new(&attachment.0).is_absolute() {
                *attachment = self.store(&attachment.0, &read_at_most_the_limit(&attachment.0)?)?;
            } else if !self.0.join(attachments::path_of(attachment)?).is_file() {
                return Err(attachments::unknown(attachment));
            }
        }
        Ok(())
    }
}

/// Reads one byte more than a file may hold, so that a larger one is refused rather than cut.
fn read_at_most_the_limit(path: &str) -> Result<Vec<u8>> {
    if !Path::new(path).is_file() {
        return Err(Error::bad_request(format!(
            "{path} is not a file, so it cannot be attached. Check the path."
        )));
    }
    let mut content = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut content));
    read.map_err(|error| Error::bad_request(format!("Cannot read {path}: {error}. Attach another file.")))?;
    Ok(content)
}
