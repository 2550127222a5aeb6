//! When another agent reads a change, how its answer is read, and what in it holds the change back.

use api::config::SecondOpinions;
use api::{CriterionCheck, CriterionVerdict, Finding, RunId, SecondOpinion, text};
use serde::Deserialize;

const MAX_FINDINGS: usize = 30;
const MAX_TEXT_BYTES: usize = 2_000;

/// The form that the reviewer's prompt asks for.
pub(crate) const FORM: &str = r#"{"summary": "One or two sentences",
 "findings": [{"path": "src/file", "line": 12, "serious": true, "text": "What is wrong, and why"}],
 "criteria": [{"number": 1, "verdict": "met, not_met or unclear", "note": "Where you saw it"}]}"#;

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    summary: String,
    findings: Vec<AnsweredFinding>,
    #[serde(default)]
    criteria: Vec<AnsweredCriterion>,
}

#[derive(Deserialize)]
struct AnsweredFinding {
    path: Option<String>,
    line: Option<u32>,
    #[serde(default)]
    serious: bool,
    text: String,
}

#[derive(Deserialize)]
struct AnsweredCriterion {
    number: usize,
    verdict: String,
    #[serde(default)]
    note: String,
}

pub fn is_wanted(setting: SecondOpinions, needs_person: bool) -> bool {
    setting == SecondOpinions::Always || (setting == SecondOpinions::Waiting && needs_person)
}

pub fn not_given(run: Option<RunId>, why: &str) -> SecondOpinion {
    SecondOpinion {
        run,
        is_given: false,
        summary: why.to_owned(),
        findings: Vec::new(),
        criteria: Vec::new(),
    }
}

/// Reads the last object of that form in the reviewer's final message. A criterion that it skipped is unclear.
pub fn read(run: RunId, message: &str, criteria: &[String]) -> SecondOpinion {
    let object_at =
        |(start, _)| serde_json::Deserializer::from_str(&message[start..]).into_iter().next()?.ok();
    let Some::<Answer>(mut answer) = message.rmatch_indices('{').find_map(object_at) else {
        return not_given(Some(run), "The reviewer's answer was not in the form that was asked for.");
    };
    let short = |words: &str| text::cut(words.trim(), MAX_TEXT_BYTES);
    let check = |(number, criterion): (usize, &String)| {
        let answered = answer.criteria.iter().find(|it| it.number == number);
        let verdict = answered.and_then(|it| it.verdict.trim().replace(' ', "_").parse().ok());
        CriterionCheck {
            criterion: criterion.clone(),
            verdict: verdict.unwrap_or(CriterionVerdict::Unclear),
            note: answered.map(|it| short(&it.note)).unwrap_or_default(),
        }
    };
    let criteria = (1..).zip(criteria).map(check).collect();
    answer.findings.sort_by_key(|finding| !finding.serious);
    let finding = |AnsweredFinding { path, line, serious, text }| Finding {
        path,
        line,
        is_serious: serious,
        text: short(&text),
    };
    let findings = answer.findings.into_iter().take(MAX_FINDINGS).map(finding).collect();
    SecondOpinion { run: Some(run), is_given: true, summary: short(&answer.summary), findings, criteria }
}

/// What the worker should mend.
pub fn objections(opinion: &SecondOpinion) -> Vec<String> {
    let serious = opinion.findings.iter().filter(|finding| finding.is_serious).map(ToString::to_string);
    let unmet = opinion.criteria.iter().filter(|check| check.verdict == CriterionVerdict::NotMet);
    serious.chain(unmet.map(ToString::to_string)).collect()
}

/// Why a person must look, whatever the change's risk.
pub(crate) fn reason_to_review(opinion: &SecondOpinion) -> Option<&'static str> {
    match opinion.is_given {
        true => (!objections(opinion).is_empty()).then_some("the second opinion objects"),
        false => Some("no second opinion could be had"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_found_among_prose_and_one_that_is_missing_holds_the_change() {
        let (run, criteria) = ("T1-2".parse().unwrap(), ["Quotes commas".to_owned(), "Is fast".to_owned()]);
        let message = r#"I read `fn a() {}`.
```json
{"findings": [{"text": "A typo"}, {"path": "a.js", "line": 3, "serious": true, "text": "Drops {x}"}],
 "criteria": [{"number": 1, "verdict": "Not met", "note": "No test"}]}
```"#;
        let opinion = read(run, message, &criteria);
        assert_eq!(objections(&opinion), ["a.js:3: Drops {x}", "Not met: Quotes commas (No test)"]);
        assert_eq!(opinion.criteria[1].verdict, CriterionVerdict::Unclear);

        assert_eq!(reason_to_review(&read(run, r#"{"findings": []}"#, &[])), None);
        assert!(reason_to_review(&read(run, r#"Approved! {"verdict": "approve"}"#, &[])).is_some());
    }
}
