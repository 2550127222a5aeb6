//! One conversation. Stored as this JSON.

use api::{
    Attachment, ChatMessage, ChecklistItem, Conversation, Error, ErrorCode, Priority, Result, Speaker,
    SpecEdit, SpecField, Submission, TaskId, TaskSpec, Timestamp,
};
use serde::{Deserialize, Serialize};

use super::readiness::{self, Inferred};
use crate::attachments;

const MAX_MESSAGE_LENGTH: usize = 64 * 1024;
const MAX_MESSAGES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub messages: Vec<ChatMessage>,
    pub task_id: Option<TaskId>,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    pub(super) spec: TaskSpec,
    /// The fields that still hold what the manifests said.
    inferred: Vec<SpecField>,
    manifest_warnings: Vec<String>,
    /// Without a model, acceptance criteria are asked for once.
    criteria_answered: bool,
}

impl Session {
    pub fn open(id: String, workspace: &str, inferred: &Inferred, has_model: bool, now: Timestamp) -> Self {
        let mut spec = TaskSpec { workspace: workspace.to_owned(), ..TaskSpec::default() };
        let mut session = Self {
            id,
            messages: Vec::new(),
            task_id: None,
            attachments: Vec::new(),
            inferred: readiness::fill_in(&mut spec, inferred),
            spec,
            manifest_warnings: inferred.warnings.clone(),
            criteria_answered: false,
        };
        if !has_model {
            let note = "No model is configured, so the Planner asks the checklist's questions by rule. For a real \
                        conversation, install a coding agent, or set PLANNER_MODEL or a provider's API key.";
            session.say(Speaker::System, note, now);
        }
        session.ask_by_rule(now);
        session
    }

    pub fn say(&mut self, speaker: Speaker, text: &str, at: Timestamp) {
        self.messages.push(ChatMessage { speaker, text: text.trim().to_owned(), at });
    }

    pub fn require_open(&self) -> Result<()> {
        self.task_id.map_or(Ok(()), |id| {
            Err(ErrorCode::AlreadySubmitted
                .because(format!("This conversation became {id}. Start a new one.")))
        })
    }

    pub fn add_user_message(&mut self, text: &str, files: &[Attachment], now: Timestamp) -> Result<()> {
        if text.len() > MAX_MESSAGE_LENGTH || self.messages.len() >= MAX_MESSAGES {
            let detail =
                "A conversation holds 200 messages of 64 KiB at most. Edit the spec by hand instead.";
            return Err(ErrorCode::TooLarge.because(detail));
        }
        self.say(Speaker::User, &Attachment::mention(text, files), now);
        attachments::add(&mut self.attachments, files);
        Ok(())
    }

    /// The person's last message, if the Planner has not answered it.
    pub fn unanswered(&self) -> Option<&str> {
        let last = self.messages.iter().rfind(|message| message.speaker != Speaker::System)?;
        (last.speaker == Speaker::User).then_some(&last.text)
    }

    pub fn edit(&mut self, edit: SpecEdit) {
        let before = self.spec.clone();
        self.spec.apply(edit);
        self.inferred.retain(|&field| self.spec.entries(field) == before.entries(field));
    }

    /// Takes the last message as the answer to the open question, and asks the next.
    pub fn answer_by_rule(&mut self, now: Timestamp) {
        let Some(answer) = self.unanswered().map(str::to_owned) else { return };
        match self.open_question() {
            Some(SpecField::AcceptanceCriteria)
                if ["skip", "no", "none"].contains(&&*answer.to_lowercase()) =>
            {
                self.criteria_answered = true;
            }
            Some(field) => self.edit(SpecEdit::typed(field, &answer)),
            // With no question open, the message is added to the objective.
            None => self.spec.objective = format!("{}\n\n{answer}", self.spec.objective),
        }
        self.ask_by_rule(now);
    }

