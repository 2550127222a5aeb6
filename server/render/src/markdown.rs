//! An agent's message as HTML that runs nothing and loads nothing.
//!
//! Raw HTML and images are rewritten as text and links, so that none of the message is lost. The result is then
//! sanitised, so that safety does not depend on that rewrite.

use std::collections::{HashMap, HashSet};

use ammonia::{Builder, UrlRelative};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, html};

use super::escape::is_hidden;

const ALLOWED_TAGS: &str =
    "a blockquote br code del em h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul";
/// Deeper nesting is flattened: it cannot be read, and costs the sanitiser quadratic time.
const MAX_DEPTH: usize = 32;

pub fn markdown_html(text: &str) -> String {
    let source = strip_escapes(text);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut unsanitised = String::new();
    html::push_html(&mut unsanitised, rewrite(Parser::new_ext(&source, options)).into_iter());
    // Character references such as `&#27;` are decoded only after the source was stripped.
    unsanitised.retain(|character| !is_hidden(character));
    sanitise(&unsanitised)
}

/// Removes terminal escapes. `strip_ansi_escapes` drops tabs, and an unfinished sequence swallows the text after
/// it, so it is run on each piece between tabs and newlines.
fn strip_escapes(text: &str) -> String {
    let mut stripped = String::with_capacity(text.len());
    for piece in text.split_inclusive(['\t', '\n']) {
        let (content, separator) = piece.split_at(piece.trim_end_matches(['\t', '\n']).len());
        if content.contains(char::is_control) {
            stripped.push_str(&strip_ansi_escapes::strip_str(content));
        } else {
            stripped.push_str(content);
        }
        stripped.push_str(separator);
    }
    stripped
}

fn rewrite(parser: Parser<'_>) -> Vec<Event<'_>> {
    let mut events = Vec::new();
    // For each open tag, its closing tag, or `None` if the tag was dropped.
    let mut open: Vec<Option<TagEnd>> = Vec::new();
    let mut parser = parser.peekable();
    while let Some(event) = parser.next() {
        match event {
            Event::Start(tag) => {
                let fallback_text = match (&tag, parser.peek()) {
                    (Tag::Image { dest_url, .. }, Some(Event::End(_))) => Some(dest_url.clone()),
                    _ => None,
                };
                let kept = rewrite_tag(tag, &open);
                open.push(kept.as_ref().map(Tag::to_end));
                events.extend(kept.map(Event::Start));
                events.extend(fallback_text.map(Event::Text));
            }
            Event::End(_) => events.extend(open.pop().flatten().map(Event::End)),
            Event::Html(raw) | Event::InlineHtml(raw) => events.push(Event::Text(raw)),
            other => events.push(other),
        }
    }
    events
}

/// The tag to write in place of `tag`, or `None` to keep only its content.
fn rewrite_tag<'a>(tag: Tag<'a>, open: &[Option<TagEnd>]) -> Option<Tag<'a>> {
    if open.len() >= MAX_DEPTH {
        return None;
    }
    match tag {
        Tag::HtmlBlock => Some(Tag::CodeBlock(CodeBlockKind::Indented)),
        Tag::Heading { level, id, classes, attrs } => {
            Some(Tag::Heading { level: demote(level), id, classes, attrs })
        }
        Tag::Link { dest_url, title, id, .. } | Tag::Image { dest_url, title, id, .. } => {
            let linkable = is_web_address(&dest_url) && !open.contains(&Some(TagEnd::Link));
            linkable.then_some(Tag::Link { link_type: LinkType::Inline, dest_url, title, id })
        }
        other => Some(other),
    }
}

fn demote(level: HeadingLevel) -> HeadingLevel {
    match level {
        HeadingLevel::H1 => HeadingLevel::H4,
        HeadingLevel::H2 => HeadingLevel::H5,
        _ => HeadingLevel::H6,
    }
}

fn is_web_address(url: &str) -> bool {
    url.split_once("://").is_some_and(|(scheme, _)| {
        scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
    })
}

fn sanitise(html: &str) -> String {
    Builder::empty()
        .tags(ALLOWED_TAGS.split(' ').collect())
        .generic_attributes(HashSet::new())
        .tag_attributes(HashMap::from([("a", HashSet::from(["href"])), ("ol", HashSet::from(["start"]))]))
        .url_schemes(HashSet::from(["http", "https"]))
        .url_relative(UrlRelative::Deny)
        .link_rel(Some("noopener noreferrer"))
        .clean(html)
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn linked(url: &str, text: &str) -> String {
        format!("<p><a href=\"{url}\" rel=\"noopener noreferrer\">{text}</a></p>\n")
    }

    #[test]
    fn ordinary_markdown_is_rendered() {
        assert_eq!(
            markdown_html("**a** `<b>` ~~c~~"),
            "<p><strong>a</strong> <code>&lt;b&gt;</code> <del>c</del></p>\n"
        );
        assert_eq!(markdown_html("3. [x] a"), "<ol start=\"3\">\n<li>[x] a</li>\n</ol>\n");
        assert!(markdown_html("| a |\n|--:|\n| b |").contains("<td>b</td>"));
    }

    #[test]
    fn raw_html_is_shown_as_text() {
        assert_eq!(markdown_html("a Vec<String>"), "<p>a Vec&lt;String&gt;</p>\n");
        assert_eq!(
            markdown_html("<script>alert(1)</script>"),
            "<pre><code>&lt;script&gt;alert(1)&lt;/script&gt;</code></pre>\n"
        );
    }

    #[test]
    fn only_web_addresses_are_links() {
        assert_eq!(markdown_html("[a](https://example.com/x)"), linked("https://example.com/x", "a"));
        for url in ["javascript:alert(1)", "data:text/html,x", "file:///x", "//example.com", "src/lib.rs"] {
            assert_eq!(markdown_html(&format!("[a]({url})")), "<p>a</p>\n");
        }
        assert_eq!(markdown_html("<a@example.com>"), "<p>a@example.com</p>\n");
    }

    #[test]
    fn images_become_links_or_text() {
        let url = "https://example.com/a.png";
        assert_eq!(markdown_html(&format!("![chart]({url})")), linked(url, "chart"));
        assert_eq!(markdown_html(&format!("![]({url})")), linked(url, url));
        assert_eq!(markdown_html("![chart](a.png)"), "<p>chart</p>\n");
        assert_eq!(
            markdown_html(&format!("[![badge]({url})](http://example.org/)")),
            linked("http://example.org/", "badge")
        );
    }

    #[test]
    fn headings_are_demoted() {
        assert_eq!(markdown_html("# a\n## b\n##### c"), "<h4>a</h4>\n<h5>b</h5>\n<h6>c</h6>\n");
    }

    #[test]
    fn escapes_are_stripped_and_tabs_kept() {
        assert_eq!(markdown_html("\x1b[31ma\x1b[0m&#27;\u{202e}\x1b]0;x\r\nb"), "<p>a\nb</p>\n");
        assert_eq!(markdown_html("```go\n\ta\n```"), "<pre><code>\ta\n</code></pre>\n");
    }

    #[test]
    fn deep_nesting_is_flattened() {
        let html = markdown_html(&format!("{} end", ">".repeat(5_000)));
        assert_eq!(html.matches("<blockquote>").count(), MAX_DEPTH);
        assert!(html.contains("end"));
    }

    #[test]
    fn the_sanitiser_stands_on_its_own() {
        let html = sanitise("<img src=x><p style=x onclick=y><a href=\"javascript:z\">a</a></p>");
        assert_eq!(html, "<p><a rel=\"noopener noreferrer\">a</a></p>");
    }
}
