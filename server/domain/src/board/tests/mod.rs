//! Tests of the board's rules.

mod examples;
mod properties;
mod support;
