//! Short ways to make plans and to look at them.

use api::{Error, PlanFile};
use domain::board::{Board, WorkspaceState};
use domain::plan::{Plan, PlanStep};

use crate::read;

pub fn empty_board() -> Board {
    Board::new(WorkspaceState::default(), Vec::new(), 0)
}

pub fn folder(files: &[(&str, &str)]) -> Vec<PlanFile> {
    files.iter().map(|&(name, content)| PlanFile { name: name.into(), content: content.into() }).collect()
}

pub fn pasted(text: impl ToString) -> Plan {
    read(&folder(&[("", &text.to_string())])).unwrap()
}

pub fn refusal(text: &str) -> Error {
    read(&folder(&[("", text)])).unwrap_err().into()
}

pub trait PlanExt {
    fn ids(&self) -> Vec<&str>;
    fn step(&self, id: &str) -> &PlanStep;
    fn finished(&self) -> Vec<&str>;
    fn edges(&self) -> String;
    fn parent_of(&self, id: &str) -> Option<&str>;
}

impl PlanExt for Plan {
    fn ids(&self) -> Vec<&str> {
        self.source_ids().collect()
    }

    fn step(&self, id: &str) -> &PlanStep {
        self.steps.iter().find(|step| step.id == id).unwrap()
    }

    fn finished(&self) -> Vec<&str> {
        self.steps.iter().filter(|step| step.is_finished).map(|step| step.id.as_str()).collect()
    }

    /// `a>b` for a stated edge, and `a~b` for an inferred one.
    fn edges(&self) -> String {
        let mut edges = Vec::new();
        for step in &self.steps {
            for (mark, others) in [('>', &step.depends_on), ('~', &step.inferred)] {
                edges
                    .extend(others.iter().map(|&other| format!("{}{mark}{}", self.steps[other].id, step.id)));
            }
        }
        edges.join(" ")
    }

    fn parent_of(&self, id: &str) -> Option<&str> {
        self.step(id).parent.map(|parent| self.steps[parent].id.as_str())
    }
}
