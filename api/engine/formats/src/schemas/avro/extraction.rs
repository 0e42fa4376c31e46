//! Extracts the fields that a filter uses from an Avro datum, and skips the others without decoding them.

use super::super::framing::Datum;
use super::{Avro, AvroField, AvroType, BRANCH, Cursor, TypeIndex};
use weir_json::{Extraction, FieldValue, MAX_DEPTH};

/// Nulls and empty records take no bytes, so the input's length alone would not bound the work.
const MAX_STEPS_PER_BYTE: usize = 16;

struct Extractor<'a> {
    avro: &'a Avro,
    cursor: Cursor<'a>,
    steps_left: usize,
}

impl Avro {
    pub(in crate::schemas) fn extract<'a>(
        &'a self,
        datum: Datum<'a>,
        extraction: &mut Extraction<'_, 'a>,
    ) -> Option<()> {
        let steps_left = (datum.bytes.len() + 64) * MAX_STEPS_PER_BYTE;
        let mut extractor = Extractor { avro: self, cursor: Cursor(datum.bytes), steps_left };
        let may_stop_early = !extraction.is_exact;
        (!self.is_raw(datum.framing))
            .then(|| extractor.extract(self.root, 0, may_stop_early, extraction))??;
        (may_stop_early || extractor.cursor.0.is_empty()).then_some(())
    }

    /// The bytes that follow one value of this type.
    pub(super) fn after_value<'a>(&'a self, id: TypeIndex, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let steps_left = (bytes.len() + 64) * MAX_STEPS_PER_BYTE;
        let mut extractor = Extractor { avro: self, cursor: Cursor(bytes), steps_left };
        extractor.skip(id, 0).map(|()| extractor.cursor.0)
    }
}

impl<'a> Extractor<'a> {
    /// `is_last` means that no later field is needed, so it may stop early.
    fn extract(
        &mut self,
        id: TypeIndex,
        slot: usize,
        is_last: bool,
        extraction: &mut Extraction<'_, 'a>,
    ) -> Option<()> {
        let avro = self.avro;
        let cursor = &mut self.cursor;
        let found = match &avro.types[id] {
            AvroType::Null => FieldValue::Null,
            AvroType::Boolean => FieldValue::Bool(cursor.array()? == [1]),
            AvroType::Integer { is_long, time_type: None } => FieldValue::Int(cursor.integer(*is_long)?),
            AvroType::Double => FieldValue::of_double(f64::from_le_bytes(cursor.array()?))?,
            AvroType::String => FieldValue::of_string(cursor.bytes(None)?),
            AvroType::Enum(symbols) => FieldValue::Text(cursor.one_of(symbols)?.into()),
            AvroType::Array(items) => FieldValue::List(self.skip_items(*items, false, 0)?),
            AvroType::Record(fields) => return self.extract_fields(fields, slot, is_last, extraction),
            AvroType::Union(branches) => {
                let branch = *cursor.one_of(branches)?;
                if matches!(avro.types[branch], AvroType::Map(_))
                    || (avro.types[branch].is_scalar() && avro.has_several_types(branches))
                {
                    return extraction
                        .extract_via_json(slot, |json| avro.write_branch(branch, branches, cursor, json));
                }
                let is_named =
                    matches!(avro.types[branch], AvroType::Record(_)) && avro.has_several_objects(branches);
                if let Some(inner) = extraction.child(slot, BRANCH).filter(|_| is_named) {
                    extraction.put(inner, FieldValue::Text((&avro.names[branch]).into()))?;
                }
                return self.extract(branch, slot, is_last, extraction);
            }
            _ => return extraction.extract_via_json(slot, |json| avro.write(id, cursor, json)),
        };
        extraction.put(slot, found)
    }

    fn extract_fields(
        &mut self,
        fields: &[AvroField],
        slot: usize,
        is_last: bool,
        extraction: &mut Extraction<'_, 'a>,
    ) -> Option<()> {
        let mut remaining = extraction.children(slot).len();
        for field in fields {
            match extraction.child(slot, &field.name) {
                _ if remaining == 0 && is_last => break,
                Some(inner) => {
                    remaining = remaining.checked_sub(1)?;
                    self.extract(field.type_index, inner, is_last && remaining == 0, extraction)?;
                }
                None => self.skip(field.type_index, 0)?,
            }
        }
        extraction.put(slot, FieldValue::Object)
    }

    #[inline(always)]
    fn skip(&mut self, id: TypeIndex, depth: usize) -> Option<()> {
        match &self.avro.types[id] {
            AvroType::Null => Some(()),
            AvroType::Integer { .. } | AvroType::Enum(_) => self.cursor.long().map(drop),
            AvroType::String => self.cursor.bytes(None).map(drop),
            AvroType::Boolean => self.cursor.bytes(Some(1)).map(drop),
            AvroType::Float => self.cursor.bytes(Some(4)).map(drop),
            AvroType::Double => self.cursor.bytes(Some(8)).map(drop),
            AvroType::Bytes { size, .. } => self.cursor.bytes(*size).map(drop),
            nested => self.skip_nested(nested, depth + 1),
        }
    }

    fn skip_nested(&mut self, avro_type: &AvroType, depth: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1).filter(|_| depth <= 2 * MAX_DEPTH)?;
        match avro_type {
            AvroType::Record(fields) => {
                fields.iter().try_for_each(|field| self.skip(field.type_index, depth))
            }
            AvroType::Union(branches) => {
                let branch = *self.cursor.one_of(branches)?;
                self.skip(branch, depth)
            }
            AvroType::Array(items) => self.skip_items(*items, false, depth).map(drop),
            AvroType::Map(values) => self.skip_items(*values, true, depth).map(drop),
            _ => None,
        }
    }

    /// Returns the number of items.
    fn skip_items(&mut self, avro_type: TypeIndex, have_keys: bool, depth: usize) -> Option<i64> {
        let mut left = 0;
        let mut count = 0;
        while self.cursor.has_item(&mut left)? {
            self.steps_left = self.steps_left.checked_sub(1)?;
            count += 1;
            if have_keys {
                self.cursor.bytes(None)?;
            }
            self.skip(avro_type, depth)?;
        }
        Some(count)
    }
}
