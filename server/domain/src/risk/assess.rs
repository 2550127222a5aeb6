//! The risk classes, and the reason that each rule gives.

use api::config::Config;
use api::{Risk, text};

use super::changed_file::ChangedFile;
use super::file_kinds::{is_manifest, is_migration, is_source, sensitivity};

#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    pub risk: Risk,
    pub reasons: Vec<String>,
}

pub fn assess(files: &[ChangedFile], config: &Config, declared: Option<Risk>) -> Assessment {
    let mut found = Vec::new();
    let mut note = |risk, what: &str, matches: &dyn Fn(&ChangedFile) -> bool| {
        let paths: Vec<_> = files.iter().filter(|file| matches(file)).map(|file| &file.change.path).collect();
        if !paths.is_empty() {
            found.push((risk, format!("{what}: {}", text::list(paths))));
        }
    };
    let is_sensitive = sensitivity(config);
    note(Risk::R4, "Touches sensitive paths", &|file| file.paths().any(&is_sensitive));
    note(Risk::R4, "Changes what a gate runs", &|file| file.changes_what_a_gate_runs(config));
    note(Risk::R4, "Adds conflict markers", &ChangedFile::adds_conflict_markers);
    note(Risk::R3, "Deletes tests", &ChangedFile::deletes_tests);
    note(Risk::R3, "Skips tests", &ChangedFile::skips_tests);
    note(Risk::R3, "Touches migrations", &|file| file.paths().any(is_migration));
    note(Risk::R3, "Touches dependency manifests or lock files", &|file| file.paths().any(is_manifest));
    if !files.iter().any(ChangedFile::changes_tests) {
        note(Risk::R2, "Changes source with no test change", &|file| file.paths().any(is_source));
    }

    let lines = lines_changed(files) as usize;
    for (amount, noun, [for_r3, for_r2]) in [(lines, "line", [400, 100]), (files.len(), "file", [15, 5])] {
        if let Some((risk, limit)) =
            [(Risk::R3, for_r3), (Risk::R2, for_r2)].iter().find(|row| amount > row.1)
        {
            found.push((*risk, format!("Changes {}, over {limit}", text::count(amount, noun))));
        }
    }
    found.extend(declared.filter(|&risk| risk > Risk::R1).map(|risk| (risk, format!("Declared {risk}"))));
    if found.is_empty() {
        let (lines, files) = (text::count(lines, "line"), text::count(files.len(), "file"));
        found.push((Risk::R1, format!("Changes {lines} in {files}, and no source without its tests")));
    }
    found.sort_by_key(|(risk, _)| std::cmp::Reverse(*risk));
    Assessment { risk: found[0].0, reasons: found.into_iter().map(|(_, reason)| reason).collect() }
}

fn lines_changed(files: &[ChangedFile]) -> u64 {
    files.iter().map(|file| file.change.added + file.change.removed).sum()
}
