//! Builds the dashboard's wasm, so that plain `cargo build` gives one self-contained binary.

mod profile;
mod wasm;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;

use crate::profile::Profile;

/// All that the dashboard is built from. An edit under `server` must not run this script again.
const SOURCES: [&str; 6] =
    ["../app", "../frontend", "../style", "../public", "../Cargo.toml", "../Cargo.lock"];

fn main() -> Result<()> {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    for variable in ["LEPTOS_OUTPUT_NAME", "CLIPPY_ARGS"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    if env::var_os("LEPTOS_OUTPUT_NAME").is_some() {
        // cargo-leptos builds the wasm itself, and the server reads it from the site folder.
        println!("cargo::rustc-cfg=cargo_leptos");
        println!("cargo::rustc-env=SDLC_BUNDLE=sdlc");
        return Ok(());
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (profile, bundle) = (Profile::of(&out)?, out.join("bundle"));
    fs::remove_dir_all(&bundle).ok();
    fs::create_dir_all(&bundle)?;
    // Clippy makes no binary, so it needs no dashboard.
    if env::var_os("CLIPPY_ARGS").is_none() {
        wasm::build(&out, &bundle, profile)?;
    }
    let files = files_in(&bundle)?;
    println!("cargo::rustc-env=SDLC_BUNDLE=sdlc-{:016x}/sdlc", fingerprint(&files)?);
    let entries = files.iter().map(|file| compress(file, profile).map(|()| entry(file)));
    Ok(fs::write(out.join("bundle.rs"), format!("&[{}]", entries.collect::<Result<String>>()?))?)
}

fn files_in(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let mut files = Vec::from_iter(entries.filter(|path| path.is_file()));
    files.sort();
    Ok(files)
}

/// The Rust for one file: its name, its content, and its compressed forms.
fn entry(file: &Path) -> String {
    let content = |ending| format!("include_bytes!({:?})", format!("{}{ending}", file.display()));
    let (name, [plain, brotli, gzip]) =
        (file.file_name().unwrap_or_default(), ["", ".br", ".gz"].map(content));
    format!("({name:?}, {plain}, &[(\"br\", {brotli}), (\"gzip\", {gzip})]),\n")
}

/// Writes `FILE.br` and `FILE.gz`. The server does not offer one that is empty.
fn compress(file: &Path, profile: Profile) -> Result<()> {
    let (plain, mut brotli, mut gzip) = (fs::read(file)?, Vec::new(), Vec::new());
    let (brotli_level, gzip_level) = profile.compression_levels();
    // Compressing a debug build's wasm would add minutes to each edit.
    if profile != Profile::Dev || file.extension().is_some_and(|it| it == "js") {
        brotli::CompressorWriter::new(&mut brotli, 4096, brotli_level, 22).write_all(&plain)?;
        flate2::write::GzEncoder::new(&mut gzip, flate2::Compression::new(gzip_level)).write_all(&plain)?;
    }
    fs::write(file.with_added_extension("br"), brotli)?;
    Ok(fs::write(file.with_added_extension("gz"), gzip)?)
}

/// A hash of every file that the browser loads. It goes into their URLs, so that they can be cached for good.
fn fingerprint(bundle: &[PathBuf]) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    for file in [&files_in("../style")?, &files_in("../public")?, bundle].concat() {
        fs::read(file)?.hash(&mut hasher);
    }
    Ok(hasher.finish())
}
