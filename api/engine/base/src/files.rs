//! Reads the files that connection settings name, such as keystores, from Weir's server.

use std::cell::RefCell;
use std::io::Read;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_PATH_BYTES: usize = 500;

thread_local! {
    static FILES_READ: RefCell<Option<Vec<FileRead>>> = const { RefCell::new(None) };
}

/// A file as it was when it was read. Its times would not do: a link can be swapped for an older file.
pub(crate) struct FileRead {
    pub path: PathBuf,
    pub is_empty: bool,
    /// None if it could not be read.
    digest: Option<[u8; 32]>,
}

impl FileRead {
    fn of(path: &Path, content: &Result<Vec<u8>, String>) -> Self {
        let content = content.as_ref().ok();
        Self {
            path: path.to_owned(),
            is_empty: content.is_some_and(Vec::is_empty),
            digest: content.map(|bytes| Sha256::digest(bytes).into()),
        }
    }

    pub fn has_changed(&self) -> bool {
        Self::of(&self.path, &read_bytes(&self.path)).digest != self.digest
    }
}

/// Also gives every file that `work` read, or tried to, through this module.
pub(crate) fn noting_files<T>(work: impl FnOnce() -> T) -> (T, Vec<FileRead>) {
    let outer = FILES_READ.replace(Some(Vec::new()));
    let outcome = work();
    (outcome, FILES_READ.replace(outer).unwrap_or_default())
}

/// The error is a sentence fragment.
pub fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let content = read_bytes(path);
    FILES_READ.with_borrow_mut(|files| {
        files.iter_mut().for_each(|files| files.push(FileRead::of(path, &content)));
    });
    content
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error: std::io::Error| {
        format!("{} can't be read on Weir's server ({})", path.display(), error.kind())
    };
    // The errors below include the path, so a key that was pasted in its place must be caught first.
    let written = path.to_string_lossy();
    if written.contains("-----BEGIN") || written.contains('\n') || written.len() > MAX_PATH_BYTES {
        return Err("it must be the path of a file, but this looks like a file's content".into());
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
