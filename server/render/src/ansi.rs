//! Terminal output as HTML: colours become classes, and a progress line keeps only its last state.

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

use super::escape::{is_hidden, push_escaped};

const COLOURS: [&str; 8] = [
    "ansi-black",
    "ansi-red",
    "ansi-green",
    "ansi-yellow",
    "ansi-blue",
    "ansi-magenta",
    "ansi-cyan",
    "ansi-white",
];

/// Escaped HTML for a `<pre>`. No span crosses a newline, so the result can be split into lines.
pub fn ansi_html(text: &str) -> String {
    let mut screen = Screen::default();
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 {
            screen.html.push('\n');
        }
        // With a parser per line, a sequence that never ends cannot swallow the rest of the log.
        let mut parser = Parser::<DefaultCharAccumulator>::new();
        for byte in line.bytes() {
            parser.advance(&mut screen, byte);
        }
        screen.finish_line();
    }
    screen.html
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Style {
    colour: Option<&'static str>,
    bold: bool,
    dim: bool,
    underline: bool,
}

impl Style {
    fn apply(&mut self, params: &Params) {
        let mut params = params.iter();
        while let Some(param) = params.next() {
            match *param {
                [0] => *self = Self::default(),
                [1] => self.bold = true,
                [2] => self.dim = true,
                [22] => (self.bold, self.dim) = (false, false),
                [24] | [4, 0] => self.underline = false,
                [4, ..] => self.underline = true,
                [code @ (30..=37 | 90..=97)] => self.colour = palette(code % 10),
                [38, 5, index] => self.colour = palette(index),
                [39] | [38, _, ..] => self.colour = None,
                [38] => self.colour = take_extended_colour(&mut params),
                // Background and underline colours are not shown, but their arguments are not codes.
                [48 | 58] => _ = take_extended_colour(&mut params),
                _ => {}
            }
        }
    }

    fn classes(self) -> String {
        let classes = [
            self.colour,
            self.bold.then_some("ansi-bold"),
            self.dim.then_some("ansi-dim"),
            self.underline.then_some("ansi-underline"),
        ];
        classes.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

/// The class of one of the 256 indexed colours. Only the basic and the bright ones have one.
fn palette(index: u16) -> Option<&'static str> {
    (index < 16).then(|| COLOURS[usize::from(index % 8)])
}

/// Consumes `5;index` or `2;red;green;blue`.
fn take_extended_colour<'a>(params: &mut impl Iterator<Item = &'a [u16]>) -> Option<&'static str> {
    match params.next()? {
        [5] => palette(*params.next()?.first()?),
        [2] => {
            params.take(3).for_each(drop);
            None
        }
        _ => None,
    }
}

#[derive(Default)]
struct Screen {
    html: String,
    style: Style,
    line: Vec<(Style, String)>,
    /// The cursor is back at the start. The line stays until something replaces it, so CRLF loses nothing.
    is_at_line_start: bool,
}

impl Screen {
    fn finish_line(&mut self) {
        for (style, text) in self.line.drain(..) {
            if style == Style::default() {
                push_escaped(&mut self.html, &text);
            } else {
                self.html.push_str(&format!("<span class=\"{}\">", style.classes()));
                push_escaped(&mut self.html, &text);
                self.html.push_str("</span>");
            }
        }
    }
}

impl Perform for Screen {
    fn print(&mut self, character: char) {
        if is_hidden(character) {
            return;
        }
        if std::mem::take(&mut self.is_at_line_start) {
            self.line.clear();
        }
        match self.line.last_mut() {
            Some((style, text)) if *style == self.style => text.push(character),
            _ => self.line.push((self.style, character.to_string())),
        }
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\t' => self.print('\t'),
            b'\r' => self.is_at_line_start = true,
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], ignore: bool, action: u8) {
        if ignore || !intermediates.is_empty() {
            return;
        }
        match (action, params.iter().next()) {
            (b'm', _) => self.style.apply(params),
            // "Go to the first column" is how Node's tools write a carriage return.
            (b'G', Some([0 | 1])) => self.is_at_line_start = true,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ansi_html;

    fn span(classes: &str, text: &str) -> String {
        format!("<span class=\"{classes}\">{text}</span>")
    }

    #[test]
    fn text_is_escaped_and_keeps_its_tabs_and_newlines() {
        assert_eq!(ansi_html("<b a=\"'\">\t&é✓\n\n"), "&lt;b a=&quot;&#39;&quot;&gt;\t&amp;é✓\n\n");
    }

    #[test]
    fn styles_combine_and_reset() {
        assert_eq!(ansi_html("\x1b[1;31ma\x1b[mb"), span("ansi-red ansi-bold", "a") + "b");
        assert_eq!(
            ansi_html("\x1b[92;2;4ma\x1b[22;24mb\x1b[39mc"),
            span("ansi-green ansi-dim ansi-underline", "a") + &span("ansi-green", "b") + "c"
        );
    }

    #[test]
    fn a_style_outlives_its_line_but_a_span_does_not() {
        assert_eq!(ansi_html("\x1b[34ma\nb"), span("ansi-blue", "a") + "\n" + &span("ansi-blue", "b"));
    }

    #[test]
    fn colour_arguments_are_not_read_as_codes() {
        assert_eq!(ansi_html("\x1b[38;5;9ma"), span("ansi-red", "a"));
        assert_eq!(ansi_html("\x1b[38:5:2ma"), span("ansi-green", "a"));
        assert_eq!(ansi_html("\x1b[38;2;1;2;31;4ma"), span("ansi-underline", "a"));
        assert_eq!(ansi_html("\x1b[38:2::1:2:31;1ma"), span("ansi-bold", "a"));
        assert_eq!(ansi_html("\x1b[48;5;31ma\x1b[38;5;31mb\x1b[58;2;1;1;1mc\x1b[38;5md"), "abcd");
    }

    #[test]
    fn other_escapes_and_controls_are_dropped() {
        assert_eq!(ansi_html("\x1b]8;;http://x\x1b\\a\x1b]0;title\x07b\x1b[2J\x1b[>4;1mc"), "abc");
        assert_eq!(ansi_html("a\0\x07\x08\x7f\u{9b}\u{202e}\x1b(Bb\x1b["), "ab");
    }

    #[test]
    fn an_unfinished_sequence_ends_with_its_line() {
        assert_eq!(ansi_html("a\x1b]0;title\nerror"), "a\nerror");
    }

    #[test]
    fn progress_keeps_its_last_state() {
        assert_eq!(ansi_html("10% of it\r\x1b[K50%\rdone\nnext\r"), "done\nnext");
        assert_eq!(ansi_html("-\x1b[1G/\x1b[Gdone"), "done");
        assert_eq!(ansi_html("a\r\nb\r\r\nc\r\x1b[0m\n"), "a\nb\nc\n");
    }
}
