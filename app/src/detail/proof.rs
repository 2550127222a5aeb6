//! What the two checks of a change's own tests showed.

use api::{NewTests, OldTests, Proof, RunId, text};
use leptos::prelude::*;

use super::gates::log_fold;
use crate::boxed::view;
use crate::widgets::{Glyph, Icon, inline_code};

pub(crate) fn proof(run: RunId, proof: Proof) -> AnyView {
    let (class, glyph) = match (proof.old_tests, proof.new_tests) {
        _ if proof.is_complete() => ("caution good", Glyph::CircleTick),
        (OldTests::Skipped, NewTests::Skipped) => ("remark muted", Glyph::Minus),
        _ => ("caution", Glyph::Warning),
    };
    let named = proof.named_tests().map(|(heading, names)| format!("{heading}: {}", text::list(names)));
    let named = named.map(|line| view! { <p class="muted">{line}</p> }).collect_view();
    let logs =
        [("Its tests, without the change", proof.new_log), ("The old tests, with the change", proof.old_log)];
    let logs = logs.into_iter().filter_map(|(title, log)| Some(log_fold(run, title.to_owned(), log?)));
    view! {
        <div class="stack tight proof">
            <p class=class><Icon glyph /><span>{inline_code(&proof.summary)}</span></p>
            {named}
            <div class="folds">{logs.collect_view()}</div>
        </div>
    }
}
