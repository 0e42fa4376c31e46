//! Reads and checks what a count is asked for.

use std::ops::RangeInclusive;
use std::time::Duration;

use weir_base::time::{millis, ms_from_now};
use weir_base::wording::quoted;
use weir_base::{Error, Result};
use weir_formats::decoding::{RecordDecoder, masked_error};
use weir_model::amounts;
use weir_model::counts::{BY_PARTITION, BY_TIME, CountQuery, MAX_DIMENSIONS, MAX_MEASURES};
use weir_model::fields::{parse_path, split_list};

const MAX_BUCKETS: i64 = 90;
const YEAR: Duration = Duration::from_hours(365 * 24);
const BUCKET_WIDTHS: [Duration; 15] = [
    Duration::from_millis(10),
    Duration::from_millis(100),
    Duration::from_secs(1),
    Duration::from_secs(5),
    Duration::from_secs(15),
    Duration::from_mins(1),
    Duration::from_mins(5),
    Duration::from_mins(15),
    Duration::from_hours(1),
    Duration::from_hours(3),
    Duration::from_hours(12),
    Duration::from_hours(24),
    Duration::from_hours(7 * 24),
    Duration::from_hours(30 * 24),
    YEAR,
];

#[derive(Debug, Clone)]
pub struct Question {
    /// Each path that is grouped by or measured, once.
    pub(super) paths: Vec<Vec<String>>,
    /// Each with the text that it was asked for by.
    pub(super) by: Vec<(String, Dimension)>,
    pub(super) measures: Vec<Measure>,
    /// What each group keeps. Several measures can share one.
    pub(super) inputs: Vec<MeasureInput>,
    pub(super) sort: SortBy,
    pub(super) is_descending: bool,
    /// Set once it is known, if the records are grouped by time.
    pub bucket_ms: Option<i64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Dimension {
    Path(usize),
    Partition,
    Time,
}

#[derive(Debug, Clone)]
pub(super) struct Measure {
    pub name: String,
    pub function: Function,
    pub input: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Function {
    Sum,
    Min,
    Max,
    Mean,
    /// In millionths, so that a rank needs no floating point.
    Percentile(u32),
    Distinct,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct MeasureInput {
    pub path: usize,
    pub kind: InputKind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum InputKind {
    Totals,
    Values,
    Hashes,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum SortBy {
    Count,
    Value(usize),
    Measure(usize),
}

/// The timestamps to choose a bucket by. A missing one, or one in microseconds, would squeeze all others into one bucket.
pub fn plausible_times() -> RangeInclusive<i64> {
    1..=ms_from_now(YEAR)
}

/// The narrowest usual width that divides this span of timestamps into no more than 90 buckets.
pub fn bucket_for((earliest, latest): (i64, i64)) -> i64 {
    let is_wide_enough = |width: &i64| latest / width - earliest / width < MAX_BUCKETS;
    BUCKET_WIDTHS.into_iter().map(millis).find(is_wide_enough).unwrap_or(millis(YEAR))
}

fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

fn entries<'a>(parameter: &str, written: &'a Option<String>, max: usize) -> Result<Vec<&'a str>> {
    let entries = split_list(written.as_deref().unwrap_or_default());
    if entries.len() > max {
        return Err(Error::invalid(format!("{parameter}: give at most {max} entries, separated by commas.")));
    }
    match (1..entries.len()).find(|index| entries[..*index].contains(&entries[*index])) {
        Some(index) => {
            Err(Error::invalid(format!("{parameter}: {} is given twice.", quoted(entries[index]))))
        }
        None => Ok(entries),
    }
}

impl Function {
    fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "sum" => Self::Sum,
            "min" => Self::Min,
            "max" => Self::Max,
            "mean" => Self::Mean,
            "distinct" => Self::Distinct,
            _ => {
                let percent: f64 = name.strip_prefix('p')?.parse().ok()?;
                (0.0..=100.0).contains(&percent).then(|| Self::Percentile((percent * 1e4).round() as u32))?
            }
        })
    }

