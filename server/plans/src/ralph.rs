//! Ralph's `prd.json`: user stories, which are worked in the order of their priority.

use api::Result;

use crate::draft::{Document, Draft, Entry, Position, Status, labelled};
use crate::json::{Object, as_text};

pub(crate) const FORMAT: &str = "ralph";

pub(crate) fn matches(file: &Object) -> bool {
    file.has_list("userStories")
}

pub(crate) fn read(document: &Document, file: &Object) -> Result<Draft> {
    let names = ["branchName", "project"].map(|key| file.text(key));
    let mut draft = Draft::titled(names.iter().find(|name| !name.is_empty()).cloned().unwrap_or_default());
    draft.overview = file.text("description");
    let mut stories: Vec<_> = file.list("userStories").into_iter().map(Object::of).enumerate().collect();
    stories.sort_by_cached_key(|(_, story)| story.text("priority").parse().unwrap_or(u64::MAX));
    for (group, (index, story)) in stories.into_iter().enumerate() {
        let references = ["dependsOn", "dependencies"].into_iter().flat_map(|key| story.list(key));
        draft.add(Entry {
            location: document.location(format_args!("userStories[{index}]")),
            id: story.text("id"),
            title: story.text("title"),
            details: vec![story.text("description"), labelled("Notes", &story.text("notes"))],
            acceptance: story.items("acceptanceCriteria"),
            status: if story.is_true("passes") { Status::Finished } else { Status::Open },
            depends_on: references.map(as_text).collect(),
            parent: None,
            position: Some(Position { group, waits: true }),
        })?;
    }
    Ok(draft)
}
