//! A fast path for common comparisons on a value's fields, which builds no values for the CEL interpreter.
//!
//! It only rules records out. If it finds the filter true, or cannot tell, the interpreter decides.

use std::borrow::Cow;
use std::cmp::Ordering;

use cel::IdedExpr;
use cel::common::ast::operators::*;
use cel::common::ast::{Expr, LiteralValue};

use super::MatchMode;
use super::prefilter::orderings_of;
use super::syntax::path_of;
use weir_json::{Extraction, FieldSlots, FieldValue};

pub(super) struct CompiledFilter {
    term: Term,
    fields: FilterFields,
}

#[derive(Default)]
struct FilterFields {
    slots: FieldSlots,
    /// The paths whose values the filter reads.
    paths: Vec<Vec<String>>,
    has_presence: bool,
}

/// Why a record does not match.
#[derive(Debug, PartialEq)]
pub(super) enum Rejection {
    False,
    /// The interpreter would fail on it.
    Fails,
}

/// Why a term has no value.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum TermError {
    Fails,
    /// The interpreter might fail, or give another result.
    Unsure,
}

impl FilterFields {
    fn slot(&mut self, path: &[&str]) -> usize {
        self.paths.push(["value"].iter().chain(path).map(ToString::to_string).collect());
        self.slots.slot(path)
    }
}

enum Term {
    Literal(FieldValue<'static>),
    Field(usize),
    Has {
        object: usize,
        field: usize,
    },
    Partition,
    Offset,
    Size(Box<Term>),
    Not(Box<Term>),
    /// Holds the operand value that decides the result: false for `&&`, and true for `||`.
    ShortCircuit(bool, Vec<Term>),
    Equal(Box<[Term; 2]>),
    Ordered(&'static [Ordering], Box<[Term; 2]>),
    Arithmetic(IntOperator, Box<[Term; 2]>),
    Text(fn(&str, &str) -> bool, Box<[Term; 2]>),
}

type IntOperator = fn(i64, i64) -> Option<i64>;

struct TermInput<'a> {
    fields: &'a [FieldValue<'a>],
    partition: i32,
    offset: i64,
    mode: MatchMode,
}

impl CompiledFilter {
    /// Returns None if the filter uses anything that this fast path does not support.
    pub fn of(expression: &IdedExpr) -> Option<Self> {
        let mut fields = FilterFields::default();
        let term = Term::of(expression, &mut fields)?;
        Some(Self { term, fields })
    }

    /// Whether the filter uses `has()`. To the interpreter a malformed record has no fields, so the record
    /// must then be validated first.
    pub fn tests_presence(&self) -> bool {
        self.fields.has_presence
    }

    pub fn paths(&self) -> &[Vec<String>] {
        &self.fields.paths
    }

    pub fn extraction<'a>(&self) -> Extraction<'_, 'a> {
        self.fields.slots.extraction()
    }

    /// Returns None if the record may match.
    pub fn rejection(
        &self,
        fields: &[FieldValue],
        partition: i32,
        offset: i64,
        mode: MatchMode,
    ) -> Option<Rejection> {
        match self.term.evaluate_bool(&TermInput { fields, partition, offset, mode }) {
            Ok(false) => Some(Rejection::False),
            Err(TermError::Fails) => Some(Rejection::Fails),
            _ => None,
        }
    }
}

impl Term {
    fn of(node: &IdedExpr, slots: &mut FilterFields) -> Option<Self> {
        let call = match (&node.expr, path_of(node).as_deref()) {
            (_, Some(["partition"])) => return Some(Self::Partition),
            (_, Some(["offset"])) => return Some(Self::Offset),
            (_, Some(["value", path @ ..])) => return Some(Self::Field(slots.slot(path))),
            (Expr::Literal(literal), _) => return literal_of(literal).map(Self::Literal),
            (Expr::Select(select), _) if select.test => {
                let path = path_of(&select.operand).filter(|path| path[0] == "value")?;
                let field = slots.slot(&[&path[1..], &[&select.field]].concat());
                slots.has_presence = true;
                return Some(Self::Has { object: slots.slots.slot(&path[1..]), field });
            }
            (Expr::Call(call), _) => call,
            _ => return None,
        };
        let mut one = |node| Self::of(node, slots);
        let mut both = |a, b| Some(Box::new([one(a)?, one(b)?]));
        Some(match (call.func_name.as_str(), call.target.as_deref(), &call.args[..]) {
            ("size", None, [of]) | ("size", Some(of), []) => Self::Size(one(of)?.into()),
            (LOGICAL_NOT, None, [of]) => Self::Not(one(of)?.into()),
            (join @ (LOGICAL_AND | LOGICAL_OR), None, sides) => {
                Self::ShortCircuit(join == LOGICAL_OR, sides.iter().map(one).collect::<Option<_>>()?)
            }
            (IN, None, [subject, IdedExpr { expr: Expr::List(list), .. }]) if !list.elements.is_empty() => {
                let each = list.elements.iter().map(|item| both(subject, item).map(Self::Equal));
                Self::ShortCircuit(true, each.collect::<Option<_>>()?)
            }
            (EQUALS, None, [a, b]) => Self::Equal(both(a, b)?),
            (NOT_EQUALS, None, [a, b]) => Self::Not(Self::Equal(both(a, b)?).into()),
            (ADD, None, [a, b]) => Self::Arithmetic(i64::checked_add, both(a, b)?),
            (SUBSTRACT, None, [a, b]) => Self::Arithmetic(i64::checked_sub, both(a, b)?),
            (MULTIPLY, None, [a, b]) => Self::Arithmetic(i64::checked_mul, both(a, b)?),
            (DIVIDE, None, [a, b]) => Self::Arithmetic(i64::checked_div, both(a, b)?),
            (MODULO, None, [a, b]) => Self::Arithmetic(i64::checked_rem, both(a, b)?),
            ("contains", Some(a), [b]) => Self::Text(|text, part| text.contains(part), both(a, b)?),
            ("startsWith", Some(a), [b]) => Self::Text(|text, part| text.starts_with(part), both(a, b)?),
            ("endsWith", Some(a), [b]) => Self::Text(|text, part| text.ends_with(part), both(a, b)?),
            (operator, None, [a, b]) => Self::Ordered(orderings_of(operator)?, both(a, b)?),
            _ => return None,
        })
    }

