//! The files and environment variables from which commands take text.

use std::env::VarError;
use std::path::Path;

use crate::exit::{Exit, Failure, Result};

/// As much as Weir takes in one request.
const MAX_FILE_MIB: u64 = 2;
const STANDARD_INPUT: &str = "-";

/// Turns a sentence fragment about a file into a failure that names the file.
pub fn in_file(path: &Path) -> impl Fn(String) -> Failure {
    move |cause| {
        if path == Path::new(STANDARD_INPUT) {
            Exit::Invalid.because(format!("standard input: {cause}"))
        } else {
            Exit::Invalid.because(format!("{}: {cause}", path.display()))
        }
    }
}

/// The path `-` stands for standard input.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = if path == Path::new(STANDARD_INPUT) {
        weir_yaml::read_all(std::io::stdin(), MAX_FILE_MIB)
    } else {
        weir_yaml::read_file(path, MAX_FILE_MIB)
    };
    let text = bytes.and_then(|bytes| weir_model::text::of_file(&bytes).map(String::from));
    match text.map_err(in_file(path))? {
        text if text.trim().is_empty() => Err(in_file(path)("it is empty".into())),
        text => Ok(text),
    }
}

/// Reads a file that holds one value, without the line break that editors put at its end.
pub fn read_value(path: &Path) -> Result<String> {
    Ok(read_text(path)?.trim_end_matches(['\r', '\n']).to_owned())
}

/// An empty variable counts as not set, since that is how CI systems pass a secret that they do not have.
pub fn read_variable(name: &str) -> Result<Option<String>> {
    match std::env::var(name) {
        Ok(value) => Ok(Some(value).filter(|value| !value.is_empty())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => {
            Err(Exit::Invalid.because(format!("the variable {name} is not UTF-8 text")))
        }
    }
}

pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|letter: char| !letter.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// In lower case, and empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
