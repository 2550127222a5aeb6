//! Splits a shell script into simple commands, and marks those that cannot be copied into a gate.

use std::collections::BTreeMap;

use crate::paths::{file_name, join};

pub(crate) type Env = BTreeMap<String, String>;

/// Stops variables that are defined by each other from growing without bound.
const MAX_VALUE_LENGTH: usize = 4096;

/// One simple command.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Step {
    /// Relative to the repository root.
    pub folder: String,
    pub env: Env,
    /// Each is spelled for the shell, with quotes only where it needs them.
    pub words: Vec<String>,
    /// It runs unconditionally, outside any pipe, and none of its words is computed.
    pub is_plain: bool,
}

impl Step {
    pub fn at(folder: &str) -> Self {
        Self { folder: folder.to_owned(), is_plain: true, ..Self::default() }
    }

    pub fn with_words(&self, words: &[impl AsRef<str>]) -> Self {
        Self { words: words.iter().map(|word| word.as_ref().to_owned()).collect(), ..self.clone() }
    }

    /// The program's name, without its folder.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| file_name(word))
    }

    pub fn arguments(&self) -> Vec<&str> {
        self.words.iter().skip(1).map(String::as_str).collect()
    }

    /// Whether the command begins with these words, such as `cargo test`.
    pub fn runs(&self, start: &str) -> bool {
        let mut words = [self.program()].into_iter().chain(self.arguments());
        start.split(' ').all(|word| words.next() == Some(word))
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    pub fn has_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.has(word))
    }

    /// The values of an option, given as `--name value` or `--name=value` under any of its names.
    pub fn values(&self, names: &[&str]) -> Vec<&str> {
        let value = |at: usize| match self.words[at].split_once('=') {
            Some((name, value)) => names.contains(&name).then_some(value),
            None => self.words.get(at + 1).filter(|_| names.contains(&&*self.words[at])).map(String::as_str),
        };
        (0..self.words.len()).filter_map(value).collect()
    }

    pub fn text(&self) -> String {
        self.words.join(" ")
    }
}

/// The commands of `script`, when it starts with the folder and variables of `start`.
pub(crate) fn parse(script: &str, start: &Step) -> Vec<Step> {
    let mut state = start.clone();
    let mut outer_states = Vec::new();
    let mut open_blocks = 0_usize;
    let mut follows_operator = false;
    let mut steps = Vec::new();
    for (mut words, end) in split(&substitute(script, &start.env)) {
        while let Some(keyword) = words.first() {
            match keyword.as_str() {
                "if" | "for" | "while" | "until" | "case" | "{" => open_blocks += 1,
                "fi" | "done" | "esac" | "}" => open_blocks = open_blocks.saturating_sub(1),
                "then" | "else" | "elif" | "do" | "time" | "exec" | "env" => {}
                _ => break,
            }
            words.remove(0);
        }
        let is_export = words.first().is_some_and(|word| word == "export");
        let mut step = state.with_words(&words[usize::from(is_export)..]);
        take_assignments(&mut step);
        let is_computed = step.words.iter().any(|word| is_computed(word));
        step.is_plain &= open_blocks == 0 && !follows_operator && end != End::Operator && !is_computed;
        match step.program() {
            "" if is_export && open_blocks == 0 => state.env = step.env,
            "" | "set" => {}
            "cd" | "pushd" => {
                state.folder = join(&state.folder, unquote(step.arguments().first().unwrap_or(&"~")))
            }
            "popd" => state.folder.clone_from(&start.folder),
            _ => steps.push(step),
        }
        follows_operator = end == End::Operator;
        match end {
            End::Open => outer_states.push(state.clone()),
            End::Close => state = outer_states.pop().unwrap_or(state),
            End::Sequence | End::Operator => {}
        }
    }
    steps
}

/// Moves each leading `NAME=value` from the words to the variables.
pub(crate) fn take_assignments(step: &mut Step) {
    while let Some((name, value)) = step.words.first().and_then(|word| unquote(word).split_once('=')) {
        if !is_name(name) {
            break;
        }
        step.env.insert(name.to_owned(), unquote(value).to_owned());
        step.words.remove(0);
    }
}

/// What ends a command.
#[derive(Clone, Copy, PartialEq)]
enum End {
    /// A new line, `;` or `&&`.
    Sequence,
    /// `|`, `||` or `&`, which change what the exit status of either side means.
    Operator,
    Open,
    Close,
}

pub(crate) fn words(text: &str) -> Vec<String> {
    split(text).into_iter().flat_map(|(words, _)| words).collect()
}

fn split(script: &str) -> Vec<(Vec<String>, End)> {
    let script = script.replace('\r', "").replace("\\\n", " ") + "\n";
    let mut commands = Vec::new();
    let mut words: Vec<String> = Vec::new();
    let mut rest = script.as_str();
    while let Some(next) = rest.chars().next() {
        let (length, end) = match next {
            '#' => (rest.find('\n').unwrap_or(rest.len()), None),
            '&' if rest.starts_with("&&") => (2, Some(End::Sequence)),
            '\n' => (1 + here_document_length(&words, &rest[1..]), Some(End::Sequence)),
            ';' => (1, Some(End::Sequence)),
            '|' | '&' => (1, Some(End::Operator)),
            '(' => (1, Some(End::Open)),
            ')' => (1, Some(End::Close)),
            ' ' | '\t' => (1, None),
            _ => {
                let word = &rest[..word_length(rest)];
                // A script's own arguments are empty when a gate runs it.
                if !["$@", "$*", "${@}", "2>&1"].contains(&unquote(word)) {
                    words.push(if is_bare(unquote(word)) { unquote(word) } else { word }.to_owned());
                }
                (word.len(), None)
            }
        };
        commands.extend(end.map(|end| (std::mem::take(&mut words), end)));
        rest = &rest[length..];
    }
    commands
}