    fn evaluate_bool(&self, input: &TermInput) -> Result<bool, TermError> {
        if let FieldValue::Bool(boolean) = *self.value(input)? { Ok(boolean) } else { Err(TermError::Unsure) }
    }

    fn value<'a>(&'a self, input: &TermInput<'a>) -> Result<Cow<'a, FieldValue<'a>>, TermError> {
        use FieldValue::*;
        use TermError::*;
        let both = |[a, b]: &'a [Self; 2]| Ok((a.value(input)?, b.value(input)?));
        Ok(Cow::Owned(match self {
            Self::Literal(literal) => return Ok(Cow::Borrowed(literal)),
            Self::Field(slot) if matches!(input.fields[*slot], Absent) => return Err(Fails),
            Self::Field(slot) => return Ok(Cow::Borrowed(&input.fields[*slot])),
            Self::Has { object, field } if input.fields[*object] == Object => {
                Bool(input.fields[*field] != Absent)
            }
            Self::Has { .. } => return Err(Unsure),
            Self::Partition => Int(input.partition.into()),
            Self::Offset => Int(input.offset),
            Self::Size(of) => match &*of.value(input)? {
                List(length) => Int(*length),
                Text(text) if text.is_ascii() => Int(text.len() as i64),
                _ => return Err(Unsure),
            },
            Self::Not(of) => Bool(!of.evaluate_bool(input)?),
            Self::ShortCircuit(deciding, sides) => {
                let mut error = None;
                for side in sides {
                    match side.evaluate_bool(input) {
                        Ok(boolean) if boolean == *deciding => return Ok(Cow::Owned(Bool(boolean))),
                        Err(own) if Some(own) > error => error = Some(own),
                        _ => {}
                    }
                }
                error.map_or(Ok(Bool(!deciding)), Err)?
            }
            Self::Equal(sides) => {
                let (a, b) = both(sides)?;
                Bool(match (&*a, &*b) {
                    (Null, other) | (other, Null) => *other == Null,
                    (Bool(a), Bool(b)) => a == b,
                    // In full mode this is left to the interpreter, which reports the mismatch of types.
                    (Text(_), Int(_) | Double(_)) | (Int(_) | Double(_), Text(_))
                        if input.mode == MatchMode::Quick =>
                    {
                        false
                    }
                    (a, b) => order(a, b).ok_or(Unsure)?.is_eq(),
                })
            }
            Self::Ordered(orderings, sides) => {
                let (a, b) = both(sides)?;
                let is_null = |side: &FieldValue| matches!(side, Null);
                Bool(orderings.contains(&order(&a, &b).ok_or(if is_null(&a) != is_null(&b) {
                    Fails
                } else {
                    Unsure
                })?))
            }
            Self::Arithmetic(operator, sides) => {
                let (a, b) = both(sides)?;
                let (Int(a), Int(b)) = (&*a, &*b) else { return Err(Unsure) };
                Int(operator(*a, *b).ok_or(Unsure)?)
            }
            Self::Text(test, sides) => {
                let (a, b) = both(sides)?;
                let (Text(a), Text(b)) = (&*a, &*b) else { return Err(Unsure) };
                Bool(test(a, b))
            }
        }))
    }
}

fn order(a: &FieldValue, b: &FieldValue) -> Option<Ordering> {
    use FieldValue::*;
    let double = |number: &FieldValue| match *number {
        Int(int) if int.unsigned_abs() < 1 << 53 => Some(int as f64),
        Double(double) => Some(double),
        _ => None,
    };
    match (a, b) {
        (Int(a), Int(b)) => Some(a.cmp(b)),
        (Text(a), Text(b)) => Some(a.cmp(b)),
        _ => double(a)?.partial_cmp(&double(b)?),
    }
}

fn literal_of(literal: &LiteralValue) -> Option<FieldValue<'static>> {
    Some(match literal {
        LiteralValue::Null => FieldValue::Null,
        LiteralValue::Boolean(boolean) => FieldValue::Bool(*boolean.inner()),
        LiteralValue::Int(number) => FieldValue::Int(*number.inner()),
        LiteralValue::Double(number) => FieldValue::Double(*number.inner()),
        LiteralValue::String(text) => FieldValue::Text(text.inner().to_owned().into()),
        _ => return None,
    })
}
