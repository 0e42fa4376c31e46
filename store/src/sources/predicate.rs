//! Conditions on a row. As in SQL, one that can't be evaluated is neither true nor false.

use std::cmp::Ordering;

use memchr::memmem;

use super::Leaf;
use super::fields::Field;
use super::row::View;

#[derive(Debug, Clone)]
pub enum Predicate {
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Not(Box<Predicate>),
    /// The path must be one that [`super::is_indexed`] accepts.
    Field(Vec<String>, Test),
    /// These bytes are somewhere in that part, or in what it decodes to.
    Holds(Part, Vec<u8>),
    KeyIs(Vec<u8>),
    /// The key decodes to an object with this many fields, whose JSON ends with this text.
    KeyDecodesTo(usize, String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Key,
    Value,
    Headers,
}

#[derive(Debug, Clone)]
pub enum Test {
    Present,
    /// Values of different types are unequal.
    Equals(Leaf),
    /// Numbers and texts each have an order, and nothing else has.
    Ordered(&'static [Ordering], Leaf),
    Contains(String),
    StartsWith(String),
    EndsWith(String),
}

impl Predicate {
    /// Whether it looks at what the key decodes to, and at what the value does.
    pub fn parts_decoded(&self) -> [bool; 2] {
        match self {
            Self::All(sides) | Self::Any(sides) => {
                sides.iter().map(Self::parts_decoded).fold([false; 2], |a, b| [a[0] || b[0], a[1] || b[1]])
            }
            Self::Not(inner) => inner.parts_decoded(),
            Self::Field(path, _) => ["key", "value"].map(|root| path[0] == root),
            Self::Holds(part, _) => [Part::Key, Part::Value].map(|decoded| *part == decoded),
            Self::KeyIs(_) => [false; 2],
            Self::KeyDecodesTo(..) => [true, false],
        }
    }

    pub(super) fn truth(&self, row: View) -> Option<bool> {
        let settled_by = |settling: bool, sides: &[Self]| {
            let mut is_sure = true;
            let mut truths =
                sides.iter().map(|side| side.truth(row)).inspect(|truth| is_sure &= truth.is_some());
            if truths.any(|truth| truth == Some(settling)) {
                Some(settling)
            } else {
                is_sure.then_some(!settling)
            }
        };
        match self {
            Self::All(sides) => settled_by(false, sides),
            Self::Any(sides) => settled_by(true, sides),
            Self::Not(inner) => inner.truth(row).map(|truth| !truth),
            Self::Field(path, _) if row.awaits(&path[0]) => None,
            Self::KeyDecodesTo(fields, ending) => Some(
                row.decoded[0].is_some_and(|json| json.ends_with(ending))
                    && row.key_fields() == Some(*fields),
            ),
            Self::Field(path, Test::Present) => Some(row.field(path).is_some()),
            Self::Field(path, test) => test.truth(&row.field(path)?),
            Self::KeyIs(key) => Some(row.bytes[0] == Some(key)),
            Self::Holds(part, text) => {
                let holds = |bytes: &[u8]| memmem::find(bytes, text).is_some();
                Some(match *part as usize {
                    part @ 0..2 => {
                        row.bytes[part].is_some_and(holds)
                            || row.decoded[part].is_some_and(|json| holds(json.as_bytes()))
                    }
                    _ => row.headers().any(|(name, value)| holds(name) || value.is_some_and(holds)),
                })
            }
        }
    }
}

impl Test {
    fn truth(&self, field: &Field) -> Option<bool> {
        Some(match (self, field) {
            (Self::Equals(Leaf::Other(word)), Leaf::Other(found)) if word == found => true,
            (Self::Equals(constant), _) => order(field, constant) == Some(Ordering::Equal),
            (Self::Ordered(orders, constant), _) => orders.contains(&order(field, constant)?),
            (Self::Contains(part), Leaf::Text(text)) => text.contains(part),
            (Self::StartsWith(part), Leaf::Text(text)) => text.starts_with(part),
            (Self::EndsWith(part), Leaf::Text(text)) => text.ends_with(part),
            _ => return None,
        })
    }
}

/// Whole numbers of 64 bits compare exactly.
fn order(field: &Field, constant: &Leaf) -> Option<Ordering> {
    match (field, constant) {
        (Leaf::Text(found), Leaf::Text(wanted)) => Some((**found).cmp(wanted)),
        (Leaf::Other(found), Leaf::Other(wanted)) => match (found.parse::<i64>(), wanted.parse::<i64>()) {
            (Ok(found), Ok(wanted)) => Some(found.cmp(&wanted)),
            _ => found.parse::<f64>().ok()?.partial_cmp(&wanted.parse().ok()?),
        },
        _ => None,
    }
}
