//! Decodes Avro to JSON.

use super::super::framing::Datum;
use super::super::or_mismatch;
use super::scalars::Dialect;
use super::{Avro, AvroField, AvroType, BRANCH, BytesType, Cursor, DURATION_UNITS, TypeIndex};
use weir_json::{JsonWriter, StringMode};

impl Avro {
    pub(in crate::schemas) fn decode(&self, datum: Datum, json: &mut JsonWriter) -> Result<(), String> {
        if let (AvroType::Bytes { bytes_type, .. }, true) =
            (&self.types[self.root], self.is_raw(datum.framing))
        {
            return write_bytes(datum.bytes, *bytes_type, json);
        }
        let mut cursor = Cursor(datum.bytes);
        self.write(self.root, &mut cursor, json)?;
        // Some clients send their whole buffer, padded with zeros. Other trailing bytes suggest the wrong
        // schema.
        match cursor.0.iter().all(|byte| *byte == 0) {
            true => Ok(()),
            false => Err(format!("it does not fit the schema: {} bytes are left over", cursor.0.len())),
        }
    }

    pub(super) fn write(
        &self,
        id: TypeIndex,
        cursor: &mut Cursor,
        json: &mut JsonWriter,
    ) -> Result<(), String> {
        match &self.types[id] {
            AvroType::Null => json.raw("null"),
            AvroType::Boolean => json.boolean(or_mismatch(cursor.array())? == [1]),
            AvroType::Integer { is_long, time_type } => {
                let number = or_mismatch(cursor.integer(*is_long))?;
                match time_type.and_then(|time_type| time_type.format_time(number)) {
                    Some(time) => json.text(&time),
                    None => json.integer(number),
                }
            }
            AvroType::Float => json.float(f32::from_le_bytes(or_mismatch(cursor.array())?)),
            AvroType::Double => json.float(f64::from_le_bytes(or_mismatch(cursor.array())?)),
            AvroType::String => json.string(or_mismatch(cursor.bytes(None))?)?,
            AvroType::Bytes { size, bytes_type } => {
                write_bytes(or_mismatch(cursor.bytes(*size))?, *bytes_type, json)?
            }
            AvroType::Enum(symbols) => json.text(or_mismatch(cursor.one_of(symbols))?),
            AvroType::Array(items) => {
                json.open(b'[')?;
                let mut left = 0;
                while or_mismatch(cursor.has_item(&mut left))? {
                    json.item()?;
                    self.write(*items, cursor, json)?;
                }
                json.close(b']');
            }
            AvroType::Map(values) => {
                let mut left = 0;
                json.map(|json| {
                    if !or_mismatch(cursor.has_item(&mut left))? {
                        return Ok(None);
                    }
                    json.string(or_mismatch(cursor.bytes(None))?)?;
                    let colon = json.colon();
                    self.write(*values, cursor, json).map(|()| Some(colon))
                })?;
            }
            AvroType::Union(branches) => {
                self.write_branch(*or_mismatch(cursor.one_of(branches))?, branches, cursor, json)?
            }
            AvroType::Record(fields) => self.write_record(fields, None, cursor, json)?,
        }
        Ok(())
    }

    fn write_record(
        &self,
        fields: &[AvroField],
        branch: Option<TypeIndex>,
        cursor: &mut Cursor,
        json: &mut JsonWriter,
    ) -> Result<(), String> {
        json.open(b'{')?;
        if let Some(branch) = branch {
            json.field(BRANCH)?;
            json.text(&self.names[branch]);
        }
        for field in fields {
            json.field(&field.name)?;
            self.write(field.type_index, cursor, json)?;
        }
        json.close(b'}');
        Ok(())
    }

