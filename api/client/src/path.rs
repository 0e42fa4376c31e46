//! Fills in the parameters of a path.

use weir_model::names::to_segment;
use weir_model::records::RecordPart;

/// A value that can be one segment of a path.
pub(crate) trait Segment {
    fn encoded(&self) -> String;
}

impl Segment for &str {
    fn encoded(&self) -> String {
        to_segment(self)
    }
}

impl Segment for i32 {
    fn encoded(&self) -> String {
        self.to_string()
    }
}

impl Segment for i64 {
    fn encoded(&self) -> String {
        self.to_string()
    }
}

impl Segment for RecordPart {
    fn encoded(&self) -> String {
        self.as_str().to_owned()
    }
}

/// Puts the values, in order, in place of the segments such as `{cluster}`.
pub(crate) fn fill(template: &str, values: &[&dyn Segment]) -> String {
    let mut values = values.iter();
    let mut path = String::new();
    for segment in template.split('/').skip(1) {
        path.push('/');
        if !segment.starts_with('{') {
            path.push_str(segment);
        } else if let Some(value) = values.next() {
            path.push_str(&value.encoded());
        }
    }
    path
}
