//! Parses an Avro schema as leniently as Confluent's Java client does: names and defaults are not validated,
//! and an invalid logical type is ignored.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};
use weir_base::wording::quoted;

use super::super::References;
use super::time_types::TimeType;
use super::{Avro, AvroField, AvroType, BytesType, TypeIndex, TypeNotes};

#[derive(Default)]
struct Parser {
    types: Vec<AvroType>,
    names: Vec<String>,
    notes: Vec<TypeNotes>,
    by_name: HashMap<String, TypeIndex>,
    /// The types that have been referred to but not defined yet.
    undefined: BTreeSet<TypeIndex>,
}

impl Avro {
    pub(in crate::schemas) fn compile(text: &str, references: &References) -> Result<Self, String> {
        let mut parser = Parser::default();
        let parsed = references.iter().try_for_each(|(_, text)| parser.document(text).map(drop));
        let root =
            parsed.and_then(|()| parser.document(text)).and_then(|root| match parser.undefined.first() {
                Some(unknown) => Err(format!("it does not define {}", quoted(&parser.names[*unknown]))),
                None => Ok(root),
            });
        let root = root.map_err(|cause| format!("the schema is not valid Avro ({cause:.300})"))?;
        Ok(Self { types: parser.types, names: parser.names, notes: parser.notes, root })
    }
}

impl Parser {
    fn document(&mut self, text: &str) -> Result<TypeIndex, String> {
        let schema = serde_json::from_reader(json_comments::StripComments::new(text.as_bytes()));
        self.parse(&schema.map_err(|cause| cause.to_string())?, "")
    }

    fn parse(&mut self, schema: &Value, namespace: &str) -> Result<TypeIndex, String> {
        match schema {
            Value::String(name) => {
                Ok(self.primitive(name, &Map::new()).unwrap_or_else(|| self.refer(name, namespace)))
            }
            Value::Array(branches) => {
                let branch = |branch: &Value| match self.parse(branch, namespace)? {
                    id if matches!(self.types[id], AvroType::Union(_)) => {
                        Err("a union is directly inside another union".to_owned())
                    }
                    id => Ok(id),
                };
                let branches = branches.iter().map(branch).collect::<Result<_, _>>()?;
                Ok(self.add("union", AvroType::Union(branches)))
            }
            Value::Object(schema) => self.object(schema, namespace),
            other => Err(format!("{other} is not a type")),
        }
    }

    fn object(&mut self, schema: &Map<String, Value>, namespace: &str) -> Result<TypeIndex, String> {
        let part = |name: &str| schema.get(name).ok_or_else(|| format!("a type lacks its {name}"));
        let Some(kind) = part("type")?.as_str() else { return self.parse(part("type")?, namespace) };
        Ok(match kind {
            "record" | "error" | "enum" | "fixed" => self.named(kind, schema, namespace)?,
            "array" => {
                let items = self.parse(part("items")?, namespace)?;
                self.add(kind, AvroType::Array(items))
            }
            "map" => {
                let values = self.parse(part("values")?, namespace)?;
                self.add(kind, AvroType::Map(values))
            }
            _ => self.primitive(kind, schema).unwrap_or_else(|| self.refer(kind, namespace)),
        })
    }

    fn primitive(&mut self, kind: &str, schema: &Map<String, Value>) -> Option<TypeIndex> {
        let integer =
            |is_long| AvroType::Integer { is_long, time_type: TimeType::of(logical_type(schema), is_long) };
        let avro_type = match kind {
            "null" => AvroType::Null,
            "boolean" => AvroType::Boolean,
            "int" => integer(false),
            "long" => integer(true),
            "float" => AvroType::Float,
            "double" => AvroType::Double,
            "string" => AvroType::String,
            "bytes" => bytes(schema, None),
            _ => return None,
        };
        let id = self.add(kind, avro_type);
        self.notes[id].logical_type = logical_type_in_full(schema);
        Some(id)
    }

