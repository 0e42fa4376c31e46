//! Builds the browser app and embeds it, so that `cargo build` gives the whole product.

#[path = "src/folders.rs"]
mod folders;

use std::error::Error;
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use flate2::Compression;
use flate2::write::GzEncoder;

use folders::{Files, STATIC_FOLDERS, hash_of, read_folder, read_static_files};

const TARGET: &str = "wasm32-unknown-unknown";
const APP_SOURCES: [&str; 7] = [
    "frontend/src",
    "frontend/Cargo.toml",
    "frontend/display",
    "api/client",
    "api/model",
    "api/engine/json",
    "Cargo.lock",
];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() {
    for source in APP_SOURCES {
        println!("cargo::rerun-if-changed=../../{source}");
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
    let mut files = Files::new();
    if is_release {
        STATIC_FOLDERS.iter().for_each(|folder| println!("cargo::rerun-if-changed={folder}"));
        files = read_static_files()?;
    }
    // Clippy runs nothing, and checks the app by itself.
    if env::var_os("CLIPPY_ARGS").is_none() {
        files.extend(bind(&compile(&out, is_release)?, &out.join("bound"))?);
    }
    embed(&files, &out, is_release)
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
        // Leptos then passes views as trait objects, which builds several times faster. scripts/test
        // gives clippy the same flag, profile and directory, so that the two share what they can.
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
    Ok(read_folder(folder)?)
}

fn embed(files: &Files, out: &Path, is_release: bool) -> Result<()> {
    let level = if is_release { Compression::best() } else { Compression::fast() };
    let mut table = String::new();
    for (name, bytes) in files {
        let plain = out.join(name);
        let packed = out.join(format!("{name}.gz"));
        let mut encoder = GzEncoder::new(Vec::new(), level);
        encoder.write_all(bytes)?;
        fs::write(&packed, encoder.finish()?)?;
        fs::write(&plain, bytes)?;
        writeln!(
            table,
            "Embedded {{ name: {name:?}, plain: include_bytes!({plain:?}), gzip: include_bytes!({packed:?}) }},"
        )?;
    }
    let source = format!(
        "const READS_CHECKOUT: bool = {};\nconst HASH: &str = {:?};\nstatic EMBEDDED: &[Embedded] = &[{table}];\n",
        !is_release,
        hash_of(files),
    );
    Ok(fs::write(out.join("embedded.rs"), source)?)
}
