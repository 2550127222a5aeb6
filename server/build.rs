//! Builds the dashboard's wasm, so that plain `cargo build` gives one self-contained binary.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const TARGET: &str = "wasm32-unknown-unknown";
const SCRIPT: &str = "sdlc.js";
const WASM: &str = "sdlc_bg.wasm";

/// All that the dashboard is built from. An edit under `server` must not run this script again.
const SOURCES: [&str; 6] =
    ["../app", "../frontend", "../style", "../public", "../Cargo.toml", "../Cargo.lock"];

/// The profile that the server is being built with.
#[derive(Clone, Copy, PartialEq)]
enum Profile {
    Dev,
    Quick,
    Release,
    Dist,
}

impl Profile {
    /// `PROFILE` is only ever `debug` or `release`, so look at `out` too: `TARGET/PROFILE/build/PACKAGE/out`.
    fn of(out: &Path) -> Result<Self> {
        Ok(match out.ancestors().nth(3).and_then(|folder| folder.file_name()?.to_str()) {
            Some("dist") => Self::Dist,
            Some("quick") => Self::Quick,
            _ if env::var("PROFILE")? == "release" => Self::Release,
            _ => Self::Dev,
        })
    }

    fn for_wasm(self) -> &'static str {
        match self {
            Self::Dev => "wasm-dev",
            Self::Quick => "wasm-quick",
            Self::Release => "wasm-release",
            Self::Dist => "wasm-dist",
        }
    }
}

fn main() -> Result<()> {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    for variable in ["LEPTOS_OUTPUT_NAME", "CLIPPY_ARGS"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let profile = Profile::of(&out)?;

    if env::var_os("LEPTOS_OUTPUT_NAME").is_some() {
        // cargo-leptos builds the wasm itself, and the server reads it from the site folder.
        println!("cargo::rustc-cfg=cargo_leptos");
        println!("cargo::rustc-env=SDLC_BUNDLE=sdlc");
        return Ok(());
    }
    if env::var_os("CLIPPY_ARGS").is_some() {
        // Clippy makes no binary, so the files need only exist.
        [SCRIPT, WASM].iter().try_for_each(|name| fs::write(out.join(name), ""))?;
    } else {
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        bindgen
            .input_path(build_wasm(&out, profile)?)
            .out_name("sdlc")
            .web(true)?
            .typescript(false)
            .remove_name_section(true)
            .generate(&out)?;
    }
    [SCRIPT, WASM].iter().try_for_each(|name| compress(&out, name, profile))?;
    println!("cargo::rustc-env=SDLC_BUNDLE=sdlc-{:016x}", fingerprint(&out)?);
    Ok(())
}

fn build_wasm(out: &Path, profile: Profile) -> Result<PathBuf> {
    let profile = profile.for_wasm();
    // A target directory of its own, because the outer cargo holds the lock on `TARGET/PROFILE`.
    let target_dir = out.ancestors().nth(4).context("OUT_DIR is not in a target directory")?.join("frontend");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--package", "frontend", "--target", TARGET, "--profile", profile, "--target-dir"]);
    // The user's flags are for another target. Pass on only this one, if it is set: it changes the HTML that
    // Leptos writes and expects, so hydration needs both sides to agree on it.
    let flags = env::var_os("CARGO_CFG_ERASE_COMPONENTS").map_or("", |_| "--cfg\x1ferase_components");
    cargo.arg(&target_dir).env("CARGO_ENCODED_RUSTFLAGS", flags).env_remove("RUSTC_WORKSPACE_WRAPPER");
    ensure!(cargo.status()?.success(), "The dashboard did not build. It needs `rustup target add {TARGET}`");
    Ok(target_dir.join(TARGET).join(profile).join("frontend.wasm"))
}

/// Writes `NAME.br` and `NAME.gz`. The server does not offer one that is empty.
fn compress(out: &Path, name: &str, profile: Profile) -> Result<()> {
    let (plain, mut brotli, mut gzip) = (fs::read(out.join(name))?, Vec::new(), Vec::new());
    // Brotli at 11 gives a tenth less than at 9, and takes over twenty times as long.
    let (brotli_level, gzip_level) = match profile {
        Profile::Dist => (11, 9),
        Profile::Quick => (4, 1),
        Profile::Dev | Profile::Release => (9, 6),
    };
    // Compressing a debug build's wasm would add minutes to each edit.
    if profile != Profile::Dev || name != WASM {
        brotli::CompressorWriter::new(&mut brotli, 4096, brotli_level, 22).write_all(&plain)?;
        flate2::write::GzEncoder::new(&mut gzip, flate2::Compression::new(gzip_level)).write_all(&plain)?;
    }
    fs::write(out.join(format!("{name}.br")), brotli)?;
    Ok(fs::write(out.join(format!("{name}.gz")), gzip)?)
}

/// A hash of every file that the browser loads. It goes into their URLs, so that they can be cached for good.
fn fingerprint(out: &Path) -> Result<u64> {
    let sources =
        fs::read_dir("../style")?.chain(fs::read_dir("../public")?).flatten().map(|entry| entry.path());
    let mut files: Vec<_> = sources.filter(|path| path.is_file()).collect();
    files.sort();
    let mut hasher = DefaultHasher::new();
    for file in files.into_iter().chain([SCRIPT, WASM].map(|name| out.join(name))) {
        fs::read(file)?.hash(&mut hasher);
    }
    Ok(hasher.finish())
}
