//! Just enough XML and script syntax to tell a dependency from a comment, and a whole file from a broken one.

/// The error is the cause, worded for a warning.
pub(super) type Parsed<T> = Result<T, &'static str>;

pub(super) struct Element<'a> {
    pub name: &'a str,
    pub parent: &'a str,
    /// The trimmed text before the first child or comment.
    pub text: &'a str,
    attributes: &'a str,
}

impl<'a> Element<'a> {
    pub fn attribute(&self, wanted: &str) -> Option<&'a str> {
        let mut rest = self.attributes;
        loop {
            let (name, after) = rest.split_once('=')?;
            let after = after.trim_start();
            let quote = after.chars().next()?;
            let (value, after) = after.strip_prefix(quote)?.split_once(quote)?;
            if name.trim() == wanted {
                return Some(value);
            }
            rest = after;
        }
    }
}

/// The elements of a document, each after its children.
pub(super) fn xml(text: &str) -> Parsed<Vec<Element<'_>>> {
    const SKIPPED: [(&str, &str); 4] = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>"), ("!", ">")];
    const UNCLOSED: &str = "a tag is not closed";
    let mut open: Vec<Element> = Vec::new();
    let mut closed = Vec::new();
    let mut rest = text;
    while let Some((_, markup)) = rest.split_once('<') {
        if let Some((_, end)) = SKIPPED.iter().find(|(start, _)| markup.starts_with(start)) {
            rest = markup.split_once(end).ok_or(UNCLOSED)?.1;
            continue;
        }
        let end = tag_end(markup).ok_or(UNCLOSED)?;
        let tag = &markup[..end];
        rest = &markup[end + 1..];
        if let Some(name) = tag.strip_prefix('/') {
            closed.push(open.pop().filter(|element| element.name == name.trim()).ok_or(UNCLOSED)?);
            continue;
        }
        let inside = tag.trim_end_matches('/');
        let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
        let parent = open.last().map_or("", |element| element.name);
        if tag.ends_with('/') {
            closed.push(Element { name, parent, attributes, text: "" });
        } else {
            let text = rest.split('<').next().unwrap_or_default().trim();
            open.push(Element { name, parent, attributes, text });
        }
    }
    if !open.is_empty() {
        return Err(UNCLOSED);
    }
    if closed.is_empty() { Err("it is not XML") } else { Ok(closed) }
}

/// Where the first `>` outside the value of an attribute is.
fn tag_end(markup: &str) -> Option<usize> {
    let mut quote = None;
    for (at, character) in markup.char_indices() {
        match (quote, character) {
            (None, '>') => return Some(at),
            (None, '"' | '\'') => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
    }
    None
}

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
