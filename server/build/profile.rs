//! The profile that the server is being built with, and what follows from it for the dashboard.

use std::env;
use std::path::Path;

use anyhow::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Dev,
    Quick,
    Release,
    Dist,
}

impl Profile {
    /// `PROFILE` is only ever `debug` or `release`, so look at `out` too: `TARGET/PROFILE/build/PACKAGE/out`.
    pub fn of(out: &Path) -> Result<Self> {
        Ok(match out.ancestors().nth(3).and_then(|folder| folder.file_name()?.to_str()) {
            Some("dist") => Self::Dist,
            Some("quick") => Self::Quick,
            _ if env::var("PROFILE")? == "release" => Self::Release,
            _ => Self::Dev,
        })
    }

    pub fn for_wasm(self) -> &'static str {
        match self {
            Self::Dev => "wasm-dev",
            Self::Quick => "wasm-quick",
            Self::Release => "wasm-release",
            Self::Dist => "wasm-dist",
        }
    }

    /// `quick` saves the time that this takes. The tests' build does not, so that they cover it.
    pub fn splits_wasm(self) -> bool {
        self != Self::Quick
    }

    /// For brotli and for gzip. Brotli at 11 gives a tenth less than at 9, and takes over twenty times as long.
    pub fn compression_levels(self) -> (u32, u32) {
        match self {
            Self::Dist => (11, 9),
            Self::Quick => (4, 1),
            Self::Dev | Self::Release => (9, 6),
        }
    }
}
