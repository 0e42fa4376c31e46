//! Describes a bounded sample of records, whether it comes from a topic or from a source.

mod fields;
mod subjects;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use weir_base::Scope;
use weir_base::time::writable_time;
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{Range, offsets_in};
use weir_formats::decoding::{Content, DecodedPart, RecordDecoder, bytes_of};
use weir_formats::schemas::SchemaId;
use weir_model::Notice;
use weir_model::decoding::{RecordFormat, SchemaType};
use weir_model::profile::{FormatInUse, ProfiledPartition, RecordProfile, SizeSpread};
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use self::fields::{FieldSampler, MAX_FIELDS, commonest};
use crate::counting::values;

pub const SAMPLE_RECORDS: usize = 10_000;
const SAMPLE_BYTES: f64 = (32 << 20) as f64;
const SAMPLE_VALUES: f64 = 500_000.0;
const MAX_FORMATS: usize = 30;
const HOT_KEYS: usize = 3;
const MAX_KEY_BYTES: usize = 200;

type Encoding = (Reverse<RecordPart>, RecordFormat, Option<SchemaId>, Option<SchemaType>);

#[derive(Default)]
pub struct Sampler {
    pub records: usize,
    /// The part of the sample's limits that all records have used.
    used: f64,
    times: Option<(i64, i64)>,
    /// The sizes of the keys, and of the values, that are not null.
    sizes: [Vec<i64>; 2],
    /// How many parts are written in each way, and how many of those can't be decoded.
    formats: BTreeMap<Encoding, (i64, i64)>,
    fields: FieldSampler,
    partitions: BTreeMap<i32, PartitionSample>,
}

#[derive(Default)]
struct PartitionSample {
    offsets: Option<i64>,
    records: i64,
    /// The part of the sample's limits that it may use, and the part that it has used.
    share: f64,
    used: f64,
    keys: HashMap<String, i64>,
}

impl Sampler {
    pub fn is_full(&self) -> bool {
        self.records >= SAMPLE_RECORDS || self.used >= 1.0
    }

    /// Whether a partition has had its share. Each gets at least one record.
    pub fn has_enough_of(&self, partition: i32) -> bool {
        self.partitions
            .get(&partition)
            .is_some_and(|sample| sample.records > 0 && sample.used >= sample.share)
    }

    /// Shares the sample among the partitions by their offsets, so that it stands for the topic even if that is skewed.
    /// A small partition counts as a tenth of an average one, so that something is seen of it.
    pub fn share_among(&mut self, logs: &[Range]) {
        let least = offsets_in(logs) as f64 / (10 * logs.len()) as f64;
        let weight =
            |log: &Range| if log.high > log.low { least.max((log.high - log.low) as f64) } else { 0.0 };
        let total = logs.iter().map(weight).sum::<f64>().max(1.0);
        for log in logs {
            let sample = self.partitions.entry(log.partition).or_default();
            (sample.offsets, sample.share) = (Some(log.high - log.low), weight(log) / total);
        }
    }

    /// The latest offsets of a partition, as many as its share is.
    pub fn latest_of(&self, log: &Range) -> Range {
        let share = self.partitions.get(&log.partition).map_or(0.0, |sample| sample.share);
        Range { low: log.low.max(log.high - (share * SAMPLE_RECORDS as f64) as i64), ..*log }
    }

