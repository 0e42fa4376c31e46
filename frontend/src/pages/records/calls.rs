//! The calls that read records, from a topic or from a source.
//!
//! The address holds the search as text, which the server checks. So most query structs are left empty here,
//! and the address's parameters are added to the call.

use leptos::prelude::*;
use weir_client::counts::{
    export_record_counts, export_row_counts, find_source_profile, find_topic_profile, stream_record_counts,
    stream_row_counts,
};
use weir_client::records::{
    download_record, export_records, export_timeline, find_record, list_records, stream_records,
    stream_timeline, tail_records,
};
use weir_client::sources::{download_row, find_row, list_rows};
use weir_client::{Call, Download, Lines};
use weir_model::Page;
use weir_model::audit::ExportFormat;
use weir_model::counts::CountEvent;
use weir_model::profile::RecordProfile;
use weir_model::records::{BrowseQuery, Record, RecordPart};
use weir_model::search::{FormatQuery, StreamEvent};

use super::{Position, RecordBrowser, query};
use crate::location;

/// A query struct with nothing set.
fn unset<Q: Default>() -> Q {
    Q::default()
}

/// A page of a topic's records. The progress of a scan, which the response may also have, is not read.
pub fn of_topic(cluster: &str, topic: &str, browse: &BrowseQuery) -> Call<Page<Record>> {
    list_records(cluster, topic, browse, &unset(), &unset(), &unset()).read_as()
}

/// Keeps a call to one generation of a source: the given one, or else the address's, if it has one.
fn in_generation<R>(call: Call<R>, generation: Option<i32>) -> Call<R> {
    let generation = generation.map(|number| number.to_string()).or_else(|| location::param("generation"));
    call.param("generation", &generation.unwrap_or_default())
}

impl RecordBrowser {
    pub(super) fn page_call(self) -> Call<Page<Record>> {
        let cluster = self.cluster.get_value();
        let call: Call<Page<Record>> = match self.source {
            Some(source) => {
                let rows = list_rows(&cluster, &source.get_value(), &unset(), &unset(), &unset(), &unset());
                in_generation(rows, None).read_as()
            }
            None => of_topic(&cluster, &self.topic.get_value(), &unset()),
        };
        call.params(&query::of_search()).params(&location::params(&["cursor", "limit"]))
    }

    pub(super) fn record_call(self, (partition, offset, generation): Position) -> Call<Record> {
        let cluster = self.cluster.get_value();
        match self.source {
            Some(source) => {
                let row = find_row(&cluster, &source.get_value(), partition, offset, &unset(), &unset());
                in_generation(row, generation)
            }
            None => find_record(&cluster, &self.topic.get_value(), partition, offset, &unset()),
        }
    }

    pub(super) fn download_call(self, position: Position, part: RecordPart) -> Call<Download> {
        let (partition, offset, generation) = position;
        let cluster = self.cluster.get_value();
        match self.source {
            Some(source) => {
                let row = download_row(&cluster, &source.get_value(), partition, offset, part, &unset());
                in_generation(row, generation)
            }
            None => download_record(&cluster, &self.topic.get_value(), partition, offset, part),
        }
    }

    /// Only a topic is searched as a stream.
    pub(super) fn search_call(self, limit: i64) -> Call<Lines<StreamEvent>> {
        let cluster = self.cluster.get_value();
        let browse = BrowseQuery { limit: Some(limit), ..BrowseQuery::default() };
        stream_records(&cluster, &self.topic.get_value(), &browse, &unset(), &unset(), &unset(), &unset())
            .params(&query::of_search())
    }

    /// Only a topic can be followed.
    pub(super) fn tail_call(self) -> Call<Lines<StreamEvent>> {
        let cluster = self.cluster.get_value();
        tail_records(&cluster, &self.topic.get_value(), &unset(), &unset(), &unset(), &unset())
            .params(&query::of_tail())
    }

    /// Only a topic is exported. The oldest record is first, so that producing the file again keeps the order.
    pub(super) fn export_call(self, format: ExportFormat) -> Call<Download> {
        let cluster = self.cluster.get_value();
        let format = FormatQuery { format: Some(format) };
        let mut params = query::of_search();
        params.retain(|(name, value)| (*name, value.as_str()) != ("from", "latest"));
        export_records(&cluster, &self.topic.get_value(), &format, &unset(), &unset(), &unset(), &unset())
            .params(&params)
    }

    /// The call for the counts as they come, and the call for all of them as a file.
    pub(super) fn count_calls(self) -> (Call<Lines<CountEvent>>, Call<Download>) {
        let cluster = self.cluster.get_value();
        let (stream, file) = match self.source.map(|source| source.get_value()) {
            Some(source) => (
                in_generation(
                    stream_row_counts(
                        &cluster,
                        &source,
                        &unset(),
                        &unset(),
                        &unset(),
                        &unset(),
                        &unset(),
                        &unset(),
                    ),
                    None,
                ),
                in_generation(
                    export_row_counts(
                        &cluster,
                        &source,
                        &unset(),
                        &unset(),
                        &unset(),
                        &unset(),
                        &unset(),
                        &unset(),
                    ),
                    None,
                ),
            ),
            None => {
                let topic = self.topic.get_value();
                (
                    stream_record_counts(&cluster, &topic, &unset(), &unset(), &unset(), &unset(), &unset()),
                    export_record_counts(&cluster, &topic, &unset(), &unset(), &unset(), &unset(), &unset()),
                )
            }
        };
        (stream.params(&query::of_counts()), file.params(&query::of_counts()))
    }

    pub(super) fn profile_call(self) -> Call<RecordProfile> {
        let cluster = self.cluster.get_value();
        let call = match self.source {
            Some(source) => {
                in_generation(find_source_profile(&cluster, &source.get_value(), &unset(), &unset()), None)
            }
            None => find_topic_profile(&cluster, &self.topic.get_value(), &unset()),
        };
        call.params(&location::params(&query::FORMATS))
    }
}

/// The call for a search of several topics, and the call for its matches as a file.
pub fn of_timeline(cluster: &str, format: ExportFormat) -> (Call<Lines<StreamEvent>>, Call<Download>) {
    let params = location::params(&["topics", "contains", "within", "key", "filter", "since", "until"]);
    (
        stream_timeline(cluster, &unset(), &unset(), &unset(), &unset()).params(&params),
        export_timeline(cluster, &FormatQuery { format: Some(format) }, &unset(), &unset()).params(&params),
    )
}
