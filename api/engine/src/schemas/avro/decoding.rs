//! From Avro's bytes to JSON.

use super::scalars::Dialect;
use super::{Avro, BRANCH, Cursor, DURATION_UNITS, Field, Id, Meaning, Type};
use crate::json::{Json, Strings};
use crate::schemas::{Datum, fitting};

impl Avro {
    pub(in crate::schemas) fn decode(&self, datum: Datum, json: &mut Json) -> Result<(), String> {
        if let (Type::Bytes { meaning, .. }, true) = (&self.types[self.root], self.is_raw(datum.framing)) {
            return write_bytes(datum.bytes, *meaning, json);
        }
        let mut cursor = Cursor(datum.bytes);
        self.write(self.root, &mut cursor, json)?;
        // Some clients send the whole of their buffer. Anything else is a sign of the wrong schema.
        match cursor.0.iter().all(|byte| *byte == 0) {
            true => Ok(()),
            false => Err(format!("it does not fit the schema: {} bytes are left over", cursor.0.len())),
        }
    }

    pub(super) fn write(&self, id: Id, cursor: &mut Cursor, json: &mut Json) -> Result<(), String> {
        match &self.types[id] {
            Type::Null => json.raw("null"),
            Type::Boolean => json.truth(fitting(cursor.array())? == [1]),
            Type::Integer { is_long, clock } => {
                let number = fitting(cursor.integer(*is_long))?;
                match clock.and_then(|clock| clock.text_of(number)) {
                    Some(time) => json.text(&time),
                    None => json.integer(number),
                }
            }
            Type::Float => json.float(f32::from_le_bytes(fitting(cursor.array())?)),
            Type::Double => json.float(f64::from_le_bytes(fitting(cursor.array())?)),
            Type::String => json.string(fitting(cursor.bytes(None))?)?,
            Type::Bytes { size, meaning } => write_bytes(fitting(cursor.bytes(*size))?, *meaning, json)?,
            Type::Enum(symbols) => json.text(fitting(cursor.one_of(symbols))?),
            Type::Array(items) => {
                json.open(b'[')?;
                let mut left = 0;
                while fitting(cursor.has_item(&mut left))? {
                    json.item()?;
                    self.write(*items, cursor, json)?;
                }
                json.close(b']');
            }
            Type::Map(values) => {
                let mut left = 0;
                json.map(|json| {
                    if !fitting(cursor.has_item(&mut left))? {
                        return Ok(None);
                    }
                    json.string(fitting(cursor.bytes(None))?)?;
                    let colon = json.colon();
                    self.write(*values, cursor, json).map(|()| Some(colon))
                })?;
            }
            Type::Union(branches) => {
                self.write_branch(*fitting(cursor.one_of(branches))?, branches, cursor, json)?
            }
            Type::Record(fields) => self.write_record(fields, None, cursor, json)?,
        }
        Ok(())
    }

    fn write_record(
        &self,
        fields: &[Field],
        branch: Option<Id>,
        cursor: &mut Cursor,
        json: &mut Json,
    ) -> Result<(), String> {
        json.open(b'{')?;
        if let Some(branch) = branch {
            json.field(BRANCH)?;
            json.text(&self.names[branch]);
        }
        for field in fields {
            json.field(&field.name)?;
            self.write(field.of, cursor, json)?;
        }
        json.close(b'}');
        Ok(())
    }

    pub(super) fn write_branch(
        &self,
        id: Id,
        branches: &[Id],
        cursor: &mut Cursor,
        json: &mut Json,
    ) -> Result<(), String> {
        match &self.types[id] {
            Type::Map(_) if self.starts_like_a_branch(branches, Cursor(cursor.0)) => {
                self.write_named(id, json, |json| self.write(id, cursor, json))
            }
            _ if !self.has_rivals(branches) => self.write(id, cursor, json),
            Type::Record(fields) => {
                self.write_record(fields, self.has_rival_objects(branches).then_some(id), cursor, json)
            }
            Type::Null | Type::Boolean | Type::Array(_) | Type::Map(_) => self.write(id, cursor, json),
            _ => self.write_rival(id, branches, cursor, json),
        }
    }

    /// A scalar is bare if writing it again would give the same value.
    fn write_rival(
        &self,
        id: Id,
        branches: &[Id],
        cursor: &mut Cursor,
        json: &mut Json,
    ) -> Result<(), String> {
        let (own, mut bare) = (&self.types[id], Json::new(cursor.0.len(), Strings::Written));
        match own {
            // Its shortest digits would be taken for a double, which is another number.
            Type::Float if branches.iter().any(|branch| matches!(self.types[*branch], Type::Double)) => {
                bare.float(f64::from(f32::from_le_bytes(fitting(cursor.array())?)))
            }
            _ => self.write(id, cursor, &mut bare)?,
        }
        let bare = bare.finish()?;
        let is_told_apart = match self.scalar_branch(branches, &bare, Dialect::Own) {
            _ if own.is_object() => !self.has_rival_objects(branches),
            Some((index, _)) => {
                branches[index] == id
                    || (own.is_plain_number() && self.types[branches[index]].is_plain_number())
            }
            None => false,
        };
        if is_told_apart {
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
        id: Id,
        json: &mut Json,
        value: impl FnOnce(&mut Json) -> Result<(), String>,
    ) -> Result<(), String> {
        json.open(b'{')?;
        json.field(BRANCH)?;
        json.text(&self.names[id]);
        json.field("value")?;
        value(json)?;
        json.close(b'}');
        Ok(())
    }

    /// Such a map would be taken for a union in Avro's own JSON encoding.
    fn starts_like_a_branch(&self, branches: &[Id], mut map: Cursor) -> bool {
        let key = map
            .has_item(&mut 0)
            .filter(|has_item| *has_item)
            .and_then(|_| str::from_utf8(map.bytes(None)?).ok());
        key.is_some_and(|key| self.branch_named(branches, key).is_some())
    }
}

impl Type {
    fn is_plain_number(&self) -> bool {
        matches!(self, Self::Integer { clock: None, .. } | Self::Float | Self::Double)
    }
}

fn write_bytes(bytes: &[u8], meaning: Meaning, json: &mut Json) -> Result<(), String> {
    match meaning {
        Meaning::Plain => json.bytes(bytes)?,
        Meaning::Decimal { scale, .. } => json.decimal(bytes, scale)?,
        Meaning::BigDecimal => {
            let mut cursor = Cursor(bytes);
            json.decimal(fitting(cursor.bytes(None))?, fitting(cursor.long())?)?;
        }
        Meaning::Uuid => json.text(&fitting(uuid::Uuid::from_slice(bytes).ok())?.to_string()),
        Meaning::Duration => {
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
