//! Values that are made from files, and made again when one of those changes, as cert-manager and Vault expect.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};

use crate::files::{FileRead, noting_files};
use crate::wording::listed;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);

type Reader<T> = Box<dyn Fn() -> Result<T, String> + Send + Sync>;

/// Its files are whichever its reader reads through [`crate::files`]. They are looked at when the value is used, so
/// there is no task to stop. While they can't be used, as between the writes of a certificate and its key, the last
/// good value stays.
pub struct Rotating<T>(Arc<Shared<T>>);

struct Shared<T> {
    value: RwLock<Arc<T>>,
    /// None if no file was read.
    watch: Option<Mutex<Watch<T>>>,
}

struct Watch<T> {
    read: Reader<T>,
    files: Vec<FileRead>,
    /// Those that were empty from the start. Any other is empty only for a moment, while it is written in place.
    may_be_empty: Vec<PathBuf>,
    checked_at: Instant,
}

impl<T> Rotating<T> {
    pub fn fixed(value: T) -> Self {
        Self(Arc::new(Shared { value: RwLock::new(Arc::new(value)), watch: None }))
    }

    /// The reader's errors are sentence fragments that hold no secret.
    pub fn new(read: impl Fn() -> Result<T, String> + Send + Sync + 'static) -> Result<Self, String> {
        Self::or_else(read, Err)
    }

    /// If the files can't be used at first, `instead` is given the cause, and may give a value to start with.
    pub fn or_else(
        read: impl Fn() -> Result<T, String> + Send + Sync + 'static,
        instead: impl FnOnce(String) -> Result<T, String>,
    ) -> Result<Self, String> {
        let (value, files) = noting_files(&read);
        let may_be_empty = files.iter().filter(|file| file.is_empty).map(|file| file.path.clone()).collect();
        let watch = (!files.is_empty()).then(|| Watch {
            read: Box::new(read),
            files,
            may_be_empty,
            checked_at: Instant::now(),
        });
        let value = RwLock::new(Arc::new(value.or_else(instead)?));
        Ok(Self(Arc::new(Shared { value, watch: watch.map(Mutex::new) })))
    }

    /// Whoever comes while another caller reads the files gets the value from before.
    pub fn current(&self) -> Arc<T> {
        if let Some(mut watch) = self.0.watch.as_ref().and_then(Mutex::try_lock)
            && watch.checked_at.elapsed() >= CHECK_INTERVAL
            && let Some(value) = watch.read_if_changed()
        {
            *self.0.value.write() = Arc::new(value);
        }
        self.0.value.read().clone()
    }
}

impl<T> Watch<T> {
    fn read_if_changed(&mut self) -> Option<T> {
        self.checked_at = Instant::now();
        let changed = self.files.iter().filter(|file| file.has_changed());
        let changed = listed(changed.map(|file| file.path.display()));
        if changed.is_empty() {
            return None;
        }
        let (value, files) = noting_files(&self.read);
        let value = match files.iter().find(|file| file.is_empty && !self.may_be_empty.contains(&file.path)) {
            Some(emptied) => Err(format!("{} is empty", emptied.path.display())),
            None => value,
        };
        self.files = files;
        match &value {
            Ok(_) => tracing::info!(files = changed, "files have changed, and have been read again"),
            Err(cause) => tracing::warn!(
                files = changed,
                cause,
                "files have changed and can't be used, so Weir goes on with what they held before"
            ),
        }
        value.ok()
    }
}

impl<T> Clone for Rotating<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::files::read_text;

    fn checked_now<T>(rotating: &Rotating<T>) -> Arc<T> {
        rotating.0.watch.as_ref().unwrap().lock().checked_at -= CHECK_INTERVAL;
        rotating.current()
    }

    #[test]
    fn a_pair_of_files_is_taken_only_once_it_is_whole() {
        let folder = tempfile::tempdir().unwrap();
        let [certificate, key] = ["certificate", "key"].map(|name| folder.path().join(name));
        fs::write(&certificate, "1").and(fs::write(&key, "1")).unwrap();
        let paths = (certificate.clone(), key.clone());
        let pair = Rotating::new(move || match (read_text(&paths.0)?, read_text(&paths.1)?) {
            (certificate, key) if certificate == key => Ok(key),
            _ => Err("they do not belong together".into()),
        })
        .unwrap();

        fs::write(&certificate, "2").unwrap();
        assert_eq!(*checked_now(&pair), "1");
        fs::remove_file(&key).unwrap();
        assert_eq!(*checked_now(&pair), "1");
        fs::write(&key, "2").unwrap();
        assert_eq!(*checked_now(&pair), "2");
        fs::write(&certificate, "").and(fs::write(&key, "")).unwrap();
        assert_eq!(*checked_now(&pair), "2");
        fs::write(&certificate, "3").and(fs::write(&key, "3")).unwrap();
        assert_eq!(*checked_now(&pair), "3");
    }
}
