//! Hydration relies on a boxed view being written exactly as Leptos would stream it.

use futures::StreamExt;
use futures::executor::block_on;
use leptos::prelude::*;

fn streamed(view: impl IntoView) -> String {
    block_on(view.to_html_stream_in_order().collect())
}

/// Adjacent texts, absent views and lists, for each of which Leptos writes markers.
macro_rules! sample {
    ($($view:ident)::+) => {
        $($view)::+! {
            <p class="a">"one" {|| "<two>"} {None::<String>} {$($view)::+! { "three" {4} }} "five"</p>
            {$($view)::+! { <input value="six" /> }.attr("aria-label", "Six")}
            <For each=|| [7, 8] key=|number| *number children=|number| $($view)::+! { <i>{number}</i> } />
            <Show when=|| false>"nine"</Show>
        }
    };
}

#[test]
fn boxing_does_not_change_the_html() {
    Owner::new().with(|| {
        let html = streamed(sample!(super::view));
        assert!(html.contains(r#"<input value="six" aria-label="Six">"#), "{html}");
        assert_eq!(html, streamed(sample!(leptos::view)));
    });
}
