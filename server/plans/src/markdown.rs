//! The parts of Markdown that plans need: code fences, headings, lists and labelled sections.

/// Tracks code fences through the lines of a text.
#[derive(Default)]
pub(crate) struct Fences {
    /// The character and length of the open fence.
    open: Option<(char, usize)>,
}

impl Fences {
    pub(crate) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Takes the next line, and returns whether it is code or a fence around code.
    pub(crate) fn covers(&mut self, line: &str) -> bool {
        let line = line.trim();
        let Some(mark) = line.chars().next().filter(|c| matches!(c, '`' | '~')) else {
            return self.is_open();
        };
        let rest = line.trim_start_matches(mark);
        let length = line.len() - rest.len();
        match self.open {
            Some((opener, least)) if opener == mark && length >= least && rest.is_empty() => self.open = None,
            Some(_) => {}
            None if length >= 3 && !rest.contains(mark) => self.open = Some((mark, length)),
            None => return false,
        }
        true
    }
}

/// Each line, and whether it is code.
fn lines(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut fences = Fences::default();
    text.lines().map(move |line| (line, fences.covers(line)))
}

/// The content of a text that is one fenced block, as copied from a chat. Line numbers are preserved.
pub(crate) fn unfenced(text: &str) -> Option<String> {
    let start = text.trim_start();
    let (opening, rest) = start.split_once('\n')?;
    let (code, closing) = rest.trim_end().rsplit_once('\n')?;
    let mut fences = Fences::default();
    let stays_open =
        [opening].into_iter().chain(code.lines()).all(|line| fences.covers(line) && fences.is_open());
    let is_one_block = stays_open && fences.covers(closing) && !fences.is_open();
    is_one_block.then(|| format!("{}\n{code}\n", &text[..text.len() - start.len()]))
}

pub(crate) fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

/// A heading's level and text.
pub(crate) fn heading(line: &str) -> Option<(usize, &str)> {
    let line = line.trim();
    let rest = line.trim_start_matches('#');
    (rest.len() < line.len() && rest.starts_with([' ', '\t'])).then(|| (line.len() - rest.len(), rest.trim()))
}

/// What follows the bullet or number of a list item.
pub(crate) fn list_item(line: &str) -> Option<&str> {
    let (marker, rest) = line.trim_start().split_once([' ', '\t'])?;
    let is_number = marker.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok());
    (is_number || matches!(marker, "-" | "*" | "+")).then(|| rest.trim())
}

/// The mark in a leading checkbox, and what follows it.
pub(crate) fn checkbox(text: &str) -> Option<(&str, &str)> {
    for (symbol, mark) in [('☐', ""), ('⬜', ""), ('☑', "x"), ('☒', "x")] {
        if let Some(rest) = text.strip_prefix(symbol) {
            return Some((mark, rest.trim_start_matches(['\u{fe0f}', ' '])));
        }
    }
    // `[x](url)` is a link.
    let (mark, rest) = text.strip_prefix('[')?.split_once(']').filter(|(_, rest)| !rest.starts_with('('))?;
    // An emoji may be two characters. `[P]` and `[T1]` are labels.
    let mark = mark.trim();
    let is_mark = mark.eq_ignore_ascii_case("x")
        || (mark.chars().count() <= 2 && !mark.contains(char::is_alphanumeric));
    is_mark.then(|| (mark, rest.trim_start()))
}

pub(crate) fn is_tick(mark: &str) -> bool {
    mark.starts_with(['x', 'X', '✓', '✔', '✅'])
}

/// The text of the top heading, if the text starts with one, and the rest.
pub(crate) fn split_title(text: &str) -> (Option<&str>, &str) {
    let text = text.trim_start();
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    match heading(first) {
        Some((1, title)) => (Some(title), rest),
        _ => (None, text),
    }
}

/// The lines between two `---` at the very start, and the rest.
pub(crate) fn split_front_matter(text: &str) -> Option<(&str, &str)> {
    let (opening, rest) = text.trim_start().split_once('\n')?;
    let mut offset = 0;
    for line in rest.split_inclusive('\n').take_while(|_| opening.trim_end() == "---") {
        if line.trim_end() == "---" {
            return Some((&rest[..offset], &rest[offset + line.len()..]));
        }
        offset += line.len();
    }
    None
}

/// What stands under the first heading, or after the first label (`**Risks:** ...`), that starts with `name`.
pub(crate) fn section(text: &str, name: &str) -> String {
    let is_named = |label: &str| {
        let label = label.trim_start_matches(|c: char| !c.is_alphabetic());
        label.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
    };
    let mut lines = lines(text);
    while let Some((line, _)) = lines.find(|(_, is_code)| !is_code) {
        if let Some((level, _)) = heading(line).filter(|(_, title)| is_named(title)) {
            let is_inside = |&(line, is_code): &(&str, bool)| {
                is_code || heading(line).is_none_or(|(next, _)| next > level)
            };
            return lines.take_while(is_inside).map(|(line, _)| line).collect::<Vec<_>>().join("\n");
        }
        let is_label = |label: &str| is_named(label) && label.split_whitespace().count() <= 3;
        if let Some((_, rest)) = line.split_once(':').filter(|(label, _)| is_label(label)) {
            let is_inside = |next: &&str| {
                indent(next) > indent(line) || (list_item(line).is_none() && list_item(next).is_some())
            };
            let rest = rest.trim_start_matches(['*', '_']).trim();
            let below =
                lines.map(|(line, _)| line).skip_while(|next| rest.is_empty() && next.trim().is_empty());
            let below = below.take_while(is_inside);
            return [rest].into_iter().chain(below).collect::<Vec<_>>().join("\n");
        }
    }
    String::new()
}

/// Whether the whole line is one HTML comment.
fn is_comment(line: &str) -> bool {
    let line = line.trim();
    line.starts_with("<!--") && line.find("-->") == Some(line.len() - "-->".len())
}

/// The outermost list items and the paragraphs of a text, each unwrapped to one line.
pub(crate) fn items(text: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    let (mut list_indent, mut follows_gap) = (None, true);
    for (line, is_code) in lines(text) {
        let is_layout = heading(line).is_some() || line.trim() == "---" || is_comment(line);
        if line.trim().is_empty() || (!is_code && is_layout) {
            follows_gap = true;
            continue;
        }
        let is_nested = is_code || list_indent.is_some_and(|outer| indent(line) > outer);
        match (list_item(line).filter(|_| !is_nested), items.last_mut()) {
            (Some(item), _) => {
                list_indent = Some(indent(line));
                items.push(checkbox(item).map_or(item, |(_, rest)| rest).to_owned());
            }
            (None, Some(last)) if is_nested || !follows_gap => last.extend([" ", line.trim()]),
            (None, _) => items.push(line.trim().to_owned()),
        }
        follows_gap = false;
    }
    items.retain(|item| !item.is_empty());
    items
}
