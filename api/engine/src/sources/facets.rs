//! What the matching rows add up to: a count, a histogram, and each field's commonest values.

use weir_model::sources::{Facet, FacetQuery, FacetValue, Facets, Histogram, RowFilter};
use weir_model::{Figure, Notice};
use weir_store::sources::{Buckets, Leaf, Predicate, Selection};

use super::rows::{Opened, room_for_rows};
use super::{RowRequest, or_empty};
use crate::decoding::{checked_fields, steps_of};
use crate::history::{DAY, HOUR, MINUTE};
use crate::{Engine, Result, Scope, matching, now_ms, time_at};

const MOST_BUCKETS: i64 = 90;
const STEPS: [i64; 15] = [
    10,
    100,
    1000,
    5000,
    15_000,
    MINUTE,
    5 * MINUTE,
    15 * MINUTE,
    HOUR,
    3 * HOUR,
    12 * HOUR,
    DAY,
    7 * DAY,
    30 * DAY,
    365 * DAY,
];

fn buckets((least, most): (i64, i64)) -> Buckets {
    let step = STEPS.into_iter().find(|step| most / step - least / step < MOST_BUCKETS).unwrap_or(365 * DAY);
    Buckets { start: least / step * step, step, count: (most / step - least / step + 1) as usize }
}

fn json_of(value: Leaf) -> Option<String> {
    match value {
        Leaf::Text(text) => Some(serde_json::Value::from(text).to_string()),
        Leaf::Other(written) => Some(written).filter(|written| !matches!(&**written, "{" | "[")),
    }
}

async fn tally(opened: Opened, filter: RowFilter, query: FacetQuery) -> Result<Facets> {
    let (selection, fields) =
        (opened.selection(&filter)?, checked_fields("fields", query.fields.as_deref().unwrap_or_default())?);
    let paths = fields
        .iter()
        .map(|field| matching::queryable("fields", steps_of(field), &opened.lens))
        .collect::<Result<Vec<_>>>()?;
    let ledger = opened.ledger().await?;
    let _share = room_for_rows(&ledger, 1).await?;
    let counted = paths.iter().map(|path| Predicate::Field(path.clone(), weir_store::sources::Test::Present));
    let parts = Predicate::All(counted.chain(selection.predicate.clone()).collect()).parts_decoded();
    let unjudged = opened.unjudged(&ledger, &selection, parts).await?;
    // A missing timestamp, or one in microseconds, would squeeze all the others into one bar.
    let sensible = 1.max(*selection.times.start())..=(now_ms() + 365 * DAY).min(*selection.times.end());
    let span =
        or_empty(opened.shelf.table.time_span(Selection { times: sensible, ..selection.clone() }).await)?;
    let buckets = buckets(span.unwrap_or_default());
    let tally = or_empty(opened.shelf.table.tally(selection.clone(), paths, buckets).await)?;
    let notice = match &unjudged {
        Some(unjudged) => Some(Notice::new("rows_unjudged", &unjudged.why)),
        None if tally.matches == 0 => opened.mismatch(&filter, &selection).await?,
        None => None,
    };
    let doubt = tally.sampled.map(|share| match share {
        1.0 => "A field has too many values to count them all.".to_owned(),
        _ => format!(
            "Scaled up from {:.1}% of the rows, spread evenly. A narrower range is counted whole.",
            share * 100.0
        ),
    });
    let facets = fields.into_iter().zip(tally.facets).map(|(field, values)| Facet {
        field,
        values: values.into_iter().map(|(value, count)| FacetValue { json: json_of(value), count }).collect(),
    });
    Ok(Facets {
        matches: Figure::exact(tally.matches)
            .doubted(doubt.as_deref())
            .doubted(unjudged.as_ref().map(|unjudged| &*unjudged.why)),
        unjudged: unjudged.map_or(0, |unjudged| unjudged.rows),
        notices: Vec::from_iter(notice),
        facets: facets.collect(),
        histogram: span.map(|_| Histogram {
            start: time_at(buckets.start),
            step_ms: buckets.step,
            counts: tally.histogram,
        }),
    })
}

impl Engine {
    pub async fn find_facets(
        &self,
        scope: &Scope,
        request: RowRequest,
        filter: RowFilter,
        query: FacetQuery,
    ) -> Result<Facets> {
        self.with_source(scope, request, move |opened| tally(opened, filter, query)).await
    }
}
