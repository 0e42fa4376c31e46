//! Reads the fields of weir.yaml that hold a duration, a size or a count, with weir-model's parsers.

use weir_model::amounts::{self, AmountError};

use super::references::Text;

pub type Parser = fn(&str) -> Result<i64, AmountError>;

/// The error names the field, and quotes what was written.
pub fn amount(field: &str, written: Option<Text>, parse: Parser) -> Result<Option<i64>, String> {
    let Some(Text(written)) = written else { return Ok(None) };
    parse(written.trim()).map(Some).map_err(|error| format!("{field}: \"{written}\" is not {error}"))
}

/// For the API's fields that are a number of seconds.
pub fn seconds(written: &str) -> Result<i64, AmountError> {
    amounts::duration_in_whole_seconds(written).map(|length| length.as_secs() as i64)
}

/// For the API's fields that are a number of milliseconds. The file gives them in whole seconds all the same.
pub fn milliseconds(written: &str) -> Result<i64, AmountError> {
    let length = amounts::duration_in_whole_seconds(written)?;
    Ok(i64::try_from(length.as_millis()).unwrap_or(i64::MAX))
}

pub fn percent(written: &str) -> Result<i64, AmountError> {
    amounts::whole_number(written.trim_end_matches(['%', ' ']))
}