    pub(super) fn write_branch(
        &self,
        id: TypeIndex,
        branches: &[TypeIndex],
        cursor: &mut Cursor,
        json: &mut JsonWriter,
    ) -> Result<(), String> {
        match &self.types[id] {
            AvroType::Map(_) if self.starts_like_a_branch(branches, Cursor(cursor.0)) => {
                self.write_named(id, json, |json| self.write(id, cursor, json))
            }
            _ if !self.has_several_types(branches) => self.write(id, cursor, json),
            AvroType::Record(fields) => {
                self.write_record(fields, self.has_several_objects(branches).then_some(id), cursor, json)
            }
            AvroType::Null | AvroType::Boolean | AvroType::Array(_) | AvroType::Map(_) => {
                self.write(id, cursor, json)
            }
            _ => self.write_union_scalar(id, branches, cursor, json),
        }
    }

    /// Leaves out the `@type` if encoding the bare scalar again would give the same value.
    fn write_union_scalar(
        &self,
        id: TypeIndex,
        branches: &[TypeIndex],
        cursor: &mut Cursor,
        json: &mut JsonWriter,
    ) -> Result<(), String> {
        let own = &self.types[id];
        let mut bare = JsonWriter::new(cursor.0.len(), StringMode::Written);
        match own {
            // The float's shortest digits would be read back as a double with a different value.
            AvroType::Float
                if branches.iter().any(|branch| matches!(self.types[*branch], AvroType::Double)) =>
            {
                bare.float(f64::from(f32::from_le_bytes(or_mismatch(cursor.array())?)))
            }
            _ => self.write(id, cursor, &mut bare)?,
        }
        let bare = bare.finish()?;
        let is_unambiguous = match self.scalar_branch(branches, &bare, Dialect::Weir) {
            _ if own.is_object() => !self.has_several_objects(branches),
            Some((index, _)) => {
                branches[index] == id
                    || (own.is_plain_number() && self.types[branches[index]].is_plain_number())
            }
            None => false,
        };
        if is_unambiguous {
            json.raw(&bare);
            return Ok(());
        }
        self.write_named(id, json, |json| {
            json.raw(&bare);
            Ok(())
        })
    }

    fn write_named(
        &self,
        id: TypeIndex,
        json: &mut JsonWriter,
        value: impl FnOnce(&mut JsonWriter) -> Result<(), String>,
    ) -> Result<(), String> {
        json.open(b'{')?;
        json.field(BRANCH)?;
        json.text(&self.names[id]);
        json.field("value")?;
        value(json)?;
        json.close(b'}');
        Ok(())
    }

    /// A map whose first key is a branch's name would be mistaken for a union in Avro's JSON encoding.
    fn starts_like_a_branch(&self, branches: &[TypeIndex], mut map: Cursor) -> bool {
        let key = map
            .has_item(&mut 0)
            .filter(|has_item| *has_item)
            .and_then(|_| str::from_utf8(map.bytes(None)?).ok());
        key.is_some_and(|key| self.branch_named(branches, key).is_some())
    }
}

impl AvroType {
    fn is_plain_number(&self) -> bool {
        matches!(self, Self::Integer { time_type: None, .. } | Self::Float | Self::Double)
    }
}

fn write_bytes(bytes: &[u8], bytes_type: BytesType, json: &mut JsonWriter) -> Result<(), String> {
    match bytes_type {
        BytesType::Plain => json.bytes(bytes)?,
        BytesType::Decimal { scale, .. } => json.decimal(bytes, scale)?,
        BytesType::BigDecimal => {
            let mut cursor = Cursor(bytes);
            json.decimal(or_mismatch(cursor.bytes(None))?, or_mismatch(cursor.long())?)?;
        }
        BytesType::Uuid => json.text(&or_mismatch(uuid::Uuid::from_slice(bytes).ok())?.to_string()),
        BytesType::Duration => {
            json.open(b'{')?;
            for (unit, count) in DURATION_UNITS.iter().zip(bytes.as_chunks().0) {
                json.field(unit)?;
                json.integer(u32::from_le_bytes(*count));
            }
            json.close(b'}');
        }
    }
    Ok(())
}
