//! Examples of each format, read through the public functions and imported onto a board.

mod beads;
mod detect;
mod export;
mod import;
mod kodr;
mod limits;
mod repairs;
mod speckit;
mod steps;
mod support;
mod task_folder;
mod taskmaster;

use api::{ErrorCode, PlanFile};
use domain::plan::Plan;
use serde_json::{Value, json};
use support::{PlanExt, empty_board, folder, pasted, refusal};

use crate::{parse_architect_plan, read};
