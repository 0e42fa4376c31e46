//! Turns a request's filter into a selection of a source's rows, and counts the rows that it may get wrong.

use serde_json::Value;
use tokio::task::block_in_place;
use weir_base::time::timestamp_at_or_after;
use weir_base::wording::counted;
use weir_base::{Error, ErrorKind, Result};
use weir_formats::decoding::masked_error;
use weir_formats::matching::{self, MatchMode, MatchResult, Matcher};
use weir_model::records::RecordPart;
use weir_model::search::{Criteria, SearchIn};
use weir_model::sources::RowFilter;
use weir_model::{Notice, Time};
use weir_protocol::RecordView;
use weir_store::sources::{Leaf, Paging, Part, Predicate, Selection, Test};

use super::checkpoint::Checkpoint;
use super::or_empty;
use super::rows::{OpenSource, record_of};

const MAX_TEXT_BYTES: usize = 4096;

/// The rows in range whose stored decoded fields are missing or outdated, with a sentence on why.
pub(super) struct UnjudgedRows {
    pub rows: i64,
    pub why: String,
}

/// Applies a filter that the stores can't, such as one that looks into a list, to the rows that they give.
#[derive(Default)]
pub(super) struct Sieve {
    matcher: Option<Matcher>,
    /// Why the filter could not be evaluated, on the first row where it could not.
    unevaluable: Option<String>,
}

impl Sieve {
    pub fn is_needed(&self) -> bool {
        self.matcher.is_some()
    }

    /// It may block on the schema registry.
    pub fn judge(&mut self, partition: i32, record: &RecordView) -> MatchResult {
        let Some(matcher) = &self.matcher else { return MatchResult::Match };
        let result = matcher.evaluate(partition, record, MatchMode::Full);
        if let MatchResult::Unevaluable(cause) | MatchResult::Unjudged(cause) = &result {
            self.unevaluable
                .get_or_insert_with(|| format!("offset {} of partition {partition}, {cause}", record.offset));
        }
        result
    }

    pub fn fits_no_row(&self) -> bool {
        self.unevaluable.is_some() && self.matcher.as_ref().is_some_and(Matcher::is_unevaluable_so_far)
    }

    pub fn notice(&self) -> Option<Notice> {
        let example = self.unevaluable.as_ref()?;
        Some(Notice::new(
            "filter_unevaluable",
            format!("The filter could not be evaluated on some rows. At {example}."),
        ))
    }
}

impl OpenSource {
    pub(super) fn selection_and_sieve(&self, filter: &RowFilter) -> Result<(Selection, Sieve)> {
        match self.selection(filter) {
            Err(error) if error.kind == ErrorKind::Invalid && filter.filter.is_some() => {
                let selection = self.selection(&RowFilter { filter: None, ..filter.clone() })?;
                let criteria = Criteria { filter: filter.filter.clone(), ..Criteria::default() };
                let matcher = block_in_place(|| Matcher::new(self.new_decoder()?, &criteria, None))?;
                Ok((selection, Sieve { matcher: Some(matcher), unevaluable: None }))
            }
            selection => Ok((selection?, Sieve::default())),
        }
    }

