//! Rules records out without parsing them, by looking for bytes that a match would have to contain.
//!
//! `value.status == "paid"` can be true only if `paid` occurs, and `value.total > 5` only if some `"total"`
//! is followed by such a number. A prefilter may have false positives but never false negatives. The filter
//! itself decides on the records that pass.

use std::cmp::Ordering;

use cel::IdedExpr;
use cel::common::ast::operators::{
    EQUALS, GREATER, GREATER_EQUALS, IN, LESS, LESS_EQUALS, LOGICAL_AND, LOGICAL_OR, NOT_EQUALS,
};
use cel::common::ast::{Expr, LiteralValue};
use memchr::memmem::Finder;
use weir_model::records::RecordPart;

use super::syntax::{path_of, text_of};

pub(super) enum Prefilter {
    All(Vec<Prefilter>),
    Any(Vec<Prefilter>),
    /// This text occurs.
    Text(Box<Needle>),
    /// A field with this name has a value that passes the test.
    Field(Box<Needle>, ValueTest),
}

pub(super) struct Needle {
    plain: Finder<'static>,
    unicode_escape: Finder<'static>,
    /// The text's UTF-16 code units. JSON may write any of them as `\uXXXX`.
    units: Vec<u16>,
    /// The text has a character for which JSON also has a short escape, such as `\n`.
    is_escapable: bool,
}

/// A test on bytes that start with a JSON value.
pub(super) enum ValueTest {
    Anything,
    Is(&'static [u8]),
    IsNot(Vec<u8>),
    /// The value compares with this number in one of these ways.
    Number(Number, &'static [Ordering]),
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    Int(i128),
    Double(f64),
}

impl Prefilter {
    pub fn of(node: &IdedExpr) -> Option<Self> {
        let path =
            |node| path_of(node).filter(|path| path[0] == "headers" || RecordPart::parse(path[0]).is_some());
        let field = |path: &[&str], test| {
            (path.len() > 1 && path[0] != "headers")
                .then(|| Self::Field(Needle::new(&format!("\"{}\"", path[path.len() - 1]), 1), test))
        };
        let text = |text: &str| (!text.is_empty()).then(|| Self::Text(Needle::new(text, 0)));
        let call = match &node.expr {
            Expr::Call(call) => call,
            Expr::Select(select) if select.test => {
                return field(&[path(&select.operand)?, vec![&select.field]].concat(), ValueTest::Anything);
            }
            _ => return field(&path(node)?, ValueTest::Is(b"true")),
        };
        let compared = |subject, operator: &str, other: &IdedExpr| {
            let (path, Expr::Literal(literal)) = (path(subject)?, &other.expr) else { return None };
            match (literal, operator) {
                (LiteralValue::String(wanted), EQUALS) => text(wanted.inner()),
                _ => field(&path, ValueTest::of(operator, literal)?),
            }
        };
        match (call.func_name.as_str(), call.target.as_deref(), &call.args[..]) {
            (LOGICAL_AND, None, both) => Some(both.iter().filter_map(Self::of).collect::<Vec<_>>())
                .filter(|prefilters| !prefilters.is_empty())
                .map(Self::All),
            (LOGICAL_OR, None, both) => both.iter().map(Self::of).collect::<Option<_>>().map(Self::Any),
            ("contains" | "startsWith" | "endsWith", Some(subject), [part]) => {
                path(subject).and(text(text_of(part)?))
            }
            (IN, None, [subject, IdedExpr { expr: Expr::List(list), .. }]) => list
                .elements
                .iter()
                .map(|item| compared(subject, EQUALS, item))
                .collect::<Option<_>>()
                .map(Self::Any),
            (operator, None, [left, right]) => {
                compared(left, operator, right).or_else(|| compared(right, mirrored(operator), left))
            }
            _ => None,
        }
    }

    /// `bytes` may be one record or a whole batch.
    pub fn may_match(&self, bytes: &[u8]) -> bool {
        match self {
            Self::All(prefilters) => prefilters.iter().all(|prefilter| prefilter.may_match(bytes)),
            Self::Any(prefilters) => prefilters.iter().any(|prefilter| prefilter.may_match(bytes)),
            Self::Text(needle) => needle.plain.find(bytes).is_some() || needle.may_be_escaped_in(bytes),
            Self::Field(name, test) => {
                let mut rest = bytes;
                // One occurrence may end with the quote that begins the next.
                while let Some(at) = name.plain.find(rest) {
                    let value = rest[at + name.plain.needle().len()..].trim_ascii_start().strip_prefix(b":");
                    if value.is_some_and(|value| test.passes(value.trim_ascii_start())) {
                        return true;
                    }
                    rest = &rest[at + 1..];
                }
                name.may_be_escaped_in(bytes)
            }
        }
    }
}

/// The orderings of the two operands for which a comparison is true.
pub(super) fn orderings_of(operator: &str) -> Option<&'static [Ordering]> {
    use Ordering::*;
    Some(match operator {
        EQUALS => &[Equal],
        LESS => &[Less],
        LESS_EQUALS => &[Less, Equal],
        GREATER => &[Greater],
        GREATER_EQUALS => &[Greater, Equal],
        NOT_EQUALS => &[Less, Greater],
        _ => return None,
    })
}

pub(super) fn mirrored(operator: &str) -> &str {
    match operator {
        LESS => GREATER,
        LESS_EQUALS => GREATER_EQUALS,
        GREATER => LESS,
        GREATER_EQUALS => LESS_EQUALS,
        other => other,
    }
}

impl Needle {
    /// `quotes` is the number of characters at each end that are JSON's quotes and not part of the text.
    fn new(text: &str, quotes: usize) -> Box<Self> {
        let inner = &text[quotes..text.len() - quotes];
        Box::new(Self {
            plain: Finder::new(text).into_owned(),
            unicode_escape: Finder::new(b"\\u").into_owned(),
            units: inner.encode_utf16().collect(),
            is_escapable: inner.contains(|ch: char| ch < ' ' || "\"\\/".contains(ch)),
        })
    }

