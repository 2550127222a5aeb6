//! CSV exports of Jira and Linear.

use super::*;

pub(super) const JIRA: &str = "\
Summary,Issue key,Issue id,Status,Resolution,Description,Inward issue link (Blocks),Inward issue link (Blocks),\
Outward issue link (Blocks),Parent,Status Category
Library,LIB-1,101,Discovery,,,,,,,To Do
Model the shelves,LIB-2,102,Shipped,Done,,,,LIB-3,101,Done
Record loans,LIB-3,103,To Do,,\"Say \"\"thanks\"\"
and lend\",,,,101,To Do
Fines,LIB-4,104,To Do,,,LIB-2,LIB-3,,,To Do
Lend games,LIB-5,105,Closed,Won't Do,,,,,,Done
";

#[test]
fn jira_gives_parents_by_number_and_links_in_both_directions() {
    let plan = pasted(JIRA);
    assert_eq!((plan.ids(), plan.finished()), (vec!["LIB-1", "LIB-2", "LIB-3", "LIB-4"], vec!["LIB-2"]));
    assert_eq!(plan.edges(), "LIB-2>LIB-3 LIB-2>LIB-4 LIB-3>LIB-4");
    assert_eq!(plan.parent_of("LIB-3"), Some("LIB-1"));
    assert_eq!(plan.step("LIB-3").objective, "Record loans\n\nSay \"thanks\"\nand lend");
    assert_eq!(plan.warnings, ["line 7: `LIB-5` was cancelled, and was left out."]);
}

#[test]
fn a_spreadsheet_may_save_it_with_any_separator() {
    for separator in [";", "\t"] {
        assert_eq!(pasted(JIRA.replace(',', separator) + &separator.repeat(10)), pasted(JIRA));
    }
    assert_eq!(pasted(format!("sep=;\n{}", JIRA.replace(',', ";"))).steps, pasted(JIRA).steps);
}

#[test]
fn an_epic_link_is_a_key_or_a_name() {
    let plan = pasted(
        "Issue Type,Issue key,Summary,Custom field (Epic Name),Custom field (Epic Link)\n\
         Epic,LIB-1,The library,Library,\nStory,LIB-2,Shelves,,LIB-1\nStory,LIB-3,Loans,,Library",
    );
    assert_eq!((plan.parent_of("LIB-2"), plan.parent_of("LIB-3")), (Some("LIB-1"), Some("LIB-1")));
    assert_eq!(plan.step("LIB-2").objective, "Shelves\n\nIssue Type: Story");
}

#[test]
fn linear_gives_parents_joined_links_and_dates() {
    let plan = pasted(
        "ID,Title,Description,Status,Completed,Canceled,Parent issue,Blocked by\n\
         L-1,Library,,Triage,,,,\nL-2,Shelves,'- one row,Live,2026-01-05,,L-1,\nL-3,Loans,,Todo,,,L-1,\n\
         L-4,Fines,,Todo,,,,\"L-2, L-3\"\nL-5,Games,,Parked,,2026-01-05,,",
    );
    assert_eq!((plan.ids(), plan.finished()), (vec!["L-1", "L-2", "L-3", "L-4"], vec!["L-2"]));
    assert_eq!((plan.edges().as_str(), plan.parent_of("L-3")), ("L-2>L-4 L-3>L-4", Some("L-1")));
    assert_eq!(plan.step("L-2").objective, "Shelves\n\n- one row");
}

#[test]
fn whatever_is_not_read_is_named() {
    let plan = pasted(
        "Sprint 4\nKey,Summary,Owner,Blocks\nA-1,One,Ann,B-9\n,,Bo,\n,Added,,,more\nA-3,\"Open\nA-4,Lost,,",
    );
    assert_eq!(plan.ids(), ["A-1", "added", "A-3"]);
    assert_eq!(
        plan.warnings,
        [
            "line 1: this is above the header, and was left out.",
            "line 5: this row has more cells than the header. The last were left out.",
            "line 6: a quote is never closed, so the rest was read as one cell.",
            "These columns were not read: `Owner`.",
            "line 3: `A-1` blocks `B-9`, which is not in the plan, so that link was dropped.",
            "line 4: this task has no id, and was left out.",
        ]
    );
}
