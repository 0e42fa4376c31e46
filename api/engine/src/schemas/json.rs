//! Writes what a record decodes to, up to a limit.

use serde_json::Value;

/// A record can claim far more than it holds, such as a list of a billion nulls.
const LARGEST_JSON: usize = 32 << 20;

/// JSON text that is being written.
#[derive(Default)]
pub(super) struct Json(pub String);

impl Json {
    pub fn raw(&mut self, text: impl std::fmt::Display) -> Result<(), String> {
        std::fmt::Write::write_fmt(&mut self.0, format_args!("{text}")).map_err(|error| error.to_string())?;
        if self.0.len() > LARGEST_JSON { Err("it decodes to more than 32 MiB".into()) } else { Ok(()) }
    }

    pub fn text(&mut self, text: impl Into<String>) -> Result<(), String> {
        self.raw(Value::String(text.into()))
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.text(base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytes))
    }

    /// JSON has no number for an infinity or a NaN.
    pub fn float(&mut self, number: impl std::fmt::Debug, is_finite: bool) -> Result<(), String> {
        if is_finite { self.raw(format_args!("{number:?}")) } else { self.text(format!("{number:?}")) }
    }

    /// From its digits without the point, in two's complement.
    pub fn decimal(&mut self, unscaled: &[u8], scale: i64) -> Result<(), String> {
        if unscaled.len() > 1000 || scale.unsigned_abs() > 1000 {
            return Err("a decimal in it has more than a thousand digits".into());
        }
        self.raw(
            apache_avro::BigDecimal::new(num_bigint::BigInt::from_signed_bytes_be(unscaled), scale)
                .to_plain_string(),
        )
    }

    pub fn list<T>(
        &mut self,
        brackets: [char; 2],
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Result<(), String>,
    ) -> Result<(), String> {
        self.0.push(brackets[0]);
        for (index, item) in items.into_iter().enumerate() {
            self.0.extend((index > 0).then_some(','));
            write(self, item)?;
        }
        self.raw(brackets[1])
    }

    pub fn object<T>(
        &mut self,
        fields: impl IntoIterator<Item = (String, T)>,
        mut write: impl FnMut(&mut Self, T) -> Result<(), String>,
    ) -> Result<(), String> {
        self.list(['{', '}'], fields, |json, (name, value)| {
            json.text(name)?;
            json.0.push(':');
            write(json, value)
        })
    }
}
