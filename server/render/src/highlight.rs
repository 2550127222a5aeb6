//! Syntax highlighting for the lines on one page of a diff, with a limit on how much is parsed.
//!
//! Whether a line is inside a string or a comment depends on the lines before it. In a file of ordinary size
//! they are all parsed. In a larger one the parser starts afresh some way above each run of shown lines, and
//! misses a string or comment that opened earlier still.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use super::patch::Line;

/// Per page and side, the bytes parsed only to reach the shown lines in the right state.
const LEAD_IN_BUDGET: usize = 64 * 1024;
/// Per page and side, the bytes of shown lines that get classes. The rest stay plain.
const SHOWN_BUDGET: usize = 96 * 1024;

/// Scope prefixes and their classes. The first rule that matches the innermost scope with any rule is used.
const RULES: &[(&str, Option<&str>)] = &[
    ("comment", Some("syn-comment")),
    ("string", Some("syn-string")),
    ("constant.numeric", Some("syn-number")),
    ("constant.language", Some("syn-keyword")),
    ("keyword.operator.word", Some("syn-keyword")),
    ("keyword.operator", None),
    ("keyword", Some("syn-keyword")),
    ("storage", Some("syn-keyword")),
    ("markup.heading", Some("syn-keyword")),
    ("entity.name.section", Some("syn-keyword")),
    ("entity.name.tag", Some("syn-keyword")),
    ("entity.name.function", Some("syn-function")),
    ("support.function", Some("syn-function")),
    ("support.macro", Some("syn-function")),
    ("variable.function", Some("syn-function")),
    ("entity.name", Some("syn-type")),
    ("entity.other.inherited-class", Some("syn-type")),
    ("support.class", Some("syn-type")),
    ("support.type", Some("syn-type")),
    // Code inside a string is not coloured as the string.
    ("meta.interpolation", None),
    ("meta.template.expression", None),
];

