//! Converts between Avro and JSON. A union is shown as its value, with an `@type` if the value alone does not
//! identify the branch. Decimals, dates and times are shown in readable form.

mod decoding;
mod differences;
mod editing;
mod encoding;
#[cfg(test)]
mod evolution_tests;
mod extraction;
mod parsing;
mod resolution;
mod scalars;
mod strictness;
mod template;
#[cfg(test)]
mod tests;
mod time_types;
mod trial;

use self::time_types::TimeType;
use super::framing::Framing;
use super::varint;
use super::vocabulary::{BASE64, TIMES, UUIDS, Vocabulary};

/// The JSON field that names the branch of a union.
const BRANCH: &str = "@type";
const DURATION_UNITS: [&str; 3] = ["months", "days", "millis"];

/// An index into a schema's types.
type TypeIndex = usize;

pub(crate) struct Avro {
    types: Vec<AvroType>,
    /// Each type's full name, or its kind if it is unnamed. Avro's JSON encoding names branches this way.
    names: Vec<String>,
    notes: Vec<TypeNotes>,
    root: TypeIndex,
}

/// What a schema says of a type that only matters beside another schema.
#[derive(Default)]
struct TypeNotes {
    /// They are full names.
    aliases: Vec<String>,
    doc: Option<String>,
    /// As it is written, and for a decimal with its precision and scale.
    logical_type: Option<String>,
    /// What an enum reads in place of a symbol that it lacks.
    default_symbol: Option<String>,
}

enum AvroType {
    Null,
    Boolean,
    Integer {
        is_long: bool,
        time_type: Option<TimeType>,
    },
    Float,
    Double,
    String,
    /// Avro's `fixed` if it has a size, and otherwise `bytes`.
    Bytes {
        size: Option<usize>,
        bytes_type: BytesType,
    },
    Enum(Vec<String>),
    Array(TypeIndex),
    Map(TypeIndex),
    Union(Vec<TypeIndex>),
    Record(Vec<AvroField>),
}

#[derive(Clone, Copy, PartialEq)]
enum BytesType {
    Plain,
    Decimal { precision: u64, scale: i64 },
    BigDecimal,
    Uuid,
    Duration,
}

struct AvroField {
    name: String,
    type_index: TypeIndex,
    /// The default value as JSON.
    default: Option<String>,
    aliases: Vec<String>,
    doc: Option<String>,
}

impl Avro {
    pub(super) fn vocabulary(&self) -> Vocabulary {
        let mut vocabulary = Vocabulary::new();
        for avro_type in &self.types {
            match avro_type {
                AvroType::Integer { time_type: Some(_), .. } => vocabulary.add_alphabet(TIMES),
                AvroType::Bytes { bytes_type: BytesType::Plain, .. } => vocabulary.add_alphabet(BASE64),
                AvroType::Bytes { bytes_type: BytesType::Uuid, .. } => vocabulary.add_alphabet(UUIDS),
                AvroType::Bytes { bytes_type: BytesType::Duration, .. } => {
                    DURATION_UNITS.iter().for_each(|unit| vocabulary.add_word(unit))
                }
                AvroType::Map(_) => vocabulary.add_word("map"),
                AvroType::Enum(symbols) => symbols.iter().for_each(|symbol| vocabulary.add_word(symbol)),
                AvroType::Record(fields) => fields.iter().for_each(|field| vocabulary.add_word(&field.name)),
                AvroType::Union(branches) if self.has_several_types(branches) => {
                    branches.iter().for_each(|branch| vocabulary.add_word(&self.names[*branch]))
                }
                _ => {}
            }
        }
        vocabulary
    }

    /// If the whole schema is `bytes`, Confluent's serializers write the bytes without a length.
    fn is_raw(&self, framing: Framing) -> bool {
        matches!(framing, Framing::Prefix | Framing::Header(_))
            && matches!(self.types[self.root], AvroType::Bytes { size: None, .. })
    }

    /// Whether more than one branch is not null.
    fn has_several_types(&self, branches: &[TypeIndex]) -> bool {
        branches.iter().filter(|branch| !matches!(self.types[**branch], AvroType::Null)).nth(1).is_some()
    }

    /// Whether more than one branch is shown as a JSON object.
    fn has_several_objects(&self, branches: &[TypeIndex]) -> bool {
        branches.iter().filter(|branch| self.types[**branch].is_object()).nth(1).is_some()
    }
}

impl AvroType {
    fn is_object(&self) -> bool {
        matches!(self, Self::Record(_) | Self::Map(_) | Self::Bytes { bytes_type: BytesType::Duration, .. })
    }

    fn is_scalar(&self) -> bool {
        !matches!(self, Self::Record(_) | Self::Map(_) | Self::Array(_) | Self::Union(_))
    }
}

/// The bytes that are still to be read. Each method returns None if they run out.
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    fn long(&mut self) -> Option<i64> {
        varint::take_signed(&mut self.0)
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

    /// Whether an array or a map has another item. `left` counts the items left in the current block, and
    /// must start at 0.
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
