//! Translates a CEL filter into a query for a source's database. It supports comparisons of a field with a
//! constant, and combinations of those.

use cel::IdedExpr;
use cel::common::ast::operators::*;
use cel::common::ast::{Expr, LiteralValue};
use weir_base::wording::quoted;
use weir_base::{Error, Result};
use weir_store::sources::{Leaf, Predicate, Test, is_indexed};

use super::prefilter::{mirrored, orderings_of};
use super::syntax::{self, path_of, text_of};
use crate::decoding::{RecordDecoder, masked_error};

const SUPPORTED: &str = "for facets, compare a field with a constant (==, !=, <, <=, >, >=, in, contains, \
                         startsWith, endsWith, has), and join those with &&, || and !. The API route \
                         record-counts accepts any filter.";

pub fn predicate_of(source: &str, decoder: &RecordDecoder) -> Result<Predicate> {
    translate(&syntax::parse(source).map_err(Error::invalid_filter)?.expression, decoder)
}

/// Returns the path if a source indexes it and it is not masked for this caller.
pub fn queryable(parameter: &str, path: Vec<String>, decoder: &RecordDecoder) -> Result<Vec<String>> {
    let name = quoted(&path.join("."));
    if !is_indexed(&path) {
        let advice = "Name a header, or a field of the key or value whose path is at most 16 levels deep \
                      and 400 bytes long. Partitions, offsets and times have parameters of their own.";
        return Err(Error::invalid(format!("{parameter}: a source has no field {name}. {advice}")));
    }
    if decoder.masks_path(&path) {
        Err(masked_error(&format!("The field {name} can't be filtered or counted")))
    } else {
        Ok(path)
    }
}

fn translate(node: &IdedExpr, decoder: &RecordDecoder) -> Result<Predicate> {
    let unsupported = || Error::invalid_filter(SUPPORTED);
    let field = |of: &IdedExpr, last: Option<&str>, test: Option<Test>| {
        let path = path_of(of).ok_or_else(unsupported)?.into_iter().chain(last).map(str::to_owned);
        Ok(Predicate::Field(queryable("filter", path.collect(), decoder)?, test.ok_or_else(unsupported)?))
    };
    let call = match &node.expr {
        Expr::Call(call) if call.func_name != INDEX => call,
        Expr::Select(select) if select.test => {
            return field(&select.operand, Some(&select.field), Some(Test::Present));
        }
        _ => return field(node, None, Some(Test::Equals(Leaf::Other("true".into())))),
    };
    let each = |sides: &[IdedExpr]| sides.iter().map(|side| translate(side, decoder)).collect::<Result<_>>();
    let text = |node| text_of(node).map(str::to_owned);
    match (call.func_name.as_str(), call.target.as_deref(), &call.args[..]) {
        (LOGICAL_AND, None, sides) => each(sides).map(Predicate::All),
        (LOGICAL_OR, None, sides) => each(sides).map(Predicate::Any),
        (LOGICAL_NOT, None, [inner]) => Ok(Predicate::Not(translate(inner, decoder)?.into())),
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
                    orderings_of(operator)
                        .zip(value)
                        .map(|(orderings, value)| Test::Ordered(orderings, value)),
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
        LiteralValue::Boolean(boolean) => boolean.inner().to_string(),
        LiteralValue::Int(number) => number.inner().to_string(),
        LiteralValue::Double(number) => format!("{:e}", number.inner()),
        _ => return None,
    }))
}
