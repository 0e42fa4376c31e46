//! Files on Weir's server.

use std::io::Read;
use std::path::Path;

const LARGEST_FILE: u64 = 1 << 20;
const LONGEST_PATH: usize = 500;

/// The error is a clause.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error: std::io::Error| {
        format!("{} can't be read on Weir's server ({})", path.display(), error.kind())
    };
    // The errors below repeat the path.
    let written = path.to_string_lossy();
    if written.contains("-----BEGIN") || written.contains('\n') || written.len() > LONGEST_PATH {
        return Err("it takes the path of a file, and this looks like a file's content".into());
    }
    // A pipe or a device might never end.
    if !std::fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err(format!("{} is not a file", path.display()));
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    if bytes.len() as u64 > LARGEST_FILE {
        Err(format!("{} is larger than 1 MiB", path.display()))
    } else {
        Ok(bytes)
    }
}

pub fn read_text(path: &Path) -> Result<String, String> {
    weir_model::text::of_file(&read(path)?)
        .map(String::from)
        .map_err(|cause| format!("{}: {cause}", path.display()))
}
