//! The log of the process that holds the data directory: warnings on standard error, and more in a file a day.

use std::io::IsTerminal;

use runner::DataDir;
use tracing::level_filters::LevelFilter;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt};

const OWN_CRATES: [&str; 5] = ["sdlc", "engine", "runner", "git", "forge"];
const DAYS_KEPT: usize = 14;

/// Only the first call in a process has an effect.
pub(crate) fn start(data: &DataDir) {
    if tracing::dispatcher::has_been_set() {
        return;
    }
    let on_terminal = EnvFilter::try_from_env("SDLC_LOG").unwrap_or_else(|_| {
        EnvFilter::new(OWN_CRATES.map(|name| format!("{name}=warn")).join(",") + ",error")
    });
    // Libraries log whole requests at their lower levels, tokens included, so the file gets only their errors.
    let level = on_terminal.max_level_hint().unwrap_or(LevelFilter::INFO).max(LevelFilter::INFO);
    let in_file =
        Targets::new().with_default(LevelFilter::ERROR).with_targets(OWN_CRATES.map(|name| (name, level)));

    // The appender prunes old files before it makes the folder, and complains if that is missing.
    std::fs::create_dir_all(data.log_dir()).ok();
    let daily = RollingFileAppender::builder().rotation(Rotation::DAILY).max_log_files(DAYS_KEPT);
    let (file, error) = match daily.filename_prefix("sdlc").filename_suffix("log").build(data.log_dir()) {
        Ok(file) => (Some(file), None),
        Err(error) => (None, Some(error)),
    };
    // A full disk must not add a complaint to standard error for every line.
    let file = file.map(|file| {
        fmt::layer().with_writer(file).with_target(false).with_ansi(false).log_internal_errors(false)
    });
    let terminal = fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .with_ansi(std::io::stderr().is_terminal());
    tracing_subscriber::registry()
        .with(file.with_filter(in_file))
        .with(terminal.with_filter(on_terminal))
        .try_init()
        .ok();

    if let Some(error) = error {
        tracing::warn!("Cannot write a log in {}: {error}. Going on without one", data.log_dir().display());
    }
}
