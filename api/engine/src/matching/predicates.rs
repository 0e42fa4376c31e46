//! The part of CEL that a source's store can evaluate: a field against a constant, and combinations of those.

use cel::IdedExpr;
use cel::common::ast::operators::*;
use cel::common::ast::{Expr, LiteralValue};
use weir_store::sources::{Leaf, Predicate, Test, is_indexed};

use super::hints::{mirrored, orders_of};
use super::syntax::{self, path_of, text_of};
use crate::decoding::{Lens, masked};
use crate::wording::quoted;
use crate::{Error, Result};

const SUPPORTED: &str = "on a source, compare a field with a constant (==, !=, <, <=, >, >=, in, contains, \
                         startsWith, endsWith, has), and join those with &&, || and !. To look into a list, \
                         search for text.";

pub(crate) fn predicate_of(source: &str, lens: &Lens) -> Result<Predicate> {
    translate(&syntax::parse(source).map_err(Error::invalid_filter)?.expression, lens)
}

/// Gives the path back if a source can be asked about it by this caller.
pub(crate) fn queryable(parameter: &str, path: Vec<String>, lens: &Lens) -> Result<Vec<String>> {
    let name = quoted(&path.join("."));
    if !is_indexed(&path) {
        let mend = "Name one of key or value, up to 16 deep and 400 bytes, or a header. Partitions, offsets \
                    and times have parameters of their own.";
        return Err(Error::invalid(format!("{parameter}: a source has no field {name}. {mend}")));
    }
    if lens.masks_path(&path) {
        Err(masked(&format!("The field {name} can't be filtered or counted")))
    } else {
        Ok(path)
    }
}

fn translate(node: &IdedExpr, lens: &Lens) -> Result<Predicate> {
    let unsupported = || Error::invalid_filter(SUPPORTED);
    let field = |of: &IdedExpr, last: Option<&str>, test: Option<Test>| {
        let path = path_of(of).ok_or_else(unsupported)?.into_iter().chain(last).map(str::to_owned);
        Ok(Predicate::Field(queryable("filter", path.collect(), lens)?, test.ok_or_else(unsupported)?))
    };
    let call = match &node.expr {
        Expr::Call(call) if call.func_name != INDEX => call,
        Expr::Select(select) if select.test => {
            return field(&select.operand, Some(&select.field), Some(Test::Present));
        }
        _ => return field(node, None, Some(Test::Equals(Leaf::Other("true".into())))),
    };
    let each = |sides: &[IdedExpr]| sides.iter().map(|side| translate(side, lens)).collect::<Result<_>>();
    let text = |node| text_of(node).map(str::to_owned);
    match (call.func_name.as_str(), call.target.as_deref(), &call.args[..]) {
        (LOGICAL_AND, None, sides) => each(sides).map(Predicate::All),
        (LOGICAL_OR, None, sides) => each(sides).map(Predicate::Any),
        (LOGICAL_NOT, None, [inner]) => Ok(Predicate::Not(translate(inner, lens)?.into())),
        (IN, None, [subject, IdedExpr { expr: Expr::List(list), .. }]) => {
            let each =
                list.elements.iter().map(|item| field(subject, None, constant(item).map(Test::Equals)));
            each.collect::<Result<_>>().map(Predicate::Any)
        }
        (IN, None, [name, parent]) => {
            field(parent, Some(text_of(name).ok_or_else(unsupported)?), Some(Test::Present))
        }
        ("contains", Some(of), [part]) => field(of, None, text(part).map(Test::Contains)),
        ("startsWith", Some(of), [part]) => field(of, None, text(part).map(Test::StartsWith)),
        ("endsWith", Some(of), [part]) => field(of, None, text(part).map(Test::EndsWith)),
        (operator, None, [a, b]) => {
            let (subject, value, operator) = constant(a)
                .map_or_else(|| (a, constant(b), operator), |value| (b, Some(value), mirrored(operator)));
            match operator {
                EQUALS => field(subject, None, value.map(Test::Equals)),
                NOT_EQUALS => Ok(Predicate::Not(field(subject, None, value.map(Test::Equals))?.into())),
                _ => field(
                    subject,
                    None,
                    orders_of(operator).zip(value).map(|(orders, value)| Test::Ordered(orders, value)),
                ),
            }
        }
        _ => Err(unsupported()),
    }
}

fn constant(node: &IdedExpr) -> Option<Leaf> {
    let Expr::Literal(literal) = &node.expr else { return None };
    Some(Leaf::Other(match literal {
        LiteralValue::String(text) => return Some(Leaf::Text(text.inner().to_owned())),
        LiteralValue::Null => "null".into(),
        LiteralValue::Boolean(truth) => truth.inner().to_string(),
        LiteralValue::Int(number) => number.inner().to_string(),
        LiteralValue::Double(number) => format!("{:e}", number.inner()),
        _ => return None,
    }))
}
