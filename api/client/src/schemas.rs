//! Schemas, and the settings by which records are decoded and masked.

use weir_model::Page;
use weir_model::decoding::{MaskRule, MaskTrial, RecordSettings, SchemaVersion, Subject, VersionQuery};

endpoints! {
    Get "/clusters/{cluster}/subjects"
    list_subjects(cluster) -> Page<Subject>;

    Get "/clusters/{cluster}/subjects/{subject}"
    find_schema(cluster, subject) query(version: VersionQuery) -> SchemaVersion;

    Get "/clusters/{cluster}/record-settings"
    find_record_settings(cluster) -> RecordSettings;

    Put "/clusters/{cluster}/record-settings"
    put_record_settings(cluster) body(RecordSettings) -> RecordSettings;

    Post "/clusters/{cluster}/mask-trials"
    try_mask(cluster) body(MaskRule) -> MaskTrial;
}
