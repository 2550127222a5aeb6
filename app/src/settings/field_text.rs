//! A setting as the text in its field, and back. Reading what is shown always gives the same setting.

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Text,
    /// A number, `true` or `false`, or a word such as `auto`.
    Scalar,
    /// A script of any number of lines, or a list written as JSON.
    Command,
    /// Commands or paths, one on each line.
    Lines,
    /// One of those lines.
    Line,
}

impl Kind {
    /// A string that the field cannot hold as it is, such as two lines in a list's item, is written as JSON.
    pub fn show(self, value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::String(text) if self.read(text) == *value => text.clone(),
            Value::Object(fields) if fields.is_empty() => String::new(),
            Value::Array(items) if self == Self::Lines => {
                Vec::from_iter(items.iter().map(|item| Self::Line.show(item))).join("\n")
            }
            other => other.to_string(),
        }
    }

    /// Text that does not parse is sent as a string, so that the server can say what is wrong with it.
    pub fn read(self, text: &str) -> Value {
        match (self, serde_json::from_slice(text.as_bytes()).unwrap_or_default()) {
            _ if text.trim().is_empty() => Value::Null,
            (Self::Lines, _) => {
                text.lines().map(|line| Self::Line.read(line)).filter(|item| !item.is_null()).collect()
            }
            (Self::Scalar, value @ (Value::Number(_) | Value::Bool(_))) => value,
            (Self::Command | Self::Line, value @ (Value::Array(_) | Value::Object(_))) => value,
            // Other quotes belong to the text, as in `"$HOME/bin/check"`.
            (_, Value::String(quoted)) if self.read(&quoted) != *quoted => quoted.into(),
            (Self::Command, _) if text.contains('\n') => json!(text.replace('\r', "")),
            _ => json!(text.trim().replace(['\r', '\n'], "")),
        }
    }
}
