//! Predicates as SQL. Every path and value is a bound parameter.
//!
//! The column `fields` has each field as a string: a text after a `"`, and anything else as it is written.

use std::cmp::Ordering::{self, *};

use crate::sources::fields::name_of;
use crate::sources::{Leaf, Part, Predicate, Selection, Test};

#[derive(Default)]
pub(super) struct Bound(pub Vec<String>);

impl Bound {
    fn bind(&mut self, value: String, kind: &str) -> String {
        self.0.push(value);
        format!("{{p{}:{kind}}}", self.0.len() - 1)
    }

    /// The server unescapes a parameter, so bytes travel as hex.
    fn bytes(&mut self, bytes: &[u8]) -> String {
        format!("unhex({})", self.bind(bytes.iter().map(|byte| format!("{byte:02x}")).collect(), "String"))
    }

    fn text(&mut self, text: &str) -> String {
        self.bytes(format!("\"{text}").as_bytes())
    }

    pub fn field(&mut self, path: &[String]) -> String {
        format!("fields.{}.:String", self.bind(name_of(path), "Identifier"))
    }

    /// All of the selection but its ranges.
    pub fn rest_of(&mut self, selection: &Selection) -> String {
        let from = *selection.landed.start();
        let to = *selection.landed.end();
        let moment = |micros: i64| {
            format!("fromUnixTimestamp64Micro(toInt64({}))", micros.clamp(0, 9_000_000_000_000_000))
        };
        let conditions = [
            (from > i64::MIN).then(|| format!("_replay_landed_at >= {}", moment(from))),
            (to < i64::MAX).then(|| format!("_replay_landed_at <= {}", moment(to))),
            selection
                .predicate
                .as_ref()
                .map(|predicate| format!("coalesce({}, 0)", self.predicate(predicate))),
        ];
        conditions.into_iter().flatten().map(|condition| format!(" AND {condition}")).collect()
    }

    fn predicate(&mut self, predicate: &Predicate) -> String {
        let mut joined = |sides: &[Predicate], joint, unit: &str| {
            let sides = sides.iter().map(|side| self.predicate(side)).chain([unit.to_owned()]);
            format!("({})", Vec::from_iter(sides).join(joint))
        };
        match predicate {
            Predicate::All(sides) => joined(sides, " AND ", "1"),
            Predicate::Any(sides) => joined(sides, " OR ", "0"),
            Predicate::Not(inner) => format!("not({})", self.predicate(inner)),
            Predicate::KeyIs(key) => format!("coalesce(`key` = {}, 0)", self.bytes(key)),
            Predicate::KeyDecodesTo(fields, ending) => format!(
                "coalesce(startsWith(decoded_key, '{{') AND endsWith(decoded_key, {}) AND JSONLength(decoded_key) = {fields}, 0)",
                self.bytes(ending.as_bytes())
            ),
            Predicate::Holds(part, text) => {
                let text = self.bytes(text);
                let either = |a: &str, b: &str| {
                    format!(
                        "(coalesce(position({a}, {text}), 0) > 0 OR coalesce(position({b}, {text}), 0) > 0)"
                    )
                };
                match part {
                    Part::Key => either("`key`", "decoded_key"),
                    Part::Value => either("`value`", "decoded_value"),
                    Part::Headers => {
                        format!("arrayExists(header -> {}, headers)", either("header.1", "header.2"))
                    }
                }
            }
            // A part that awaits its schema has no field at all, so every other test of it is unknown already.
            Predicate::Field(path, Test::Present) if path[0] != "headers" => {
                let part = if path[0] == "key" { "key" } else { "value" };
                format!("if(decoded_{part} = '', NULL, isNotNull({}))", self.field(path))
            }
            Predicate::Field(path, test) => {
                let field = self.field(path);
                self.test(&field, test)
            }
        }
    }

    fn test(&mut self, field: &str, test: &Test) -> String {
        let if_text = |condition: String| format!("if(startsWith({field}, '\"'), {condition}, NULL)");
        match test {
            Test::Present => format!("isNotNull({field})"),
            Test::Equals(Leaf::Text(text)) => format!("({field} = {})", self.text(text)),
            Test::Equals(Leaf::Other(word)) if word.parse::<f64>().is_err() => {
                format!("({field} = {})", self.bytes(word.as_bytes()))
            }
            Test::Equals(Leaf::Other(number)) => {
                format!("coalesce({}, {field} = '')", self.numeric(field, "=", number))
            }
            Test::Ordered(orders, Leaf::Text(text)) => {
                if_text(format!("{field} {} {}", operator(orders), self.text(text)))
            }
            Test::Ordered(orders, Leaf::Other(number)) => self.numeric(field, operator(orders), number),
            Test::Contains(part) => {
                if_text(format!("position(substring({field}, 2), {}) > 0", self.bytes(part.as_bytes())))
            }
            Test::StartsWith(part) => if_text(format!("startsWith({field}, {})", self.text(part))),
            Test::EndsWith(part) => {
                if_text(format!("endsWith(substring({field}, 2), {})", self.bytes(part.as_bytes())))
            }
        }
    }

    fn numeric(&mut self, field: &str, operator: &str, number: &str) -> String {
        let constant = self.bind(number.to_owned(), "String");
        let roughly = format!("toFloat64OrNull({field}) {operator} toFloat64OrNull({constant})");
        match number.parse::<i64>() {
            Ok(whole) if whole.unsigned_abs() >= 1 << 53 => {
                format!(
                    "coalesce(toInt128OrNull(if(length({field}) <= 20, {field}, '')) {operator} \
                     toInt128({constant}), {roughly})"
                )
            }
            _ => format!("({roughly})"),
        }
    }
}

fn operator(orders: &[Ordering]) -> &'static str {
    match [Less, Equal, Greater].map(|order| orders.contains(&order)) {
        [true, false, false] => "<",
        [true, true, false] => "<=",
        [false, false, true] => ">",
        [false, true, true] => ">=",
        [true, false, true] => "!=",
        _ => "=",
    }
}