fn word_length(text: &str) -> usize {
    let mut closers = Vec::new();
    let mut previous = ' ';
    for (at, next) in text.char_indices() {
        let inside = closers.last().copied();
        match next {
            _ if previous == '\\' && inside != Some('\'') => {
                previous = ' ';
                continue;
            }
            _ if inside == Some(next) => _ = closers.pop(),
            _ if inside == Some('\'') => {}
            '(' if previous == '$' || inside == Some(')') => closers.push(')'),
            '{' if previous == '$' || inside == Some('}') => closers.push('}'),
            '"' | '`' => closers.push(next),
            '\'' if inside != Some('"') => closers.push(next),
            '&' if previous == '>' => {}
            ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' if inside.is_none() => return at,
            _ => {}
        }
        previous = next;
    }
    text.len()
}

/// How much of `rest` is the input of the command before it.
fn here_document_length(words: &[String], rest: &str) -> usize {
    let Some(at) = words.iter().position(|word| word.starts_with("<<") && !word.starts_with("<<<")) else {
        return 0;
    };
    let attached = words[at].trim_start_matches(['<', '-']);
    let marker = if attached.is_empty() { words.get(at + 1).map_or("", String::as_str) } else { attached };
    let lines: Vec<&str> = rest.split_inclusive('\n').collect();
    let last = lines.iter().position(|line| line.trim() == unquote(marker));
    lines.iter().take(last.map_or(lines.len(), |at| at + 1)).map(|line| line.len()).sum()
}

/// Whether a word has a value that is not known here, or redirects. In quotes, `'a<2'` does not.
pub(crate) fn is_computed(word: &str) -> bool {
    word.contains(['$', '`']) || (unquote(word) == word && word.contains(['<', '>']))
}

/// Fills in `$NAME`, `${NAME}` and `${NAME:-default}` where the value is known, and leaves the rest.
pub(crate) fn substitute(text: &str, env: &Env) -> String {
    let mut parts = text.split('$');
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let name_length = |text: &str| text.find(|c| !is_name_character(c)).unwrap_or(text.len());
        let braced = part.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        let (inner, after) = braced.unwrap_or_else(|| part.split_at(name_length(part)));
        let (name, modifier) = inner.split_at(name_length(inner));
        let modifier = modifier.trim_start_matches(':');
        let known = env.get(name).filter(|_| modifier.is_empty() || modifier.starts_with(['-', '?']));
        match known.map(String::as_str).or(modifier.strip_prefix('-')) {
            Some(value) if value.len() < MAX_VALUE_LENGTH => result.extend([value, after]),
            _ => result.extend(["$", part]),
        }
    }
    result
}

/// Replaces each `open … close` for which `value` has an answer.
pub(crate) fn fill(text: &str, open: &str, close: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let mut parts = text.split(open);
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once(close).and_then(|(inner, after)| Some((value(inner.trim())?, after))) {
            Some((value, after)) if value.len() < MAX_VALUE_LENGTH => result.extend([&value, after]),
            _ => result.extend([open, part]),
        }
    }
    result
}

/// The arguments without `flags`, and without `options` and their values. `--cov*` stands for a prefix.
pub(crate) fn without<'a>(arguments: &[&'a str], flags: &[&str], options: &[&str]) -> Vec<&'a str> {
    let mut kept = Vec::new();
    let mut rest = arguments.iter().copied().peekable();
    while let Some(word) = rest.next() {
        let name = unquote(word).split('=').next().unwrap_or_default();
        let fits =
            |listed: &&str| listed.strip_suffix('*').map_or(*listed == name, |start| name.starts_with(start));
        if options.iter().any(fits) {
            rest.next_if(|value| !word.contains('=') && !value.starts_with('-'));
        } else if !flags.iter().any(fits) {
            kept.push(word);
        }
    }
    kept
}

/// `start` followed by the arguments.
pub(crate) fn command(start: &str, arguments: &[impl AsRef<str>]) -> String {
    arguments.iter().fold(start.to_owned(), |text, word| text + " " + word.as_ref())
}

/// Any text as one word.
pub(crate) fn word(text: &str) -> String {
    if is_bare(text) { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// A name from the repository as one shell word that no program takes for an option.
pub(crate) fn quote(name: &str) -> String {
    let name = if name.starts_with('-') { format!("./{name}") } else { name.to_owned() };
    if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./@".contains(c)) {
        return name;
    }
    format!("'{}'", name.replace('\'', r"'\''"))
}

pub(crate) fn unquote(word: &str) -> &str {
    let inside =
        |mark| word.strip_prefix(mark)?.strip_suffix(mark).filter(|inner: &&str| !inner.contains(mark));
    inside('"').or_else(|| inside('\'')).unwrap_or(word)
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_name_character)
}

pub(crate) fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn is_bare(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./@:=,+%".contains(c))
}
