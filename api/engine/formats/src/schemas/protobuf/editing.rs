//! Sets or removes one field of a Protobuf message. All others keep their bytes, unknown ones included.

use weir_base::wording::quoted;

use super::super::framing::Datum;
use super::super::or_mismatch;
use super::wire::{WireValue, take_field};
use super::{FieldShape, MessageId, ProtoField, Protobuf};

/// A field as it is on the wire: its number, its value, and all its bytes.
type Occurrence<'a> = (u32, WireValue<'a>, &'a [u8]);

impl Protobuf {
    /// Without `new` the field is removed.
    pub(in crate::schemas) fn edit(
        &self,
        datum: Datum,
        path: &[String],
        new: Option<&str>,
    ) -> Result<Vec<u8>, String> {
        let (id, message) = or_mismatch(self.message_of(datum))?;
        let indexes = &datum.bytes[..datum.bytes.len() - message.len()];
        Ok([indexes, &self.edit_message(id, message, path, new)?].concat())
    }

    fn edit_message(
        &self,
        id: MessageId,
        bytes: &[u8],
        path: &[String],
        new: Option<&str>,
    ) -> Result<Vec<u8>, String> {
        let Some((name, rest)) = path.split_first() else {
            return self.encode_message(id, new.unwrap_or("{}").trim());
        };
        let message = &self.messages[id];
        if message.well_known.is_some() {
            return Err(format!("a {} can only be set as a whole", message.name));
        }
        let Some(field) = message.fields.iter().find(|field| field.name == *name || field.json_name == *name)
        else {
            return new
                .map_or(Ok(bytes.to_vec()), |_| Err(format!("the schema has no field {}", quoted(name))));
        };
        let all = occurrences(bytes)?;
        let own = Vec::from_iter(all.iter().copied().filter(|(number, ..)| *number == field.number));
        let replacement = self.edit_field(field, &own, rest, new)?;
        let is_set = !replacement.is_empty();
        let is_rival = |number: u32| {
            let is_it = |other: &ProtoField| other.number == number && other.oneof == field.oneof;
            field.oneof.is_some() && new.is_some() && is_set && message.fields.iter().any(is_it)
        };
        let mut replacement = Some(replacement);
        let mut out = Vec::new();
        for (number, _, whole) in all {
            match number == field.number {
                true => out.extend(replacement.take().unwrap_or_default()),
                false if is_rival(number) => {}
                false => out.extend(whole),
            }
        }
        out.extend(replacement.unwrap_or_default());
        Ok(out)
    }

    /// Returns the bytes that replace all occurrences of the field.
    fn edit_field(
        &self,
        field: &ProtoField,
        own: &[Occurrence],
        path: &[String],
        new: Option<&str>,
    ) -> Result<Vec<u8>, String> {
        let mut out = Vec::new();
        let put = |message: &[u8], out: &mut Vec<u8>| match field.is_group {
            true => WireValue::Group(message).put_field(field.number, out),
            false => WireValue::Bytes(message).put_field(field.number, out),
        };
        match (path.split_first(), field.message, field.shape, new.map(str::trim)) {
            (None, _, FieldShape::Required, None | Some("null")) => {
                return Err("the schema requires it".into());
            }
            (None, .., None | Some("null")) => {}
            (None, .., Some(json)) => self.encode_field(field, json, &mut out)?,
            (Some(_), None, ..) => {
                return Err(format!("{} can only be set or removed as a whole", field.name));
            }
            (Some((key, rest)), Some(entry), FieldShape::Map, _) => {
                let wanted = self.entry_key(entry, key)?;
                let mut entry_bytes = None;
                for (_, value, whole) in own {
                    let found = occurrences(value.bytes())?.into_iter().rfind(|(number, ..)| *number == 1);
                    let default = WireValue::default_of(&self.messages[entry].fields[0].kind);
                    match found.filter(|(_, key, _)| *key != default).map_or(&[][..], |(.., whole)| whole)
                        == wanted
                    {
                        true => entry_bytes = Some(value.bytes().to_vec()),
                        false => out.extend(*whole),
                    }
                }
                if new.is_some() || (entry_bytes.is_some() && !rest.is_empty()) {
                    let path = [&["value".to_owned()], rest].concat();
                    put(&self.edit_message(entry, &entry_bytes.unwrap_or(wanted), &path, new)?, &mut out);
                }
            }
            (Some((name, rest)), Some(inner), FieldShape::List { .. }, _) => {
                let index = name.parse::<usize>().ok();
                if new.is_some() && index.is_some_and(|index| index >= own.len()) {
                    return Err(format!("the list has no item {name}"));
                }
                for (nth, (_, value, whole)) in own.iter().enumerate() {
                    match index {
                        None => put(&self.edit_message(inner, value.bytes(), path, new)?, &mut out),
                        Some(index) if index != nth => out.extend(*whole),
                        Some(_) if rest.is_empty() && new.is_none() => {}
                        Some(_) => put(&self.edit_message(inner, value.bytes(), rest, new)?, &mut out),
                    }
                }
            }
            (Some(_), Some(_), _, None) if own.is_empty() => {}
            (Some(_), Some(inner), ..) => {
                // A message that occurs several times is their concatenation.
                let merged = Vec::from_iter(own.iter().flat_map(|(_, value, _)| value.bytes()).copied());
                put(&self.edit_message(inner, &merged, path, new)?, &mut out);
            }
        }
        Ok(out)
    }

    /// The key field of a map's entry, which is left out where it has its default value.
    fn entry_key(&self, entry: MessageId, name: &str) -> Result<Vec<u8>, String> {
        let key = or_mismatch(self.messages[entry].fields.first())?;
        let is_text = key.kind == prost_reflect::Kind::String;
        let json = if is_text { serde_json::Value::from(name).to_string() } else { name.to_owned() };
        let mut bytes = Vec::new();
        self.with_wire(key, &json, |wire| {
            if wire != WireValue::default_of(&key.kind) {
                wire.put_field(key.number, &mut bytes)
            }
        })?;
        Ok(bytes)
    }
}

fn occurrences(mut rest: &[u8]) -> Result<Vec<Occurrence<'_>>, String> {
    let mut all = Vec::new();
    while !rest.is_empty() {
        let before = rest;
        let (number, value) = or_mismatch(take_field(&mut rest))?;
        all.push((number, value, &before[..before.len() - rest.len()]));
    }
    Ok(all)
}
