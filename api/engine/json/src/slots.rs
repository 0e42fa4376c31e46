//! Extracts a few fields from a record in one pass, borrowing their text and skipping the rest.

use std::borrow::Cow;

use crate::skimmer::{Skimmer, unescaped};
use crate::writer::{JsonWriter, StringMode};

#[derive(Debug, Clone, PartialEq)]
pub enum FieldValue<'a> {
    Absent,
    Null,
    Bool(bool),
    Int(i64),
    /// An integer above `i64::MAX`, which only the CEL interpreter compares exactly.
    LargeUInt,
    Double(f64),
    /// A number as JSON has it. Only an exact extraction gives it.
    Digits(String),
    Text(Cow<'a, str>),
    /// Holds the list's length.
    List(i64),
    Object,
}

/// A tree of the fields to extract, in which each field has a numbered slot. Each entry lists the names and
/// slots of that field's children. Slot 0 is the whole record.
pub struct FieldSlots(Vec<Vec<(String, usize)>>);

/// The slots' values for one record. A method returns None if it cannot be sure of what it finds.
pub struct Extraction<'s, 'a> {
    slots: &'s FieldSlots,
    pub found: Vec<FieldValue<'a>>,
    /// No digit of a decimal may be lost, and the record must be followed to its end.
    pub is_exact: bool,
}

impl Default for FieldSlots {
    #[inline]
    fn default() -> Self {
        Self(vec![Vec::new()])
    }
}

impl FieldSlots {
    #[inline]
    pub fn slot(&mut self, path: &[&str]) -> usize {
        path.iter().fold(0, |outer, name| {
            self.child(outer, name.as_bytes()).unwrap_or_else(|| {
                let inner = self.0.len();
                self.0[outer].push(((*name).to_owned(), inner));
                self.0.push(Vec::new());
                inner
            })
        })
    }

    #[inline]
    pub fn extraction<'a>(&self) -> Extraction<'_, 'a> {
        Extraction { slots: self, found: vec![FieldValue::Absent; self.0.len()], is_exact: false }
    }

    #[inline]
    fn child(&self, outer: usize, name: &[u8]) -> Option<usize> {
        self.0[outer].iter().find(|(known, _)| known.as_bytes() == name).map(|(_, inner)| *inner)
    }
}

impl<'a> FieldValue<'a> {
    #[inline]
    pub fn of_double(number: f64) -> Option<Self> {
        number.is_finite().then_some(Self::Double(number))
    }

    #[inline]
    pub fn of_string(bytes: &'a [u8]) -> Self {
        Self::Text(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed))
    }

    #[inline]
    fn of_scalar(json: &'a [u8]) -> Option<Self> {
        Some(match json {
            [b'"', ..] => Self::Text(unescaped(json)?),
            b"null" => Self::Null,
            b"true" | b"false" => Self::Bool(json == b"true"),
            _ => {
                let number = str::from_utf8(json).ok()?;
                match number.parse() {
                    Ok(whole) if json != b"-0" => Self::Int(whole),
                    _ if number.parse::<u64>().is_ok() => Self::LargeUInt,
                    _ => Self::of_double(number.parse().ok()?)?,
                }
            }
        })
    }

    #[inline]
    fn owned(self) -> FieldValue<'static> {
        match self {
            Self::Absent => FieldValue::Absent,
            Self::Null => FieldValue::Null,
            Self::Bool(boolean) => FieldValue::Bool(boolean),
            Self::Int(number) => FieldValue::Int(number),
            Self::LargeUInt => FieldValue::LargeUInt,
            Self::Double(number) => FieldValue::Double(number),
            Self::Digits(digits) => FieldValue::Digits(digits),
            Self::Text(text) => FieldValue::Text(text.into_owned().into()),
            Self::List(length) => FieldValue::List(length),
            Self::Object => FieldValue::Object,
        }
    }
}

impl<'s, 'a> Extraction<'s, 'a> {
    /// The names and slots of the fields to extract from the object in this slot.
    #[inline]
    pub fn children(&self, slot: usize) -> &'s [(String, usize)] {
        &self.slots.0[slot]
    }

    #[inline]
    pub fn child(&self, slot: usize, name: &str) -> Option<usize> {
        self.slots.child(slot, name.as_bytes())
    }

    /// Returns None if the slot is already filled, which means that the record repeats the field.
    #[inline]
    pub fn put(&mut self, slot: usize, value: FieldValue<'a>) -> Option<()> {
        matches!(std::mem::replace(&mut self.found[slot], value), FieldValue::Absent).then_some(())
    }

    #[inline]
    pub fn extract_json(&mut self, slot: usize, skimmer: &mut Skimmer<'a>) -> Option<()> {
        let value = match skimmer.peek()? {
            b'{' if self.children(slot).is_empty() => skimmer.value().map(|_| FieldValue::Object)?,
            b'{' => {
                skimmer.object(|skimmer, name| {
                    let inner = match name.contains(&b'\\') {
                        true => self.child(slot, &unescaped(name)?),
                        false => self.slots.child(slot, &name[1..name.len() - 1]),
                    };
                    match inner {
                        Some(inner) => self.extract_json(inner, skimmer),
                        None => skimmer.value().map(drop),
                    }
                })?;
                FieldValue::Object
            }
            b'[' => {
                let mut length = 0;
                skimmer.list(|skimmer| skimmer.value().map(|_| length += 1))?;
                FieldValue::List(length)
            }
            b'-' | b'0'..=b'9' if self.is_exact => {
                FieldValue::Digits(str::from_utf8(skimmer.value()?).ok()?.into())
            }
            _ => FieldValue::of_scalar(skimmer.value()?)?,
        };
        self.put(slot, value)
    }

    /// The slow path for rare types: writes the value as JSON, and extracts from that.
    #[inline]
    pub fn extract_via_json(
        &mut self,
        slot: usize,
        write: impl FnOnce(&mut JsonWriter) -> Result<(), String>,
    ) -> Option<()> {
        let mut json = JsonWriter::new(0, StringMode::Written);
        write(&mut json).ok()?;
        let json = json.finish().ok()?;
        let mut scratch = Extraction { is_exact: self.is_exact, ..self.slots.extraction() };
        scratch.extract_json(slot, &mut Skimmer::new(json.as_bytes()))?;
        let mut found =
            scratch.found.into_iter().enumerate().filter(|(_, found)| !matches!(found, FieldValue::Absent));
        found.try_for_each(|(slot, found)| self.put(slot, found.owned()))
    }
}
