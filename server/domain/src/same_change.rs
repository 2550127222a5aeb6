//! Whether two versions of a change, each on its own base, add and remove the same lines.

use crate::risk::{ChangedFile, Line, Mark};

/// A run of changed lines, with the unchanged line on either side of it.
struct Edit<'a> {
    above: Option<&'a str>,
    lines: &'a [Line],
    below: Option<&'a str>,
}

/// `differing` are the paths whose content differs between the two commits. They decide for a file with no lines.
///
/// Git moves lines with their surroundings. An agent may put them anywhere, so for its work each edit must also have
/// kept one of its two neighbours.
pub fn is_same(old: &[ChangedFile], new: &[ChangedFile], differing: &[String], is_by_agent: bool) -> bool {
    let is_same_file = |(old, new): (&ChangedFile, &ChangedFile)| {
        let (a, b) = (&old.change, &new.change);
        if (&a.path, &a.old_path, a.status, a.old_mode, a.mode)
            != (&b.path, &b.old_path, b.status, b.old_mode, b.mode)
        {
            return false;
        }
        if !old.is_read() || !new.is_read() {
            return !differing.contains(&a.path);
        }
        match is_by_agent {
            true => have_same_edits(&edits(old), &edits(new)),
            false => changed_lines(&old.lines).eq(changed_lines(&new.lines)),
        }
    };
    old.len() == new.len() && old.iter().zip(new).all(is_same_file)
}

fn changed_lines(lines: &[Line]) -> impl Iterator<Item = (Mark, &str)> {
    lines.iter().filter(|line| line.mark != Mark::Kept).map(|line| (line.mark, &*line.text))
}

fn edits(file: &ChangedFile) -> Vec<Edit<'_>> {
    let blocks = Vec::from_iter(file.lines.chunk_by(|a, b| (a.mark == Mark::Kept) == (b.mark == Mark::Kept)));
    let changed = (0..blocks.len()).filter(|&index| blocks[index][0].mark != Mark::Kept);
    let edit = |index: usize| Edit {
        above: blocks[..index].last().and_then(|block| block.last()).map(|line| &*line.text),
        lines: blocks[index],
        below: blocks.get(index + 1).map(|block| &*block[0].text),
    };
    changed.map(edit).collect()
}

fn have_same_edits(old: &[Edit], new: &[Edit]) -> bool {
    // A blank line or a lone bracket is found all over a file, so it does not show a place.
    let is_same_place = |a: Option<&str>, b: Option<&str>| {
        a == b && a.is_none_or(|line| line.contains(char::is_alphanumeric))
    };
    let is_same_edit = |(old, new): (&Edit, &Edit)| {
        changed_lines(old.lines).eq(changed_lines(new.lines))
            && ((old.above, old.below) == (new.above, new.below)
                || is_same_place(old.above, new.above)
                || is_same_place(old.below, new.below))
    };
    old.len() == new.len() && old.iter().zip(new).all(is_same_edit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::risk::tests::edit;

    #[test]
    fn new_neighbours_keep_a_change_the_same_unless_an_agent_has_put_it_elsewhere() {
        let change = |before: &str, after: &str| [edit("a.js", before, after)];
        let read = change("open()\nsend()\nclose()\n", "open()\ncheck()\nsend()\nclose()\n");
        let beside_another =
            change("open()\nlog()\nsend()\nclose()\n", "open()\nlog()\ncheck()\nsend()\nclose()\n");
        let too_late = change("open()\nsend()\nclose()\n", "open()\nsend()\ncheck()\nclose()\n");
        let other_line = change("open()\nsend()\nclose()\n", "open()\nskip()\nsend()\nclose()\n");

        assert!(is_same(&read, &beside_another, &[], true));
        assert!(!is_same(&read, &too_late, &[], true));
        assert!(!is_same(&read, &other_line, &[], false));
        assert!(!is_same(&read, &[], &[], false));
    }

    #[test]
    fn a_binary_file_is_the_same_only_if_its_bytes_are() {
        let mut image = [edit("a.png", "", "")];
        image[0].change.binary = true;
        assert!(is_same(&image, &image, &[], false));
        assert!(!is_same(&image, &image, &["a.png".to_owned()], false));
    }
}
