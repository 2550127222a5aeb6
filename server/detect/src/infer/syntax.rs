//! Just enough script syntax to tell a dependency from a comment, and a whole file from a broken one.

/// What a warning offers as the alternative to fixing a manifest.
pub(super) const WORKAROUND: &str = "name the frameworks by hand";

/// The error is the cause, worded for a warning.
pub(super) type Parsed<T> = Result<T, &'static str>;

pub(super) struct Literal<'a> {
    pub text: &'a str,
    /// The code since the previous literal, without comments.
    pub code: String,
    /// The last line of that code.
    pub before: String,
}

/// The string literals of a Groovy, Kotlin or Python script. `//` comments imply `/* */` ones.
pub(super) fn literals<'a>(text: &'a str, line_comment: &str) -> Parsed<Vec<Literal<'a>>> {
    let mut literals = Vec::new();
    let mut code = String::new();
    let mut open_braces = 0;
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        if rest.starts_with(line_comment) {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else if line_comment == "//" && rest.starts_with("/*") {
            rest = rest.split_once("*/").ok_or("a comment is not closed")?.1;
        } else if let Some((text, after)) = split_literal(rest) {
            let before = code.rsplit('\n').next().unwrap_or_default().to_owned();
            literals.push(Literal { text, before, code: std::mem::take(&mut code) });
            rest = after;
        } else {
            open_braces += i64::from(character == '{') - i64::from(character == '}');
            code.push(character);
            rest = &rest[character.len_utf8()..];
        }
    }
    if open_braces > 0 { Err("a block is not closed") } else { Ok(literals) }
}

/// The literal that `code` begins with, and what follows it. A lone quote, as in a regex, begins none.
fn split_literal(code: &str) -> Option<(&str, &str)> {
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| code.starts_with(quote))?;
    let body = &code[quote.len()..];
    if quote.len() > 1 {
        return body.split_once(quote);
    }
    let mut characters = body.char_indices().take_while(|&(_, character)| character != '\n');
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if quote.starts_with(character) {
            return Some((&body[..at], &body[at + 1..]));
        }
    }
    None
}