    /// Asks the next open question, unless it is the one that was asked last.
    pub fn ask_by_rule(&mut self, now: Timestamp) {
        let question = match self.open_question() {
            Some(SpecField::Objective) => "What should be built or changed?",
            Some(SpecField::Languages) => "Which languages should it use? Part them with commas.",
            Some(SpecField::Frameworks) => "Which frameworks should it use? \"None\" is an answer.",
            Some(_) => "How will you know that it works? Give one criterion on each line, or say \"skip\".",
            None => {
                "The spec is ready. Read it over and submit it. Anything more that you say is added to the objective."
            }
        };
        if self.messages.last().is_none_or(|last| last.text != question) {
            self.say(Speaker::Planner, question, now);
        }
    }

    fn open_question(&self) -> Option<SpecField> {
        let criteria = SpecField::AcceptanceCriteria;
        let wants_criteria = !self.criteria_answered && self.spec.entries(criteria).is_empty();
        readiness::missing(&self.spec, Priority::Required)
            .first()
            .copied()
            .or(wants_criteria.then_some(criteria))
    }

    /// The spec to make a task of.
    pub fn submit(&self, Submission { confirm, version }: Submission) -> Result<TaskSpec> {
        self.require_open()?;
        if version.is_some_and(|shown| shown != self.version()) {
            let detail = "The spec has changed since it was shown, so nothing was submitted. Read it, and submit again.";
            return Err(ErrorCode::SpecChanged.because(detail));
        }
        readiness::require_ready(&self.spec)?;
        if readiness::is_minimal(&self.spec) && !confirm {
            return Err(ErrorCode::ConfirmMinimal
                .because(format!("{MINIMAL} Say more, or submit again with `confirm`.")));
        }
        Ok(self.spec_to_submit())
    }

    /// What the Planner has not answered is not in the spec, so it is added to the objective.
    fn spec_to_submit(&self) -> TaskSpec {
        let since_answer =
            self.messages.rsplit(|message| message.speaker == Speaker::Planner).next().unwrap_or_default();
        let mut spec = self.spec.clone();
        for message in since_answer.iter().filter(|message| message.speaker == Speaker::User) {
            if !spec.objective.contains(&message.text) {
                spec.objective += &format!("\n\n{}", message.text);
            }
        }
        spec
    }

    fn version(&self) -> String {
        let attached = String::from_iter(self.attachments.iter().map(|id| &*id.0));
        crate::digest(serde_json::json!(self.spec_to_submit()).to_string() + &attached)[..16].to_owned()
    }

    pub fn missing(id: &str) -> Error {
        Error::not_found(format!("There is no conversation {id}. Start a new one."))
    }

    pub fn view(&self) -> Conversation {
        let item = |&field: &SpecField| ChecklistItem {
            field,
            priority: readiness::priority(field),
            satisfied: !self.spec.entries(field).is_empty(),
            auto_inferred: self.inferred.contains(&field),
        };
        let ready = readiness::require_ready(&self.spec).is_ok();
        let minimal = ready && readiness::is_minimal(&self.spec);
        let mut warnings = self.manifest_warnings.clone();
        warnings.extend(minimal.then(|| MINIMAL.to_owned()));
        if ready && self.spec_to_submit() != self.spec {
            warnings.push(
                "The Planner has not answered your last message. Submitting adds it to the objective."
                    .to_owned(),
            );
        }
        for field in readiness::missing(&self.spec, Priority::Recommended).into_iter().filter(|_| ready) {
            warnings.push(match field {
                SpecField::OutputType => {
                    "No output type is set, so the result will be merged files.".to_owned()
                }
                _ => "There are no acceptance criteria, so only the gates will say whether it works."
                    .to_owned(),
            });
        }

        let last = self.messages.iter().rfind(|message| message.speaker != Speaker::User);
        Conversation {
            session_id: self.id.clone(),
            message: last.map(|message| message.text.clone()).unwrap_or_default(),
            messages: self.messages.clone(),
            task_spec: self.spec.clone(),
            attachments: self.attachments.clone(),
            version: self.version(),
            checklist: SpecField::ALL.iter().map(item).collect(),
            ready,
            minimal,
            warnings,
            task_id: self.task_id,
        }
    }
}

const MINIMAL: &str =
    "This task is minimal (under ten words, with no acceptance criteria), and success may suffer.";
