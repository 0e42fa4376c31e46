//! Picks a few fields out of a JSON text in one pass, borrowing their text and skipping the rest.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::projection::Name;

#[derive(Clone, PartialEq)]
pub(super) enum Found<'a> {
    Absent,
    Null,
    Bool(bool),
    Whole(i64),
    /// A whole number beyond `i64`.
    Huge,
    Fraction(f64),
    Text(Cow<'a, str>),
    /// With its length.
    List(i64),
    Object,
}

/// For each slot, the names and slots of the fields in it. The first is the whole text.
pub(super) struct Slots(Vec<Vec<(String, usize)>>);

impl Default for Slots {
    fn default() -> Self {
        Self(vec![Vec::new()])
    }
}

impl Slots {
    pub fn slot(&mut self, path: &[&str]) -> usize {
        path.iter().fold(0, |outer, name| {
            self.inside(outer, name).unwrap_or_else(|| {
                let inner = self.0.len();
                self.0[outer].push(((*name).to_owned(), inner));
                self.0.push(Vec::new());
                inner
            })
        })
    }

    fn inside(&self, outer: usize, name: &str) -> Option<usize> {
        self.0[outer].iter().find(|(known, _)| known == name).map(|(_, inner)| *inner)
    }

    /// None if it is not JSON, or repeats a wanted field.
    pub fn fill<'a>(&self, json: &'a str) -> Option<Vec<Found<'a>>> {
        let (mut found, mut parser) =
            (vec![Found::Absent; self.0.len()], serde_json::Deserializer::from_str(json));
        Filler { slots: self, slot: 0, found: &mut found }
            .deserialize(&mut parser)
            .and_then(|()| parser.end())
            .ok()?;
        Some(found)
    }
}

struct Filler<'s, 'de> {
    slots: &'s Slots,
    slot: usize,
    found: &'s mut [Found<'de>],
}

impl<'de> Filler<'_, 'de> {
    fn put<E: serde::de::Error>(&mut self, value: Found<'de>) -> Result<(), E> {
        match std::mem::replace(&mut self.found[self.slot], value) {
            Found::Absent => Ok(()),
            _ => Err(E::custom("repeated")),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Filler<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Filler<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: serde::de::Error>(mut self) -> Result<(), E> {
        self.put(Found::Null)
    }

    fn visit_bool<E: serde::de::Error>(mut self, truth: bool) -> Result<(), E> {
        self.put(Found::Bool(truth))
    }

    fn visit_i64<E: serde::de::Error>(mut self, number: i64) -> Result<(), E> {
        self.put(Found::Whole(number))
    }

    fn visit_u64<E: serde::de::Error>(mut self, number: u64) -> Result<(), E> {
        self.put(number.try_into().map_or(Found::Huge, Found::Whole))
    }

    fn visit_f64<E: serde::de::Error>(mut self, number: f64) -> Result<(), E> {
        self.put(Found::Fraction(number))
    }

    fn visit_borrowed_str<E: serde::de::Error>(mut self, text: &'de str) -> Result<(), E> {
        self.put(Found::Text(text.into()))
    }

    fn visit_str<E: serde::de::Error>(mut self, text: &str) -> Result<(), E> {
        self.put(Found::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let mut length = 0;
        while items.next_element::<IgnoredAny>()?.is_some() {
            length += 1;
        }
        self.put(Found::List(length))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<(), A::Error> {
        self.put(Found::Object)?;
        while let Some(Name(name)) = fields.next_key()? {
            match self.slots.inside(self.slot, &name) {
                Some(slot) => {
                    fields.next_value_seed(Filler { slots: self.slots, slot, found: self.found })?
                }
                None => drop(fields.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}