/// A byte range of a line's text and its class.
pub(super) type Span = (Range<usize>, &'static str);

/// Holds the syntax definitions, which are loaded on first use. Keep one and share it.
#[derive(Default)]
pub struct Highlighter {
    grammars: OnceLock<Grammars>,
}

impl Highlighter {
    pub fn new() -> Self {
        Self::default()
    }

    /// The spans of the `shown` lines of `file`, by index. `shown` is ascending.
    pub(super) fn spans(&self, path: &str, file: &[&Line], shown: &[usize]) -> HashMap<usize, Vec<Span>> {
        let mut spans = HashMap::new();
        if shown.is_empty() {
            return spans;
        }
        let grammars = self.grammars.get_or_init(Grammars::load);
        let Some(syntax) = grammars.syntax_for(path, file[0].content) else { return spans };
        for range in parse_ranges(file, shown) {
            let mut parser = ParseState::new(syntax);
            let mut scopes = ScopeStack::new();
            // A cut line could open a string that never closes, so it is skipped.
            for index in range.filter(|&index| !file[index].cut) {
                let Some(line_spans) = grammars.parse_line(&mut parser, &mut scopes, file[index].text())
                else {
                    break;
                };
                if shown.binary_search(&index).is_ok() {
                    spans.insert(index, line_spans);
                }
            }
        }
        spans
    }
}

struct Grammars {
    syntaxes: SyntaxSet,
    rules: Vec<(Scope, Option<&'static str>)>,
}

impl Grammars {
    fn load() -> Self {
        let rules = RULES.iter().filter_map(|&(prefix, class)| Some((Scope::new(prefix).ok()?, class)));
        Self { syntaxes: two_face::syntax::extra_newlines(), rules: rules.collect() }
    }

    fn syntax_for(&self, path: &str, first_line: &str) -> Option<&SyntaxReference> {
        let name = path.rsplit('/').next()?;
        let by_name = |name| self.syntaxes.find_syntax_by_extension(name);
        let by_first_line = || self.syntaxes.find_syntax_by_first_line(first_line);
        match name.rsplit_once('.') {
            Some((_, extension)) => by_name(name).or_else(|| by_name(extension)).or_else(by_first_line),
            // Names and extensions share one list, so a shell script called `go` would pass for Go.
            None => by_first_line().or_else(|| by_name(name)),
        }
    }

    /// `None` if the grammar fails. The parser must not be used after that.
    fn parse_line(
        &self,
        parser: &mut ParseState,
        scopes: &mut ScopeStack,
        text: String,
    ) -> Option<Vec<Span>> {
        let length = text.len();
        let mut spans = Vec::new();
        let mut start = 0;
        for (offset, change) in parser.parse_line(&(text + "\n"), &self.syntaxes).ok()? {
            let end = offset.clamp(start, length);
            self.add_span(&mut spans, start..end, scopes);
            scopes.apply(&change).ok()?;
            start = end;
        }
        self.add_span(&mut spans, start..length, scopes);
        Some(spans)
    }

    fn add_span(&self, spans: &mut Vec<Span>, range: Range<usize>, scopes: &ScopeStack) {
        if range.is_empty() {
            return;
        }
        let rule_for = |scope: &Scope| self.rules.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
        let Some(&(_, Some(class))) = scopes.as_slice().iter().rev().find_map(rule_for) else { return };
        match spans.last_mut() {
            Some((last, last_class)) if last.end == range.start && *last_class == class => {
                last.end = range.end
            }
            _ => spans.push((range, class)),
        }
    }
}

/// The ranges of lines to parse, each from a fresh state, to cover `shown` within the budgets.
fn parse_ranges(file: &[&Line], shown: &[usize]) -> Vec<Range<usize>> {
    let shown = &shown[..lines_within(SHOWN_BUDGET, shown.iter().map(|&index| file[index]))];
    let Some(&last) = shown.last() else { return Vec::new() };
    let total: usize = file[..=last].iter().copied().map(cost).sum();
    let visible: usize = shown.iter().map(|&index| cost(file[index])).sum();
    let runs: Vec<&[usize]> = shown.chunk_by(|a, b| a + 1 == *b).collect();
    let allowance =
        if total - visible <= LEAD_IN_BUDGET { LEAD_IN_BUDGET } else { LEAD_IN_BUDGET / runs.len() };

    let mut parse_ranges: Vec<Range<usize>> = Vec::new();
    for run in runs {
        let (first, end) = (run[0], run[0] + run.len());
        let earliest = first - lines_within(allowance, file[..first].iter().rev().copied());
        match parse_ranges.last_mut() {
            Some(previous) if earliest <= previous.end => previous.end = end,
            _ => parse_ranges.push(restart_point(file, earliest..first)..end),
        }
    }
    parse_ranges
}

/// An unindented line after a blank one is most likely outside any string or comment.
fn restart_point(file: &[&Line], candidates: Range<usize>) -> usize {
    let at_top_level = |&index: &usize| {
        index == 0
            || (file[index - 1].content.is_empty()
                && file[index].content.starts_with(|first: char| !first.is_whitespace()))
    };
    candidates.clone().find(at_top_level).unwrap_or(candidates.start)
}

/// How many of `lines` can be parsed for `budget`.
fn lines_within<'a>(budget: usize, lines: impl Iterator<Item = &'a Line<'a>>) -> usize {
    let mut spent = 0;
    lines
        .take_while(|line| {
            spent += cost(line);
            spent <= budget
        })
        .count()
}

fn cost(line: &Line) -> usize {
    if line.cut { 1 } else { line.content.len() + 1 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::patch;

    /// The stretches for a file of `count` lines of `content`, and what parsing them costs.
    fn plan(content: &str, count: usize, shown: &[usize]) -> (Vec<Range<usize>>, usize) {
        let patch = format!("@@ -0,0 +1,{count} @@\n{}", format!("+{content}\n").repeat(count));
        let lines = patch::parse(&patch, false);
        let parse_ranges = parse_ranges(&lines.iter().collect::<Vec<_>>(), shown);
        let bytes = parse_ranges.iter().cloned().flatten().map(|index| cost(&lines[index])).sum();
        (parse_ranges, bytes)
    }

    #[test]
    fn a_file_of_ordinary_size_is_parsed_from_its_first_line() {
        let (parse_ranges, _) = plan("let x = compute(1, 2, 3);", 2_000, &[5, 10, 15, 1_900]);
        assert_eq!(parse_ranges.len(), 1);
        assert_eq!(parse_ranges[0], 0..1_901);
    }

    #[test]
    fn a_page_of_a_huge_file_is_covered_within_the_budget() {
        let deep: Vec<usize> = (49_000..49_400).collect();
        let scattered: Vec<usize> = (0..400).map(|row| row / 8 * 1_000 + row % 8).collect();
        for shown in [deep, scattered] {
            let (parse_ranges, bytes) = plan("let x = compute(1, 2, 3);", 50_000, &shown);
            assert!(bytes <= LEAD_IN_BUDGET + SHOWN_BUDGET);
            assert!(shown.iter().all(|index| parse_ranges.iter().any(|range| range.contains(index))));
        }
    }

    #[test]
    fn a_page_of_long_lines_is_highlighted_only_in_part() {
        let (_, bytes) = plan(&"x".repeat(1_900), 400, &(0..400).collect::<Vec<_>>());
        assert!((1..=SHOWN_BUDGET).contains(&bytes));
    }

    #[test]
    fn a_highlighter_can_be_shared_and_loads_nothing_until_needed() {
        fn shared(_: &(impl Send + Sync)) {}
        let highlighter = Highlighter::new();
        shared(&highlighter);
        assert!(highlighter.spans("a.rs", &[], &[]).is_empty());
        assert!(highlighter.grammars.get().is_none());
    }
}
