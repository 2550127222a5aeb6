//! Repository paths: their parts, and sets of them given as globs.

use api::{Error, Result};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// What follows the last dot of the file's name, in lower case.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
}

/// A program's name without its folder and its version: `python` for `bin/python3.13`.
pub fn program_name(path: &str) -> &str {
    file_name(path).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

pub fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

pub struct PathSet(GlobSet);

impl PathSet {
    /// `*` stays within one directory and `**` crosses them. A directory covers all that is in it.
    pub fn new(patterns: &[impl AsRef<str>]) -> Result<Self> {
        let invalid =
            |error| Error::bad_request(format!("{error}. Write a path, or a glob such as `src/**`."));
        let mut set = GlobSetBuilder::new();
        for pattern in patterns.iter().map(|pattern| tidy(pattern.as_ref())) {
            // The literal spelling counts too: `app/[id]/page.tsx` is a file, not a character class.
            for spelling in [pattern.to_owned(), globset::escape(pattern)] {
                for glob in [format!("{spelling}/**"), spelling] {
                    set.add(GlobBuilder::new(&glob).literal_separator(true).build().map_err(invalid)?);
                }
            }
        }
        set.build().map(Self).map_err(invalid)
    }

    pub fn contains(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}

fn tidy(pattern: &str) -> &str {
    match pattern.trim().trim_start_matches("./").trim_matches('/') {
        "" | "." => "**",
        tidy => tidy,
    }
}

/// Whether some file could be in both lists. Errs towards yes: only the parts before a wildcard are compared.
pub(crate) fn overlap(ours: &[String], theirs: &[String]) -> bool {
    fn fixed_parts(pattern: &str) -> impl Iterator<Item = &str> {
        tidy(pattern).split('/').take_while(|part| !has_wildcard(part))
    }
    ours.iter().any(|a| theirs.iter().any(|b| fixed_parts(a).zip(fixed_parts(b)).all(|(a, b)| a == b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_covers_what_a_person_means_by_it() {
        let set = PathSet::new(&["./docs/", "src/*.rs", "app/[id]/page.tsx"]).unwrap();
        for inside in ["docs/a/b.md", "src/lib.rs", "app/[id]/page.tsx"] {
            assert!(set.contains(inside), "{inside}");
        }
        for outside in ["docs2/a.md", "src/deep/lib.rs", "README.md"] {
            assert!(!set.contains(outside), "{outside}");
        }
    }

    #[test]
    fn overlap_compares_whole_directory_names() {
        let overlaps = |a: &str, b: &str| overlap(&[a.to_owned()], &[b.to_owned()]);
        assert!(overlaps("src/**", "src/csv/writer.rs"));
        assert!(overlaps("**/*.md", "docs"));
        assert!(!overlaps("src/csv/**", "src/csv2/**"));
        assert!(!overlap(&[], &["**".to_owned()]));
    }
}
