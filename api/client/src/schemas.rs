//! Schemas, and the settings by which records are decoded and masked.

use weir_model::Page;
use weir_model::changes::Change;
use weir_model::decoding::{MaskRule, MaskTrial, RecordSettings};
use weir_model::schemas::{
    ComparisonQuery, CompatibilityChange, RegistryState, SchemaCheck, SchemaComparison, SchemaDeletion,
    SchemaRegistration, SchemaVersion, Subject, SubjectFilter, SubjectState, SubjectStateQuery, VersionQuery,
};

endpoints! {
    Get "/clusters/{cluster}/subjects"
    list_subjects(cluster) query(filter: SubjectFilter) -> Page<Subject>;

    Get "/clusters/{cluster}/subjects/{subject}"
    find_schema(cluster, subject) query(version: VersionQuery) -> SchemaVersion;

    Get "/clusters/{cluster}/subjects/{subject}/differences"
    compare_schemas(cluster, subject) query(versions: ComparisonQuery) -> SchemaComparison;

    Get "/clusters/{cluster}/subject-states"
    list_subject_states(cluster) query(query: SubjectStateQuery) -> Page<SubjectState>;

    Get "/clusters/{cluster}/schema-registry"
    find_registry(cluster) -> RegistryState;

    Post "/clusters/{cluster}/subjects/{subject}/checks"
    check_schema(cluster, subject) body(SchemaRegistration) -> SchemaCheck;

    Post "/clusters/{cluster}/subjects/{subject}/registrations"
    preview_schema_registration(cluster, subject) body(SchemaRegistration) -> Change;

    Post "/clusters/{cluster}/subjects/{subject}/compatibility-changes"
    preview_compatibility_change(cluster, subject) body(CompatibilityChange) -> Change;

    Post "/clusters/{cluster}/schema-registry/compatibility-changes"
    preview_global_compatibility_change(cluster) body(CompatibilityChange) -> Change;

    Post "/clusters/{cluster}/subjects/{subject}/deletions"
    preview_schema_deletion(cluster, subject) body(SchemaDeletion) -> Change;

    Get "/clusters/{cluster}/record-settings"
    find_record_settings(cluster) -> RecordSettings;

    Put "/clusters/{cluster}/record-settings"
    put_record_settings(cluster) body(RecordSettings) -> RecordSettings;

    Post "/clusters/{cluster}/mask-trials"
    try_mask(cluster) body(MaskRule) -> MaskTrial;
}
