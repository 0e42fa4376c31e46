//! The embedded sources' files, packed into a backup of the database so that one file holds everything.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use rusqlite::{Connection, OpenFlags, params};
use tempfile::NamedTempFile;

use super::{Fault, Result};

const BYTES_PER_PIECE: u64 = 16 << 20;
/// It names the folder, and each embedded source's definition has that name.
pub const HOST_FILE: &str = "host";

/// Gives the names of the sources' files. They may be in use, and each is taken at one moment.
pub fn pack_sources(folder: &Path, backup: &Path) -> Result<Vec<String>> {
    if !folder.join(HOST_FILE).exists() {
        return Ok(Vec::new());
    }
    let connection = Connection::open(backup)?;
    let mut names = Vec::new();
    connection.execute_batch(
        "PRAGMA journal_mode = DELETE;
        CREATE TABLE source_files (name TEXT NOT NULL, piece INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (name, piece))",
    )?;
    pack(&connection, HOST_FILE, &folder.join(HOST_FILE))?;
    for entry in std::fs::read_dir(folder)? {
        let Some(name) = entry?.file_name().into_string().ok().filter(|name| name.ends_with(".db")) else {
            continue;
        };
        let moment = NamedTempFile::new_in(backup.parent().unwrap_or(Path::new(".")))?;
        Connection::open_with_flags(folder.join(&name), OpenFlags::SQLITE_OPEN_READ_WRITE)?
            .execute("VACUUM INTO ?", [moment.path().to_string_lossy()])?;
        pack(&connection, &name, moment.path())?;
        names.push(name);
    }
    names.sort();
    Ok(names)
}

fn pack(connection: &Connection, name: &str, file: &Path) -> Result<()> {
    let file = File::open(file)?;
    let mut bytes = Vec::new();
    for piece in 0.. {
        bytes.clear();
        if (&file).take(BYTES_PER_PIECE).read_to_end(&mut bytes)? == 0 {
            break;
        }
        connection.execute("INSERT INTO source_files VALUES (?, ?, ?)", params![name, piece, bytes])?;
    }
    Ok(())
}

/// None if nothing is packed in it. A file that the folder has already is the newer one, and stays.
pub fn unpack_sources(backup: &Path, folder: &Path) -> Result<Option<Vec<String>>> {
    let connection = Connection::open_with_flags(backup, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    if !connection.table_exists(None, "source_files")? {
        return Ok(None);
    }
    std::fs::create_dir_all(folder)?;
    let mut listing = connection.prepare("SELECT DISTINCT name FROM source_files")?;
    let mut names = listing.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<Vec<String>>>()?;
    names.retain(|name| Path::new(name).file_name() == Some(name.as_ref()) && !folder.join(name).exists());
    let mut reading = connection.prepare("SELECT bytes FROM source_files WHERE name = ? ORDER BY piece")?;
    for name in &names {
        let mut file = NamedTempFile::new_in(folder)?;
        for piece in reading.query_map([name], |row| row.get::<_, Vec<u8>>(0))? {
            file.write_all(&piece?)?;
        }
        file.as_file().sync_all()?;
        file.persist_noclobber(folder.join(name)).map_err(|refusal| Fault::from(refusal.error))?;
    }
    names.retain(|name| name != HOST_FILE);
    Ok(Some(names))
}

/// For a backup that has become the database.
pub fn drop_packed_sources(backup: &Path) -> Result<()> {
    Ok(Connection::open(backup)?.execute_batch("DROP TABLE IF EXISTS source_files; VACUUM")?)
}