    fn named(
        &mut self,
        kind: &str,
        schema: &Map<String, Value>,
        namespace: &str,
    ) -> Result<TypeIndex, String> {
        let name =
            schema.get("name").and_then(Value::as_str).ok_or_else(|| format!("a {kind} has no name"))?;
        let name = full_name(name, schema.get("namespace").and_then(Value::as_str).unwrap_or(namespace));
        let undefined = self.by_name.get(&name).copied().filter(|id| self.undefined.remove(id));
        let id = undefined.unwrap_or_else(|| self.reserve(&name));
        let lacks = |part: &str| format!("{} lacks its {part}", quoted(&name));
        let list = |part: &str| schema.get(part).and_then(Value::as_array).ok_or_else(|| lacks(part));
        let namespace = name.rsplit_once('.').map_or("", |(namespace, _)| namespace);
        self.notes[id] = TypeNotes {
            aliases: texts_in(schema.get("aliases"))
                .iter()
                .map(|alias| full_name(alias, namespace))
                .collect(),
            doc: text_in(schema.get("doc")),
            logical_type: logical_type_in_full(schema),
            default_symbol: text_in(schema.get("default")),
        };
        self.types[id] = match kind {
            "enum" => {
                let symbols = list("symbols")?.iter().map(|symbol| symbol.as_str().map(str::to_owned));
                AvroType::Enum(symbols.collect::<Option<_>>().ok_or_else(|| lacks("symbols"))?)
            }
            "fixed" => {
                let size =
                    schema.get("size").and_then(Value::as_u64).and_then(|size| i32::try_from(size).ok());
                bytes(schema, Some(size.ok_or_else(|| lacks("size"))? as usize))
            }
            _ => {
                let field = |field: &Value| {
                    let name = field["name"].as_str().ok_or_else(|| lacks("name for a field"))?.to_owned();
                    let avro_type =
                        field.get("type").ok_or_else(|| lacks(&format!("type for {}", quoted(&name))))?;
                    let default = field.get("default").map(Value::to_string);
                    let (aliases, doc) = (texts_in(field.get("aliases")), text_in(field.get("doc")));
                    Ok(AvroField {
                        type_index: self.parse(avro_type, namespace)?,
                        name,
                        default,
                        aliases,
                        doc,
                    })
                };
                AvroType::Record(list("fields")?.iter().map(field).collect::<Result<_, String>>()?)
            }
        };
        Ok(id)
    }

    fn refer(&mut self, name: &str, namespace: &str) -> TypeIndex {
        let full = full_name(name, namespace);
        self.by_name.get(&full).or_else(|| self.by_name.get(name)).copied().unwrap_or_else(|| {
            let id = self.reserve(&full);
            self.undefined.insert(id);
            id
        })
    }

    /// A type can refer to itself, so it gets its index before it is parsed.
    fn reserve(&mut self, name: &str) -> TypeIndex {
        let id = self.add(name, AvroType::Null);
        self.by_name.insert(name.to_owned(), id);
        id
    }

    fn add(&mut self, name: &str, avro_type: AvroType) -> TypeIndex {
        self.names.push(name.to_owned());
        self.notes.push(TypeNotes::default());
        self.types.push(avro_type);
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

fn logical_type_in_full(schema: &Map<String, Value>) -> Option<String> {
    let number = |name: &str| schema.get(name).and_then(Value::as_i64).unwrap_or(0);
    match logical_type(schema) {
        "" => None,
        "decimal" => {
            Some(format!("decimal with precision {} and scale {}", number("precision"), number("scale")))
        }
        other => Some(other.to_owned()),
    }
}

fn text_in(value: Option<&Value>) -> Option<String> {
    value?.as_str().map(str::to_owned)
}

fn texts_in(list: Option<&Value>) -> Vec<String> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(|item| text_in(Some(item))).collect()
}

fn bytes(schema: &Map<String, Value>, size: Option<usize>) -> AvroType {
    let number = |name: &str| schema.get(name).and_then(Value::as_i64);
    let bytes_type = match (logical_type(schema), size, number("precision"), number("scale").unwrap_or(0)) {
        ("decimal", _, Some(precision @ 1..), scale) if (0..=precision).contains(&scale) => {
            BytesType::Decimal { precision: precision as u64, scale }
        }
        ("big-decimal", None, ..) => BytesType::BigDecimal,
        ("uuid", Some(16), ..) => BytesType::Uuid,
        ("duration", Some(12), ..) => BytesType::Duration,
        _ => BytesType::Plain,
    };
    AvroType::Bytes { size, bytes_type }
}
