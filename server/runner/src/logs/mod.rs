//! The output of jobs: transcripts and the logs of setup, services and gates. These are files in the run's folder.

mod excerpt;
mod live;
mod read;
mod transcript;
mod writer;

pub use excerpt::excerpt;
pub use live::LiveOutput;
pub use read::{final_message, page, plain_text, tail, without_colours};
pub use transcript::{TRANSCRIPT, transcript_lines};
pub use writer::Writer;
