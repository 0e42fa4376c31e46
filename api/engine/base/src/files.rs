//! Reads the files that connection settings name, such as keystores, from Weir's server.

use std::io::Read;
use std::path::Path;

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_PATH_BYTES: usize = 500;

/// The error is a sentence fragment.
pub fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error: std::io::Error| {
        format!("{} can't be read on Weir's server ({})", path.display(), error.kind())
    };
    // The errors below include the path, so a key that was pasted in its place must be caught first.
    let written = path.to_string_lossy();
    if written.contains("-----BEGIN") || written.contains('\n') || written.len() > MAX_PATH_BYTES {
        return Err("it takes the path of a file, and this looks like a file's content".into());
    }
    // A pipe or a device might never end.
    if !std::fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err(format!("{} is not a file", path.display()));
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        Err(format!("{} is larger than 1 MiB", path.display()))
    } else {
        Ok(bytes)
    }
}

pub fn read_text(path: &Path) -> Result<String, String> {
    weir_model::text::of_file(&read_file(path)?)
        .map(String::from)
        .map_err(|cause| format!("{}: {cause}", path.display()))
}
