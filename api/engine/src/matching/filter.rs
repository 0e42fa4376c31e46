//! A CEL expression over a record.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use cel::common::ast::operators::{EQUALS, NOT_EQUALS};
use cel::common::ast::{Expr, LiteralValue};
use cel::extractors::This;
use cel::{Context, ExecutionError, IdedExpr, Value};
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::Verdict;
use super::mismatches::{Comparison, comparisons_in};
use super::projection::Wanted;
use super::syntax::{self, Parsed, VARIABLES};
use crate::decoding::{Content, Lens, Reading, bytes_of, writable_time};
use crate::wording::quoted;

/// How much of a record a filter may look at: with no loop, with one, and with one inside another.
/// A loop's cost can be the square of that, and a nested one's the cube.
const ROOM: [usize; 3] = [300_000, 3000, 250];

pub(super) struct Filter {
    expression: IdedExpr,
    wanted: Wanted,
    functions: Context<'static, 'static>,
    room: usize,
    comparisons: Vec<Comparison>,
    /// Those of which it needs more than whether they are null.
    parts_read: Vec<RecordPart>,
}

impl Filter {
    /// The error is a sentence that starts with the place.
    pub fn compile(source: &str) -> Result<Self, String> {
        let Parsed { expression, patterns, loop_depth } = syntax::parse(source)?;
        let mut functions = Context::default();
        let matches = move |This(text): This<Arc<String>>, pattern: Arc<String>| {
            patterns.get(&*pattern).is_some_and(|regex| regex.is_match(&text))
        };
        functions.add_function("matches", matches).map_err(|cause| cause.to_string())?;
        Ok(Self {
            wanted: Wanted::by(&expression),
            comparisons: comparisons_in(&expression),
            parts_read: RecordPart::ALL
                .iter()
                .copied()
                .filter(|part| reads(&expression, part.as_str()))
                .collect(),
            expression,
            functions,
            room: ROOM[loop_depth as usize],
        })
    }

    pub fn expression(&self) -> &IdedExpr {
        &self.expression
    }

    pub fn parts_read(&self) -> impl Iterator<Item = RecordPart> {
        self.parts_read.iter().copied()
    }

    pub fn evaluate(&self, lens: &Lens, partition: i32, record: &RecordView) -> Verdict {
        let (mut context, room) = (self.functions.new_inner_scope(), Cell::new(self.room));
        let (mut undecoded, mut awaited) = (None, None);
        for name in VARIABLES {
            let Some(wanted) = self.wanted.field(name) else { continue };
            let value = match (name, RecordPart::parse(name)) {
                (_, Some(part)) if !self.parts_read.contains(&part) => {
                    bytes_of(part, record).map_or(Value::Null, |_| true.into())
                }
                (_, Some(part)) => match lens.read(part, record).zip(bytes_of(part, record)) {
                    // Left without a value, it fails just those filters whose result depends on it.
                    Some((reading, _)) if reading.awaited.is_some() => {
                        awaited = Verdict::if_awaited(part, &reading);
                        continue;
                    }
                    Some((reading, bytes)) => {
                        let (value, fault) = value_of(reading, bytes, wanted, &room);
                        undecoded =
                            undecoded.or(fault.map(|cause| format!("the {name} can't be decoded: {cause}")));
                        value
                    }
                    None => Value::Null,
                },
                ("headers", _) => headers(lens, record, &room),
                ("partition", _) => Value::Int(partition.into()),
                ("offset", _) => Value::Int(record.offset),
                _ => record
                    .timestamp
                    .and_then(writable_time)
                    .map_or(Value::Null, |time| Value::Timestamp(time.into())),
            };
            context.add_variable_from_value(name, value);
        }
        if room.get() == 0 {
            return Verdict::Unjudged("the record is too large for this filter".into());
        }
        let mismatch = || self.comparisons.iter().find_map(|comparison| comparison.mismatch(&context));
        match (context.resolve(&self.expression), awaited) {
            (Ok(Value::Bool(true)), _) => Verdict::Match,
            (Ok(Value::Bool(false)), _) => {
                mismatch().map_or(Verdict::NoMatch, |cause| Verdict::Unevaluable(undecoded.unwrap_or(cause)))
            }
            (Ok(_), _) => Verdict::Unevaluable("the filter gives something else than true or false".into()),
            (Err(_), Some(unjudged)) => unjudged,
            (Err(cause), None) => {
                Verdict::Unevaluable(undecoded.or_else(mismatch).unwrap_or_else(|| match cause {
                    ExecutionError::NoSuchKey(name) => format!("there is no field {}", quoted(&name)),
                    other => format!("{:.200}", other.to_string()),
                }))
            }
        }
    }
}

/// Whether it does more with the variable than compare it with null.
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

/// What can't be decoded is its text or its bytes, with the reason.
fn value_of(reading: Reading, bytes: &[u8], wanted: &Wanted, room: &Cell<usize>) -> (Value, Option<String>) {
    let whole = |value: &dyn Fn() -> Value| {
        room.set(room.get().saturating_sub(bytes.len() / 64));
        if room.get() > 0 { value() } else { Value::Null }
    };
    match reading.content {
        Content::Json(json) => match wanted.parse(&json, room) {
            Ok(value) => (value, None),
            Err(cause) => (whole(&|| (*json).into()), Some(crate::json::not_json(cause))),
        },
        Content::Text(text) => (whole(&|| text.into()), None),
        Content::Bytes => (whole(&|| bytes.to_vec().into()), None),
        Content::Undecodable(cause) => (whole(&|| bytes.to_vec().into()), Some(cause)),
    }
}

/// Of a repeated header, the last.
fn headers(lens: &Lens, record: &RecordView, room: &Cell<usize>) -> Value {
    let mut headers = HashMap::new();
    for (name, value) in record.headers().take(room.get()) {
        let value = lens.header(name, value);
        room.set(room.get().saturating_sub(1 + value.map_or(0, <[u8]>::len) / 64));
        let value = value.map_or(Value::Null, |bytes| {
            std::str::from_utf8(bytes).map_or_else(|_| bytes.to_vec().into(), Value::from)
        });
        headers.insert(String::from_utf8_lossy(name).into_owned(), value);
    }
    headers.into()
}
