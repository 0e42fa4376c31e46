//! A connector in the file of a desired state. An error never repeats a value.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{Location, Spanned};
use weir_model::connect::TargetState;
use weir_model::decoding::MASK;
use weir_yaml::Word;

use crate::connectors::NAME;
use crate::desired::scope::{Scope, within};
use crate::files::is_variable_name;

const REFERENCE_FORMS: &str = "{env: NAME} or {file: PATH}";

#[derive(Debug, PartialEq)]
pub struct DesiredConnector {
    /// It may be left out where there is only one Connect cluster.
    pub connect: Option<String>,
    pub name: String,
    /// Without its name.
    pub config: BTreeMap<String, Value>,
    /// Without it, the connector stays in the state that it is in.
    pub state: Option<TargetState>,
}

#[derive(Debug, PartialEq)]
pub enum Value {
    Text(String),
    Variable(String),
    /// The path is relative to the file of the desired state.
    File(PathBuf),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenConnector {
    connect: Option<String>,
    name: String,
    config: BTreeMap<String, Spanned<WrittenValue>>,
    state: Option<Word<TargetState>>,
}

impl WrittenConnector {
    /// `source` is the text of the whole file.
    pub fn checked(self, scope: &Scope, source: &str) -> Result<DesiredConnector, String> {
        let Self { connect, name, config: written, state } = self;
        within(&scope.connectors, &name, "connectors")?;
        if let Some(connect) = &connect {
            within(&scope.connect, connect, "connect")?;
        }
        let mut config = BTreeMap::new();
        for (setting, Spanned { value, defined, .. }) in written {
            let value =
                value.checked(defined, source).map_err(|cause| format!("{setting} of {name} {cause}"))?;
            config.insert(setting, value);
        }
        if config.remove(NAME).is_some_and(|value| value != Value::Text(name.clone())) {
            return Err(format!("{name} has a different name in its config"));
        }
        Ok(DesiredConnector { connect, name, config, state: state.map(|Word(state)| state) })
    }
}

enum WrittenValue {
    Text(String),
    /// YAML has read it as a number or a boolean, and so has lost how it was spelt: `010`, `1.10`, `no`.
    Converted,
    Null,
    Mapping(Vec<(String, String)>),
}

impl WrittenValue {
    fn checked(self, location: Location, source: &str) -> Result<Value, String> {
        match self {
            Self::Text(text) if text.contains(MASK) => {
                Err(format!("has {MASK}, which is only a placeholder for a secret. Write {REFERENCE_FORMS}"))
            }
            Self::Text(text) => Ok(Value::Text(text)),
            Self::Converted => match spelling(location, source) {
                Some(text) => Ok(Value::Text(text.to_owned())),
                None => Err("must be in quotes, and without a YAML tag".into()),
            },
            Self::Null => Err("has no value. Write \"\" for an empty value, or put null in quotes".into()),
            Self::Mapping(entries) => match entries.as_slice() {
                [(kind, path)] if kind == "file" => Ok(Value::File(path.into())),
                [(kind, name)] if kind == "env" && is_variable_name(name) => {
                    Ok(Value::Variable(name.clone()))
                }
                [(kind, _)] if kind == "env" => {
                    Err("must name its variable with letters, digits and _, and without a $".into())
                }
                _ => Err(format!("must be text in quotes, {REFERENCE_FORMS}")),
            },
        }
    }
}

/// The characters of a number or a boolean, as they are in the file.
fn spelling(location: Location, source: &str) -> Option<&str> {
    let start = usize::try_from(location.span().byte_offset()?).ok()?;
    let length = usize::try_from(location.span().byte_len()?).ok()?;
    let text = source.get(start..start.checked_add(length)?)?.trim();
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "+-._".contains(letter);
    (!text.is_empty() && text.chars().all(is_plain)).then_some(text)
}

impl<'de> Deserialize<'de> for WrittenValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

macro_rules! as_converted {
    ($($visit:ident: $kind:ty),*) => {$(
        fn $visit<E: de::Error>(self, _: $kind) -> Result<WrittenValue, E> {
            Ok(WrittenValue::Converted)
        }
    )*};
}

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = WrittenValue;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "text, {REFERENCE_FORMS}")
    }

    as_converted!(
        visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64
    );

    fn visit_str<E: de::Error>(self, text: &str) -> Result<WrittenValue, E> {
        Ok(WrittenValue::Text(text.to_owned()))
    }

    fn visit_unit<E: de::Error>(self) -> Result<WrittenValue, E> {
        Ok(WrittenValue::Null)
    }

    /// Connect takes a list as its items with commas between them.
    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<WrittenValue, A::Error> {
        let items = std::iter::from_fn(|| items.next_element::<String>().transpose());
        Ok(WrittenValue::Text(items.collect::<Result<Vec<_>, _>>()?.join(",")))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<WrittenValue, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry::<String, String>().transpose());
        Ok(WrittenValue::Mapping(entries.collect::<Result<Vec<_>, _>>()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::desired::Desired;

    fn value_of(written: &str) -> Result<Value, String> {
        let file = format!(
            "\u{feff}# Köln\r\nconnectors:\r\n  - name: a\r\n    config:\r\n      first: &first 0.50\r\n      \
             it: {written}\r\n"
        );
        let mut connectors = Desired::parse(file.as_bytes())?.connectors.unwrap();
        Ok(connectors[0].config.remove("it").unwrap())
    }

    #[test]
    fn a_value_is_what_was_typed_whatever_yaml_makes_of_it() {
        let long = ["123456789012345678901234567890", "12345678901234567890123456789012345678901234567890"];
        let typed = ["010", "1.10", "1e3", "0x1F", "1_000", "+1", "no", "True", "${file:/a.properties:key}"];
        for text in typed.into_iter().chain(long) {
            assert_eq!(value_of(text), Ok(Value::Text(text.into())));
        }
        for (written, text) in
            [("*first", "0.50"), ("1.0 # one", "1.0"), ("' a '", " a "), ("[a, 010]", "a,010")]
        {
            assert_eq!(value_of(written), Ok(Value::Text(text.into())), "{written}");
        }
    }

    #[test]
    fn a_secret_is_a_reference_and_never_its_mask() {
        assert_eq!(value_of("{env: DB_PASSWORD}"), Ok(Value::Variable("DB_PASSWORD".into())));
        assert_eq!(value_of("{file: keys/db}"), Ok(Value::File("keys/db".into())));
        for (written, words) in [
            ("jdbc:db?user=hunter&password=•••", "placeholder for a secret"),
            ("{env: $hunter}", "without a $"),
            ("{hunter: '2'}", "{env: NAME} or {file: PATH}"),
            ("{env: A, file: b}", "{env: NAME} or {file: PATH}"),
            ("", "has no value"),
        ] {
            let error = value_of(written).unwrap_err();
            assert!(error.starts_with("line 3: it of a") && error.contains(words), "{error}");
            assert!(!error.contains("hunter"), "{error}");
        }
        assert!(value_of("1\r\n      it: 2").is_err());
    }
}
