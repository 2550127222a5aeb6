//! Tests of the board's rules.

mod examples;
mod properties;
mod stacks;
mod support;
