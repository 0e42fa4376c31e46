//! Shows a few of a job's records before and after. They are read for each request, with the viewer's own rights.

use std::ops::ControlFlow;
use std::sync::Arc;

use weir_base::Result;
use weir_changes::Context;
use weir_cluster::reading::{OffsetGap, Range};
use weir_formats::decoding::PREVIEW;
use weir_model::republishing::{Republication, RepublicationSample, RepublicationSamples};
use weir_protocol::{Compression, Record, RecordView};
use weir_records::originals::{Originals, OriginalsReader, Taker};

use super::copier::{Copier, Verdict};
use super::{CopyRecords, Order};

struct Sampler {
    copier: Copier,
    keeps_timestamps: bool,
    items: Vec<RepublicationSample>,
}

impl CopyRecords {
    pub(super) async fn samples(&self, context: &Context) -> Result<RepublicationSamples> {
        let origin = self.order.reading(context)?;
        let originals =
            Arc::new(Originals::open(&origin, &self.order.topic, self.order.retained.as_ref()).await?);
        // The places are those of selected records already, and the criteria might be refused under the viewer's masks.
        let Republication { to_header, set, remove, remove_error_headers, .. } = self.order.request.clone();
        let request =
            Republication { to_header, set, remove, remove_error_headers, ..Republication::default() };
        let copier = Copier::new(&Order { request, ..self.order.clone() }, &originals, self.targets.clone())?;
        let is_masked = copier.matcher.decoder.has_masks();
        let mut sampler =
            Sampler { copier, keeps_timestamps: self.order.keeps_timestamps(), items: Vec::new() };
        let ranges =
            self.samples.iter().filter_map(|(partition, offset)| Range::new(*partition, *offset, offset + 1));
        let mut reader = OriginalsReader::new(originals.clone(), &Vec::from_iter(ranges));
        while !reader.is_done() && originals.identity.id == self.from.id {
            reader.read(None, &mut sampler).await?;
        }
        sampler.items.sort_by_key(|sample| (sample.before.partition, sample.before.offset));
        Ok(RepublicationSamples {
            request: (!is_masked).then(|| self.order.request.clone()),
            items: sampler.items,
        })
    }
}

impl Taker for Sampler {
    fn take(&mut self, partition: i32, record: &RecordView, compression: Compression) -> ControlFlow<()> {
        let decoder = &self.copier.matcher.decoder;
        if let Ok(Verdict::To(target)) = self.copier.judge(partition, record)
            && let Ok(copy) = self.copier.copy(target, partition, record, compression)
        {
            let to_partition = copy.partition;
            let mut after = decoder.present(
                to_partition,
                &Record::at(record.offset, copy.into_outgoing()).view(),
                &PREVIEW,
            );
            after.timestamp = after.timestamp.filter(|_| self.keeps_timestamps);
            let to = self.copier.targets[target].topic.name.clone();
            self.items.push(RepublicationSample {
                before: decoder.present(partition, record, &PREVIEW),
                to,
                after,
            });
        }
        ControlFlow::Continue(())
    }

    fn miss(&mut self, _: OffsetGap) {}
}
