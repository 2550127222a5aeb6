//! Patches as git writes them, and the rows a reviewer gets.

use super::*;

const HEADER: &str = "diff --git a/f b/f\nindex 1111111..2222222 100644\n--- a/f\n+++ b/f\n";

fn patch_of(body: &str) -> String {
    let count = |other_side| body.lines().filter(|line| !line.starts_with([other_side, '\\'])).count();
    format!("{HEADER}@@ -1,{} +1,{} @@\n{body}", count('+'), count('-'))
}

fn request(path: &str) -> RowRequest {
    RowRequest { path: path.to_owned(), offset: 0, expand: Vec::new(), truncated: false }
}

fn unchanged(count: usize) -> String {
    " x\n".repeat(count)
}

/// Each row as `old,new` and then its marker and text, or the size of the gap.
fn outline(diff: &FileDiff) -> Vec<String> {
    let number = |number: Option<u32>| number.map(|number| number.to_string()).unwrap_or_default();
    let describe = |row: &DiffRow| {
        let content = match row.kind {
            RowKind::Context => row.text.clone(),
            RowKind::Added => format!("+{}", row.text),
            RowKind::Removed => format!("-{}", row.text),
            RowKind::Gap => format!("gap of {}", number(row.hidden)),
        };
        format!("{},{} {content}", number(row.old), number(row.new))
    };
    diff.rows.iter().map(describe).collect()
}

fn rows(body: &str) -> Vec<String> {
    outline(&file_diff(&patch_of(body), &request("f.txt"), None))
}

fn html(path: &str, body: &str) -> Vec<String> {
    html_page(&request(path), body)
}

fn html_page(request: &RowRequest, body: &str) -> Vec<String> {
    let diff = file_diff(&patch_of(body), request, Some(&Highlighter::new()));
    assert!(diff.rows.iter().all(|row| row.html.is_some() == (row.kind != RowKind::Gap)));
    diff.rows.into_iter().filter_map(|row| row.html).collect()
}

fn span(class: &str, text: &str) -> String {
    format!("<span class=\"syn-{class}\">{text}</span>")
}

#[test]
fn three_lines_of_context_stay_and_the_rest_folds() {
    let body = format!("{0}-a\n+b\n+c\n{0}", unchanged(7));
    let before = ["1,1 gap of 4", "5,5 x", "6,6 x", "7,7 x"];
    let after = ["9,10 x", "10,11 x", "11,12 x", "12,13 gap of 4"];
    assert_eq!(rows(&body), [&before[..], &["8, -a", ",8 +b", ",9 +c"], &after].concat());
}

#[test]
fn fewer_than_four_lines_never_fold() {
    let gaps = |body: String| rows(&body).iter().filter(|row| row.contains("gap")).count();
    assert_eq!(gaps(format!("{0}+a\n{1}+b\n{0}", unchanged(6), unchanged(9))), 0);
    assert_eq!(gaps(format!("+a\n{}+b\n", unchanged(10))), 1);
}

#[test]
fn a_gap_is_opened_by_its_new_line_number() {
    let patch = patch_of(&format!("{0}+a\n{0}", unchanged(10)));
    let diff = file_diff(&patch, &RowRequest { expand: vec![15, 2], ..request("f.txt") }, None);
    assert_eq!(outline(&diff)[0], "1,1 gap of 7");
    assert_eq!(diff.total_rows, 1 + 3 + 1 + 10);
}

#[test]
fn rows_come_a_page_at_a_time() {
    let patch = patch_of(&"+a\n".repeat(900));
    let page = |offset| file_diff(&patch, &RowRequest { offset, ..request("f.txt") }, None);
    assert_eq!((page(0).rows.len(), page(0).total_rows), (400, 900));
    assert_eq!((page(800).rows.len(), page(800).offset, page(800).rows[0].new), (100, 800, Some(801)));
    assert!(page(usize::MAX).rows.is_empty());
}

#[test]
fn content_that_looks_like_a_header_is_content() {
    assert_eq!(
        rows("--- a/f\n+++ b/f\n @@ -5 +5 @@\n\n+diff --git a/f b/f\n"),
        ["1, --- a/f", ",1 +++ b/f", "2,2 @@ -5 +5 @@", "3,3 ", ",4 +diff --git a/f b/f"]
    );
}

#[test]
fn a_missing_final_newline_is_noted_where_it_changed() {
    assert_eq!(
        rows("-a\n\\ No newline at end of file\n+a\n"),
        ["1, -a ⟨no newline at end of file⟩", ",1 +a"]
    );
    assert_eq!(rows("+a\n b\n\\ No newline at end of file\n"), [",1 +a", "1,2 b"]);
}

#[test]
fn crlf_shows_only_when_endings_differ() {
    assert_eq!(rows(" a\r\n-b\r\n+c\r\n"), ["1,1 a", "2, -b", ",2 +c"]);
    assert_eq!(rows("-a\n+a\r\n"), ["1, -a", ",1 +a␍"]);
}

#[test]
fn patches_without_hunks_have_no_rows() {
    let binary = "diff --git a/f b/f\nindex 1111111..2222222 100644\nBinary files a/f and b/f differ\n";
    let mode_only = "diff --git a/f b/f\nold mode 100644\nnew mode 100755\n";
    for patch in ["", binary, mode_only, HEADER] {
        let diff = file_diff(patch, &request("f.rs"), Some(&Highlighter::new()));
        assert_eq!(diff, FileDiff { rows: Vec::new(), offset: 0, total_rows: 0, truncated: false });
    }
}

