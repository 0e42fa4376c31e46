//! Tries a new schema on a record, and finds the schema ids that a record has.

use weir_model::decoding::RecordFormat;
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::decoders::{Content, FormatChoice};
use super::{RecordDecoder, bytes_of};
use crate::schemas::{
    Datum, Framing, ParsedSchema, Readability, SchemaError, SchemaId, in_headers, in_prefix,
};

/// The id in a record's headers or else before its key or value, whatever format the topic is set to be read in.
pub fn schema_id_of(part: RecordPart, record: &RecordView, is_apicurio: bool) -> Option<SchemaId> {
    let bytes = bytes_of(part, record)?;
    let in_headers = (record.header_count > 0).then(|| in_headers(part, record, bytes)).flatten();
    in_headers.or_else(|| in_prefix(bytes, is_apicurio)).map(|(id, _)| id)
}

impl RecordDecoder {
    /// What a consumer with `schema` would make of a key or value. It may block on the schema registry.
    ///
    /// Nothing is judged in a topic that is masked for the caller, since a schema can be written so that the
    /// answer tells a masked value.
    pub fn try_schema(&self, schema: &ParsedSchema, part: RecordPart, record: &RecordView) -> Readability {
        let Some(bytes) = bytes_of(part, record).filter(|_| !self.has_masks()) else {
            return Readability::NotJudged;
        };
        if let Some(writer) = &self.decoders[part as usize].uploaded {
            return schema.try_datum(writer, Datum { bytes, framing: Framing::Bare });
        }
        match self.choose(part, record, bytes) {
            FormatChoice::Framed(id, datum) => match self.codec(part, id) {
                Ok(writer) => schema.try_datum(&writer, datum),
                Err(outage @ SchemaError::Unavailable(_)) => {
                    Readability::SchemaUnavailable(outage.to_string())
                }
                Err(_) => Readability::NotJudged,
            },
            FormatChoice::Literal | FormatChoice::Format(RecordFormat::Json) => {
                match self.decode(part, record, bytes).content {
                    Content::Json(json) => schema.try_json(json.as_bytes()),
                    _ => Readability::NotJudged,
                }
            }
            _ => Readability::NotJudged,
        }
    }
}
