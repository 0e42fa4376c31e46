//! Keeps Weir's files from other users of the machine: they hold unmasked rows, sessions and the audit.

use std::path::{Path, PathBuf};

use weir_engine::{KeySource, Location, Options};

/// Makes the existing files private, and all that are created from now on.
pub fn restrict_access(options: &Options) -> Result<(), String> {
    #[cfg(unix)]
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    let folder = &options.sources.folder;
    let mut paths =
        Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
    paths.push(folder.clone());
    // A key that is kept elsewhere is the administrator's to protect, and may be on a read-only mount.
    if let KeySource::File(key) = &options.secret_key
        && key.parent() == folder.parent()
    {
        paths.push(key.clone());
    }
    if let Location::Sqlite(file) = &options.database {
        let dir = file.parent().unwrap_or(Path::new(""));
        std::fs::create_dir_all(dir).map_err(|error| {
            format!("can't create {}: {error}. Choose another with --data-dir.", dir.display())
        })?;
        paths.extend(["", "-wal", "-shm"].map(|ending| PathBuf::from(format!("{}{ending}", file.display()))));
    }
    for path in paths.iter().filter(|path| path.exists()) {
        if let Err(error) = make_private(path) {
            tracing::warn!("{} can't be made private: {error}", path.display());
        }
    }
    Ok(())
}

#[cfg(unix)]
fn make_private(path: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    match path.metadata()?.permissions().mode() {
        mode if mode & 0o077 == 0 => Ok(()),
        mode => std::fs::set_permissions(path, PermissionsExt::from_mode(mode & !0o077)),
    }
}

#[cfg(not(unix))]
fn make_private(_: &Path) -> std::io::Result<()> {
    Ok(())
}
