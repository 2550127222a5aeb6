//! Where each value sits in a YAML text, read from yaml-edit's lossless syntax tree.

use std::ops::Range;

use yaml_edit::{AsYaml, SyntaxKind, YamlFile, YamlNode};

pub(super) struct Node {
    /// `None` for an omitted value.
    pub syntax: Option<YamlNode>,
    /// The value's own bytes, without comments or blank space around it. Empty for an omitted value.
    pub span: Range<usize>,
    /// Whether it is a collection in brackets.
    pub is_flow: bool,
    /// The entries of a map or list. A scalar or an alias has none.
    pub items: Vec<Item>,
}

pub(super) struct Item {
    /// `None` in a list.
    pub key: Option<String>,
    /// The key with its colon, or the dash. Empty in a flow list.
    pub head: Range<usize>,
    pub value: Node,
}

impl Node {
    /// The node that is reached by taking the item at each position of `path` in turn.
    pub fn at(&self, path: &[usize]) -> Option<&Self> {
        path.iter().try_fold(self, |node, &index| Some(&node.items.get(index)?.value))
    }
}

/// The outline of the root of `file`, which was parsed from `text`. `None` when it holds no value.
pub(super) fn of(file: &YamlFile, text: &str) -> Option<Node> {
    outline(text, &file.document()?.as_node()?.children().find_map(YamlNode::from_syntax)?)
}

/// `None` for an omitted value, as in `review:`.
fn outline(text: &str, node: &YamlNode) -> Option<Node> {
    let syntax = node.as_node()?;
    let tokens = syntax.descendants_with_tokens().filter_map(|element| element.into_token());
    let mut content = tokens.filter(|token| {
        let is_comment = token.kind() == SyntaxKind::COMMENT;
        !is_comment && !token.text().trim_ascii().is_empty()
    });
    let first = content.next()?;
    let start = usize::from(first.text_range().start());
    let last = content.last().unwrap_or(first);
    let end = text[..usize::from(last.text_range().end())].trim_ascii_end().len();

    let (is_flow, items) = match node {
        YamlNode::Mapping(map) => (map.is_flow_style(), items(text, node)),
        YamlNode::Sequence(list) => (list.is_flow_style(), items(text, node)),
        _ => (false, None),
    };
    Some(Node { syntax: Some(node.clone()), span: start..end, is_flow, items: items.unwrap_or_default() })
}

/// `None` when an entry has an unusual form, such as a key that is a list; the collection can then only be replaced as a whole.
fn items(text: &str, collection: &YamlNode) -> Option<Vec<Item>> {
    let mut items = Vec::new();
    for entry in collection.as_node()?.children() {
        let child = |kind| entry.children().find(|child| child.kind() == kind);
        let (key, value) = match entry.kind() {
            SyntaxKind::MAPPING_ENTRY => {
                let key = child(SyntaxKind::KEY)?.children().find_map(YamlNode::from_syntax)?;
                let value = child(SyntaxKind::VALUE)?.children().find_map(YamlNode::from_syntax);
                (Some(key.as_scalar()?.as_string()), value)
            }
            SyntaxKind::SEQUENCE_ENTRY => (None, entry.children().find_map(YamlNode::from_syntax)),
            _ => continue,
        };

        let range = entry.text_range();
        let start = text.len() - text[usize::from(range.start())..].trim_ascii_start().len();
        let marker = entry
            .children_with_tokens()
            .find(|element| matches!(element.kind(), SyntaxKind::COLON | SyntaxKind::DASH));
        let head_end = marker.map_or(start, |marker| marker.text_range().end().into());
        let omitted = Node { syntax: None, span: head_end..head_end, is_flow: false, items: Vec::new() };
        let value = value.and_then(|value| outline(text, &value)).unwrap_or(omitted);
        items.push(Item { key, head: start..head_end, value });
    }
    Some(items)
}
