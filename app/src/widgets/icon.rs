//! Line icons on a 16 px grid.

use leptos::prelude::*;

use crate::boxed::view;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Glyph {
    Dashed,
    Circle,
    Barred,
    Dot,
    Play,
    Eye,
    Tick,
    Merge,
    CircleCross,
    Warning,
    CircleTick,
    Minus,
    Cross,
    Plus,
    Gear,
    Theme,
    Lock,
    Fit,
    Graph,
    Search,
    Chevron,
}

/// A path with a circle around it.
macro_rules! ringed {
    ($inner:literal) => {
        concat!("M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8", $inner)
    };
}

impl Glyph {
    pub fn path(self) -> &'static str {
        match self {
            Self::Dashed => {
                "M6.4 2.2a6 6 0 0 1 3.2 0M12.2 3.8a6 6 0 0 1 1.6 2.6M13.8 9.6a6 6 0 0 1-1.6 2.6M9.6 13.8a6 6 0 0 1-3.2 0M3.8 12.2a6 6 0 0 1-1.6-2.6M2.2 6.4a6 6 0 0 1 1.6-2.6"
            }
            Self::Circle => ringed!(""),
            Self::Barred => ringed!("M3.8 12.2l8.4-8.4"),
            Self::Dot => ringed!("M7 8a1 1 0 1 0 2 0 1 1 0 1 0-2 0"),
            Self::Play => ringed!("M6.8 5.8v4.4L10.2 8z"),
            Self::Eye => {
                "M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8M6.2 8a1.8 1.8 0 1 0 3.6 0 1.8 1.8 0 1 0-3.6 0"
            }
            Self::Tick => "M3 8.5l3.2 3.2L13 4.5",
            Self::Merge => {
                "M4.5 5v9M4.5 5c0 3 2.5 4.5 6 4.5M3 3.5a1.5 1.5 0 1 0 3 0 1.5 1.5 0 1 0-3 0M10.5 9.5a1.5 1.5 0 1 0 3 0 1.5 1.5 0 1 0-3 0"
            }
            Self::CircleCross => ringed!("M6 6l4 4M10 6l-4 4"),
            Self::Warning => "M8 2.2l6.3 11.3H1.7zM8 6.5v3M8 11.5v.01",
            Self::CircleTick => ringed!("M5.5 8.2l1.8 1.8 3.2-3.8"),
            Self::Minus => "M3.5 8h9",
            Self::Cross => "M4 4l8 8M12 4l-8 8",
            Self::Plus => "M8 3.5v9M3.5 8h9",
            Self::Gear => {
                "M3.5 8a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M6.5 8a1.5 1.5 0 1 0 3 0 1.5 1.5 0 1 0-3 0M8 1.5v2M8 12.5v2M1.5 8h2M12.5 8h2M3.4 3.4l1.4 1.4M11.2 11.2l1.4 1.4M3.4 12.6l1.4-1.4M11.2 4.8l1.4-1.4"
            }
            Self::Theme => "M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7",
            Self::Lock => "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
            Self::Fit => "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
            Self::Graph => "M6 2h4v3H6zM2 11h4v3H2zM10 11h4v3h-4zM8 5v3M4 11V8h8v3",
            Self::Search => "M2.5 7a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M10.3 10.3l3.2 3.2",
            Self::Chevron => "M6 4l4 4-4 4",
        }
    }
}

#[component]
pub(crate) fn Icon(glyph: Glyph) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=glyph.path() /></svg> }
}
