//! A question to an agent outside any task, and its answer.

use std::collections::BTreeMap;

use domain::agents::Launch;

use super::{Ending, Preparation};

pub struct Question {
    pub launch: Launch,
    pub prompt: String,
    pub env: BTreeMap<String, String>,
    /// Only its sandbox settings are used.
    pub preparation: Preparation,
}

pub struct Answer {
    pub ending: Ending,
    /// What the agent said, or for a plain command, what it printed.
    pub text: String,
}
