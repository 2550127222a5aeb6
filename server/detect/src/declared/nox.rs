//! A nox session as a script, from its calls of `session.install` and `session.run`.

use crate::shell::{unquote, word};

pub(super) fn script(noxfile: &str, name: &str) -> Option<String> {
    let header = format!("def {}(", name.replace('-', "_"));
    let mut lines = noxfile.lines().skip_while(|line| !line.starts_with(&header));
    lines.next()?;
    let body: Vec<&str> =
        lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', ')'])).collect();

    let mut script = Vec::new();
    for (at, line) in body.iter().enumerate() {
        let calls = [("session.install(", "pip install "), ("session.run(", "")];
        let Some((call, start)) = calls.iter().find(|(call, _)| line.trim_start().starts_with(call)) else {
            continue;
        };
        let rest = body[at..].iter().map(|line| line.split(" #").next().unwrap_or_default().trim());
        let words: Vec<String> =
            arguments(&rest.collect::<String>()[call.len()..]).filter_map(as_word).collect();
        // A call that is indented further is under a condition.
        let is_conditional = line.starts_with("     ") || line.starts_with("\t\t");
        script.push(format!("{start}{}{}", words.join(" "), if is_conditional { " || true" } else { "" }));
    }
    Some(script.join("\n"))
}

/// The arguments of a call, from the text after its opening bracket.
fn arguments(text: &str) -> impl Iterator<Item = &str> {
    let (mut found, mut start, mut depth, mut quote) = (Vec::new(), 0, 0, None);
    for (at, next) in text.char_indices() {
        match next {
            _ if quote.is_some() => quote = quote.filter(|&mark| mark != next),
            '"' | '\'' => quote = Some(next),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth > 0 => depth -= 1,
            ',' | ')' if depth == 0 => {
                found.push(text[start..at].trim());
                start = at + 1;
                if next == ')' {
                    break;
                }
            }
            _ => {}
        }
    }
    found.into_iter()
}

fn as_word(argument: &str) -> Option<String> {
    if unquote(argument) != argument {
        return Some(word(unquote(argument)));
    }
    let is_keyword = argument.split_once('=').is_some_and(|(name, _)| crate::shell::is_name(name));
    (!argument.is_empty() && !is_keyword && argument != "*session.posargs").then(|| "$UNKNOWN".to_owned())
}
