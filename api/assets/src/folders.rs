//! Reads the app's files from folders. The build script uses it, and so does a debug build while it runs.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use sha2::{Digest, Sha256};

pub type Files = BTreeMap<String, Vec<u8>>;

/// The folders whose files need no compiler.
pub const STATIC_FOLDERS: [&str; 2] = [
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../frontend/assets"),
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../frontend/styles"),
];

/// The style sheets are joined into one, in the order of their names.
pub fn read_static_files() -> io::Result<Files> {
    let [assets, styles] = STATIC_FOLDERS.map(Path::new);
    let mut files = read_folder(assets)?;
    files.insert("weir.css".into(), read_folder(styles)?.into_values().flatten().collect());
    Ok(files)
}

pub fn read_folder(folder: &Path) -> io::Result<Files> {
    let mut files = Files::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            files.insert(entry.file_name().to_string_lossy().into_owned(), fs::read(entry.path())?);
        }
    }
    Ok(files)
}

pub fn hash_of(files: &Files) -> String {
    let digest = files.values().fold(Sha256::new(), Sha256::chain_update).finalize();
    digest.iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}
