//! Detects comparisons of a number with text. In CEL they are never equal, so `value.id == "4711"` would
//! silently be false for every record with a numeric id.

use cel::common::ast::operators::IN;
use cel::common::ast::{Expr, LiteralValue};
use cel::{Context, IdedExpr, Value};

use super::prefilter::orderings_of;
use super::syntax::{VARIABLES, children, path_of};

/// A field that a filter compares only with text, or only with numbers.
pub(super) struct Comparison {
    path: String,
    field: IdedExpr,
    is_with_text: bool,
}

pub(super) fn comparisons_in(expression: &IdedExpr) -> Vec<Comparison> {
    let mut all = Vec::new();
    let mut unseen = vec![expression];
    while let Some(node) = unseen.pop() {
        unseen.extend(children(node));
        let Expr::Call(call) = &node.expr else { continue };
        match &call.args[..] {
            [field, IdedExpr { expr: Expr::List(list), .. }] if call.func_name == IN => {
                all.extend(list.elements.iter().filter_map(|item| Comparison::of(field, item)))
            }
            [a, b] if orderings_of(&call.func_name).is_some() => {
                all.extend(Comparison::of(a, b).or_else(|| Comparison::of(b, a)))
            }
            _ => {}
        }
    }
    let kinds = Vec::from_iter(all.iter().map(|each| (each.path.clone(), each.is_with_text)));
    all.retain(|each| !kinds.contains(&(each.path.clone(), !each.is_with_text)));
    all
}

impl Comparison {
    fn of(field: &IdedExpr, constant: &IdedExpr) -> Option<Self> {
        let is_with_text = match &constant.expr {
            Expr::Literal(LiteralValue::String(_)) => true,
            Expr::Literal(LiteralValue::Int(_) | LiteralValue::UInt(_) | LiteralValue::Double(_)) => false,
            _ => return None,
        };
        let path = path_of(field).filter(|path| VARIABLES.contains(&path[0]))?.join(".");
        Some(Self { path, field: field.clone(), is_with_text })
    }

    /// A phrase that explains the mismatch, if this record's field has the other type.
    pub fn mismatch(&self, record: &Context) -> Option<String> {
        let advice = match record.resolve(&self.field).ok()? {
            Value::Int(_) | Value::UInt(_) | Value::Float(_) if self.is_with_text => {
                "is a number, and the filter compares it with text. Leave out the quotes"
            }
            Value::String(text) if *text == weir_model::decoding::MASK && !self.is_with_text => "is masked",
            Value::String(_) if !self.is_with_text => {
                "is text, and the filter compares it with a number. Put the number in quotes"
            }
            Value::Bytes(_) => "is binary data in an unknown format. Choose a format to decode it with",
            _ => return None,
        };
        Some(format!("{} {advice}", self.path))
    }
}
