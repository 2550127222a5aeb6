//! Reads the XML manifests of Maven, MSBuild and PHPUnit.

use roxmltree::{Document, Error, Node, ParsingOptions};

/// Parses `text`, and passes its elements to `read` in document order. The error is worded for a warning.
pub(crate) fn read<T>(text: &str, read: impl FnOnce(&[Node]) -> T) -> Result<T, &'static str> {
    // Entities stay as written. Maven accepts HTML's, such as `&oslash;`, which XML does not define.
    let text = text.trim_start().replace('&', "&amp;");
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&text, options).map_err(|error| match error {
        Error::UnexpectedCloseTag(..) | Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            "a tag is not closed"
        }
        _ => "it is not XML",
    })?;
    Ok(read(&document.descendants().filter(Node::is_element).collect::<Vec<_>>()))
}

/// The element's name, without a namespace.
pub(crate) fn name<'a>(element: Node<'a, '_>) -> &'a str {
    element.tag_name().name()
}

/// The trimmed text before the element's first child or comment.
pub(crate) fn text<'a>(element: Node<'a, '_>) -> &'a str {
    element.text().unwrap_or_default().trim()
}
