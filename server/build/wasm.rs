//! Compiles the dashboard, cuts it into parts, and writes the scripts that load them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use wasm_bindgen_cli_support::Bindgen;
use wasm_split_cli_support::{Options, transform};

use crate::profile::Profile;

const TARGET: &str = "wasm32-unknown-unknown";

/// Writes `sdlc.js`, `sdlc_bg.wasm` and the files of the parts into `bundle`.
pub fn build(out: &Path, bundle: &Path, profile: Profile) -> Result<()> {
    let mut main = compile(out, profile)?;
    if profile.splits_wasm() {
        let whole = fs::read(&main)?;
        main = out.join("main.wasm");
        let mut options = Options::new(&whole);
        (options.output_dir, options.main_out_path) = (bundle, &main);
        (options.link_name, options.main_module) = ("./parts.js", "./sdlc.js");
        let split = transform(options).map_err(|error| anyhow!("The wasm cannot be split: {error:#}"))?;
        split.split_modules.iter().try_for_each(|part| compact(part))?;
    }
    Bindgen::new()
        .input_path(main)
        .out_name("sdlc")
        .web(true)?
        .typescript(false)
        .remove_name_section(true)
        // The parts call these.
        .keep_lld_exports(true)
        .generate(bundle)
}

/// Drops the functions' names, and the padding that the linker leaves in each number that it may relocate.
fn compact(part: &Path) -> Result<()> {
    walrus::ModuleConfig::new().generate_name_section(false).parse_file(part)?.emit_wasm_file(part)
}

fn compile(out: &Path, profile: Profile) -> Result<PathBuf> {
    let name = profile.for_wasm();
    // A target directory of its own, because the outer cargo holds the lock on `TARGET/PROFILE`.
    let target_dir = out.ancestors().nth(4).context("OUT_DIR is not in a target directory")?.join("frontend");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["rustc", "--package", "frontend", "--target", TARGET, "--profile", name, "--target-dir"]);
    cargo.arg(&target_dir);
    if profile.splits_wasm() {
        // The relocations say which function reaches which.
        cargo.args(["--features", "split", "--", "-Clink-arg=--emit-relocs", "-Cstrip=debuginfo"]);
    }
    // The user's flags are for another target. Pass on only this one, if it is set: it changes the HTML that
    // Leptos writes and expects, so hydration needs both sides to agree on it.
    let flags = env::var_os("CARGO_CFG_ERASE_COMPONENTS").map_or("", |_| "--cfg\x1ferase_components");
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags).env_remove("RUSTC_WORKSPACE_WRAPPER");
    ensure!(cargo.status()?.success(), "The dashboard did not build. It needs `rustup target add {TARGET}`");
    Ok(target_dir.join(TARGET).join(name).join("frontend.wasm"))
}
