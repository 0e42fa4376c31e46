//! Counting and profiling the records of a topic or a source.

use weir_model::counts::{CountEvent, CountPage, CountPaging, CountQuery};
use weir_model::decoding::Presentation;
use weir_model::profile::RecordProfile;
use weir_model::records::BrowseQuery;
use weir_model::search::{Criteria, Extent, TimeLimit};
use weir_model::sources::{OfGeneration, RowFilter};

use crate::{Download, Lines};

endpoints! {
    Get "/clusters/{cluster}/topics/{topic}/record-counts"
    count_records(cluster, topic)
        query(question: CountQuery, browse: BrowseQuery, criteria: Criteria, extent: Extent, presentation: Presentation)
        -> CountPage;

    Get "/clusters/{cluster}/topics/{topic}/record-count-stream"
    stream_record_counts(cluster, topic)
        query(question: CountQuery, browse: BrowseQuery, criteria: Criteria, extent: Extent, presentation: Presentation)
        -> Lines<CountEvent>;

    Get "/clusters/{cluster}/topics/{topic}/record-count-export"
    export_record_counts(cluster, topic)
        query(question: CountQuery, browse: BrowseQuery, criteria: Criteria, extent: Extent, presentation: Presentation)
        -> Download;

    Get "/clusters/{cluster}/topics/{topic}/profile"
    find_topic_profile(cluster, topic) query(presentation: Presentation) -> RecordProfile;

    Get "/clusters/{cluster}/sources/{name}/record-counts"
    count_rows(cluster, name)
        query(
            question: CountQuery,
            paging: CountPaging,
            filter: RowFilter,
            generation: OfGeneration,
            presentation: Presentation,
            time: TimeLimit
        )
        -> CountPage;

    Get "/clusters/{cluster}/sources/{name}/record-count-stream"
    stream_row_counts(cluster, name)
        query(
            question: CountQuery,
            paging: CountPaging,
            filter: RowFilter,
            generation: OfGeneration,
            presentation: Presentation,
            time: TimeLimit
        )
        -> Lines<CountEvent>;

    Get "/clusters/{cluster}/sources/{name}/record-count-export"
    export_row_counts(cluster, name)
        query(
            question: CountQuery,
            paging: CountPaging,
            filter: RowFilter,
            generation: OfGeneration,
            presentation: Presentation,
            time: TimeLimit
        )
        -> Download;

    Get "/clusters/{cluster}/sources/{name}/profile"
    find_source_profile(cluster, name) query(generation: OfGeneration, presentation: Presentation) -> RecordProfile;
}
