//! A request to the API as plain data, without the type of its response.

use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

impl Method {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Post => "POST",
            Self::Put => "PUT",
            Self::Patch => "PATCH",
            Self::Delete => "DELETE",
        }
    }
}

/// What a transport sends. It has no `Debug`, since a body can hold a password.
#[derive(Clone, PartialEq, Eq)]
pub struct Request {
    pub method: Method,
    /// Percent-encoded, and under [`crate::API_ROOT`].
    pub path: String,
    /// Names and values, not yet encoded.
    pub query: Vec<(String, String)>,
    /// JSON, as text.
    pub body: Option<String>,
    /// The name and value of an `If-Match` or `If-None-Match` header.
    pub precondition: Option<(&'static str, String)>,
}

impl Request {
    pub(crate) fn new(method: Method, path: String) -> Self {
        Self { method, path, query: Vec::new(), body: None, precondition: None }
    }

    /// The whole address. `base` is where Weir is served, without a slash at its end, and may be only a path.
    pub fn url(&self, base: &str) -> String {
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.query).finish();
        let separator = if query.is_empty() { "" } else { "?" };
        format!("{base}{}{}{separator}{query}", crate::API_ROOT, self.path)
    }

    /// Replaces any earlier value, since Weir refuses a parameter that is given twice.
    pub(crate) fn set_param(&mut self, name: &str, value: &str) {
        self.query.retain(|(earlier, _)| earlier != name);
        self.query.push((name.to_owned(), value.to_owned()));
    }

    /// Sets a parameter for each field of a serialized query struct that is not None.
    pub(crate) fn set_query(&mut self, query: serde_json::Result<Value>) {
        let Ok(Value::Object(fields)) = query else { return };
        for (name, value) in &fields {
            match value {
                Value::Null => {}
                Value::String(text) => self.set_param(name, text),
                other => self.set_param(name, &other.to_string()),
            }
        }
    }
}
