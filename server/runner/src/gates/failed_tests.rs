//! Finds the names of the tests that a gate failed: in the JUnit files that it wrote, or else in its log.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use domain::caches;
use domain::proof::test_reports::{self, MAX_NAMES};
use git::Worktree;

const MAX_EXAMINED_FILES: usize = 5_000;
const MAX_REPORT_BYTES: u64 = 16 * 1024 * 1024;
/// Where Maven and nextest write their reports, inside the cache `target`.
const REPORTS_IN_CACHES: [&str; 3] = ["surefire-reports", "failsafe-reports", "nextest"];

#[derive(Default)]
pub(super) struct FailedTests {
    pub names: Vec<String>,
    pub lacks_only_coverage: bool,
}

pub(super) async fn read(worktree: &Worktree, log: &Path, began: SystemTime) -> Result<FailedTests> {
    let (reports, output) =
        (new_xml_files(worktree, began).await?, strip_ansi_escapes::strip_str(text_of(log)));
    let mut names =
        Vec::from_iter(reports.iter().flat_map(|file| test_reports::failed_in_junit(&text_of(file))));
    if names.is_empty() {
        names = test_reports::failed_in_output(&output);
    }
    names.truncate(MAX_NAMES);
    Ok(FailedTests {
        lacks_only_coverage: names.is_empty() && test_reports::lacks_only_coverage(&output),
        names,
    })
}

fn text_of(file: &Path) -> String {
    let is_small = file.metadata().is_ok_and(|found| found.len() <= MAX_REPORT_BYTES);
    String::from_utf8_lossy(&is_small.then(|| fs::read(file).ok()).flatten().unwrap_or_default()).into_owned()
}

/// Links are not followed, since they could lead to what the sandbox hides.
async fn new_xml_files(worktree: &Worktree, since: SystemTime) -> Result<Vec<PathBuf>> {
    let leftovers = worktree.leftovers().await?;
    let in_caches = leftovers.caches.iter().flat_map(|cache| REPORTS_IN_CACHES.map(|name| cache.join(name)));
    let mut pending = VecDeque::from_iter(leftovers.others.iter().cloned().chain(in_caches));
    let mut files = Vec::new();
    for _ in 0..MAX_EXAMINED_FILES {
        let Some(path) = pending.pop_front() else { break };
        let full_path = worktree.dir.join(path.components().as_path());
        let Ok(found) = full_path.symlink_metadata() else { continue };
        if found.is_dir() && !caches::is_cache(&format!("{}/", full_path.display())) {
            let inside = full_path.read_dir().into_iter().flatten().flatten();
            pending.extend(inside.map(|entry| path.join(entry.file_name())));
        } else if found.is_file()
            && path.extension().is_some_and(|it| it == "xml")
            && found.modified()? >= since
        {
            files.push(full_path);
        }
    }
    files.sort();
    Ok(files)
}
