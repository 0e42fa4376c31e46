//! Encodes JSON as Avro. It accepts the JSON that Weir shows, and Avro's standard JSON encoding.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use weir_base::wording::{listed, quoted};

use super::super::framing::Framing;
use super::super::varint::put_signed;
use super::scalars::{Dialect, encoded, expected, put_bytes};
use super::{Avro, AvroField, AvroType, BRANCH, BytesType, Cursor, TypeIndex};
use weir_json::{self as json, MAX_DEPTH, parse_string};

/// The work is limited, because every branch of a union is tried in full, and nested unions can double the
/// work at each level.
const BUDGET_PER_BYTE: usize = 256;
const MIN_BUDGET: usize = 1 << 20;

type Members<'a> = BTreeMap<String, &'a RawValue>;

struct Encoder<'a> {
    avro: &'a Avro,
    dialect: Dialect,
    out: Vec<u8>,
    budget: usize,
    depth: usize,
    /// The input has something that occurs only in Avro's standard JSON encoding.
    saw_avro_json: bool,
    /// A decimal's string that the user may have meant as a number, and not as the decimal's bytes.
    ambiguous_decimal: Option<String>,
}

impl Avro {
    /// The error starts with the path of the field that does not fit.
    pub(in crate::schemas) fn encode(&self, json: &str, framing: Framing) -> Result<Vec<u8>, String> {
        let bytes = self.encode_type(self.root, json)?;
        Ok(if self.is_raw(framing) { Cursor(&bytes).bytes(None).unwrap_or_default().to_vec() } else { bytes })
    }

    pub(super) fn encode_type(&self, id: TypeIndex, json: &str) -> Result<Vec<u8>, String> {
        // A string for bytes has a different meaning in each dialect, so one dialect is chosen for the whole
        // input.
        match self.encode_in(Dialect::AvroJson, id, json) {
            Ok(Encoder { saw_avro_json: true, ambiguous_decimal: Some(text), .. }) => Err(format!(
                "{} may be a number, or a decimal's bytes as Avro's own JSON has them. Write the number without quotes",
                quoted(&text)
            )),
            Ok(encoder) if encoder.saw_avro_json => Ok(encoder.out),
            _ => self.encode_type_in(Dialect::Weir, id, json),
        }
    }

    pub(super) fn encode_type_in(
        &self,
        dialect: Dialect,
        id: TypeIndex,
        json: &str,
    ) -> Result<Vec<u8>, String> {
        self.encode_in(dialect, id, json).map(|encoder| encoder.out)
    }

    /// Finds a branch by its full name, or by its short name if that is unique.
    pub(super) fn branch_named(&self, branches: &[TypeIndex], name: &str) -> Option<usize> {
        let names = || branches.iter().map(|branch| self.names[*branch].as_str()).enumerate();
        let mut by_short_name = names().filter(|(_, full)| full.rsplit('.').next() == Some(name));
        let only = by_short_name.next().filter(|_| by_short_name.next().is_none());
        names().find(|(_, full)| *full == name).or(only).map(|(index, _)| index)
    }

    fn encode_in(&self, dialect: Dialect, id: TypeIndex, json: &str) -> Result<Encoder<'_>, String> {
        let budget = MIN_BUDGET + json.len() * BUDGET_PER_BYTE;
        let mut encoder = Encoder {
            avro: self,
            dialect,
            out: Vec::new(),
            budget,
            depth: 0,
            saw_avro_json: false,
            ambiguous_decimal: None,
        };
        match encoder.value(id, json.trim()) {
            _ if encoder.budget == 0 => Err("the schema's unions give too many ways to read it".into()),
            written => written.map(|()| encoder),
        }
    }
}

