//! Examples of each format, read through the public functions and imported onto a board.

mod beads;
mod checklists;
mod cursor;
mod detect;
mod export;
mod import;
mod kodr;
mod limits;
mod plain_steps;
mod ralph;
mod repairs;
mod speckit;
mod steps;
mod support;
mod task_folder;
mod taskmaster;
mod tracker;

use api::{ErrorCode, PlanFile};
use domain::plan::Plan;
use serde_json::{Value, json};
use support::{PlanExt, empty_board, folder, pasted, refusal};

use crate::{ReadError, decode, parse_architect_plan, read};