    fn input_kind(self) -> InputKind {
        match self {
            Self::Sum | Self::Min | Self::Max | Self::Mean => InputKind::Totals,
            Self::Percentile(_) => InputKind::Values,
            Self::Distinct => InputKind::Hashes,
        }
    }
}

impl Question {
    pub fn parse(query: &CountQuery) -> Result<Self> {
        let mut question = Self {
            paths: Vec::new(),
            by: Vec::new(),
            measures: Vec::new(),
            inputs: Vec::new(),
            sort: SortBy::Count,
            is_descending: true,
            bucket_ms: None,
        };
        for entry in entries("by", &query.by, MAX_DIMENSIONS)? {
            let dimension = match entry {
                BY_PARTITION => Dimension::Partition,
                BY_TIME => Dimension::Time,
                path => Dimension::Path(question.path("by", path)?),
            };
            question.by.push((entry.to_owned(), dimension));
        }
        for entry in entries("measures", &query.measures, MAX_MEASURES)? {
            question.add_measure(entry)?;
        }
        query.sort.as_deref().map_or(Ok(()), |sort| question.set_sort(sort))?;
        query.bucket.as_deref().map_or(Ok(()), |bucket| question.set_bucket(bucket))?;
        Ok(question)
    }

    fn path(&mut self, parameter: &str, written: &str) -> Result<usize> {
        let others = if parameter == "by" { " It also takes partition and timestamp." } else { "" };
        let steps = parse_path(written).map_err(|advice| {
            Error::invalid(format!("{parameter}: {} is not a field; {advice}.{others}", quoted(written)))
        })?;
        Ok(index_in(&mut self.paths, steps))
    }

    fn add_measure(&mut self, written: &str) -> Result<()> {
        let call = written.strip_suffix(')').and_then(|call| call.split_once('('));
        let Some((function, path)) =
            call.and_then(|(name, path)| Some((Function::parse(name.trim())?, path)))
        else {
            return Err(Error::invalid(format!(
                "measures: {} is not a measure. Write sum, min, max, mean, distinct or a percentile such as p95, and \
                 then a path in brackets, as in sum(value.total).",
                quoted(written)
            )));
        };
        let input = MeasureInput { path: self.path("measures", path.trim())?, kind: function.input_kind() };
        self.measures.push(Measure {
            name: written.to_owned(),
            function,
            input: index_in(&mut self.inputs, input),
        });
        Ok(())
    }

    fn set_sort(&mut self, written: &str) -> Result<()> {
        let name = written.strip_prefix('-').unwrap_or(written);
        let by_value = || self.by.iter().position(|(known, _)| known == name).map(SortBy::Value);
        let by_measure =
            || self.measures.iter().position(|measure| measure.name == name).map(SortBy::Measure);
        let sort = (name == "count").then_some(SortBy::Count).or_else(by_value).or_else(by_measure);
        self.sort =
            sort.ok_or_else(|| Error::invalid("sort: it must be count, or an entry of by or measures."))?;
        self.is_descending = name != written;
        Ok(())
    }

    fn set_bucket(&mut self, written: &str) -> Result<()> {
        if self.time_dimension().is_none() {
            return Err(Error::invalid("bucket: it can only be used together with by=timestamp."));
        }
        let width = amounts::milliseconds(written).ok().filter(|width| (1..=millis(YEAR)).contains(width));
        let advice = "bucket: give a length of time from 1 ms to 365 days, with its unit, such as 5m.";
        self.bucket_ms = Some(width.ok_or_else(|| Error::invalid(advice))?);
        Ok(())
    }

    pub(super) fn time_dimension(&self) -> Option<usize> {
        self.by.iter().position(|(_, dimension)| *dimension == Dimension::Time)
    }

    pub fn needs_bucket(&self) -> bool {
        self.time_dimension().is_some() && self.bucket_ms.is_none()
    }

    /// The counts come from masked records in any case. Refusing says why they would be of no use.
    pub fn check_masks(&self, decoder: &RecordDecoder) -> Result<()> {
        match self.paths.iter().find(|path| decoder.masks_path(path)) {
            Some(path) => {
                Err(masked_error(&format!("The field {} can't be counted", quoted(&path.join(".")))))
            }
            None => Ok(()),
        }
    }
}
