//! Which of a folder's files is the plan.

use std::collections::{BTreeMap, HashSet};

use api::{Error, ErrorCode, PlanFile, text};
use domain::plan::Plan;

use crate::draft::Document;
use crate::encoding::not_text;
use crate::error::{ReadError, not_understood};
use crate::format::Format;
use crate::limits::MAX_BYTES;
use crate::{markdown, task_folder};

/// What the tools call their plan. Beside such a file, others that read as plans are copies or notes.
const USUAL_NAMES: [&str; 4] = ["plan.json", "tasks.json", "tasks.md", "issues.jsonl"];
const COMMON_NAMES: [&str; 4] = ["plan.md", "todo.md", "implementation_plan.md", "prd.json"];

struct FoundPlan<'a> {
    document: &'a Document<'a>,
    format: Format<'a>,
}

/// How likely a file is to be the plan of its folder, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likelihood {
    ToolFormatWithUsualName,
    ToolFormat,
    UsualName,
    CommonName,
    /// Many a README or design has a list that reads as steps.
    Other,
}

/// Reads any format, from one file or from the files of a folder.
pub fn read(files: &[PlanFile]) -> Result<Plan, ReadError> {
    if files.iter().map(|file| file.content.len()).sum::<usize>() > MAX_BYTES {
        return Err(PlanFile::too_large().into());
    }
    let mut documents: Vec<_> = files.iter().map(document).collect();
    documents.sort_by_key(|document| document.name);
    let (mut found, skipped): (Vec<_>, Vec<_>) = {
        let found = find(&documents);
        let best = found.iter().map(FoundPlan::likelihood).min();
        found.into_iter().partition(|found| Some(found.likelihood()) == best)
    };
    if found.len() > 1 {
        let names = text::list(found.iter().map(|found| found.document.label()));
        let refusal = format!("The folder holds several plans: {names}. Import one at a time.");
        return Err(Error::bad_request(refusal).into());
    }
    let found = found.pop().ok_or_else(|| unrecognised(&documents))?;
    let strays = found.strays(&documents, &skipped);
    let mut plan = found.format.read(found.document, &documents)?;
    if !strays.is_empty() {
        plan.warnings
            .insert(0, format!("These files are not tasks, and were not read: {}.", text::list(strays)));
    }
    if !skipped.is_empty() {
        let names = text::list(skipped.iter().map(|found| found.document.label()));
        plan.warnings.insert(0, format!("The folder holds other plans, which were not read: {names}."));
    }
    Ok(plan)
}

fn document(file: &PlanFile) -> Document<'_> {
    let text = file.content.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    // Text that is copied from a web page has no-break spaces, which neither Markdown nor JSON takes for spaces.
    let text = text.replace('\u{a0}', " ");
    Document { name: &file.name, text: markdown::unfenced(&text).unwrap_or(text) }
}

fn find<'a>(documents: &'a [Document<'a>]) -> Vec<FoundPlan<'a>> {
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    let mut found = Vec::new();
    for document in documents {
        match Format::of(document) {
            Some(Format::TaskFolder(_)) => {
                folders.entry(task_folder::plan_folder(document)).or_default().push(document);
            }
            Some(Format::Broken(_)) if documents.len() > 1 && !is_named(document, &USUAL_NAMES) => {}
            Some(format) => found.push(FoundPlan { document, format }),
            None => {}
        }
    }
    found.retain(|found| {
        !(task_folder::is_overview(found.document)
            && folders.contains_key(&task_folder::plan_folder(found.document)))
    });
    found.extend(
        folders
            .into_values()
            .map(|tasks| FoundPlan { document: tasks[tasks.len() - 1], format: Format::TaskFolder(tasks) }),
    );
    found
}

fn is_named(document: &Document, names: &[&str]) -> bool {
    names.iter().any(|name| document.file_name().eq_ignore_ascii_case(name))
}

impl<'a> FoundPlan<'a> {
    fn likelihood(&self) -> Likelihood {
        let is_tool_format = match &self.format {
            Format::TaskFolder(_) if task_folder::is_set_aside(self.document) => {
                return Likelihood::CommonName;
            }
            Format::TaskFolder(tasks) if tasks.iter().any(|task| task_folder::has_task_name(task)) => {
                return Likelihood::ToolFormatWithUsualName;
            }
            Format::TaskList(list) => list.is_spec_kit,
            Format::Cursor(_) => return Likelihood::CommonName,
            Format::Tracker(_) | Format::Ralph(_) => false,
            _ => true,
        };
        match (is_tool_format, is_named(self.document, &USUAL_NAMES)) {
            (true, true) => Likelihood::ToolFormatWithUsualName,
            (true, false) => Likelihood::ToolFormat,
            (false, true) => Likelihood::UsualName,
            (false, false) if is_named(self.document, &COMMON_NAMES) => Likelihood::CommonName,
            (false, false) => Likelihood::Other,
        }
    }

    /// The files among a folder's tasks that no reader took. One may be a task that was not recognised.
    fn strays(&self, documents: &'a [Document], skipped: &[FoundPlan]) -> Vec<&'a str> {
        let Format::TaskFolder(tasks) = &self.format else { return Vec::new() };
        let folders: HashSet<_> = tasks.iter().map(|task| task.folder()).collect();
        let taken = tasks.iter().copied().chain(skipped.iter().map(|found| found.document));
        let taken: HashSet<_> = taken.map(|document| document.name).collect();
        let is_stray = |file: &&Document| {
            folders.contains(file.folder()) && !taken.contains(file.name) && !task_folder::is_overview(file)
        };
        documents.iter().filter(is_stray).map(|file| file.name).collect()
    }
}

fn unrecognised(documents: &[Document]) -> ReadError {
    match documents {
        _ if documents.iter().all(|document| document.text.trim().is_empty()) => {
            let name = if let [only] = documents { only.label() } else { "The folder" };
            ErrorCode::InvalidPlan
                .because(format!("{name} has nothing to import. Paste a plan, or name its file or folder."))
                .into()
        }
        [only] if only.text.contains('\0') => not_text(only.label()).into(),
        [only] if task_folder::is_overview(only) => not_understood(
            &format!("{} holds no tasks", only.name),
            "If task files are beside it, import their folder",
        ),
        [only] => not_understood(
            &format!("{} is in no format that can be imported", only.label()),
            "Import one of those",
        ),
        _ => not_understood("The folder holds no plan", "Name the plan's own file or folder"),
    }
}
