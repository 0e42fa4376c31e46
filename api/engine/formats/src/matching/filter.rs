//! Evaluates a CEL filter on a record with the interpreter.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use cel::common::ast::operators::{EQUALS, NOT_EQUALS};
use cel::common::ast::{Expr, LiteralValue};
use cel::extractors::This;
use cel::{Context, IdedExpr, Value};
use weir_base::time::writable_time;
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::MatchResult;
use super::failures::explain;
use super::mismatches::{Comparison, comparisons_in};
use super::projection::WantedFields;
use super::syntax::{self, ParsedFilter, VARIABLES};
use crate::decoding::{Content, DecodedPart, RecordDecoder, bytes_of};
use weir_json as json;

/// How much of a record a filter may read if it has no loop, one loop, or nested loops. The cost can be the
/// square of the budget with one loop, and its cube with nested ones.
const BUDGETS: [usize; 3] = [300_000, 3000, 250];

pub(super) struct Filter {
    expression: IdedExpr,
    wanted: WantedFields,
    functions: Context<'static, 'static>,
    budget: usize,
    comparisons: Vec<Comparison>,
    /// The parts whose content the filter uses. Comparing a part with null does not count.
    parts_read: Vec<RecordPart>,
}

impl Filter {
    /// The error is a sentence that starts with the position in the filter.
    pub fn compile(source: &str) -> Result<Self, String> {
        let ParsedFilter { expression, patterns, loop_depth } = syntax::parse(source)?;
        let mut functions = Context::default();
        let matches = move |This(text): This<Arc<String>>, pattern: Arc<String>| {
            patterns.get(&*pattern).is_some_and(|regex| regex.is_match(&text))
        };
        functions.add_function("matches", matches).map_err(|cause| cause.to_string())?;
        Ok(Self {
            wanted: WantedFields::by(&expression),
            comparisons: comparisons_in(&expression),
            parts_read: RecordPart::ALL
                .iter()
                .copied()
                .filter(|part| reads(&expression, part.as_str()))
                .collect(),
            expression,
            functions,
            budget: BUDGETS[loop_depth as usize],
        })
    }

    pub fn expression(&self) -> &IdedExpr {
        &self.expression
    }

    pub fn parts_read(&self) -> impl Iterator<Item = RecordPart> {
        self.parts_read.iter().copied()
    }

    pub fn evaluate(&self, decoder: &RecordDecoder, partition: i32, record: &RecordView) -> MatchResult {
        let mut context = self.functions.new_inner_scope();
        let budget = Cell::new(self.budget);
        let mut undecoded = None;
        let mut missing_schema = None;
        for name in VARIABLES {
            let Some(wanted) = self.wanted.field(name) else { continue };
            let value = match (name, RecordPart::parse(name)) {
                (_, Some(part)) if !self.parts_read.contains(&part) => {
                    bytes_of(part, record).map_or(Value::Null, |_| true.into())
                }
                (_, Some(part)) => match decoder.read(part, record).zip(bytes_of(part, record)) {
                    // The variable stays undefined, so only filters whose result depends on it fail.
                    Some((decoded, _)) if decoded.missing_schema.is_some() => {
                        missing_schema = MatchResult::if_schema_missing(part, &decoded);
                        continue;
                    }
                    Some((decoded, bytes)) => {
                        let (value, error) = value_of(decoded, bytes, wanted, &budget);
                        undecoded =
                            undecoded.or(error.map(|cause| format!("the {name} can't be decoded: {cause}")));
                        value
                    }
                    None => Value::Null,
                },
                ("headers", _) => headers(decoder, record, &budget),
                ("partition", _) => Value::Int(partition.into()),
                ("offset", _) => Value::Int(record.offset),
                _ => record
                    .timestamp
                    .and_then(writable_time)
                    .map_or(Value::Null, |time| Value::Timestamp(time.into())),
            };
            context.add_variable_from_value(name, value);
        }
        if budget.get() == 0 {
            return MatchResult::Unjudged("the record is too large for this filter".into());
        }
        let mismatch = || self.comparisons.iter().find_map(|comparison| comparison.mismatch(&context));
        match (context.resolve(&self.expression), missing_schema) {
            (Ok(Value::Bool(true)), _) => MatchResult::Match,
            (Ok(Value::Bool(false)), _) => mismatch()
                .map_or(MatchResult::NoMatch, |cause| MatchResult::Unevaluable(undecoded.unwrap_or(cause))),
            (Ok(_), _) => {
                MatchResult::Unevaluable("the filter returns something other than true or false".into())
            }
            (Err(_), Some(unjudged)) => unjudged,
            (Err(cause), None) => {
                MatchResult::Unevaluable(undecoded.or_else(mismatch).unwrap_or_else(|| explain(cause)))
            }
        }
    }
}

/// Whether the expression does more with the variable than compare it with null.
fn reads(node: &IdedExpr, variable: &str) -> bool {
    let is_null = |node: &IdedExpr| matches!(node.expr, Expr::Literal(LiteralValue::Null));
    let is_variable = |node: &IdedExpr| matches!(node.expr, Expr::Ident(_));
    match &node.expr {
        Expr::Ident(name) => name == variable,
        Expr::Call(call)
            if [EQUALS, NOT_EQUALS].contains(&call.func_name.as_str())
                && call.args.iter().any(is_null)
                && call.args.iter().any(is_variable) =>
        {
            false
        }
        _ => syntax::children(node).into_iter().any(|child| reads(child, variable)),
    }
}

/// A part that cannot be decoded is returned as its text or bytes, together with the reason.
fn value_of(
    decoded: DecodedPart,
    bytes: &[u8],
    wanted: &WantedFields,
    budget: &Cell<usize>,
) -> (Value, Option<String>) {
    let whole = |value: &dyn Fn() -> Value| {
        budget.set(budget.get().saturating_sub(bytes.len() / 64));
        if budget.get() > 0 { value() } else { Value::Null }
    };
    match decoded.content {
        Content::Json(json) => match wanted.parse(&json, budget) {
            Ok(value) => (value, None),
            Err(cause) => (whole(&|| (*json).into()), Some(json::not_json(cause))),
        },
        Content::Text(text) => (whole(&|| text.into()), None),
        Content::Bytes => (whole(&|| bytes.to_vec().into()), None),
        Content::Undecodable(cause) => (whole(&|| bytes.to_vec().into()), Some(cause)),
    }
}

/// If a header is repeated, its last value is used.
fn headers(decoder: &RecordDecoder, record: &RecordView, budget: &Cell<usize>) -> Value {
    let mut headers = HashMap::new();
    for (name, value) in record.headers().take(budget.get()) {
        let value = decoder.header(name, value);
        budget.set(budget.get().saturating_sub(1 + value.map_or(0, <[u8]>::len) / 64));
        let value = value.map_or(Value::Null, |bytes| {
            std::str::from_utf8(bytes).map_or_else(|_| bytes.to_vec().into(), Value::from)
        });
        headers.insert(String::from_utf8_lossy(name).into_owned(), value);
    }
    headers.into()
}
