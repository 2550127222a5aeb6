//! Builds the dashboard's wasm, so that plain `cargo build` gives one self-contained binary.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const TARGET: &str = "wasm32-unknown-unknown";

fn main() -> Result<()> {
    for source in ["../app", "../frontend", "../style", "../public", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={source}");
    }
    for variable in ["LEPTOS_OUTPUT_NAME", "CLIPPY_ARGS"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    println!("cargo::rustc-env=SDLC_BUILD={}", SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis());
    let out = PathBuf::from(env::var("OUT_DIR")?);

    if env::var_os("LEPTOS_OUTPUT_NAME").is_some() {
        // cargo-leptos builds the wasm itself, and the server reads it from the site folder.
        println!("cargo::rustc-cfg=cargo_leptos");
    } else if env::var_os("CLIPPY_ARGS").is_some() {
        // Clippy makes no binary, so the files need only exist.
        ["sdlc.js", "sdlc_bg.wasm"].iter().try_for_each(|name| fs::write(out.join(name), ""))?;
    } else {
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        bindgen.input_path(build_wasm(&out)?).out_name("sdlc").web(true)?.typescript(false).generate(&out)?;
    }
    Ok(())
}

fn build_wasm(out: &Path) -> Result<PathBuf> {
    let profile = if env::var("PROFILE")? == "release" { "wasm-release" } else { "wasm-dev" };
    // `OUT_DIR` is `TARGET/PROFILE/build/PACKAGE/out`. The outer cargo holds the lock on `TARGET/PROFILE`.
    let target_dir = out.ancestors().nth(4).context("OUT_DIR is not in a target directory")?.join("frontend");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--package", "frontend", "--target", TARGET, "--profile", profile, "--target-dir"]);
    // The outer flags are for another target, but hydration needs both sides to agree on this one.
    let flags = env::var_os("CARGO_CFG_ERASE_COMPONENTS").map_or("", |_| "--cfg\x1ferase_components");
    cargo.arg(&target_dir).env("CARGO_ENCODED_RUSTFLAGS", flags).env_remove("RUSTC_WORKSPACE_WRAPPER");
    ensure!(cargo.status()?.success(), "The dashboard did not build. It needs `rustup target add {TARGET}`");
    Ok(target_dir.join(TARGET).join(profile).join("frontend.wasm"))
}
