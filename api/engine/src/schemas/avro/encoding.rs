//! From JSON to Avro's bytes. It takes what Weir shows, and Avro's own JSON encoding.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::scalars::{Dialect, encoded, expected, put_bytes};
use super::{Avro, BRANCH, Cursor, Field, Id, Meaning, Type};
use crate::json::{self, DEEPEST, text_in};
use crate::schemas::Framing;
use crate::schemas::varint::put_signed;
use crate::wording::{listed, quoted};

/// Each of a union's branches is tried in full, which in nested unions can double the work at every level.
const READINGS_OF_A_BYTE: usize = 256;
const LEAST_ALLOWANCE: usize = 1 << 20;

type Members<'a> = BTreeMap<String, &'a RawValue>;

struct Encoder<'a> {
    avro: &'a Avro,
    dialect: Dialect,
    out: Vec<u8>,
    allowance: usize,
    depth: usize,
    /// It has met something that only Avro's own JSON encoding has.
    has_met_avros_own: bool,
    /// Text for a decimal that may be meant as a number, and not as its bytes.
    doubtful_decimal: Option<String>,
}

impl Avro {
    /// The error starts with the path to what does not fit.
    pub(in crate::schemas) fn encode(&self, json: &str, framing: Framing) -> Result<Vec<u8>, String> {
        // Text for bytes means one thing in each dialect, so the whole of it decides which it is in.
        let bytes = match self.encode_in(Dialect::Avros, json) {
            Ok(Encoder { has_met_avros_own: true, doubtful_decimal: Some(text), .. }) => {
                return Err(format!(
                    "{} may be a number, or a decimal's bytes as Avro's own JSON has them. Write the number without quotes",
                    quoted(&text)
                ));
            }
            Ok(encoder) if encoder.has_met_avros_own => encoder.out,
            _ => self.encode_in(Dialect::Own, json)?.out,
        };
        Ok(if self.is_raw(framing) { Cursor(&bytes).bytes(None).unwrap_or_default().to_vec() } else { bytes })
    }

    /// By its full name, or by a short one that no other has.
    pub(super) fn branch_named(&self, branches: &[Id], name: &str) -> Option<usize> {
        let names = || branches.iter().map(|branch| self.names[*branch].as_str()).enumerate();
        let mut by_short_name = names().filter(|(_, full)| full.rsplit('.').next() == Some(name));
        let only = by_short_name.next().filter(|_| by_short_name.next().is_none());
        names().find(|(_, full)| *full == name).or(only).map(|(index, _)| index)
    }

    fn encode_in(&self, dialect: Dialect, json: &str) -> Result<Encoder<'_>, String> {
        let allowance = LEAST_ALLOWANCE + json.len() * READINGS_OF_A_BYTE;
        let mut encoder = Encoder {
            avro: self,
            dialect,
            out: Vec::new(),
            allowance,
            depth: 0,
            has_met_avros_own: false,
            doubtful_decimal: None,
        };
        match encoder.value(self.root, json.trim()) {
            _ if encoder.allowance == 0 => Err("the schema's unions give too many ways to read it".into()),
            written => written.map(|()| encoder),
        }
    }
}

