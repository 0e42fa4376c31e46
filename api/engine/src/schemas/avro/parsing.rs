//! Reads a schema as Confluent's Java client does: neither names nor defaults are checked, and a logical type that
//! does not suit is passed over.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};

use super::{Avro, Clock, Field, Id, Meaning, Type};
use crate::schemas::References;
use crate::wording::quoted;

#[derive(Default)]
struct Parser {
    types: Vec<Type>,
    names: Vec<String>,
    by_name: HashMap<String, Id>,
    /// Named before they are defined.
    awaited: BTreeSet<Id>,
}

impl Avro {
    pub(in crate::schemas) fn compile(text: &str, references: &References) -> Result<Self, String> {
        let mut parser = Parser::default();
        let parsed = references.iter().try_for_each(|(_, text)| parser.document(text).map(drop));
        let root =
            parsed.and_then(|()| parser.document(text)).and_then(|root| match parser.awaited.first() {
                Some(unknown) => Err(format!("it does not define {}", quoted(&parser.names[*unknown]))),
                None => Ok(root),
            });
        let root = root.map_err(|cause| format!("the schema is not sound Avro ({cause:.300})"))?;
        Ok(Self { types: parser.types, names: parser.names, root })
    }
}

impl Parser {
    fn document(&mut self, text: &str) -> Result<Id, String> {
        let schema = serde_json::from_reader(json_comments::StripComments::new(text.as_bytes()));
        self.parse(&schema.map_err(|cause| cause.to_string())?, "")
    }

    fn parse(&mut self, schema: &Value, namespace: &str) -> Result<Id, String> {
        match schema {
            Value::String(name) => {
                Ok(self.primitive(name, &Map::new()).unwrap_or_else(|| self.refer(name, namespace)))
            }
            Value::Array(branches) => {
                let branch = |branch: &Value| match self.parse(branch, namespace)? {
                    id if matches!(self.types[id], Type::Union(_)) => Err("a union is in a union".to_owned()),
                    id => Ok(id),
                };
                let branches = branches.iter().map(branch).collect::<Result<_, _>>()?;
                Ok(self.add("union", Type::Union(branches)))
            }
            Value::Object(schema) => self.object(schema, namespace),
            other => Err(format!("{other} is not a type")),
        }
    }

    fn object(&mut self, schema: &Map<String, Value>, namespace: &str) -> Result<Id, String> {
        let part = |name: &str| schema.get(name).ok_or_else(|| format!("a type lacks its {name}"));
        let Some(kind) = part("type")?.as_str() else { return self.parse(part("type")?, namespace) };
        Ok(match kind {
            "record" | "error" | "enum" | "fixed" => self.named(kind, schema, namespace)?,
            "array" => {
                let items = self.parse(part("items")?, namespace)?;
                self.add(kind, Type::Array(items))
            }
            "map" => {
                let values = self.parse(part("values")?, namespace)?;
                self.add(kind, Type::Map(values))
            }
            _ => self.primitive(kind, schema).unwrap_or_else(|| self.refer(kind, namespace)),
        })
    }

    fn primitive(&mut self, kind: &str, schema: &Map<String, Value>) -> Option<Id> {
        let integer = |is_long| Type::Integer { is_long, clock: Clock::of(logical_type(schema), is_long) };
        let of = match kind {
            "null" => Type::Null,
            "boolean" => Type::Boolean,
            "int" => integer(false),
            "long" => integer(true),
            "float" => Type::Float,
            "double" => Type::Double,
            "string" => Type::String,
            "bytes" => bytes(schema, None),
            _ => return None,
        };
        Some(self.add(kind, of))
    }

    fn named(&mut self, kind: &str, schema: &Map<String, Value>, namespace: &str) -> Result<Id, String> {
        let name =
            schema.get("name").and_then(Value::as_str).ok_or_else(|| format!("a {kind} has no name"))?;
        let name = full_name(name, schema.get("namespace").and_then(Value::as_str).unwrap_or(namespace));
        let awaited = self.by_name.get(&name).copied().filter(|id| self.awaited.remove(id));
        let id = awaited.unwrap_or_else(|| self.reserve(&name));
        let lacks = |part: &str| format!("{} lacks its {part}", quoted(&name));
        let list = |part: &str| schema.get(part).and_then(Value::as_array).ok_or_else(|| lacks(part));
        self.types[id] = match kind {
            "enum" => {
                let symbols = list("symbols")?.iter().map(|symbol| symbol.as_str().map(str::to_owned));
                Type::Enum(symbols.collect::<Option<_>>().ok_or_else(|| lacks("symbols"))?)
            }
            "fixed" => {
                let size =
                    schema.get("size").and_then(Value::as_u64).and_then(|size| i32::try_from(size).ok());
                bytes(schema, Some(size.ok_or_else(|| lacks("size"))? as usize))
            }
            _ => {
                let namespace = name.rsplit_once('.').map_or("", |(namespace, _)| namespace);
                let field = |field: &Value| {
                    let name = field["name"].as_str().ok_or_else(|| lacks("name for a field"))?.to_owned();
                    let of =
                        field.get("type").ok_or_else(|| lacks(&format!("type for {}", quoted(&name))))?;
                    let default = field.get("default").map(Value::to_string);
                    Ok(Field { of: self.parse(of, namespace)?, name, default })
                };
                Type::Record(list("fields")?.iter().map(field).collect::<Result<_, String>>()?)
            }
        };
        Ok(id)
    }

    fn refer(&mut self, name: &str, namespace: &str) -> Id {
        let full = full_name(name, namespace);
        self.by_name.get(&full).or_else(|| self.by_name.get(name)).copied().unwrap_or_else(|| {
            let id = self.reserve(&full);
            self.awaited.insert(id);
            id
        })
    }

    /// A type can refer to itself, so it has its place before it is read.
    fn reserve(&mut self, name: &str) -> Id {
        let id = self.add(name, Type::Null);
        self.by_name.insert(name.to_owned(), id);
        id
    }

    fn add(&mut self, name: &str, of: Type) -> Id {
        self.names.push(name.to_owned());
        self.types.push(of);
        self.types.len() - 1
    }
}

fn full_name(name: &str, namespace: &str) -> String {
    match name.contains('.') || namespace.is_empty() {
        true => name.trim_start_matches('.').to_owned(),
        false => format!("{namespace}.{name}"),
    }
}

fn logical_type(schema: &Map<String, Value>) -> &str {
    schema.get("logicalType").and_then(Value::as_str).unwrap_or_default()
}

fn bytes(schema: &Map<String, Value>, size: Option<usize>) -> Type {
    let number = |name: &str| schema.get(name).and_then(Value::as_i64);
    let meaning = match (logical_type(schema), size, number("precision"), number("scale").unwrap_or(0)) {
        ("decimal", _, Some(precision @ 1..), scale) if (0..=precision).contains(&scale) => {
            Meaning::Decimal { precision: precision as u64, scale }
        }
        ("big-decimal", None, ..) => Meaning::BigDecimal,
        ("uuid", Some(16), ..) => Meaning::Uuid,
        ("duration", Some(12), ..) => Meaning::Duration,
        _ => Meaning::Plain,
    };
    Type::Bytes { size, meaning }
}
