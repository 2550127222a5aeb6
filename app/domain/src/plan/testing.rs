//! Plans for tests.

use super::Plan;
use crate::api::PlanFile;

pub(crate) fn folder(files: &[(&str, &str)]) -> Vec<PlanFile> {
    files.iter().map(|&(name, content)| PlanFile { name: name.into(), content: content.into() }).collect()
}

pub(crate) fn pasted(text: impl ToString) -> Plan {
    Plan::read(&[PlanFile { name: String::new(), content: text.to_string() }]).unwrap()
}
