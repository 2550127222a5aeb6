//! Plans in prose, without checkboxes.

use super::*;

#[test]
fn the_steps_are_the_list_under_their_heading() {
    let plan = pasted(
        "# Loans\n## Goals\n1. Be quick\n2. Be safe\n## Implementation Steps\n1. Record loans\n   - in a table\n\n\
         Run:\n```\nmake\n```\n2. **Charge fines** (done)\n3. Report\n## Testing\n1. Borrow a book\n- [ ] Return it",
    );
    assert_eq!((plan.ids(), plan.finished()), (vec!["1", "2", "3"], vec!["2"]));
    assert_eq!(plan.edges(), "1~2 1~3 2~3");
    assert!(plan.step("1").objective.contains("in a table\n\nRun:\n```\nmake\n```"));
    assert_eq!(
        plan.objective,
        "Loans\n\n## Goals\n1. Be quick\n2. Be safe\n## Testing\n1. Borrow a book\n- [ ] Return it"
    );
    assert_eq!(
        plan.warnings,
        ["line 17: a checkbox outside the steps is not a task. Its text is in the plan's overview."]
    );
}

#[test]
fn steps_may_be_laid_out_in_several_ways() {
    for text in [
        "1. Lend\n2. Fine",
        "Here is my plan:\n\n1) Lend\n2) Fine",
        "# TODO\n- Lend\n- Fine",
        "# Library\n## Step 1: Lend\n1. Look\n2. Write\n## Step 2 — Fine",
        "**Step 1: Lend**\nLook first.\n\n**Step 2: Fine**",
        "## Phase A: Lend\n## Phase B: Fine",
        "## Phase 1: Loans\n### 1.1 Lend\n### 1.2 Fine",
        "## Plan\n### 1. Lend\n### 2. Fine\n## Next steps\n1. Rest",
        "## Steps\n### Lend\n### Fine",
        "## Implementation\n### Loans\n1. Lend\n### Fines\n1. Fine",
        "## US-1: Lend\n**Acceptance criteria:**\n- [ ] It lends\n## US-2: Fine",
    ] {
        let titles: Vec<_> =
            pasted(text).steps.iter().map(|step| api::text::title(&step.objective)).collect();
        assert_eq!(titles, ["Lend", "Fine"], "{text}");
    }
}

#[test]
fn a_section_gives_its_status_criteria_and_prerequisites() {
    let plan = pasted(
        "## Phase 1: Shelves ✅\n## Phase 2: Loans\n**Status:** Complete\n## Phase 3: Show a ✅ icon\n\
         Depends on: Phase 1\n\nExit criteria:\n\n- It shows",
    );
    assert_eq!(plan.finished(), ["phase-1", "phase-2"]);
    assert_eq!(plan.step("phase-3").depends_on, [0]);
    assert_eq!(plan.step("phase-3").acceptance, ["It shows"]);
}
