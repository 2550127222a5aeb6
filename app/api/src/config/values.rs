//! The small value types of the config, and how each is spelt.

use std::fmt;

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use crate::text;

string_enums! {
    pub enum Protocol { Acp = "acp", Command = "command" }

    pub enum Permissions { Auto = "auto", Allow = "allow", Ask = "ask" }

    pub enum Sandbox { Auto = "auto", Require = "require", Off = "off" }

    /// Which changes another agent reads: none, those that need a person, or all.
    pub enum SecondOpinions { Off = "off", Waiting = "waiting", Always = "always" }

    /// A merge commit and the change's own commit for each task, or one commit on a straight line.
    pub enum HistoryStyle { Merge = "merge", Squash = "squash" }

    /// The highest risk that merges without a review. R4 never does.
    pub enum AutoAccept { None = "none", R1 = "R1", R2 = "R2", R3 = "R3" }
}

impl AutoAccept {
    pub fn label(self) -> &'static str {
        match self {
            Self::None => "Nothing: I review every change",
            Self::R1 => "Small changes that come with tests (R1)",
            Self::R2 => "Also larger or untested source changes (R2)",
            Self::R3 => "Also dependencies, migrations and big diffs (R3)",
        }
    }
}

/// A key with nothing under it, as when its entries are commented out, counts as absent.
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(value: D) -> Result<T, D::Error> {
    Option::deserialize(value).map(Option::unwrap_or_default)
}

/// A list is run directly, and a string by `sh -c`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum Command {
    Shell(String),
    Direct(Vec<String>),
}

impl Command {
    pub fn argv(&self) -> Vec<String> {
        match self {
            Self::Shell(script) => vec!["sh".to_owned(), "-c".to_owned(), script.clone()],
            Self::Direct(words) => words.clone(),
        }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shell(script) => f.write_str(script),
            Self::Direct(words) => {
                f.write_str(&words.iter().map(|word| text::shell_word(word)).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Command {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct CommandVisitor;

        impl<'de> Visitor<'de> for CommandVisitor {
            type Value = Command;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a command, as a string or a list of strings")
            }

            fn visit_str<E>(self, script: &str) -> Result<Command, E> {
                Ok(Command::Shell(script.to_owned()))
            }

            // YAML reads the programs `true` and `false` as booleans.
            fn visit_bool<E>(self, program: bool) -> Result<Command, E> {
                Ok(Command::Shell(program.to_string()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, words: A) -> Result<Command, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(words)).map(Command::Direct)
            }
        }

        deserializer.deserialize_any(CommandVisitor)
    }
}

/// `auto`, or a whole number from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Auto,
    Fixed(u32),
}

impl Limit {
    pub fn fixed(self) -> Option<u32> {
        match self {
            Self::Auto => None,
            Self::Fixed(number) => Some(number),
        }
    }
}

impl Serialize for Limit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Auto => serializer.serialize_str("auto"),
            Self::Fixed(number) => serializer.serialize_u32(*number),
        }
    }
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        match value.as_u64().and_then(|number| u32::try_from(number).ok()) {
            Some(number @ 1..) => Ok(Self::Fixed(number)),
            _ if value == "auto" => Ok(Self::Auto),
            _ => Err(de::Error::custom(format!("{value} is neither `auto` nor a whole number from 1"))),
        }
    }
}

#[cfg(feature = "openapi")]
impl utoipa::PartialSchema for Limit {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        utoipa::openapi::OneOfBuilder::new().item(String::schema()).item(u32::schema()).into()
    }
}

#[cfg(feature = "openapi")]
impl utoipa::ToSchema for Limit {}