impl Encoder<'_> {
    fn value(&mut self, id: Id, json: &str) -> Result<(), String> {
        self.allowance = self.allowance.saturating_sub(json.len() + 1);
        let of = &self.avro.types[id];
        let misfit = || format!("{} is not {}", quoted(json), expected(of));
        match of {
            _ if self.allowance == 0 => return Err(String::new()),
            Type::Union(branches) => return self.union(branches, json),
            Type::Record(fields) => return self.record(fields, members(json).ok_or_else(misfit)?),
            Type::Array(items) => {
                let given = json::items(json).ok_or_else(misfit)?;
                self.count(given.len());
                (0..)
                    .zip(given)
                    .try_for_each(|(index, item)| self.inner(&index.to_string(), *items, item.get()))?;
                self.out.push(0);
            }
            Type::Map(values) => {
                let given = members(json).ok_or_else(misfit)?;
                self.count(given.len());
                for (key, value) in given {
                    put_bytes(&mut self.out, key.as_bytes());
                    self.inner(&key, *values, value.get())?;
                }
                self.out.push(0);
            }
            _ => {
                self.out.extend(encoded(of, json, self.dialect).ok_or_else(misfit)?);
                // A slip in typing base64 or a number does not give such letters.
                let is_binary = |text: String| {
                    text.contains(|letter: char| {
                        !(' '..='~').contains(&letter) && !letter.is_ascii_whitespace()
                    })
                };
                self.has_met_avros_own |= self.dialect == Dialect::Avros
                    && matches!(of, Type::Bytes { .. })
                    && text_in(json).is_some_and(is_binary);
                if let (Dialect::Avros, Type::Bytes { meaning: Meaning::Decimal { .. }, .. }) =
                    (self.dialect, of)
                {
                    self.doubtful_decimal =
                        text_in(json).filter(|text| looks_typed(text)).or(self.doubtful_decimal.take());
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

    fn inner(&mut self, place: &str, id: Id, json: &str) -> Result<(), String> {
        if self.depth == DEEPEST {
            return Err(format!("it is nested more than {DEEPEST} deep"));
        }
        self.depth += 1;
        let written = self.value(id, json).map_err(|cause| format!("{place}: {cause}"));
        self.depth -= 1;
        written
    }

    fn record(&mut self, fields: &[Field], mut given: Members) -> Result<(), String> {
        let values = Vec::from_iter(fields.iter().map(|field| given.remove(&field.name)));
        if let Some(unknown) = given.keys().next() {
            return Err(format!("the schema has no field {}", quoted(unknown)));
        }
        fields.iter().zip(values).try_for_each(|(field, value)| match (value, &field.default) {
            (Some(value), _) => self.inner(&field.name, field.of, value.get()),
            (None, Some(default)) => {
                let dialect = std::mem::replace(&mut self.dialect, Dialect::Default);
                let written = self.inner(&field.name, field.of, default);
                self.dialect = dialect;
                written.map_err(|_| {
                    format!("{}: it is needed, since its default does not fit its type", field.name)
                })
            }
            (None, None) => Err(format!("{}: it is needed", field.name)),
        })
    }

    fn union(&mut self, branches: &[Id], json: &str) -> Result<(), String> {
        let given = members(json);
        let wrapped = given.as_ref().filter(|given| given.len() == 1).and_then(|given| {
            let (name, value) = given.first_key_value()?;
            Some((self.avro.branch_named(branches, name)?, value.get()))
        });
        let bare = match (self.dialect, given) {
            (Dialect::Avros, _) if json != "null" => Err(String::new()),
            (Dialect::Own, Some(given)) if given.contains_key(BRANCH) => {
                return self.named_branch(branches, given, json);
            }
            _ => self.bare_branch(branches, json),
        };
        match (bare, wrapped) {
            (Err(_), Some((index, value))) if self.dialect != Dialect::Default => {
                self.has_met_avros_own = true;
                put_signed(&mut self.out, index as i64);
                self.value(branches[index], value)
            }
            (bare, _) => bare,
        }
    }

    fn named_branch(&mut self, branches: &[Id], mut given: Members, json: &str) -> Result<(), String> {
        let name = given.remove(BRANCH).and_then(|name| text_in(name.get())).unwrap_or_default();
        let Some(index) = self.avro.branch_named(branches, &name) else {
            return self.bare_branch(branches, json);
        };
        put_signed(&mut self.out, index as i64);
        match (&self.avro.types[branches[index]], given.get("value")) {
            (Type::Record(fields), _) => self.record(fields, given),
            (_, Some(value)) if given.len() == 1 => self.inner("value", branches[index], value.get()),
            _ => Err(format!("beside the {BRANCH} {}, give only its value", quoted(&name))),
        }
    }

    /// On failure it has written nothing.
    fn bare_branch(&mut self, branches: &[Id], json: &str) -> Result<(), String> {
        let (avro, mut fitting, mut misfits) = (self.avro, Vec::new(), Vec::new());
        let scalar = (self.dialect != Dialect::Default && !json.starts_with(['{', '[']))
            .then(|| avro.scalar_branch(branches, json, self.dialect));
        fitting.extend(scalar.flatten());
        for (index, id) in branches.iter().enumerate() {
            let of = &avro.types[*id];
            let may_have_rivals = self.dialect == Dialect::Own && json.starts_with('{');
            if !fitting.is_empty() && !may_have_rivals {
                break;
            }
            let start = self.out.len();
            let (written, bytes) = (self.value(*id, json), self.out.split_off(start));
            match written {
                Ok(()) => fitting.push((index, bytes)),
                Err(cause) if !matches!(of, Type::Null) => {
                    misfits.push((of.is_object() == json.starts_with('{'), cause))
                }
                Err(_) => {}
            }
        }
        // Beside a map, a record is always shown with its type.
        if let Some(map) =
            fitting.iter().position(|(index, _)| matches!(avro.types[branches[*index]], Type::Map(_)))
        {
            fitting = vec![fitting.swap_remove(map)];
        }
        match &fitting[..] {
            [(index, bytes)] => {
                put_signed(&mut self.out, *index as i64);
                self.out.extend(bytes);
                Ok(())
            }
            [] => Err(match misfits.into_iter().max_by_key(|(is_likely, _)| *is_likely) {
                Some((_, cause)) => cause,
                None => format!("{} is not null", quoted(json)),
            }),
            [(first, _), ..] => Err(format!(
                "it fits {} alike. Say which, as in \"{BRANCH}\": \"{}\" among its fields",
                listed(fitting.iter().map(|(index, _)| &avro.names[branches[*index]])),
                avro.names[branches[*first]]
            )),
        }
    }
}

/// As people write an amount.
fn looks_typed(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    let is_of_an_amount = |letter: char| letter.is_ascii_digit() || ".,' +-$£¥\u{a0}".contains(letter);
    2 * digits > text.chars().count() || (digits > 0 && text.chars().all(is_of_an_amount))
}

fn members(json: &str) -> Option<Members<'_>> {
    json.starts_with('{').then(|| serde_json::from_str(json).ok())?
}
