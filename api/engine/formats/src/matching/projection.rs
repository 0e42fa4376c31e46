//! Parses only the parts of a JSON text that a filter looks at, and skips the rest.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;
use std::fmt;

use cel::common::ast::Expr;
use cel::{IdedExpr, Value};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::syntax::{children, path_of};

/// The fields that a filter reads, by name. If `is_whole` is set, it reads everything below this point.
#[derive(Default)]
pub(super) struct WantedFields {
    is_whole: bool,
    fields: Vec<(String, WantedFields)>,
}

impl WantedFields {
    /// The top-level fields of the result are the filter's variables.
    pub fn by(expression: &IdedExpr) -> Self {
        let mut wanted = Self::default();
        wanted.note(expression);
        wanted
    }

    fn note(&mut self, node: &IdedExpr) {
        let tested = || {
            if let Expr::Select(select) = &node.expr {
                Some([path_of(&select.operand)?, vec![&select.field]].concat())
            } else {
                None
            }
        };
        match path_of(node).or_else(tested) {
            Some(path) => path.into_iter().fold(self, Self::entry).is_whole = true,
            None => children(node).into_iter().for_each(|child| self.note(child)),
        }
    }

    fn entry(&mut self, name: &str) -> &mut Self {
        let index = self.fields.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.fields.push((name.to_owned(), Self::default()));
            self.fields.len() - 1
        });
        &mut self.fields[index].1
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        if self.is_whole {
            Some(self)
        } else {
            self.fields.iter().find(|(known, _)| known == name).map(|(_, wanted)| wanted)
        }
    }

    /// Each value that is kept, and each 64 bytes of text, cost one unit of `budget`.
    pub fn parse(&self, json: &str, budget: &Cell<usize>) -> serde_json::Result<Value> {
        let mut parser = serde_json::Deserializer::from_str(json);
        let value = Projection { wanted: self, budget }.deserialize(&mut parser)?;
        parser.end().map(|()| value)
    }
}

#[derive(Clone, Copy)]
struct Projection<'a> {
    wanted: &'a WantedFields,
    budget: &'a Cell<usize>,
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl Projection<'_> {
    fn take<E: Error>(self, amount: usize) -> Result<(), E> {
        self.budget.set(self.budget.get().saturating_sub(amount));
        if self.budget.get() == 0 { Err(E::custom("too large")) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for Projection<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.take(1)?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Projection<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, boolean: bool) -> Result<Value, E> {
        Ok(Value::Bool(boolean))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Int(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.try_into().map_or(Value::UInt(number), Value::Int))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Float(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        self.take(text.len() / 64).map(|()| text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose())
            .collect::<Result<Vec<_>, _>>()
            .map(Value::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        let mut kept = HashMap::new();
        while let Some(Name(name)) = fields.next_key()? {
            match self.wanted.field(&name) {
                Some(wanted) => drop(
                    kept.insert(name.into_owned(), fields.next_value_seed(Projection { wanted, ..self })?),
                ),
                None => drop(fields.next_value::<IgnoredAny>()?),
            }
        }
        Ok(kept.into())
    }
}
