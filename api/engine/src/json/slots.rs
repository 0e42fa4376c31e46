//! Picks a few fields out of a record in one pass, borrowing their text and skipping the rest.

use std::borrow::Cow;

use super::{Json, Skimmer, Strings, unescaped};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Found<'a> {
    Absent,
    Null,
    Bool(bool),
    Whole(i64),
    /// A number that only the interpreter compares exactly.
    Huge,
    Fraction(f64),
    Text(Cow<'a, str>),
    /// With its length.
    List(i64),
    Object,
}

/// For each slot, the names and slots of the fields in it. The first is the whole record.
pub(crate) struct Slots(Vec<Vec<(String, usize)>>);

/// Slots that are being filled. A method gives None where it can't be sure of what it finds.
pub(crate) struct Picking<'s, 'a> {
    slots: &'s Slots,
    pub found: Vec<Found<'a>>,
}

impl Default for Slots {
    fn default() -> Self {
        Self(vec![Vec::new()])
    }
}

impl Slots {
    pub fn slot(&mut self, path: &[&str]) -> usize {
        path.iter().fold(0, |outer, name| {
            self.named(outer, name.as_bytes()).unwrap_or_else(|| {
                let inner = self.0.len();
                self.0[outer].push(((*name).to_owned(), inner));
                self.0.push(Vec::new());
                inner
            })
        })
    }

    pub fn picking<'a>(&self) -> Picking<'_, 'a> {
        Picking { slots: self, found: vec![Found::Absent; self.0.len()] }
    }

    #[inline]
    fn named(&self, outer: usize, name: &[u8]) -> Option<usize> {
        self.0[outer].iter().find(|(known, _)| known.as_bytes() == name).map(|(_, inner)| *inner)
    }
}

impl<'a> Found<'a> {
    pub fn of_double(number: f64) -> Option<Self> {
        number.is_finite().then_some(Self::Fraction(number))
    }

    pub fn of_string(bytes: &'a [u8]) -> Self {
        Self::Text(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed))
    }

    fn of_scalar(json: &'a [u8]) -> Option<Self> {
        Some(match json {
            [b'"', ..] => Self::Text(unescaped(json)?),
            b"null" => Self::Null,
            b"true" | b"false" => Self::Bool(json == b"true"),
            _ => {
                let number = str::from_utf8(json).ok()?;
                match number.parse() {
                    Ok(whole) if json != b"-0" => Self::Whole(whole),
                    _ if number.parse::<u64>().is_ok() => Self::Huge,
                    _ => Self::of_double(number.parse().ok()?)?,
                }
            }
        })
    }

    fn owned(self) -> Found<'static> {
        match self {
            Self::Absent => Found::Absent,
            Self::Null => Found::Null,
            Self::Bool(truth) => Found::Bool(truth),
            Self::Whole(number) => Found::Whole(number),
            Self::Huge => Found::Huge,
            Self::Fraction(number) => Found::Fraction(number),
            Self::Text(text) => Found::Text(text.into_owned().into()),
            Self::List(length) => Found::List(length),
            Self::Object => Found::Object,
        }
    }
}

impl<'s, 'a> Picking<'s, 'a> {
    /// The fields that are wanted of a slot, each with its own.
    pub fn inside(&self, slot: usize) -> &'s [(String, usize)] {
        &self.slots.0[slot]
    }

    pub fn named(&self, slot: usize, name: &str) -> Option<usize> {
        self.slots.named(slot, name.as_bytes())
    }

    /// None if the field is repeated.
    pub fn put(&mut self, slot: usize, value: Found<'a>) -> Option<()> {
        matches!(std::mem::replace(&mut self.found[slot], value), Found::Absent).then_some(())
    }

    pub fn pick_json(&mut self, slot: usize, skimmer: &mut Skimmer<'a>) -> Option<()> {
        let value = match skimmer.peek()? {
            b'{' if self.inside(slot).is_empty() => skimmer.value().map(|_| Found::Object)?,
            b'{' => {
                skimmer.object(|skimmer, name| {
                    let inner = match name.contains(&b'\\') {
                        true => self.named(slot, &unescaped(name)?),
                        false => self.slots.named(slot, &name[1..name.len() - 1]),
                    };
                    match inner {
                        Some(inner) => self.pick_json(inner, skimmer),
                        None => skimmer.value().map(drop),
                    }
                })?;
                Found::Object
            }
            b'[' => {
                let mut length = 0;
                skimmer.list(|skimmer| skimmer.value().map(|_| length += 1))?;
                Found::List(length)
            }
            _ => Found::of_scalar(skimmer.value()?)?,
        };
        self.put(slot, value)
    }

    /// For a part of a record that is rare enough to be written as JSON first.
    pub fn pick_written(
        &mut self,
        slot: usize,
        write: impl FnOnce(&mut Json) -> Result<(), String>,
    ) -> Option<()> {
        let mut json = Json::new(0, Strings::Written);
        write(&mut json).ok()?;
        let json = json.finish().ok()?;
        let mut aside = self.slots.picking();
        aside.pick_json(slot, &mut Skimmer::new(json.as_bytes()))?;
        let mut found =
            aside.found.into_iter().enumerate().filter(|(_, found)| !matches!(found, Found::Absent));
        found.try_for_each(|(slot, found)| self.put(slot, found.owned()))
    }
}
