//! Edits a record's key or value in the format that it has.

use weir_model::decoding::RecordFormat;
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::decoders::FormatChoice;
use super::{RecordDecoder, bytes_of};
use crate::schemas::{Codec, Datum, Framing, SchemaError, SchemaId};
use weir_json as json;

/// Sets a field of a key or value, or without `json` removes it. An empty path is the whole key or value.
#[derive(Debug, Clone)]
pub struct FieldEdit {
    pub path: Vec<String>,
    pub json: Option<String>,
}

/// Each cause is a lowercase phrase that repeats nothing of the record.
pub enum EditError {
    /// The edit with this index, or all together, can't be made on this record.
    Misfit(Option<usize>, String),
    /// The schema registry did not answer, so it may work later.
    Unavailable(String),
}

impl RecordDecoder {
    /// The id of the schema that this part is read by. It ignores masks.
    pub fn schema_id(&self, part: RecordPart, record: &RecordView) -> Option<SchemaId> {
        match self.choose(part, record, bytes_of(part, record)?) {
            FormatChoice::Framed(id, _) => Some(id),
            _ => None,
        }
    }

    /// For Protobuf: the full name of this part's message. It may block on the schema registry.
    pub fn message_name(&self, part: RecordPart, record: &RecordView) -> Option<String> {
        match self.choose(part, record, bytes_of(part, record)?) {
            FormatChoice::Framed(id, datum) => self.codec(part, id).ok()?.message_in(datum),
            _ => None,
        }
    }

    /// Returns the part's new bytes. A null stays null unless it is set as a whole. It ignores masks, and may block on
    /// the schema registry.
    pub fn edit(
        &self,
        part: RecordPart,
        record: &RecordView,
        edits: &[FieldEdit],
    ) -> Result<Option<Vec<u8>>, EditError> {
        let whole =
            edits.iter().find(|edit| edit.path.is_empty()).map(|edit| edit.json.as_deref().map(str::trim));
        let bytes = match (bytes_of(part, record), whole) {
            (_, Some(None | Some("null"))) | (None, None) => return Ok(None),
            (bytes, _) => bytes.unwrap_or_default(),
        };
        let misfit = |cause: &str| EditError::Misfit(None, format!("its {} {cause}", part.as_str()));
        if let Some(codec) = &self.decoders[part as usize].uploaded {
            return by_schema(codec, Datum { bytes, framing: Framing::Bare }, edits).map(Some);
        }
        match (self.choose(part, record, bytes), whole.flatten()) {
            (FormatChoice::Framed(id, datum), _) => {
                let codec = self.codec(part, id).map_err(|error| match error {
                    SchemaError::Unavailable(_) | SchemaError::Skipped(_) => {
                        EditError::Unavailable(error.to_string())
                    }
                    _ => misfit(&format!("can't be decoded: {error}")),
                })?;
                let prefix = &bytes[..bytes.len() - datum.bytes.len()];
                Ok(Some([prefix, &by_schema(&codec, datum, edits)?].concat()))
            }
            (
                FormatChoice::Literal | FormatChoice::Format(RecordFormat::Json | RecordFormat::Text),
                Some(json),
            ) => Ok(Some(json::parse_string(json).unwrap_or_else(|| json.to_owned()).into())),
            (FormatChoice::Literal | FormatChoice::Format(RecordFormat::Json), None) => {
                let text = str::from_utf8(bytes).map_err(|_| misfit("is not JSON"))?;
                let json = text.trim_start_matches('\u{feff}');
                json::check(json).map_err(|_| misfit("is not JSON"))?;
                let edited = edits.iter().enumerate().try_fold(json.to_owned(), |json, (index, edit)| {
                    json::edited(&json, &edit.path, edit.json.as_deref())
                        .map_err(|cause| EditError::Misfit(Some(index), cause))
                })?;
                Ok(Some([&text[..text.len() - json.len()], &edited].concat().into()))
            }
            _ => Err(misfit("is not JSON, Avro or Protobuf")),
        }
    }
}

fn by_schema(codec: &Codec, datum: Datum, edits: &[FieldEdit]) -> Result<Vec<u8>, EditError> {
    let mut bytes = datum.bytes.to_vec();
    for (index, edit) in edits.iter().enumerate() {
        bytes = codec
            .edit(Datum { bytes: &bytes, ..datum }, &edit.path, edit.json.as_deref())
            .map_err(|cause| EditError::Misfit(Some(index), cause))?;
    }
    codec.check_edited(Datum { bytes: &bytes, ..datum }).map_err(|cause| EditError::Misfit(None, cause))?;
    Ok(bytes)
}
