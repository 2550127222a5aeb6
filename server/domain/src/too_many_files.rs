//! Finds the folders that make a change too large to commit, such as dependencies that git does not ignore.

use std::collections::BTreeMap;

use crate::caches;

pub const MAX_NEW_FILES: usize = 10_000;
/// Where those folders are kept, in the run's folder.
pub const KEPT_IN: &str = "left-out";

/// The folders to leave out so that at most [`MAX_NEW_FILES`] remain. Each ends with `/`, and the root is empty.
pub fn crowded_folders(mut new_files: Vec<&str>) -> Vec<String> {
    let mut folders = Vec::new();
    while new_files.len() > MAX_NEW_FILES {
        let folder = most_crowded(&new_files);
        new_files.retain(|path| !path.starts_with(folder));
        folders.retain(|earlier: &String| !earlier.starts_with(folder));
        folders.push(folder.to_owned());
    }
    folders
}

/// Goes down from the root for as long as one subfolder holds most of the files, or too many by itself.
fn most_crowded<'a>(files: &[&'a str]) -> &'a str {
    let (mut folder, mut total) = ("", files.len());
    while !caches::is_cache(folder) {
        let mut counts = BTreeMap::<&str, usize>::new();
        for path in files.iter().filter(|path| path.starts_with(folder)) {
            if let Some(slash) = path[folder.len()..].find('/') {
                *counts.entry(&path[..=folder.len() + slash]).or_default() += 1;
            }
        }
        let loose = total - counts.values().sum::<usize>();
        let Some((subfolder, count)) = counts.into_iter().max_by_key(|&(_, count)| count) else { break };
        // The root is named only for files that lie directly in it.
        let is_root_of_folders = folder.is_empty() && loose <= MAX_NEW_FILES;
        if !(count * 10 >= total * 9
            || caches::is_cache(subfolder) && count * 2 > total
            || is_root_of_folders)
        {
            break;
        }
        (folder, total) = (subfolder, count);
    }
    folder
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crowded(patterns: &[(&str, usize)]) -> Vec<String> {
        let named = |&(pattern, count): &(&str, usize)| {
            Vec::from_iter(
                (0..count)
                    .map(|number| pattern.replace('%', &(number % 50).to_string()) + &number.to_string()),
            )
        };
        let files = Vec::from_iter(patterns.iter().flat_map(named));
        crowded_folders(files.iter().map(String::as_str).collect())
    }

    #[test]
    fn the_folder_that_a_person_would_ignore_is_named_and_the_work_beside_it_is_not() {
        assert_eq!(crowded(&[("src/", MAX_NEW_FILES)]), [""; 0]);
        assert_eq!(crowded(&[("web/src/", 9), ("web/node_modules/one/%/", 20_000)]), ["web/node_modules/"]);
        assert_eq!(
            crowded(&[("notes", 2), ("deps/%/", 20_000), ("env/lib/%/", 12_000)]),
            ["deps/", "env/lib/"]
        );
        assert_eq!(crowded(&[("src/", 9), ("frame", 20_000)]), [""]);
    }
}
