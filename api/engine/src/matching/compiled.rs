//! The common comparisons on a JSON value, without building anything for the CEL interpreter.
//!
//! It only rules records out. Whatever it finds true, or can't tell, the interpreter decides.

use std::borrow::Cow;
use std::cmp::Ordering;

use cel::IdedExpr;
use cel::common::ast::operators::*;
use cel::common::ast::{Expr, LiteralValue};

use super::hints::orders_of;
use super::slots::{Found, Slots};
use super::syntax::path_of;

/// A larger value could be too large for the filter, which only the interpreter reports.
const LARGEST_JSON: usize = 128 << 10;

pub(super) struct Compiled {
    term: Term,
    slots: Slots,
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
}

impl Compiled {
    /// None if the filter has anything else in it.
    pub fn of(expression: &IdedExpr) -> Option<Self> {
        let mut slots = Slots::default();
        Some(Self { term: Term::of(expression, &mut slots)?, slots })
    }

    pub fn rules_out(&self, json: &str, partition: i32, offset: i64) -> bool {
        let fields =
            Some(json).filter(|json| json.len() <= LARGEST_JSON).and_then(|json| self.slots.fill(json));
        fields
            .is_some_and(|fields| self.term.truth(&Row { fields: &fields, partition, offset }) == Some(false))
    }
}

impl Term {
    fn of(node: &IdedExpr, slots: &mut Slots) -> Option<Self> {
        let call = match (&node.expr, path_of(node).as_deref()) {
            (_, Some(["partition"])) => return Some(Self::Partition),
            (_, Some(["offset"])) => return Some(Self::Offset),
            (_, Some(["value", path @ ..])) => return Some(Self::Field(slots.slot(path))),
            (Expr::Literal(literal), _) => return literal_of(literal).map(Self::Literal),
            (Expr::Select(select), _) if select.test => {
                let path = path_of(&select.operand).filter(|path| path[0] == "value")?;
                let field = slots.slot(&[&path[1..], &[&select.field]].concat());
                return Some(Self::Has { object: slots.slot(&path[1..]), field });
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

    fn truth(&self, row: &Row) -> Option<bool> {
        if let Found::Bool(truth) = *self.value(row)? { Some(truth) } else { None }
    }

    /// None where the interpreter might fail, or think otherwise.
    fn value<'a>(&'a self, row: &Row<'a>) -> Option<Cow<'a, Found<'a>>> {
        use Found::*;
        let both = |[a, b]: &'a [Self; 2]| Some((a.value(row)?, b.value(row)?));
        Some(Cow::Owned(match self {
            Self::Literal(literal) => return Some(Cow::Borrowed(literal)),
            Self::Field(slot) => {
                return Some(Cow::Borrowed(&row.fields[*slot])).filter(|found| **found != Absent);
            }
            Self::Has { object, field } => {
                (row.fields[*object] == Object).then(|| Bool(row.fields[*field] != Absent))?
            }
            Self::Partition => Whole(row.partition.into()),
            Self::Offset => Whole(row.offset),
            Self::Size(of) => match &*of.value(row)? {
                List(length) => Whole(*length),
                Text(text) if text.is_ascii() => Whole(text.len() as i64),
                _ => return None,
            },
            Self::Not(of) => Bool(!of.truth(row)?),
            Self::SettledBy(settling, sides) => {
                let mut is_sure = true;
                let mut truths =
                    sides.iter().map(|side| side.truth(row)).inspect(|truth| is_sure &= truth.is_some());
                if truths.any(|truth| truth == Some(*settling)) {
                    Bool(*settling)
                } else {
                    is_sure.then_some(Bool(!settling))?
                }
            }
            Self::Equal(sides) => {
                let (a, b) = both(sides)?;
                Bool(match (&*a, &*b) {
                    (Null, other) | (other, Null) => *other == Null,
                    (Bool(a), Bool(b)) => a == b,
                    (a, b) => order(a, b)?.is_eq(),
                })
            }
            Self::Ordered(orders, sides) => {
                let (a, b) = both(sides)?;
                Bool(orders.contains(&order(&a, &b)?))
            }
            Self::Sum(work, sides) => {
                let (a, b) = both(sides)?;
                let (Whole(a), Whole(b)) = (&*a, &*b) else { return None };
                Whole(work(*a, *b)?)
            }
            Self::Text(test, sides) => {
                let (a, b) = both(sides)?;
                let (Text(a), Text(b)) = (&*a, &*b) else { return None };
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
