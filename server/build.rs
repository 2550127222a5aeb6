//! Builds the dashboard's wasm, so that plain `cargo build` gives one self-contained binary.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use std::{env, fs};

use anyhow::{Context, Result, ensure};

const TARGET: &str = "wasm32-unknown-unknown";
const BUILT: [&str; 2] = ["sdlc.js", "sdlc_bg.wasm"];

fn main() -> Result<()> {
    for source in ["../app", "../frontend", "../style", "../public", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={source}");
    }
    for variable in ["LEPTOS_OUTPUT_NAME", "CLIPPY_ARGS"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);

    if env::var_os("LEPTOS_OUTPUT_NAME").is_some() {
        // cargo-leptos builds the wasm itself, and the server reads it from the site folder.
        println!("cargo::rustc-cfg=cargo_leptos");
        println!("cargo::rustc-env=SDLC_BUNDLE=sdlc");
        return Ok(());
    }
    if env::var_os("CLIPPY_ARGS").is_some() {
        // Clippy makes no binary, so the files need only exist.
        BUILT.iter().try_for_each(|name| fs::write(out.join(name), ""))?;
    } else {
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        bindgen
            .input_path(build_wasm(&out)?)
            .out_name("sdlc")
            .web(true)?
            .typescript(false)
            .remove_name_section(true)
            .generate(&out)?;
    }
    BUILT.iter().try_for_each(|name| compress(&out, name))?;
    println!("cargo::rustc-env=SDLC_BUNDLE=sdlc-{:016x}", fingerprint(&out)?);
    Ok(())
}

fn compress(out: &Path, name: &str) -> Result<()> {
    let (plain, mut brotli, mut gzip) = (fs::read(out.join(name))?, Vec::new(), Vec::new());
    // A debug build's wasm would add minutes to each edit.
    if env::var("PROFILE")? == "release" || name.ends_with(".js") {
        brotli::CompressorWriter::new(&mut brotli, 4096, 11, 22).write_all(&plain)?;
        flate2::write::GzEncoder::new(&mut gzip, flate2::Compression::best()).write_all(&plain)?;
    }
    fs::write(out.join(format!("{name}.br")), brotli)?;
    Ok(fs::write(out.join(format!("{name}.gz")), gzip)?)
}

fn fingerprint(out: &Path) -> Result<u64> {
    let sources =
        fs::read_dir("../style")?.chain(fs::read_dir("../public")?).flatten().map(|entry| entry.path());
    let mut files: Vec<_> = sources.filter(|path| path.is_file()).collect();
    files.sort();
    let mut hasher = DefaultHasher::new();
    for file in files.into_iter().chain(BUILT.map(|name| out.join(name))) {
        fs::read(file)?.hash(&mut hasher);
    }
    Ok(hasher.finish())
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