#[test]
fn a_type_change_shows_both_sections() {
    let patch = "diff --git a/f b/f\ndeleted file mode 100644\n--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n\
                 diff --git a/f b/f\nnew file mode 120000\n--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+target\n";
    assert_eq!(outline(&file_diff(patch, &request("f.txt"), None)), ["1, -a", ",1 +target"]);
}

#[test]
fn a_patch_may_stop_anywhere() {
    let patch = patch_of(" é\r\n-let a = \"é\";\n\\ No newline at end of file\n+let a = \"ü\";\n+last\n");
    let request = RowRequest { truncated: true, ..request("f.rs") };
    let highlighter = Highlighter::new();
    for (end, _) in patch.char_indices() {
        assert!(file_diff(&patch[..end], &request, Some(&highlighter)).truncated);
    }
    let diff = file_diff(&patch[..patch.len() - 3], &request, None);
    assert_eq!(outline(&diff)[3], ",3 +la ⟨line cut short⟩");
}

#[test]
fn a_long_line_is_cut_and_does_not_colour_the_next() {
    let longest = "é".repeat(2_000);
    assert_eq!(rows(&format!("+{longest}\n")), [format!(",1 +{longest}")]);
    assert_eq!(rows(&format!("+{longest}é\n")), [format!(",1 +{longest}{CUT_NOTE}")]);

    let html = html("f.rs", &format!("+\"{longest}\";\n+1\n"));
    assert!(html[0].ends_with(CUT_NOTE));
    assert_eq!(html[1], span("number", "1"));
}

#[test]
fn markup_is_escaped_and_hidden_characters_are_shown() {
    let body = "+<b>\t\x1b\r\u{202e}\u{85}&\n";
    assert_eq!(rows(body), [",1 +<b>\t␛␍⟨U+202E⟩⟨U+0085⟩&"]);
    assert_eq!(html("f.txt", body), ["&lt;b&gt;\t␛␍⟨U+202E⟩⟨U+0085⟩&amp;"]);
}

#[test]
fn code_gets_syntax_classes() {
    let html = html("src/f.rs", "+fn run() -> Option<u8> { go(\"a\", 42) } // why\n").concat();
    let expected = [
        ("keyword", "fn"),
        ("function", "run"),
        ("type", "Option"),
        ("string", "&quot;a&quot;"),
        ("number", "42"),
        ("comment", "// why"),
    ];
    for (class, text) in expected {
        assert!(html.contains(&span(class, text)), "no {class} in {html}");
    }
}

#[test]
fn the_syntax_comes_from_the_name_the_extension_or_the_first_line() {
    assert!(html("ci/Dockerfile", "+FROM scratch\n")[0].contains("syn-keyword"));
    assert!(html("a.test.ts", "+const a = 1;\n")[0].contains("syn-keyword"));
    assert!(html("bin/go", "+#!/bin/sh\n+# why\n")[1].contains("syn-comment"));
}

#[test]
fn each_side_is_parsed_by_itself() {
    let html = html("f.rs", "-/*\n-1\n+2\n 3\n");
    assert_eq!(html[1..], [span("comment", "1"), span("number", "2"), span("number", "3")]);
}

#[test]
fn a_comment_that_opens_inside_a_gap_still_counts() {
    let html = html("f.rs", &format!(" /*\n{}+1\n", unchanged(50)));
    assert_eq!(html.last(), Some(&span("comment", "1")));
}

#[test]
fn a_page_deep_in_a_huge_diff_is_highlighted() {
    let body = "+// a comment of the length that lines of code tend to have\n".repeat(50_000);
    let html = html_page(&RowRequest { offset: 49_000, ..request("f.rs") }, &body);
    assert_eq!(html.iter().filter(|line| line.contains("syn-comment")).count(), 400);
}

#[test]
fn changed_words_are_marked() {
    assert_eq!(
        html("f.txt", "-send(the_message, one two)\n+send(the_message, drei fünf)\n"),
        ["send(the_message, <mark>one two</mark>)", "send(the_message, <mark>drei fünf</mark>)"]
    );
}

#[test]
fn mostly_different_lines_are_not_marked() {
    assert!(
        !html("f.txt", "-            alpha(beta);\n+            gamma(delta);\n").concat().contains("<mark>")
    );
}

#[test]
fn a_mark_splits_the_span_it_falls_in() {
    let html = html("f.rs", "-// keep one here\n+// keep two here\n");
    let comment = |text| span("comment", text);
    assert_eq!(
        html[1],
        format!("{}<mark>{}</mark>{}", comment("// keep "), comment("two"), comment(" here"))
    );
}

#[test]
fn an_inserted_line_does_not_hide_the_edit_after_it() {
    assert_eq!(
        html("f.txt", "-retries = 1\n+something else\n+retries = 2\n"),
        ["retries = <mark>1</mark>", "something else", "retries = <mark>2</mark>"]
    );
}

#[test]
fn a_partner_on_another_page_still_counts() {
    let body = "-retries = 1\n".repeat(400) + &"+retries = 2\n".repeat(400);
    let html = html_page(&RowRequest { offset: 400, ..request("f.txt") }, &body);
    assert_eq!(html.iter().filter(|line| *line == "retries = <mark>2</mark>").count(), 400);
}
