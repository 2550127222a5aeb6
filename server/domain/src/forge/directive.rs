//! The `/agent` commands that people give in comments.

use api::text;
use strum::VariantArray;

#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Directive {
    Replan,
    Retry,
    Cancel,
    Status,
}

impl Directive {
    /// A directive starts its comment, so a quoted or mentioned one does not count. What follows is its note.
    /// The error is the reply to a word that is not on the list.
    pub fn in_comment(comment: &str) -> Option<Result<(Self, &str), String>> {
        let rest = comment.trim().strip_prefix("/agent")?;
        if rest.starts_with(|c: char| !c.is_whitespace()) {
            return None;
        }
        let (word, note) = rest.trim().split_once(char::is_whitespace).unwrap_or((rest.trim(), ""));
        let known = text::list(Self::VARIANTS.iter().map(|directive| format!("`/agent {directive}`")));
        Some(
            word.parse()
                .map(|it| (it, note.trim()))
                .map_err(|_| format!("That is no directive. Use one of {known}.")),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_comment_that_starts_with_a_listed_word_is_a_directive() {
        let read = Directive::in_comment;
        assert_eq!(read(" /agent Replan\r\nUse SQLite "), Some(Ok((Directive::Replan, "Use SQLite"))));
        assert_eq!(read("/agent status"), Some(Ok((Directive::Status, ""))));
        for other in ["> /agent cancel", "Try /agent cancel", "/agents cancel", ""] {
            assert_eq!(read(other), None, "{other}");
        }
        for unknown in ["/agent", "/agent approve"] {
            assert!(read(unknown).unwrap().unwrap_err().contains("`/agent retry`"));
        }
    }
}