    /// It may block on the schema registry.
    pub fn add(&mut self, decoder: &RecordDecoder, partition: i32, record: &RecordView) {
        self.records += 1;
        let time = record.timestamp.filter(|time| writable_time(*time).is_some());
        self.times = time
            .map(|time| self.times.map_or((time, time), |(a, b)| (a.min(time), b.max(time))))
            .or(self.times);
        self.fields.begin_record();
        let mut sampled_bytes = 0;
        let in_partition = self.partitions.entry(partition).or_default();
        in_partition.records += 1;
        for part in [RecordPart::Value, RecordPart::Key] {
            let Some((bytes, decoded)) = bytes_of(part, record).zip(decoder.read(part, record)) else {
                continue;
            };
            let DecodedPart { content, format, schema, .. } = decoded.checked();
            let (id, schema_type) = schema.unwrap_or_default();
            let in_format = self.formats.entry((Reverse(part), format, id, schema_type)).or_default();
            in_format.0 += 1;
            in_format.1 += i64::from(matches!(content, Content::Undecodable(_)));
            let is_masked = decoder.masks(part);
            let json = if let Content::Json(json) = &content { Some(json.trim_ascii()) } else { None };
            // The real size would reveal the length of the masked values.
            let size = json.filter(|_| is_masked).map_or(bytes.len(), str::len);
            self.sizes[part as usize].push(size as i64);
            sampled_bytes += size;
            match (json, &content) {
                (Some(json), _) => self.fields.add_json(&[part.as_str()], json, is_masked),
                (_, Content::Undecodable(_)) => {}
                _ => self.fields.add_bytes(&[part.as_str()], bytes, false),
            }
            if part == RecordPart::Key && !is_masked && json.map_or(size, str::len) <= MAX_KEY_BYTES {
                let key =
                    json.map_or_else(|| values::of_bytes(bytes), |json| values::canonical(json).into_owned());
                *in_partition.keys.entry(key).or_default() += 1;
            }
        }
        for (name, value) in record.headers() {
            let path = ["headers", &String::from_utf8_lossy(name)];
            match decoder.header(name, value) {
                Some(shown) => self.fields.add_bytes(&path, shown, decoder.masks_headers()),
                None => self.fields.add_json(&path, "null", false),
            }
        }
        let used = f64::max(
            sampled_bytes as f64 / SAMPLE_BYTES,
            self.fields.values_in_record as f64 / SAMPLE_VALUES,
        );
        in_partition.used += used;
        self.used += used;
    }

    /// `sample` says how the records were chosen.
    pub async fn into_profile(
        self,
        cluster: &Cluster,
        scope: &Scope,
        topic: &str,
        sample: String,
        mut notices: Vec<Notice>,
    ) -> RecordProfile {
        let sampled = self.records as i64;
        let [keys, values] = self.sizes;
        let mut formats = Vec::from_iter(self.formats);
        formats.sort_by_key(|((part, ..), (records, _))| (*part, Reverse(*records)));
        if formats.len() > MAX_FORMATS || self.fields.has_too_many() {
            let message = format!(
                "The sample has too many fields or formats, so only {MAX_FIELDS} fields and {MAX_FORMATS} formats are given."
            );
            notices.push(Notice::new("profile_cut", message));
        }
        let formats = formats.into_iter().take(MAX_FORMATS).map(
            async |((Reverse(part), format, id, schema_type), (records, undecodable))| {
                let (subject, version) =
                    subjects::registration_of(cluster, scope, topic, part, id).await.unzip();
                FormatInUse {
                    part: part.into(),
                    format: format.into(),
                    schema_type: schema_type.map(Into::into),
                    schema: id.map(|id| id.to_string()),
                    subject,
                    version,
                    records,
                    undecodable,
                }
            },
        );
        let partitions =
            self.partitions.into_iter().map(|(partition, PartitionSample { offsets, records, keys, .. })| {
                let hot = keys.into_iter().filter(|(_, count)| *count > 1 && count * 100 >= records);
                ProfiledPartition { partition, offsets, sampled: records, hot_keys: commonest(hot, HOT_KEYS) }
            });
        RecordProfile {
            sampled,
            sample,
            earliest: self.times.and_then(|(earliest, _)| writable_time(earliest)),
            latest: self.times.and_then(|(_, latest)| writable_time(latest)),
            tombstones: sampled - values.len() as i64,
            without_key: sampled - keys.len() as i64,
            key_sizes: spread(keys),
            value_sizes: spread(values),
            formats: futures_util::future::join_all(formats).await,
            fields: self.fields.into_fields(),
            partitions: partitions.collect(),
            notices,
        }
    }
}

fn spread(mut sizes: Vec<i64>) -> Option<SizeSpread> {
    sizes.sort_unstable();
    let at = |percent: usize| sizes[(sizes.len() * percent).div_ceil(100).max(1) - 1];
    let mean = sizes.iter().sum::<i64>().checked_div(sizes.len() as i64)?;
    Some(SizeSpread { min: at(0), median: at(50), p99: at(99), max: at(100), mean })
}
