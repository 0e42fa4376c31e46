//! Reads the YAML files that people write: weir.yaml, and the CLI's files. This crate is internal.
//!
//! An error starts in lower case and has no full stop, so that it can follow the file's name.

mod word;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;

pub use self::word::Word;

pub fn read_file(path: &Path, max_mib: u64) -> Result<Vec<u8>, String> {
    read_all(File::open(path).map_err(unreadable)?, max_mib)
}

pub fn read_all(source: impl Read, max_mib: u64) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let max_bytes = max_mib << 20;
    source.take(max_bytes + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > max_bytes { Err(format!("it is larger than {max_mib} MiB")) } else { Ok(bytes) }
}

fn unreadable(error: std::io::Error) -> String {
    format!("it can't be read: {error}")
}

/// It returns None for a file with nothing in it. The error names the line.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<Option<T>, String> {
    let text = weir_model::text::of_file(bytes)?;
    // An excerpt in the message could show a database password on a nearby line.
    let options = serde_saphyr::options! {
        with_snippet: false,
        budget: serde_saphyr::budget! { max_nodes: 5_000_000, max_events: 10_000_000 },
    };
    serde_saphyr::from_str_with_options(&text, options).map_err(|error| {
        match (error.to_string(), error.location()) {
            (message, Some(at)) if message.starts_with("multiple YAML documents") => {
                format!("a second document starts at line {}; join them into one", at.line())
            }
            (message, _) => match text.lines().position(|line| line.contains('\u{a0}')) {
                Some(index) => {
                    format!("{message}. Line {} has a no-break space, which is no space in YAML", index + 1)
                }
                None => with_nearest(message),
            },
        }
    })
}

/// serde names an unknown word, and then all the known ones, between backticks.
fn with_nearest(message: String) -> String {
    let mut words = message.split('`').skip(1).step_by(2);
    let unknown = words.next().filter(|_| message.contains("unknown "));
    match unknown.and_then(|unknown| nearest(unknown, words)) {
        Some(known) => format!("{message}. Did you mean `{known}`?"),
        None => message,
    }
}

/// The known word that is most like the unknown one.
pub fn nearest<'a>(unknown: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    known.max_by(|a, b| strsim::jaro_winkler(a, unknown).total_cmp(&strsim::jaro_winkler(b, unknown)))
}
