//! Gives an agent the files that people have attached to its task. They lie outside its worktree.

use std::fs;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::job::{AgentJob, AttachedFile};
use crate::run_files::ATTACHMENTS;

/// Anthropic's API takes 5 MB of base64 for an image. An agent can still open a larger one as a file.
const MAX_INLINE_BYTES: usize = 5_000_000;
const TYPES_THAT_MODELS_TAKE: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// Writes them into the run's folder, and lists them in the prompt.
pub(super) fn write(job: &mut AgentJob) -> Result<()> {
    if job.attachments.is_empty() {
        return Ok(());
    }
    job.prompt += "\n## Attached files\n\nA person attached these. They are no part of the repository.\n\n";
    for AttachedFile { id, data } in &job.attachments {
        let file = job.result.artifacts.join(ATTACHMENTS).join(domain::attachments::path_of(id)?);
        file.parent().map(fs::create_dir_all).transpose()?;
        fs::write(&file, BASE64_STANDARD.decode(data)?)?;
        job.prompt += &format!("- {}\n", file.display());
    }
    Ok(())
}

/// The newest pictures that can go into a prompt, each as base64 with its media type.
pub(super) fn pictures(job: &AgentJob) -> Vec<(&str, &'static str)> {
    let typed =
        job.attachments.iter().filter(|file| file.data.len() <= MAX_INLINE_BYTES).filter_map(|file| {
            // A model's API refuses a picture whose content is not of the stated type, so its name cannot be trusted.
            let media_type = infer::get(&BASE64_STANDARD.decode(&file.data).ok()?)?.mime_type();
            TYPES_THAT_MODELS_TAKE.contains(&media_type).then_some((&*file.data, media_type))
        });
    let mut all = Vec::from_iter(typed);
    all.split_off(all.len().saturating_sub(api::MAX_ATTACHMENTS))
}
