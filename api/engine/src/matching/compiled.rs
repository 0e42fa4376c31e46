//! The common comparisons on a value's fields, without building anything for the CEL interpreter.
//!
//! It only rules records out. Whatever it finds true, or can't tell, the interpreter decides.

use std::borrow::Cow;
use std::cmp::Ordering;

use cel::IdedExpr;
use cel::common::ast::operators::*;
use cel::common::ast::{Expr, LiteralValue};

use super::Care;
use super::hints::orders_of;
use super::syntax::path_of;
use crate::json::{Found, Picking, Slots};

pub(super) struct Compiled {
    term: Term,
    fields: Fields,
}

#[derive(Default)]
struct Fields {
    slots: Slots,
    /// Those whose values are looked at.
    paths: Vec<Vec<String>>,
    has_presence: bool,
}

/// Why a record does not match.
#[derive(Debug, PartialEq)]
pub(super) enum Outcome {
    False,
    /// The interpreter would fail on it.
    Fails,
}

/// Why a term has no value.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Doubt {
    Fails,
    /// The interpreter might fail, or think otherwise.
    Unsure,
}

impl Fields {
    fn slot(&mut self, path: &[&str]) -> usize {
        self.paths.push(["value"].iter().chain(path).map(ToString::to_string).collect());
        self.slots.slot(path)
    }
}

enum Term {
    Literal(Found<'static>),
    Field(usize),
    Has {
        object: usize,
        field: usize,
    },
    Partition,
    Offset,
    Size(Box<Term>),
    Not(Box<Term>),
    /// `&&` is settled by a side that is false, and `||` by one that is true.
    SettledBy(bool, Vec<Term>),
    Equal(Box<[Term; 2]>),
    Ordered(&'static [Ordering], Box<[Term; 2]>),
    Sum(Arithmetic, Box<[Term; 2]>),
    Text(fn(&str, &str) -> bool, Box<[Term; 2]>),
}

type Arithmetic = fn(i64, i64) -> Option<i64>;

struct Row<'a> {
    fields: &'a [Found<'a>],
    partition: i32,
    offset: i64,
    care: Care,
}

impl Compiled {
    /// None if the filter has anything else in it.
    pub fn of(expression: &IdedExpr) -> Option<Self> {
        let mut fields = Fields::default();
        let term = Term::of(expression, &mut fields)?;
        Some(Self { term, fields })
    }

    /// To the interpreter a broken record has no fields, so only one that has been checked can be asked.
    pub fn asks_for_presence(&self) -> bool {
        self.fields.has_presence
    }

    pub fn paths(&self) -> &[Vec<String>] {
        &self.fields.paths
    }

    pub fn picking<'a>(&self) -> Picking<'_, 'a> {
        self.fields.slots.picking()
    }

    /// None if it may match.
    pub fn outcome(&self, fields: &[Found], partition: i32, offset: i64, care: Care) -> Option<Outcome> {
        match self.term.truth(&Row { fields, partition, offset, care }) {
            Ok(false) => Some(Outcome::False),
            Err(Doubt::Fails) => Some(Outcome::Fails),
            _ => None,
        }
    }
}

