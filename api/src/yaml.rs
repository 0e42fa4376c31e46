//! YAML as people save and type it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;

/// The error is a clause.
pub fn read_file(path: &Path, most_mebibytes: u64) -> Result<Vec<u8>, String> {
    let (mut bytes, most) = (Vec::new(), most_mebibytes << 20);
    File::open(path)
        .and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("it can't be read: {error}"))?;
    if bytes.len() as u64 > most { Err(format!("it is larger than {most_mebibytes} MiB")) } else { Ok(bytes) }
}

/// None for a file with nothing in it. The error is a clause with the line.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<Option<T>, String> {
    let text = weir_model::text::of_file(bytes)?;
    // An excerpt in the message could show a database password on a nearby line.
    let options = serde_saphyr::options! {
        with_snippet: false,
        budget: serde_saphyr::budget! { max_nodes: 5_000_000, max_events: 10_000_000 },
    };
    serde_saphyr::from_str_with_options(&text, options).map_err(|error| {
        match (error.to_string(), error.location()) {
            (said, Some(at)) if said.starts_with("multiple YAML documents") => {
                format!("a second document starts at line {}; join them into one", at.line())
            }
            (said, _) => match text.lines().position(|line| line.contains('\u{a0}')) {
                Some(index) => {
                    format!("{said}. Line {} has a no-break space, which is no space in YAML", index + 1)
                }
                None => with_nearest(said),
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

pub fn nearest<'a>(unknown: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    known.max_by(|a, b| strsim::jaro_winkler(a, unknown).total_cmp(&strsim::jaro_winkler(b, unknown)))
}
