//! Whether a change to a source file touches only its comments. In any doubt, it touches the code.

use api::FileStatus;

use super::changed_file::ChangedFile;
use crate::paths::extension;
use crate::word_list::{holds_any, is_listed};

/// Comments that a compiler, a linter or a test runner obeys, in lower case and without spaces.
const DIRECTIVES: &str = "#! eslint @ts- noqa type: pylint: pyright: mypy: ruff: fmt: nosec pragma nolint go: +build \
    istanbul c8ignore v8ignore node:coverage prettier-ignore biome-ignore <reference @jsx @flow @jest- @vitest- \
    webpack __pure__ coding: coding= frozen_string_literal rubocop: shellcheck >>> ```";

struct Syntax {
    line_comment: &'static str,
    /// The quotes of strings that may span lines, and of those that may not.
    long_quotes: &'static [&'static str],
    short_quotes: &'static [&'static str],
    /// Kinds of string that [`code_of`] cannot follow, such as here-documents.
    unsupported: &'static str,
}

fn syntax_of(path: &str) -> Option<Syntax> {
    let is = |extensions| is_listed(extensions, &extension(path));
    let (line_comment, long_quotes, short_quotes, unsupported): (_, &[_], &[_], _) = match () {
        () if is("js jsx mjs cjs ts tsx mts cts go") => ("//", &["`"], &["\"", "'"], "import\"C\""),
        () if is("java kt scala swift cs dart c h cc cpp hpp") => {
            ("//", &["\"\"\""], &["\"", "'"], "R\"( @\"")
        }
        () if is("rs") => ("//", &["\""], &[], ""),
        () if is("py pyi toml") => ("#", &["\"\"\"", "'''"], &["\"", "'"], ""),
        () if is("sh bash rb") => ("#", &["\"", "'"], &[], "<< %q %Q"),
        () if is("yml yaml") => ("#", &["\"", "'"], &[], ":| :> -| ->"),
        () => return None,
    };
    Some(Syntax { line_comment, long_quotes, short_quotes, unsupported })
}

pub(super) fn changes_only_comments(file: &ChangedFile) -> bool {
    let is_plain_edit =
        file.change.status == FileStatus::Modified && file.change.mode == file.change.old_mode;
    let Some(syntax) = syntax_of(file.path()).filter(|_| is_plain_edit && file.is_read()) else {
        return false;
    };
    let [before, after] = [file.before(), file.after()];
    let has_docstrings = file.path().ends_with(".py");
    let [old_code, new_code] = [&before, &after].map(|text| code_of(text, &syntax, has_docstrings));
    old_code.is_some() && old_code == new_code && before.contains('\r') == after.contains('\r')
}

/// The pieces of the text that are code. `None` if they cannot be told from its comments.
fn code_of(text: &str, syntax: &Syntax, has_docstrings: bool) -> Option<Vec<String>> {
    if holds_any(syntax.unsupported, &text.replace(' ', "")) {
        return None;
    }
    let (mut code, mut line, mut rest) = (Vec::<String>::new(), String::new(), text);
    let mut is_in_example = false;
    while let Some(next) = rest.chars().next() {
        let starts_line = line.trim().is_empty();
        let follows_space = line.chars().last().is_none_or(char::is_whitespace);
        let (length, is_comment) = if ends_line(next) {
            code.extend((!starts_line).then(|| line.trim_end().to_owned()));
            line.clear();
            rest = &rest[next.len_utf8()..];
            continue;
        } else if follows_space && rest.starts_with(syntax.line_comment) {
            let length = rest.find(ends_line).unwrap_or(rest.len());
            // An example in a Rust doc comment is a test.
            is_in_example ^= rest[..length].contains("```");
            (length, !is_in_example)
        } else if starts_line && syntax.line_comment == "//" && rest.starts_with("/*") {
            (rest[2..].find("*/")? + 4, true)
        } else if let Some(length) = string_length(rest, syntax) {
            let opens_block = code.last().is_none_or(|above| above.ends_with(':') && !above.ends_with("\":"));
            (length?, has_docstrings && starts_line && opens_block && rest.starts_with("\"\"\""))
        } else {
            // A backslash hides what follows it, as in the regular expression `/\//`.
            (rest.chars().take(if next == '\\' { 2 } else { 1 }).map(char::len_utf8).sum(), false)
        };
        let (piece, after) = rest.split_at(length);
        if !is_comment || is_directive(piece) {
            line.push_str(piece);
        }
        rest = after;
    }
    code.extend((!line.trim().is_empty()).then(|| line.trim_end().to_owned()));
    Some(code)
}

fn ends_line(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn is_directive(comment: &str) -> bool {
    // Sphinx's `:type:` and `:rtype:` are only documentation.
    holds_any(
        DIRECTIVES,
        &comment.to_lowercase().replace(' ', "").replace(":type:", "").replace(":rtype:", ""),
    )
}

/// `None` if `text` does not start with a string, and `Some(None)` if that string never ends.
fn string_length(text: &str, syntax: &Syntax) -> Option<Option<usize>> {
    if syntax.short_quotes.is_empty() && text.starts_with("'\"'") {
        return Some(Some(3));
    }
    if let Some(raw) = text.strip_prefix("r#\"").filter(|_| syntax.line_comment == "//") {
        return Some(raw.find("\"#").map(|end| end + 5));
    }
    let quote =
        syntax.long_quotes.iter().chain(syntax.short_quotes).find(|quote| text.starts_with(**quote))?;
    let is_short = syntax.short_quotes.contains(quote);
    let mut inside = text.char_indices().skip(quote.len());
    while let Some((index, c)) = inside.next() {
        if text[index..].starts_with(quote) {
            return Some(Some(index + quote.len()));
        } else if is_short && ends_line(c) {
            // The quote opened no string: it was an apostrophe in JSX, or part of a regular expression.
            return Some(Some(index));
        } else if c == '\\' {
            inside.next();
        }
    }
    Some(None)
}
