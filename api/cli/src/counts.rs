//! `weir count`: the records of a topic or a source, counted in groups.

use clap::Args;
use weir_client::{Call, Download, Lines, counts};
use weir_model::Quality;
use weir_model::counts::{CountEvent, CountPage, CountPaging, CountQuery, CountedGroup};
use weir_model::records::BrowseQuery;
use weir_model::search::{Criteria, Extent, StreamEventType, TimeLimit};
use weir_model::sources::RowFilter;

use crate::api::{Api, MAX_PAGE_SIZE};
use crate::exit::{Exit, Result};
use crate::output::{self, known};
use crate::records::{RecordFlags, TimeRange};

/// The longest that the API allows.
const MAX_SECONDS: i64 = 600;

#[derive(Args)]
pub struct Count {
    /// The topic's name, or the source's name with --source
    name: String,
    /// Count the rows of a source
    #[arg(long)]
    source: bool,
    /// What to group by, up to three of: a path such as value.status or headers.source, key, partition or
    /// timestamp
    #[arg(long, value_name = "PATH")]
    by: Vec<String>,
    /// What to calculate: sum, min, max, mean, distinct or a percentile, such as 'sum(value.total)' or
    /// 'p95(value.total)'
    #[arg(long = "measure", short, value_name = "MEASURE")]
    measures: Vec<String>,
    /// With --by timestamp: the length of each time bucket, such as 5m
    #[arg(long)]
    bucket: Option<String>,
    /// What to sort by: count, or a value of --by or --measure. Put - before it for descending order
    /// [default: -count]
    #[arg(long, allow_hyphen_values = true)]
    sort: Option<String>,
    #[command(flatten)]
    flags: RecordFlags,
    #[command(flatten)]
    range: TimeRange,
    /// Print at most this many rows
    #[arg(long, short = 'n', value_parser = clap::value_parser!(i64).range(1..))]
    limit: Option<i64>,
    /// Print every row as CSV. Needs the permission record:export
    #[arg(long, conflicts_with = "limit")]
    csv: bool,
}

impl Count {
    /// The call for a page of the counts, and the call for all of them as a file.
    fn calls(&self, cluster: &str, paging: CountPaging) -> (Call<Lines<CountEvent>>, Call<Download>) {
        let Self { name, flags, range: TimeRange { since, until }, .. } = self;
        let (since, until, partition) = (*since, *until, flags.partition);
        let question = CountQuery {
            by: Some(self.by.join(",")),
            measures: Some(self.measures.join(",")),
            bucket: self.bucket.clone(),
            sort: self.sort.clone(),
        };
        let formats = Default::default();
        if self.source {
            let Criteria { contains, key, filter, .. } = flags.criteria();
            let rows = RowFilter { partition, contains, key, filter, since, until, ..RowFilter::default() };
            let (generation, time) = (Default::default(), TimeLimit { max_seconds: Some(MAX_SECONDS) });
            (
                counts::stream_row_counts(
                    cluster,
                    name,
                    &question,
                    &paging,
                    &rows,
                    &generation,
                    &formats,
                    &time,
                ),
                counts::export_row_counts(
                    cluster,
                    name,
                    &question,
                    &paging,
                    &rows,
                    &generation,
                    &formats,
                    &time,
                ),
            )
        } else {
            let browse = BrowseQuery {
                partition,
                limit: paging.limit,
                cursor: paging.cursor,
                ..BrowseQuery::default()
            };
            let extent = Extent { since, until, max_seconds: Some(MAX_SECONDS), ..Extent::default() };
            let criteria = flags.criteria();
            (
                counts::stream_record_counts(cluster, name, &question, &browse, &criteria, &extent, &formats),
                counts::export_record_counts(cluster, name, &question, &browse, &criteria, &extent, &formats),
            )
        }
    }
}

pub fn count(count: Count, api: &Api) -> Result {
    let cluster = api.cluster()?;
    if count.csv {
        return api.download(count.calls(cluster, CountPaging::default()).1, &mut std::io::stdout());
    }
    let wanted = count.limit.unwrap_or(i64::MAX);
    let page_after = |cursor, given: usize| {
        let paging = CountPaging { limit: Some((wanted - given as i64).min(MAX_PAGE_SIZE)), cursor };
        last_counts(api, count.calls(cluster, paging).0)
    };
    let mut all = page_after(None, 0)?;
    while all.next_cursor.is_some() && (all.items.len() as i64) < wanted {
        let next = page_after(all.next_cursor.take(), all.items.len())?;
        all.items.extend(next.items);
        all.next_cursor = next.next_cursor;
    }
    api.format.show(&all, || table(&all, api));
    output::notices(&all.notices);
    match all.complete {
        true => Ok(()),
        false => Err(Exit::Failed.because("the count is incomplete, so matching records may be missing")),
    }
}

fn last_counts(api: &Api, call: Call<Lines<CountEvent>>) -> Result<CountPage> {
    let spinner = output::spinner("Counting");
    for event in api.lines(call)? {
        match event? {
            CountEvent { error: Some(problem), .. } => return Err(problem.into()),
            CountEvent { kind, counts: Some(counts), .. } if kind == StreamEventType::End => {
                return Ok(counts);
            }
            CountEvent { counts: Some(counts), .. } => {
                spinner.set_message(output::scan_progress(&counts.scan))
            }
            _ => {}
        }
    }
    Err(Exit::Failed.because("Weir closed the connection before the count finished"))
}

fn table(counts: &CountPage, api: &Api) -> String {
    let names = counts.by.iter().map(|field| field.path.clone());
    let head = names.chain(["COUNT".to_owned()]).chain(counts.measures.clone()).collect();
    let row = |group: &CountedGroup| {
        let values = group.values.iter().map(|json| json.clone().unwrap_or("(absent)".into()));
        let count = match group.error {
            0 => group.count.to_string(),
            error => format!("{} to {}", group.count, group.count + error),
        };
        let measures = group.measures.iter().map(|it| {
            let mark = if it.quality == Quality::Exact { "" } else { "~" };
            known(it.value.as_ref().map(|value| format!("{mark}{value}")))
        });
        Vec::from_iter(values.chain([count]).chain(measures))
    };
    let other = counts
        .other
        .as_ref()
        .map(|other| [vec!["(other)".to_owned(); counts.by.len()], vec![other.count.to_string()]].concat());
    api.format.grid(head, counts.items.iter().map(row).chain(other))
}