impl Encoder<'_> {
    fn value(&mut self, id: TypeIndex, json: &str) -> Result<(), String> {
        self.budget = self.budget.saturating_sub(json.len() + 1);
        let avro_type = &self.avro.types[id];
        let mismatch = || format!("{} is not {}", quoted(json), expected(avro_type));
        match avro_type {
            _ if self.budget == 0 => return Err(String::new()),
            AvroType::Union(branches) => return self.union(branches, json),
            AvroType::Record(fields) => return self.record(fields, members(json).ok_or_else(mismatch)?),
            AvroType::Array(items) => {
                let given = json::items(json).ok_or_else(mismatch)?;
                self.count(given.len());
                (0..)
                    .zip(given)
                    .try_for_each(|(index, item)| self.inner(&index.to_string(), *items, item.get()))?;
                self.out.push(0);
            }
            AvroType::Map(values) => {
                let given = members(json).ok_or_else(mismatch)?;
                self.count(given.len());
                for (key, value) in given {
                    put_bytes(&mut self.out, key.as_bytes());
                    self.inner(&key, *values, value.get())?;
                }
                self.out.push(0);
            }
            _ => {
                self.out.extend(encoded(avro_type, json, self.dialect).ok_or_else(mismatch)?);
                // A typo in base64 or in a number would not produce such characters.
                let is_binary = |text: String| {
                    text.contains(|ch: char| !(' '..='~').contains(&ch) && !ch.is_ascii_whitespace())
                };
                self.saw_avro_json |= self.dialect == Dialect::AvroJson
                    && matches!(avro_type, AvroType::Bytes { .. })
                    && parse_string(json).is_some_and(is_binary);
                if let (Dialect::AvroJson, AvroType::Bytes { bytes_type: BytesType::Decimal { .. }, .. }) =
                    (self.dialect, avro_type)
                {
                    self.ambiguous_decimal = parse_string(json)
                        .filter(|text| looks_like_amount(text))
                        .or(self.ambiguous_decimal.take());
                }
            }
        }
        Ok(())
    }

    fn count(&mut self, items: usize) {
        if items > 0 {
            put_signed(&mut self.out, items as i64);
        }
    }

    fn inner(&mut self, place: &str, id: TypeIndex, json: &str) -> Result<(), String> {
        if self.depth == MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} levels deep"));
        }
        self.depth += 1;
        let written = self.value(id, json).map_err(|cause| format!("{place}: {cause}"));
        self.depth -= 1;
        written
    }

    fn record(&mut self, fields: &[AvroField], mut given: Members) -> Result<(), String> {
        let values = Vec::from_iter(fields.iter().map(|field| given.remove(&field.name)));
        if let Some(unknown) = given.keys().next() {
            return Err(format!("the schema has no field {}", quoted(unknown)));
        }
        fields.iter().zip(values).try_for_each(|(field, value)| match (value, &field.default) {
            (Some(value), _) => self.inner(&field.name, field.type_index, value.get()),
            (None, Some(default)) => {
                let dialect = std::mem::replace(&mut self.dialect, Dialect::Default);
                let written = self.inner(&field.name, field.type_index, default);
                self.dialect = dialect;
                written.map_err(|_| {
                    format!("{}: it is required, since its default does not fit its type", field.name)
                })
            }
            (None, None) => Err(format!("{}: it is required", field.name)),
        })
    }

    fn union(&mut self, branches: &[TypeIndex], json: &str) -> Result<(), String> {
        let given = members(json);
        let wrapped = given.as_ref().filter(|given| given.len() == 1).and_then(|given| {
            let (name, value) = given.first_key_value()?;
            Some((self.avro.branch_named(branches, name)?, value.get()))
        });
        let bare = match (self.dialect, given) {
            (Dialect::AvroJson, _) if json != "null" => Err(String::new()),
            (Dialect::Weir, Some(given)) if given.contains_key(BRANCH) => {
                return self.named_branch(branches, given, json);
            }
            _ => self.bare_branch(branches, json),
        };
        match (bare, wrapped) {
            (Err(_), Some((index, value))) if self.dialect != Dialect::Default => {
                self.saw_avro_json = true;
                put_signed(&mut self.out, index as i64);
                self.value(branches[index], value)
            }
            (bare, _) => bare,
        }
    }

    fn named_branch(&mut self, branches: &[TypeIndex], mut given: Members, json: &str) -> Result<(), String> {
        let name = given.remove(BRANCH).and_then(|name| parse_string(name.get())).unwrap_or_default();
        let Some(index) = self.avro.branch_named(branches, &name) else {
            return self.bare_branch(branches, json);
        };
        put_signed(&mut self.out, index as i64);
        match (&self.avro.types[branches[index]], given.get("value")) {
            (AvroType::Record(fields), _) => self.record(fields, given),
            (_, Some(value)) if given.len() == 1 => self.inner("value", branches[index], value.get()),
            _ => Err(format!("beside the {BRANCH} {}, give only its value", quoted(&name))),
        }
    }

    /// Encodes a value that does not name its branch. It writes nothing if it fails.
    fn bare_branch(&mut self, branches: &[TypeIndex], json: &str) -> Result<(), String> {
        let avro = self.avro;
        let mut candidates = Vec::new();
        let mut mismatches = Vec::new();
        let scalar = (self.dialect != Dialect::Default && !json.starts_with(['{', '[']))
            .then(|| avro.scalar_branch(branches, json, self.dialect));
        candidates.extend(scalar.flatten());
        for (index, id) in branches.iter().enumerate() {
            let avro_type = &avro.types[*id];
            let may_be_ambiguous = self.dialect == Dialect::Weir && json.starts_with('{');
            if !candidates.is_empty() && !may_be_ambiguous {
                break;
            }
            let start = self.out.len();
            let written = self.value(*id, json);
            let bytes = self.out.split_off(start);
            match written {
                Ok(()) => candidates.push((index, bytes)),
                Err(cause) if !matches!(avro_type, AvroType::Null) => {
                    mismatches.push((avro_type.is_object() == json.starts_with('{'), cause))
                }
                Err(_) => {}
            }
        }
        // In a union with a map, a record is always shown with its `@type`, so an object without one is the
        // map.
        if let Some(map) =
            candidates.iter().position(|(index, _)| matches!(avro.types[branches[*index]], AvroType::Map(_)))
        {
            candidates = vec![candidates.swap_remove(map)];
        }
        match &candidates[..] {
            [(index, bytes)] => {
                put_signed(&mut self.out, *index as i64);
                self.out.extend(bytes);
                Ok(())
            }
            [] => Err(match mismatches.into_iter().max_by_key(|(is_likely, _)| *is_likely) {
                Some((_, cause)) => cause,
                None => format!("{} is not null", quoted(json)),
            }),
            [(first, _), ..] => Err(format!(
                "it fits {} equally well. Say which one you mean, as in \"{BRANCH}\": \"{}\" among its \
                 fields",
                listed(candidates.iter().map(|(index, _)| &avro.names[branches[*index]])),
                avro.names[branches[*first]]
            )),
        }
    }
}

/// Whether the text looks like an amount that a person typed.
fn looks_like_amount(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    let is_amount_char = |ch: char| ch.is_ascii_digit() || ".,' +-$£¥\u{a0}".contains(ch);
    2 * digits > text.chars().count() || (digits > 0 && text.chars().all(is_amount_char))
}

fn members(json: &str) -> Option<Members<'_>> {
    json.starts_with('{').then(|| serde_json::from_str(json).ok())?
}
