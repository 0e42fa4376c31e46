//! Builds the browser app and embeds it, so that `cargo build` gives the whole product.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

const TARGET: &str = "wasm32-unknown-unknown";

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Files = BTreeMap<String, Vec<u8>>;

fn main() {
    for source in ["../frontend", "model", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={source}");
    }
    println!("cargo::rerun-if-env-changed=CLIPPY_ARGS");
    if let Err(error) = build() {
        // Cargo shows what a script printed, such as the app's compile errors, only if the script fails.
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn build() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let is_release = env::var("PROFILE")? == "release";
    let mut files = read_folder(Path::new("../frontend/assets"))?;
    files.insert(
        "weir.css".into(),
        read_folder(Path::new("../frontend/styles"))?.into_values().flatten().collect(),
    );
    // Clippy runs nothing, and checks the app by itself.
    if env::var_os("CLIPPY_ARGS").is_none() {
        files.extend(bind(&compile(&out, is_release)?, &out.join("bound"))?);
    }
    embed(&files, &out, if is_release { Compression::best() } else { Compression::fast() })
}

fn compile(out: &Path, is_release: bool) -> Result<PathBuf> {
    let libraries =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if !Path::new(String::from_utf8(libraries.stdout)?.trim()).is_dir() {
        return Err(format!(
            "Weir's browser app needs Rust's WebAssembly target. Run: rustup target add {TARGET}"
        )
        .into());
    }
    // The outer build holds the lock on its own directory, so the app gets one beside it.
    let target_dir = out.ancestors().nth(4).unwrap_or(out).join("app");
    let profile = if is_release { "app-release" } else { "app-dev" };
    let status = Command::new(env::var("CARGO")?)
        .args([
            "build",
            "--locked",
            "--package",
            "weir-frontend",
            "--target",
            TARGET,
            "--profile",
            profile,
            "--target-dir",
        ])
        .arg(&target_dir)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        // Leptos then passes views as trait objects, which builds several times faster.
        .env("RUSTFLAGS", "--cfg=erase_components")
        .status()?;
    if !status.success() {
        return Err("The browser app did not compile.".into());
    }
    Ok(target_dir.join(TARGET).join(profile).join("weir-frontend.wasm"))
}

fn bind(wasm: &Path, folder: &Path) -> Result<Files> {
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified(&folder.join("weir_bg.wasm")) < modified(wasm) {
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        bindgen
            .input_path(wasm)
            .out_name("weir")
            .web(true)?
            .typescript(false)
            .remove_name_section(true)
            .generate(folder)?;
    }
    read_folder(folder)
}

fn read_folder(folder: &Path) -> Result<Files> {
    let mut files = Files::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            files.insert(entry.file_name().to_string_lossy().into_owned(), fs::read(entry.path())?);
        }
    }
    Ok(files)
}

fn embed(files: &Files, out: &Path, level: Compression) -> Result<()> {
    let (mut table, mut digest) = (String::new(), Sha256::new());
    for (name, bytes) in files {
        let (plain, packed) = (out.join(name), out.join(format!("{name}.gz")));
        let mut encoder = GzEncoder::new(Vec::new(), level);
        encoder.write_all(bytes)?;
        fs::write(&packed, encoder.finish()?)?;
        fs::write(&plain, bytes)?;
        digest.update(bytes);
        writeln!(
            table,
            "File {{ name: {name:?}, plain: include_bytes!({plain:?}), gzip: include_bytes!({packed:?}) }},"
        )?;
    }
    let hash: String = digest.finalize().iter().take(8).map(|byte| format!("{byte:02x}")).collect();
    Ok(fs::write(
        out.join("app_files.rs"),
        format!("const HASH: &str = {hash:?};\nstatic FILES: &[File] = &[{table}];\n"),
    )?)
}