    pub(super) fn selection(&self, filter: &RowFilter) -> Result<Selection> {
        let RowFilter { partition, min_offset, max_offset, since, until, landed_since, landed_until, .. } =
            *filter;
        let is_empty =
            |from: Option<Time>, to: Option<Time>| from.zip(to).is_some_and(|(from, to)| from >= to);
        let faults = [
            (
                [partition.map(i64::from), min_offset, max_offset]
                    .into_iter()
                    .flatten()
                    .any(|number| number < 0),
                "partition, min_offset and max_offset: each must be 0 or more.",
            ),
            (
                min_offset.zip(max_offset).is_some_and(|(min, max)| min > max),
                "max_offset: it is below min_offset.",
            ),
            (is_empty(since, until), "until: it must be after since."),
            (is_empty(landed_since, landed_until), "landed_until: it must be after landed_since."),
            (
                filter.within.is_some() && filter.contains.is_none(),
                "within: it can only be used together with contains.",
            ),
            (
                filter.contains.iter().chain(&filter.key).any(|text| text.len() > MAX_TEXT_BYTES),
                "contains and key: each can be at most 4,096 bytes long.",
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(is_so, _)| *is_so) {
            return Err(Error::invalid(fault));
        }
        let span = |from: Option<Time>, to: Option<Time>, unit: fn(Time) -> i64| {
            from.map_or(i64::MIN, unit)..=to.map_or(i64::MAX, |to| unit(to) - 1)
        };
        Ok(Selection {
            generation: self.generation,
            partition,
            offsets: min_offset.unwrap_or(i64::MIN)..=max_offset.unwrap_or(i64::MAX),
            times: span(since, until, timestamp_at_or_after),
            landed: span(landed_since, landed_until, |time| time.timestamp_micros()),
            awaiting: [false; 2],
            predicate: self.predicate(filter)?,
        })
    }

    /// The store has the rows unmasked, so a condition that could reveal a masked part by matching is
    /// refused.
    fn predicate(&self, filter: &RowFilter) -> Result<Option<Predicate>> {
        let mut all = Vec::new();
        if let Some(text) = filter.contains.as_ref().filter(|text| !text.is_empty()) {
            let parts = [
                (SearchIn::Key, Part::Key, self.decoder.masks(RecordPart::Key)),
                (SearchIn::Value, Part::Value, self.decoder.masks(RecordPart::Value)),
                (SearchIn::Headers, Part::Headers, self.decoder.masks_headers()),
            ];
            let searched =
                parts.into_iter().filter(|(within, ..)| filter.within.is_none_or(|only| only == *within));
            let each = searched.map(|(_, part, is_masked)| {
                if is_masked {
                    Err(masked_error("That part of a source's records can't be searched for text"))
                } else {
                    let each = matching::spellings_of(text)
                        .into_iter()
                        .map(|text| Predicate::Holds(part, text.into()));
                    Ok(Predicate::Any(each.collect()))
                }
            });
            all.push(Predicate::Any(each.collect::<Result<_>>()?));
        }
        if let Some(key) = &filter.key {
            all.push(self.key_is(key)?);
        }
        if let Some(source) = filter.filter.as_ref().filter(|source| !source.trim().is_empty()) {
            all.push(block_in_place(|| matching::predicate_of(source, &self.decoder))?);
        }
        Ok((!all.is_empty()).then_some(Predicate::All(all)))
    }

    fn key_is(&self, written: &str) -> Result<Predicate> {
        let wanted = self.decoder.wanted_key(written)?;
        let decoded = wanted.values.iter().filter(|value| !value.is_null()).map(|value| {
            let whole = equals(vec!["key".into()], value);
            match value.as_object() {
                Some(fields) => {
                    Predicate::All(vec![Predicate::KeyDecodesTo(fields.len(), "}".into()), whole])
                }
                // A key that is a record of one field also matches by that field's value.
                None => Predicate::Any(vec![Predicate::KeyDecodesTo(1, format!(":{value}}}")), whole]),
            }
        });
        Ok(Predicate::Any(decoded.chain(wanted.encodings.iter().cloned().map(Predicate::KeyIs)).collect()))
    }

    /// `parts` says whether the fields of the keys, and those of the values, matter to the answer.
    pub(super) async fn unjudged(
        &self,
        checkpoint: &Checkpoint,
        selection: &Selection,
        parts: [bool; 2],
    ) -> Result<Option<UnjudgedRows>> {
        let state = &self.state;
        let table = &self.source_table.table;
        if parts == [false; 2] {
            return Ok(None);
        }
        let outdated_until = match checkpoint.decoded_otherwise_until {
            _ if checkpoint.decoding != self.decoding => checkpoint.landed_at,
            until if until > state.redecoded_until => until,
            _ => 0,
        };
        let (from, to) = selection.landed.clone().into_inner();
        let count =
            async |landed: std::ops::RangeInclusive<i64>, awaiting, is_possible: bool| match is_possible
                && !landed.is_empty()
            {
                true => or_empty(table.count(Selection { landed, awaiting, ..selection.clone() }).await),
                false => Ok(0),
            };
        let outdated = count(from..=to.min(outdated_until), [false; 2], outdated_until > 0).await?;
        let may_await =
            checkpoint.awaiting_until.max(checkpoint.decoded_otherwise_until) > state.resolved_until;
        let awaiting = count(from.max(outdated_until + 1)..=to, parts, may_await).await?;
        let why = match (outdated, awaiting) {
            (0, 0) => return Ok(None),
            (0, _) => format!(
                "{} could not be checked, because no schema was available. Weir checks again once it can \
                 fetch the schema.",
                counted(awaiting, "row")
            ),
            _ => format!(
                "The results may be wrong for {}, which Weir is still decoding again.",
                counted(outdated + awaiting, "row")
            ),
        };
        Ok(Some(UnjudgedRows { rows: outdated + awaiting, why }))
    }

    /// Explains a filter that has found nothing, by trying it on the newest row in range.
    pub(super) async fn explain_no_match(
        &self,
        filter: &RowFilter,
        selection: &Selection,
    ) -> Result<Option<Notice>> {
        let Some(filter) = filter.filter.as_ref().filter(|filter| !filter.trim().is_empty()) else {
            return Ok(None);
        };
        let newest = Paging { by_offset: false, descending: true, after: None, limit: 1 };
        let found = or_empty(
            self.source_table.table.page(Selection { predicate: None, ..selection.clone() }, newest).await,
        )?;
        let cause = found.rows.first().and_then(|row| {
            block_in_place(|| {
                matching::why_unevaluable(filter, &self.decoder, row.partition, &record_of(row).view())
            })
        });
        Ok(cause.map(|cause| {
            Notice::new(
                "filter_unevaluable",
                format!("The filter could not be evaluated on the newest row: {cause}."),
            )
        }))
    }
}

fn equals(path: Vec<String>, value: &Value) -> Predicate {
    let leaf = match value {
        Value::Object(fields) if weir_store::sources::is_indexed(&path) => {
            let each = fields
                .iter()
                .map(|(name, value)| equals([&path[..], std::slice::from_ref(name)].concat(), value));
            return Predicate::All(each.collect());
        }
        // The stores do not look into lists.
        Value::Object(_) | Value::Array(_) => return Predicate::Holds(Part::Key, value.to_string().into()),
        Value::String(text) => Leaf::Text(text.clone()),
        other => Leaf::Other(other.to_string()),
    };
    Predicate::Field(path, Test::Equals(leaf))
}
