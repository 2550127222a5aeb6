//! What Backlog.md adds to a folder of tasks: markers around sections, and a folder for each stage.

use crate::draft::Document;
use crate::markdown;

/// The criteria between `<!-- AC:BEGIN -->` and `<!-- AC:END -->`, without their `#1` numbers.
pub(super) fn criteria(prose: &str) -> Option<Vec<String>> {
    let mut lines = prose.lines().skip_while(|line| marker(line) != Some("AC:BEGIN"));
    lines.next()?;
    let is_inside =
        |line: &&str| marker(line).is_none() && markdown::heading(line).is_none_or(|(level, _)| level > 2);
    let list = lines.take_while(is_inside).collect::<Vec<_>>().join("\n");
    let unnumbered = |item: String| match item.strip_prefix('#').and_then(|rest| rest.split_once(' ')) {
        Some((number, text)) if number.parse::<u32>().is_ok() => text.to_owned(),
        _ => item,
    };
    Some(markdown::items(&list).into_iter().map(unnumbered).collect())
}

pub(super) fn without_markers(prose: &str) -> String {
    prose.lines().filter(|line| marker(line).is_none()).collect::<Vec<_>>().join("\n")
}

fn marker(line: &str) -> Option<&str> {
    let name = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?.trim();
    (name.ends_with(":BEGIN") || name.ends_with(":END")).then_some(name)
}

/// The folder of the plan that a task file belongs to. Finished tasks move from `tasks` to `completed`.
pub(crate) fn plan_folder(document: &Document) -> String {
    let folder = document.folder().replace('\\', "/");
    match folder.strip_suffix("/completed") {
        Some(outer) => format!("{outer}/tasks"),
        None => folder,
    }
}

pub(crate) fn is_set_aside(document: &Document) -> bool {
    document.folder().rsplit(['/', '\\']).take(2).any(|name| matches!(name, "archive" | "drafts"))
}