impl Term {
    fn of(node: &IdedExpr, slots: &mut Fields) -> Option<Self> {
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
                Self::SettledBy(join == LOGICAL_OR, sides.iter().map(one).collect::<Option<_>>()?)
            }
            (IN, None, [subject, IdedExpr { expr: Expr::List(list), .. }]) if !list.elements.is_empty() => {
                let each = list.elements.iter().map(|item| both(subject, item).map(Self::Equal));
                Self::SettledBy(true, each.collect::<Option<_>>()?)
            }
            (EQUALS, None, [a, b]) => Self::Equal(both(a, b)?),
            (NOT_EQUALS, None, [a, b]) => Self::Not(Self::Equal(both(a, b)?).into()),
            (ADD, None, [a, b]) => Self::Sum(i64::checked_add, both(a, b)?),
            (SUBSTRACT, None, [a, b]) => Self::Sum(i64::checked_sub, both(a, b)?),
            (MULTIPLY, None, [a, b]) => Self::Sum(i64::checked_mul, both(a, b)?),
            (DIVIDE, None, [a, b]) => Self::Sum(i64::checked_div, both(a, b)?),
            (MODULO, None, [a, b]) => Self::Sum(i64::checked_rem, both(a, b)?),
            ("contains", Some(a), [b]) => Self::Text(|text, part| text.contains(part), both(a, b)?),
            ("startsWith", Some(a), [b]) => Self::Text(|text, part| text.starts_with(part), both(a, b)?),
            ("endsWith", Some(a), [b]) => Self::Text(|text, part| text.ends_with(part), both(a, b)?),
            (operator, None, [a, b]) => Self::Ordered(orders_of(operator)?, both(a, b)?),
            _ => return None,
        })
    }

    fn truth(&self, row: &Row) -> Result<bool, Doubt> {
        if let Found::Bool(truth) = *self.value(row)? { Ok(truth) } else { Err(Doubt::Unsure) }
    }

    fn value<'a>(&'a self, row: &Row<'a>) -> Result<Cow<'a, Found<'a>>, Doubt> {
        use Doubt::*;
        use Found::*;
        let both = |[a, b]: &'a [Self; 2]| Ok((a.value(row)?, b.value(row)?));
        Ok(Cow::Owned(match self {
            Self::Literal(literal) => return Ok(Cow::Borrowed(literal)),
            Self::Field(slot) if matches!(row.fields[*slot], Absent) => return Err(Fails),
            Self::Field(slot) => return Ok(Cow::Borrowed(&row.fields[*slot])),
            Self::Has { object, field } if row.fields[*object] == Object => {
                Bool(row.fields[*field] != Absent)
            }
            Self::Has { .. } => return Err(Unsure),
            Self::Partition => Whole(row.partition.into()),
            Self::Offset => Whole(row.offset),
            Self::Size(of) => match &*of.value(row)? {
                List(length) => Whole(*length),
                Text(text) if text.is_ascii() => Whole(text.len() as i64),
                _ => return Err(Unsure),
            },
            Self::Not(of) => Bool(!of.truth(row)?),
            Self::SettledBy(settling, sides) => {
                let mut doubt = None;
                for side in sides {
                    match side.truth(row) {
                        Ok(truth) if truth == *settling => return Ok(Cow::Owned(Bool(truth))),
                        Err(own) if Some(own) > doubt => doubt = Some(own),
                        _ => {}
                    }
                }
                doubt.map_or(Ok(Bool(!settling)), Err)?
            }
            Self::Equal(sides) => {
                let (a, b) = both(sides)?;
                Bool(match (&*a, &*b) {
                    (Null, other) | (other, Null) => *other == Null,
                    (Bool(a), Bool(b)) => a == b,
                    // With full care, the interpreter says that they are of different kinds.
                    (Text(_), Whole(_) | Fraction(_)) | (Whole(_) | Fraction(_), Text(_))
                        if row.care == Care::Quick =>
                    {
                        false
                    }
                    (a, b) => order(a, b).ok_or(Unsure)?.is_eq(),
                })
            }
            Self::Ordered(orders, sides) => {
                let (a, b) = both(sides)?;
                let is_null = |side: &Found| matches!(side, Null);
                Bool(orders.contains(&order(&a, &b).ok_or(if is_null(&a) != is_null(&b) {
                    Fails
                } else {
                    Unsure
                })?))
            }
            Self::Sum(work, sides) => {
                let (a, b) = both(sides)?;
                let (Whole(a), Whole(b)) = (&*a, &*b) else { return Err(Unsure) };
                Whole(work(*a, *b).ok_or(Unsure)?)
            }
            Self::Text(test, sides) => {
                let (a, b) = both(sides)?;
                let (Text(a), Text(b)) = (&*a, &*b) else { return Err(Unsure) };
                Bool(test(a, b))
            }
        }))
    }
}

fn order(a: &Found, b: &Found) -> Option<Ordering> {
    use Found::*;
    let fraction = |number: &Found| match *number {
        Whole(whole) if whole.unsigned_abs() < 1 << 53 => Some(whole as f64),
        Fraction(fraction) => Some(fraction),
        _ => None,
    };
    match (a, b) {
        (Whole(a), Whole(b)) => Some(a.cmp(b)),
        (Text(a), Text(b)) => Some(a.cmp(b)),
        _ => fraction(a)?.partial_cmp(&fraction(b)?),
    }
}

fn literal_of(literal: &LiteralValue) -> Option<Found<'static>> {
    Some(match literal {
        LiteralValue::Null => Found::Null,
        LiteralValue::Boolean(truth) => Found::Bool(*truth.inner()),
        LiteralValue::Int(number) => Found::Whole(*number.inner()),
        LiteralValue::Double(number) => Found::Fraction(*number.inner()),
        LiteralValue::String(text) => Found::Text(text.inner().to_owned().into()),
        _ => return None,
    })
}
