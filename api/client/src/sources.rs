//! Sources, which keep a topic's records as rows.

use weir_model::Page;
use weir_model::changes::{Change, NoFields};
use weir_model::decoding::Presentation;
use weir_model::records::{Record, RecordPart};
use weir_model::republishing::Republication;
use weir_model::search::RecordPage;
use weir_model::sources::{
    OfGeneration, RowFilter, RowPaging, Source, SourceInput, SourceLimits, SourceUpdate,
};

use crate::Download;

endpoints! {
    Get "/clusters/{cluster}/sources"
    list_sources(cluster) -> Page<Source>;

    Get "/sources"
    list_all_sources() -> Page<Source>;

    Get "/clusters/{cluster}/sources/{name}"
    find_source(cluster, name) -> Source;

    Post "/clusters/{cluster}/sources"
    create_source(cluster) body(SourceInput) -> Source;

    Patch "/clusters/{cluster}/sources/{name}"
    update_source(cluster, name) body(SourceUpdate) -> Source;

    Delete "/clusters/{cluster}/sources/{name}"
    delete_source(cluster, name) -> ();

    Post "/clusters/{cluster}/sources/{name}/takeovers"
    take_over_source(cluster, name) -> Source;

    Get "/clusters/{cluster}/sources/{name}/records"
    list_rows(cluster, name)
        query(paging: RowPaging, filter: RowFilter, generation: OfGeneration, presentation: Presentation)
        -> RecordPage;

    Get "/clusters/{cluster}/sources/{name}/partitions/{partition}/records/{offset}"
    find_row(cluster, name, partition: i32, offset: i64)
        query(generation: OfGeneration, presentation: Presentation)
        -> Record;

    Get "/clusters/{cluster}/sources/{name}/partitions/{partition}/records/{offset}/{part}"
    download_row(cluster, name, partition: i32, offset: i64, part: RecordPart)
        query(generation: OfGeneration)
        -> Download;

    Post "/clusters/{cluster}/sources/{name}/republications"
    preview_replay(cluster, name) query(generation: OfGeneration) body(Republication) -> Change;

    Post "/clusters/{cluster}/sources/{name}/limit-changes"
    preview_source_limit_change(cluster, name) body(SourceLimits) -> Change;

    Post "/clusters/{cluster}/sources/{name}/deletions"
    preview_source_deletion(cluster, name) body(NoFields) -> Change;
}
