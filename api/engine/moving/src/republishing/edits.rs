//! The fields and headers that a job sets or removes.

use bytes::Bytes;
use weir_base::wording::quoted;
use weir_base::{Error, Result};
use weir_formats::decoding::{EditError, FieldEdit, RecordDecoder, is_error_header};
use weir_model::fields::{parse_path, write_path};
use weir_model::records::RecordPart;
use weir_model::republishing::Republication;
use weir_protocol::{Header, Outgoing, RecordView};

const MAX_EDITS: usize = 50;
const PARTS: [RecordPart; 2] = [RecordPart::Key, RecordPart::Value];

#[derive(Default)]
pub(super) struct Edits {
    /// Those of the key, then those of the value.
    fields: [Vec<FieldEdit>; 2],
    /// Without a new value the header is removed. The new value may be null.
    headers: Vec<(Bytes, Option<Option<Bytes>>)>,
    removes_error_headers: bool,
}

impl Edits {
    pub fn of(request: &Republication) -> Result<Self> {
        let set = request.set.iter().flatten().map(|(path, json)| ("set", path, Some(json)));
        let all =
            Vec::from_iter(set.chain(request.remove.iter().flatten().map(|path| ("remove", path, None))));
        if all.len() > MAX_EDITS {
            return Err(Error::invalid(format!("set and remove: give at most {MAX_EDITS} paths.")));
        }
        let mut edits =
            Self { removes_error_headers: request.remove_error_headers == Some(true), ..Self::default() };
        let mut seen = Vec::<Vec<String>>::new();
        for (field, written, json) in all {
            let invalid = |cause: &str| Error::invalid(format!("{field}: {}: {cause}.", quoted(written)));
            let path = parse_path(written).map_err(invalid)?;
            if let Some(other) = seen.iter().find(|other| other.starts_with(&path) || path.starts_with(other))
            {
                return Err(invalid(&format!(
                    "{} is also being edited, so give only one of the two paths",
                    write_path(other)
                )));
            } else if json.is_some_and(|json| serde_json::from_str::<serde::de::IgnoredAny>(json).is_err()) {
                return Err(invalid("its new value is not JSON. Text needs its own quotes, as in \"paid\""));
            }
            let json = json.map(|json| json.trim().to_owned());
            match RecordPart::parse(&path[0]) {
                Some(part) => edits.fields[part as usize].push(FieldEdit { path: path[1..].to_vec(), json }),
                None => {
                    let text = |json: String| {
                        serde_json::from_str::<Option<String>>(&json).unwrap_or(Some(json)).map(Bytes::from)
                    };
                    edits.headers.push((path[1].clone().into(), json.map(text)));
                }
            }
            seen.push(path);
        }
        Ok(edits)
    }

    pub fn is_empty(&self) -> bool {
        !PARTS.iter().any(|part| self.change(*part)) && self.headers.is_empty() && !self.removes_error_headers
    }

    pub fn change(&self, part: RecordPart) -> bool {
        !self.fields[part as usize].is_empty()
    }

    /// It leaves the new values out, since more people see a change than may read its records.
    pub fn in_words(&self) -> Vec<String> {
        let verb = |is_set: bool| if is_set { "set" } else { "remove" };
        let fields = PARTS.into_iter().flat_map(|part| {
            self.fields[part as usize]
                .iter()
                .map(move |edit| format!("{} {}", verb(edit.json.is_some()), path_of(part, edit)))
        });
        let headers = self.headers.iter().map(|(name, new)| {
            format!(
                "{} {}",
                verb(new.is_some()),
                write_path(&["headers".into(), String::from_utf8_lossy(name).into()])
            )
        });
        fields
            .chain(headers)
            .chain(self.removes_error_headers.then(|| "remove the error headers".into()))
            .collect()
    }

    /// It may block on the schema registry. A misfit has no index, and its cause names the path.
    pub fn apply(&self, decoder: &RecordDecoder, record: &RecordView) -> Result<Outgoing, EditError> {
        let Outgoing { timestamp, key, value, mut headers } = record.into();
        let [key, value] =
            [(RecordPart::Key, key), (RecordPart::Value, value)].map(|(part, bytes)| {
                match &self.fields[part as usize][..] {
                    [] => Ok(bytes),
                    edits => decoder.edit(part, record, edits).map(|bytes| bytes.map(Bytes::from)).map_err(
                        |error| match error {
                            EditError::Misfit(Some(index), cause) => EditError::Misfit(
                                None,
                                format!("{} can't be edited: {cause}", path_of(part, &edits[index])),
                            ),
                            other => other,
                        },
                    ),
                }
            });
        headers.retain(|header| !(self.removes_error_headers && is_error_header(&header.key)));
        for (name, new) in &self.headers {
            let first = headers.iter().position(|header| header.key == name);
            headers.retain(|header| header.key != name);
            if let Some(value) = new {
                headers.insert(
                    first.unwrap_or(headers.len()),
                    Header { key: name.clone(), value: value.clone() },
                );
            }
        }
        Ok(Outgoing { timestamp, key: key?, value: value?, headers })
    }
}

fn path_of(part: RecordPart, edit: &FieldEdit) -> String {
    write_path(&[&[part.as_str().to_owned()], &edit.path[..]].concat())
}
