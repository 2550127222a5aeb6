//! Which format a file has, and which of a folder's files is the plan.

use std::collections::BTreeMap;

use api::{Error, ErrorCode, PlanFile, Result, text};
use domain::plan::Plan;

use crate::draft::Document;
use crate::error::{explain_json, invalid};
use crate::json::Object;
use crate::limits::MAX_BYTES;
use crate::{beads, kodr, markdown, normalise, speckit, steps, task_folder, taskmaster};

/// What the tools call their plan. Beside such a file, others that read as plans are copies or notes.
const USUAL_NAMES: [&str; 4] = ["plan.json", "tasks.json", "tasks.md", "issues.jsonl"];

enum Kind<'a> {
    Steps,
    Kodr(Object<'a>),
    Taskmaster(Object<'a>),
    Beads,
    Speckit,
    TaskFolder(Vec<&'a Document<'a>>),
    BrokenJson(serde_json::Error),
}

struct FoundPlan<'a> {
    document: &'a Document<'a>,
    kind: Kind<'a>,
}

/// Reads any format, from one file or from the files of a folder.
pub fn read(files: &[PlanFile]) -> Result<Plan> {
    if files.iter().map(|file| file.content.len()).sum::<usize>() > MAX_BYTES {
        return Err(PlanFile::too_large());
    }
    let mut documents: Vec<_> = files.iter().map(document).collect();
    documents.sort_by_key(|document| document.name);
    let (mut found, skipped): (Vec<_>, Vec<_>) = {
        let found = find(&documents);
        let has_usual = found.iter().any(FoundPlan::is_usual);
        found.into_iter().partition(|found| !has_usual || found.is_usual())
    };
    if found.len() > 1 {
        let names = text::list(found.iter().map(|found| found.document.label()));
        return Err(Error::bad_request(format!(
            "The folder holds several plans: {names}. Import one at a time."
        )));
    }
    let mut plan = found.pop().ok_or_else(|| unrecognised(&documents))?.read(&documents)?;
    if !skipped.is_empty() {
        let names = text::list(skipped.iter().map(|found| found.document.label()));
        plan.warnings.insert(0, format!("The folder holds other plans, which were not read: {names}."));
    }
    Ok(plan)
}

fn document(file: &PlanFile) -> Document<'_> {
    let text = file.content.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    Document { name: &file.name, text: markdown::unfenced(&text).unwrap_or(text) }
}

fn find<'a>(documents: &'a [Document<'a>]) -> Vec<FoundPlan<'a>> {
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    let mut found = Vec::new();
    for document in documents {
        match kind(document) {
            Some(Kind::TaskFolder(_)) => folders.entry(document.folder()).or_default().push(document),
            Some(Kind::BrokenJson(_)) if documents.len() > 1 && !has_usual_name(document) => {}
            Some(kind) => found.push(FoundPlan { document, kind }),
            None => {}
        }
    }
    found.retain(|found| {
        !(task_folder::is_overview(found.document) && folders.contains_key(found.document.folder()))
    });
    found.extend(
        folders.into_values().map(|tasks| FoundPlan { document: tasks[0], kind: Kind::TaskFolder(tasks) }),
    );
    found
}

fn kind<'a>(document: &'a Document<'a>) -> Option<Kind<'a>> {
    let text = &document.text;
    match Object::parse(text) {
        Ok(file) if file.has("steps") && !taskmaster::is_tag(&file.object("steps")) => Some(Kind::Steps),
        Ok(file) if kodr::matches(&file) => Some(Kind::Kodr(file)),
        Ok(file) if taskmaster::matches(&file) => Some(Kind::Taskmaster(file)),
        _ if beads::matches(text) => Some(Kind::Beads),
        Ok(_) => None,
        Err(error) if looks_like_json(text) => Some(Kind::BrokenJson(error)),
        Err(_) if task_folder::is_task(document) => Some(Kind::TaskFolder(vec![document])),
        Err(_) => speckit::matches(text).then_some(Kind::Speckit),
    }
}

/// JSON has no comments, but people add them.
fn looks_like_json(text: &str) -> bool {
    ["{", "//", "/*"].iter().any(|start| text.trim_start().starts_with(start))
}

fn has_usual_name(document: &Document) -> bool {
    USUAL_NAMES.iter().any(|name| document.file_name().eq_ignore_ascii_case(name))
}

impl FoundPlan<'_> {
    fn is_usual(&self) -> bool {
        match &self.kind {
            Kind::TaskFolder(tasks) => tasks.iter().any(|task| task_folder::has_task_name(task)),
            _ => has_usual_name(self.document),
        }
    }

    fn read(self, documents: &[Document]) -> Result<Plan> {
        let document = self.document;
        match self.kind {
            Kind::Steps => steps::read(&document.text, steps::Author::Person),
            Kind::Kodr(file) => normalise::plan(kodr::FORMAT, kodr::read(document, &file)?),
            Kind::Taskmaster(file) => normalise::plan(taskmaster::FORMAT, taskmaster::read(document, file)?),
            Kind::Beads => normalise::plan(beads::FORMAT, beads::read(document)?),
            Kind::Speckit => normalise::plan(speckit::FORMAT, speckit::read(document)?),
            Kind::TaskFolder(tasks) => {
                let overview = documents
                    .iter()
                    .find(|other| task_folder::is_overview(other) && other.folder() == document.folder());
                normalise::plan(task_folder::FORMAT, task_folder::read(&tasks, overview)?)
            }
            Kind::BrokenJson(error) => Err(invalid(format!(
                "{}. Correct the JSON there. It may hold no comments.",
                document.location(explain_json(&error, &document.text))
            ))),
        }
    }
}

fn unrecognised(documents: &[Document]) -> Error {
    let (cause, next) = match documents {
        [only] if task_folder::is_overview(only) => {
            (format!("{} holds no tasks", only.name), "If task files are beside it, import their folder")
        }
        [only] => (format!("{} is in no format that can be imported", only.label()), "Import one of those"),
        _ => ("The folder holds no plan".to_owned(), "Name the plan's own file or folder"),
    };
    ErrorCode::InvalidPlan.because(format!(
        "{cause}. The formats are steps (JSON with `steps`), kodr and taskmaster (tasks.json), speckit \
         (Markdown with lines like `- [ ] T001 ...`), beads (issues.jsonl) and task-folder (plan.md beside \
         task-01-name.md). {next}."
    ))
}