    fn may_be_escaped_in(&self, bytes: &[u8]) -> bool {
        let unit =
            |at: usize| u16::from_str_radix(std::str::from_utf8(bytes.get(at + 2..at + 6)?).ok()?, 16).ok();
        (self.is_escapable && memchr::memchr(b'\\', bytes).is_some())
            || self
                .unicode_escape
                .find_iter(bytes)
                .any(|at| unit(at).is_some_and(|unit| self.units.contains(&unit)))
    }
}

impl ValueTest {
    fn of(operator: &str, literal: &LiteralValue) -> Option<Self> {
        let orderings = orderings_of(operator)?;
        Some(match (literal, operator) {
            (LiteralValue::Boolean(boolean), EQUALS) => {
                Self::Is(if *boolean.inner() { b"true" } else { b"false" })
            }
            (LiteralValue::Null, EQUALS) => Self::Is(b"null"),
            (LiteralValue::Boolean(boolean), NOT_EQUALS) => Self::IsNot(boolean.inner().to_string().into()),
            (LiteralValue::Null, NOT_EQUALS) => Self::IsNot(b"null".into()),
            (LiteralValue::String(text), NOT_EQUALS) => Self::IsNot(serde_json::to_vec(text.inner()).ok()?),
            (_, NOT_EQUALS) => Self::Anything,
            (LiteralValue::Int(number), _) => Self::Number(Number::Int((*number.inner()).into()), orderings),
            (LiteralValue::UInt(number), _) => Self::Number(Number::Int((*number.inner()).into()), orderings),
            (LiteralValue::Double(number), _) => Self::Number(Number::Double(*number.inner()), orderings),
            _ => Self::Anything,
        })
    }

    fn passes(&self, value: &[u8]) -> bool {
        match self {
            Self::Anything => true,
            Self::Is(word) => value.starts_with(word),
            Self::IsNot(written) => !value.starts_with(written),
            Self::Number(wanted, orderings) => {
                let length = value
                    .iter()
                    .position(|byte| !matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E'))
                    .unwrap_or(value.len());
                let Ok(written) = std::str::from_utf8(&value[..length]) else { return false };
                let wanted = match (*wanted, written.parse::<i64>()) {
                    (Number::Int(wanted), Ok(found)) => {
                        return orderings.contains(&i128::from(found).cmp(&wanted));
                    }
                    (Number::Int(wanted), _) => wanted as f64,
                    (Number::Double(wanted), _) => wanted,
                };
                // If rounding could change the result, the record passes and the filter decides.
                let is_near = |found: f64| (found - wanted).abs() <= wanted.abs() * 1e-12 + f64::MIN_POSITIVE;
                written.parse::<f64>().is_ok_and(|found| {
                    is_near(found)
                        || found.partial_cmp(&wanted).is_none_or(|order| orderings.contains(&order))
                })
            }
        }
    }
}
