//! Reading and producing a topic's records.

use weir_model::changes::{Change, NoFields};
use weir_model::decoding::Presentation;
use weir_model::producing::{
    PartQuery, Produced, Production, RecordFileQuery, RecordTemplate, Restoration, RestorationRequest,
    TemplateQuery,
};
use weir_model::records::{BrowseQuery, Record, RecordPart, Suspects};
use weir_model::republishing::{DeadLetterQuery, DeadLetters, Republication, RepublicationSamples};
use weir_model::search::{
    Criteria, Extent, FormatQuery, RecordPage, StreamEvent, TailQuery, TimeLimit, TimelineQuery, Wholeness,
};

use crate::{Download, Lines, Upload};

endpoints! {
    Get "/clusters/{cluster}/topics/{topic}/records"
    list_records(cluster, topic)
        query(browse: BrowseQuery, criteria: Criteria, extent: Extent, presentation: Presentation)
        -> RecordPage;

    Get "/clusters/{cluster}/topics/{topic}/record-stream"
    stream_records(cluster, topic)
        query(
            browse: BrowseQuery,
            criteria: Criteria,
            extent: Extent,
            presentation: Presentation,
            wholeness: Wholeness
        )
        -> Lines<StreamEvent>;

    Get "/clusters/{cluster}/topics/{topic}/record-tail"
    tail_records(cluster, topic)
        query(tail: TailQuery, criteria: Criteria, presentation: Presentation, wholeness: Wholeness)
        -> Lines<StreamEvent>;

    Get "/clusters/{cluster}/topics/{topic}/record-export"
    export_records(cluster, topic)
        query(
            format: FormatQuery,
            browse: BrowseQuery,
            criteria: Criteria,
            extent: Extent,
            presentation: Presentation
        )
        -> Download;

    Get "/clusters/{cluster}/record-search-stream"
    stream_timeline(cluster)
        query(timeline: TimelineQuery, criteria: Criteria, time: TimeLimit, wholeness: Wholeness)
        -> Lines<StreamEvent>;

    Get "/clusters/{cluster}/record-search-export"
    export_timeline(cluster) query(format: FormatQuery, timeline: TimelineQuery, criteria: Criteria) -> Download;

    Get "/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}"
    find_record(cluster, topic, partition: i32, offset: i64) query(presentation: Presentation) -> Record;

    Get "/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}/{part}"
    download_record(cluster, topic, partition: i32, offset: i64, part: RecordPart) -> Download;

    Get "/clusters/{cluster}/topics/{topic}/partitions/{partition}/suspects/{offset}"
    find_suspects(cluster, topic, partition: i32, offset: i64) -> Suspects;

    Post "/clusters/{cluster}/topics/{topic}/records"
    produce_records(cluster, topic) body(Production) -> Produced;

    Post "/clusters/{cluster}/topics/{topic}/republications"
    preview_republication(cluster, topic) body(Republication) -> Change;

    Get "/clusters/{cluster}/changes/{id}/samples"
    find_republication_samples(cluster, id) -> RepublicationSamples;

    Post "/clusters/{cluster}/changes/{id}/repetitions"
    preview_repetition(cluster, id) body(NoFields) -> Change;

    Get "/clusters/{cluster}/topics/{topic}/dead-letters"
    count_dead_letters(cluster, topic) query(query: DeadLetterQuery) -> DeadLetters;

    Get "/clusters/{cluster}/topics/{topic}/record-template"
    find_record_template(cluster, topic) query(query: TemplateQuery) -> RecordTemplate;

    Post "/clusters/{cluster}/topics/{topic}/record-files"
    produce_file(cluster, topic) query(query: RecordFileQuery) -> Upload<Produced>;

    Post "/clusters/{cluster}/topics/{topic}/restorations"
    start_restoration(cluster, topic) body(RestorationRequest) -> Restoration;

    Post "/clusters/{cluster}/topics/{topic}/restorations/{id}/parts"
    restore_part(cluster, topic, id) query(query: PartQuery) -> Upload<Restoration>;
}
