//! A change that copies records, in text.

use weir_model::changes::jobs::JobProgress;
use weir_model::records::Record;
use weir_model::republishing::{RepublicationPreview, RepublicationSamples, RepublicationTarget};

use crate::output::{self, Format};
use crate::parts::Parts;
use crate::records::shown;

pub fn republication(parts: &mut Parts, preview: &RepublicationPreview) {
    parts.table::<RepublicationTarget>(
        &preview.targets,
        &[
            ("To", |target| target.topic.clone()),
            ("Records", |target| output::count(&target.count)),
            ("Size", |target| output::size(&target.bytes)),
            ("Read by", |target| {
                output::known(Some(target.groups.join(", ")).filter(|groups| !groups.is_empty()))
            }),
        ],
    );
}

pub fn samples(samples: &RepublicationSamples, format: Format) -> String {
    let row = |when: &str, record: &Record| {
        let headers = Vec::from_iter(record.headers.iter().map(|header| header.key.as_str())).join(", ");
        let cut = |text: String| if text.chars().count() > 100 { format!("{text:.99}…") } else { text };
        vec![
            when.to_owned(),
            record.partition.to_string(),
            cut(shown(&record.key)),
            cut(shown(&record.value)),
            cut(headers),
        ]
    };
    let rows = samples.items.iter().flat_map(|sample| {
        [
            row(&format!("offset {}", sample.before.offset), &sample.before),
            row(&format!("  in {}", sample.to), &sample.after),
        ]
    });
    let head = ["SAMPLE", "PARTITION", "KEY", "VALUE", "HEADERS"].map(String::from).into();
    if samples.items.is_empty() { String::new() } else { format.grid(head, rows) }
}

pub fn failures(progress: &JobProgress) -> impl Iterator<Item = String> {
    progress.failures.iter().map(|failure| {
        let last = (failure.last_offset > failure.offset).then(|| format!(" to {}", failure.last_offset));
        format!(
            "partition {}, offset {}{}: {}",
            failure.partition,
            failure.offset,
            last.unwrap_or_default(),
            failure.reason
        )
    })
}
