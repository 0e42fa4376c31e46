//! Sets or removes one field of an Avro datum. All other values keep their bytes.

use weir_base::wording::quoted;

use super::super::framing::Datum;
use super::super::or_mismatch;
use super::super::varint::put_signed;
use super::scalars::{Dialect, put_bytes};
use super::{Avro, AvroField, AvroType, Cursor, TypeIndex};

struct Editor<'a> {
    avro: &'a Avro,
    cursor: Cursor<'a>,
    /// None removes the field.
    new: Option<&'a str>,
    out: Vec<u8>,
}

impl Avro {
    /// The datum must fit the schema.
    pub(in crate::schemas) fn edit(
        &self,
        datum: Datum,
        path: &[String],
        new: Option<&str>,
    ) -> Result<Vec<u8>, String> {
        if path.is_empty() || self.is_raw(datum.framing) {
            let whole = new.filter(|_| path.is_empty()).ok_or("the schema has no fields")?;
            return self.encode(whole, datum.framing);
        }
        let mut editor = Editor { avro: self, cursor: Cursor(datum.bytes), new, out: Vec::new() };
        editor.edit(self.root, path)?;
        editor.out.extend(editor.cursor.0);
        Ok(editor.out)
    }
}

impl<'a> Editor<'a> {
    fn take(&mut self, id: TypeIndex) -> Result<&'a [u8], String> {
        let before = self.cursor.0;
        self.cursor.0 = or_mismatch(self.avro.after_value(id, before))?;
        Ok(&before[..before.len() - self.cursor.0.len()])
    }

    fn keep(&mut self, id: TypeIndex) -> Result<(), String> {
        let bytes = self.take(id)?;
        self.out.extend(bytes);
        Ok(())
    }

    fn edit(&mut self, id: TypeIndex, path: &[String]) -> Result<(), String> {
        let Some((name, rest)) = path.split_first() else {
            self.take(id)?;
            self.out.extend(self.avro.encode_type(id, self.new.unwrap_or("null"))?);
            return Ok(());
        };
        match &self.avro.types[id] {
            AvroType::Union(branches) => {
                let index = or_mismatch(self.cursor.long())?;
                put_signed(&mut self.out, index);
                self.edit(*or_mismatch(branches.get(index as usize))?, path)
            }
            AvroType::Record(fields) if fields.iter().any(|field| field.name == *name) => {
                fields.iter().try_for_each(|field| match (field.name == *name, rest, self.new) {
                    (false, ..) => self.keep(field.type_index),
                    (true, [], None) => self.empty(field),
                    (true, ..) => self.edit(field.type_index, rest),
                })
            }
            AvroType::Array(items) => self.edit_items(*items, false, path),
            AvroType::Map(values) => self.edit_items(*values, true, path),
            _ if self.new.is_none() => self.keep(id),
            AvroType::Null => Err(format!("the parent of {name} is null")),
            _ => Err(format!("the schema has no field {}", quoted(name))),
        }
    }

    /// A record has all its fields, so one that is removed becomes null, or else its default.
    fn empty(&mut self, field: &AvroField) -> Result<(), String> {
        self.take(field.type_index)?;
        let default =
            || self.avro.encode_type_in(Dialect::Default, field.type_index, field.default.as_ref()?).ok();
        let bytes = self.avro.encode_type(field.type_index, "null").ok().or_else(default);
        self.out.extend(bytes.ok_or("the schema requires it, and has no default for it")?);
        Ok(())
    }

    fn edit_items(&mut self, id: TypeIndex, have_keys: bool, path: &[String]) -> Result<(), String> {
        let (name, rest) = (&path[0], &path[1..]);
        let index = name.parse::<i64>().ok().filter(|_| !have_keys);
        let outer = std::mem::take(&mut self.out);
        let (mut left, mut read, mut count, mut is_found) = (0, 0, 0, false);
        while or_mismatch(self.cursor.has_item(&mut left))? {
            let key = have_keys.then(|| or_mismatch(self.cursor.bytes(None))).transpose()?;
            let is_named = key == Some(name.as_bytes()) || index == Some(read);
            read += 1;
            is_found |= is_named;
            if is_named && rest.is_empty() && self.new.is_none() {
                self.take(id)?;
                continue;
            }
            count += 1;
            key.inspect(|key| put_bytes(&mut self.out, key));
            match is_named {
                true => self.edit(id, rest)?,
                false if have_keys || index.is_some() => self.keep(id)?,
                false => self.edit(id, path)?,
            }
        }
        match self.new.filter(|_| !is_found) {
            Some(new) if have_keys && rest.is_empty() => {
                count += 1;
                put_bytes(&mut self.out, name.as_bytes());
                self.out.extend(self.avro.encode_type(id, new)?);
            }
            Some(_) if have_keys || index.is_some() => {
                return Err(format!("there is no item {}", quoted(name)));
            }
            _ => {}
        }
        let items = std::mem::replace(&mut self.out, outer);
        if count > 0 {
            put_signed(&mut self.out, count);
        }
        self.out.extend(items.into_iter().chain([0]));
        Ok(())
    }
}
