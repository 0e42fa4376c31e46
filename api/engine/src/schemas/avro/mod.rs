//! Avro as JSON. A union is its value, with an `@type` where the value alone would not tell its branch. Decimals, dates
//! and times are written as such.

mod clocks;
mod decoding;
mod encoding;
mod parsing;
mod picking;
mod scalars;
#[cfg(test)]
mod tests;

use clocks::Clock;

use super::Framing;
use super::vocabulary::{BASE64, TIMES, UUIDS, Vocabulary};

/// Names the branch of a union.
const BRANCH: &str = "@type";
const DURATION_UNITS: [&str; 3] = ["months", "days", "millis"];

/// A place among a schema's types.
type Id = usize;

pub(crate) struct Avro {
    types: Vec<Type>,
    /// The full name of each, or else its kind, as Avro's own JSON names a branch.
    names: Vec<String>,
    root: Id,
}

enum Type {
    Null,
    Boolean,
    Integer {
        is_long: bool,
        clock: Option<Clock>,
    },
    Float,
    Double,
    String,
    /// With a size it is a fixed.
    Bytes {
        size: Option<usize>,
        meaning: Meaning,
    },
    Enum(Vec<String>),
    Array(Id),
    Map(Id),
    Union(Vec<Id>),
    Record(Vec<Field>),
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Plain,
    Decimal { precision: u64, scale: i64 },
    BigDecimal,
    Uuid,
    Duration,
}

struct Field {
    name: String,
    of: Id,
    /// As JSON. Only writing looks at it.
    default: Option<String>,
}

impl Avro {
    pub(super) fn vocabulary(&self) -> Vocabulary {
        let mut vocabulary = Vocabulary::new();
        for of in &self.types {
            match of {
                Type::Integer { clock: Some(_), .. } => vocabulary.add_alphabet(TIMES),
                Type::Bytes { meaning: Meaning::Plain, .. } => vocabulary.add_alphabet(BASE64),
                Type::Bytes { meaning: Meaning::Uuid, .. } => vocabulary.add_alphabet(UUIDS),
                Type::Bytes { meaning: Meaning::Duration, .. } => {
                    DURATION_UNITS.iter().for_each(|unit| vocabulary.add_word(unit))
                }
                Type::Map(_) => vocabulary.add_word("map"),
                Type::Enum(symbols) => symbols.iter().for_each(|symbol| vocabulary.add_word(symbol)),
                Type::Record(fields) => fields.iter().for_each(|field| vocabulary.add_word(&field.name)),
                Type::Union(branches) if self.has_rivals(branches) => {
                    branches.iter().for_each(|branch| vocabulary.add_word(&self.names[*branch]))
                }
                _ => {}
            }
        }
        vocabulary
    }

    /// Confluent's serializers write a schema that is only bytes without their length.
    fn is_raw(&self, framing: Framing) -> bool {
        matches!(framing, Framing::Prefix | Framing::Header(_))
            && matches!(self.types[self.root], Type::Bytes { size: None, .. })
    }

    /// More than one of them is not null.
    fn has_rivals(&self, branches: &[Id]) -> bool {
        branches.iter().filter(|branch| !matches!(self.types[**branch], Type::Null)).nth(1).is_some()
    }

    /// More than one of them is shown as an object.
    fn has_rival_objects(&self, branches: &[Id]) -> bool {
        branches.iter().filter(|branch| self.types[**branch].is_object()).nth(1).is_some()
    }
}

impl Type {
    fn is_object(&self) -> bool {
        matches!(self, Self::Record(_) | Self::Map(_) | Self::Bytes { meaning: Meaning::Duration, .. })
    }

    fn is_scalar(&self) -> bool {
        !matches!(self, Self::Record(_) | Self::Map(_) | Self::Array(_) | Self::Union(_))
    }
}

/// The bytes that are still to be read. Each method gives None where they run out.
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    fn long(&mut self) -> Option<i64> {
        super::varint::take_signed(&mut self.0)
    }

    fn integer(&mut self, is_long: bool) -> Option<i64> {
        self.long().filter(|number| is_long || i32::try_from(*number).is_ok())
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    #[inline]
    fn bytes(&mut self, size: Option<usize>) -> Option<&'a [u8]> {
        let length = size.or_else(|| self.long()?.try_into().ok())?;
        self.0.split_off(..length)
    }

    #[inline]
    fn one_of<'t, T>(&mut self, choices: &'t [T]) -> Option<&'t T> {
        choices.get(usize::try_from(self.long()?).ok()?)
    }

    /// Whether an array or a map has another item. `left` counts those of its current block, from 0.
    #[inline]
    fn has_item(&mut self, left: &mut u64) -> Option<bool> {
        if *left == 0 {
            let count = self.long()?;
            // A negative count is followed by the block's size.
            if count < 0 {
                self.long()?;
            }
            *left = count.unsigned_abs();
        }
        Some(left.checked_sub(1).map(|rest| *left = rest).is_some())
    }
}
