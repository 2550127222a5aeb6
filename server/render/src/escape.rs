//! Characters that must not reach a page as they are: markup, controls, and those that reorder text.

pub(super) fn push_escaped(html: &mut String, text: &str) {
    for character in text.chars() {
        match character {
            '&' => html.push_str("&amp;"),
            '<' => html.push_str("&lt;"),
            '>' => html.push_str("&gt;"),
            '"' => html.push_str("&quot;"),
            '\'' => html.push_str("&#39;"),
            _ => html.push(character),
        }
    }
}

/// Whether a character acts on the text around it instead of being seen. Tabs and newlines are ordinary.
pub(super) fn is_hidden(character: char) -> bool {
    match character {
        '\t' | '\n' => false,
        // Direction marks, embeddings, overrides and isolates.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        // Line and paragraph separators, which some compilers take for the end of a line.
        '\u{2028}' | '\u{2029}' => true,
        _ => character.is_control(),
    }
}

/// Replaces each hidden character by its Unicode picture, such as `␛`, or else by its code point.
pub(super) fn show_hidden(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let mut revealed = String::with_capacity(text.len());
    for character in text.chars() {
        let code = u32::from(character);
        if !is_hidden(character) {
            revealed.push(character);
        } else if character < ' ' {
            revealed.extend(char::from_u32(CONTROL_PICTURES + code));
        } else {
            revealed.push_str(&format!("⟨U+{code:04X}⟩"));
        }
    }
    revealed
}
