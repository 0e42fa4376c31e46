//! Aggregates a source's matching rows: a count, a histogram, and each field's commonest values.

use weir_base::time::time_at;
use weir_base::{Result, Scope};
use weir_formats::decoding::{checked_fields, split_field_path};
use weir_formats::matching;
use weir_model::sources::{Facet, FacetQuery, FacetValue, Facets, Histogram, RowFilter};
use weir_model::{Figure, Notice};
use weir_questions::counting::bucket_for;
use weir_store::sources::{Buckets, Leaf, Predicate};

use super::or_empty;
use super::rows::{OpenSource, RowRequest, reserve_memory_for_rows};
use super::service::SourceService;

fn buckets((earliest, latest): (i64, i64)) -> Buckets {
    let step = bucket_for((earliest, latest));
    Buckets { start: earliest / step * step, step, count: (latest / step - earliest / step + 1) as usize }
}

fn json_of(value: Leaf) -> Option<String> {
    match value {
        Leaf::Text(text) => Some(serde_json::Value::from(text).to_string()),
        Leaf::Other(written) => Some(written).filter(|written| !matches!(&**written, "{" | "[")),
    }
}

async fn aggregate(open_source: OpenSource, filter: RowFilter, query: FacetQuery) -> Result<Facets> {
    let selection = open_source.selection(&filter)?;
    let fields = checked_fields("fields", query.fields.as_deref().unwrap_or_default())?;
    let paths = fields
        .iter()
        .map(|field| matching::queryable("fields", split_field_path(field), &open_source.decoder))
        .collect::<Result<Vec<_>>>()?;
    let checkpoint = open_source.checkpoint().await?;
    let _share = reserve_memory_for_rows(&checkpoint, 1).await?;
    let counted = paths.iter().map(|path| Predicate::Field(path.clone(), weir_store::sources::Test::Present));
    let parts = Predicate::All(counted.chain(selection.predicate.clone()).collect()).parts_decoded();
    let unjudged = open_source.unjudged(&checkpoint, &selection, parts).await?;
    let span = open_source.time_span(&selection).await?;
    let buckets = buckets(span.unwrap_or_default());
    let aggregates = or_empty(open_source.source_table.table.tally(selection.clone(), paths, buckets).await)?;
    let notice = match &unjudged {
        Some(unjudged) => Some(Notice::new("rows_unjudged", &unjudged.why)),
        None if aggregates.matches == 0 => open_source.explain_no_match(&filter, &selection).await?,
        None => None,
    };
    let caveat = aggregates.sampled.map(|share| match share {
        1.0 => "A field has too many values to count them all.".to_owned(),
        _ => format!(
            "These counts are estimated from an evenly spread {:.1}% of the rows. Narrow the range to get \
             exact counts.",
            share * 100.0
        ),
    });
    let facets = fields.into_iter().zip(aggregates.facets).map(|(field, values)| Facet {
        field,
        values: values.into_iter().map(|(value, count)| FacetValue { json: json_of(value), count }).collect(),
    });
    Ok(Facets {
        matches: Figure::exact(aggregates.matches)
            .doubted(caveat.as_deref())
            .doubted(unjudged.as_ref().map(|unjudged| &*unjudged.why)),
        unjudged: unjudged.map_or(0, |unjudged| unjudged.rows),
        notices: Vec::from_iter(notice),
        facets: facets.collect(),
        histogram: span.map(|_| Histogram {
            start: time_at(buckets.start),
            step_ms: buckets.step,
            counts: aggregates.histogram,
        }),
    })
}

impl SourceService {
    pub async fn find_facets(
        &self,
        scope: &Scope,
        request: RowRequest,
        filter: RowFilter,
        query: FacetQuery,
    ) -> Result<Facets> {
        self.with_source(scope, request, move |open_source| aggregate(open_source, filter, query)).await
    }
}
