mod beads;
mod detect;
mod export;
mod kodr;
mod limits;
mod repairs;
mod speckit;
mod steps;
mod task_folder;
mod taskmaster;

use serde_json::json;

use super::testing::{folder, pasted};
use super::*;

impl Plan {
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

fn refusal(text: &str) -> Error {
    Plan::read(&folder(&[("", text)])).unwrap_err()
}
