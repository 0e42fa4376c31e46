//! The handlers, a file a subject. Each only passes its input to the engine.

mod acls;
mod alerts;
mod audit;
mod auth;
mod brokers;
mod changes;
mod clusters;
mod connect_clusters;
mod connections;
mod connectors;
mod counts;
mod events;
mod groups;
mod history;
mod jobs;
mod operations;
mod paths;
mod pipelines;
mod placement;
mod previews;
mod principals;
mod reader;
mod record_files;
mod record_streams;
mod records;
mod refusals;
mod retention;
mod schemas;
mod sign_on;
mod signals;
mod sources;
mod subjects;
mod teams;
mod timelines;
mod tokens;
mod topics;
mod transactions;
mod users;

use actix_web::HttpResponseBuilder;
use actix_web::http::header::ContentDisposition;
use actix_web::web::{Json, ReqData};
use actix_web::{HttpResponse, Route};
use weir_engine::Scope;
use weir_model::audit::ExportFormat;

use crate::http::problem::Refusal;

const JSON_LINES: &str = "application/x-ndjson";

type Answer<T> = Result<Json<T>, Refusal>;
/// The caller's scope, which the guard has put in the request.
type Scoped = ReqData<Scope>;
/// The caller with their name, for whatever is audited.
type Actor = ReqData<weir_engine::Caller>;

fn created(resource: impl serde::Serialize) -> HttpResponse {
    HttpResponse::Created().json(resource)
}

fn file(name: &str, format: ExportFormat) -> HttpResponseBuilder {
    let mut response = HttpResponse::Ok();
    response.content_type(if format == ExportFormat::Csv { "text/csv; charset=utf-8" } else { JSON_LINES });
    response.insert_header(ContentDisposition::attachment(format!("{name}.{}", format.as_str())));
    response
}

macro_rules! routes {
    ($($module:ident: $($handler:ident),+;)+) => {
        /// Put together a module at a time: utoipa builds a schema anew for each use, and holds them all at once.
        pub fn annotated() -> utoipa::openapi::OpenApi {
            use utoipa::OpenApi;

            #[derive(OpenApi)]
            #[openapi(components(schemas(
                weir_model::Problem,
                weir_model::alerts::Notification,
                weir_model::alerts::ApprovalNotification,
                weir_model::counts::CountEvent,
                weir_model::search::StreamEvent,
                weir_model::signals::Signal,
            )))]
            struct Shared;

            let mut document = Shared::openapi();
            $({
                #[derive(OpenApi)]
                #[openapi(paths($($module::$handler),+))]
                struct Part;

                document.merge(Part::openapi());
            })+
            document
        }

        /// Gives `route` the handler of this operation.
        pub fn handled(operation_id: &str, route: Route) -> Route {
            match operation_id {
                $($(stringify!($handler) => route.to($module::$handler),)+)+
                _ => route,
            }
        }
    };
}

routes! {
    acls: list_acls, check_access;
    alerts: list_alerts, list_silences, find_silence_matches, create_silence, end_silence, list_alert_rules, put_alert_rule,
        delete_alert_rule, list_channels, put_channel, delete_channel, test_channel;
    audit: list_audit_entries, find_audit_entry, export_audit, list_all_audit_entries, find_any_audit_entry,
        export_all_audit;
    auth: find_session, set_up, sign_in, sign_out;
    brokers: list_brokers, find_broker, list_broker_settings, find_quorum;
    changes: list_changes, find_change, apply_change, cancel_change, preview_again, preview_undo,
        list_approvals, approve_change, reject_change;
    clusters: list_clusters, find_cluster, list_capabilities, list_sampling_passes, search_names;
    connect_clusters: find_connect_cluster, put_connect_cluster, remove_connect_cluster;
    connections: register_cluster, remove_cluster, find_connection, put_connection, test_connection,
        update_policy;
    connectors: list_connect_clusters, list_connectors, find_connector, list_connector_offsets, wait_for_connector,
        list_connector_plugins, list_connector_configurations, validate_connector;
    counts: count_records, stream_record_counts, export_record_counts, find_topic_profile, count_rows, stream_row_counts,
        export_row_counts, find_source_profile;
    events: list_cluster_events, list_broker_events, list_topic_events, list_group_events;
    groups: list_groups, find_group, list_group_lag, list_subscriptions, export_offsets, list_group_settings;
    history: find_group_status, find_group_history, find_topic_history, find_cluster_history,
        find_broker_history, find_broker_metrics, list_broken_promises, list_concerns;
    jobs: pause_change, resume_change, throttle_change, find_republication_samples, preview_repetition;
    operations: check_health, check_ready, read_metrics, read_openapi;
    pipelines: wait_for_group, wait_for_health, find_state;
    placement: list_replicas, check_stop, wait_for_broker, find_reassignments, export_assignments;
    principals: list_principals, find_principal, list_quotas, check_quota;
    previews: preview_offset_reset, preview_offset_import, preview_record_skip, preview_copying_skip,
        preview_purge,
        preview_member_removal, preview_offset_deletion, preview_group_deletion, preview_config_change,
        preview_truncation, preview_topic_creation, preview_partition_addition, preview_topic_deletion,
        preview_republication, preview_acl_change, preview_transaction_abort, preview_hanging_transaction_abort,
        preview_reassignment, preview_reassignment_change, preview_leader_election, preview_broker_removal,
        preview_broker_config_change, preview_all_brokers_config_change, preview_group_config_change,
        preview_credential_change, preview_quota_change, preview_source_deletion, preview_source_limit_change,
        preview_connector_creation, preview_connector_config_change, preview_connector_state_change,
        preview_connector_restart, preview_connector_offset_change, preview_connector_deletion;
    record_files: produce_file, start_restoration, restore_part;
    record_streams: stream_records, tail_records, export_records;
    records: list_records, find_record, find_suspects, download_record, produce_records, find_record_template,
        count_dead_letters;
    refusals: move_record, copy_record, retry_record, delete_record;
    retention: list_retentions, find_retention, put_replay_window, list_disks;
    schemas: find_record_settings, put_record_settings, try_mask;
    sign_on: start_sign_on, finish_sign_on;
    signals: stream_signals;
    sources: list_all_sources, list_sources, create_source, find_source, update_source, delete_source, list_rows,
        find_facets, find_row, download_row, preview_replay, take_over_source;
    subjects: list_subjects, find_schema, compare_schemas, list_subject_states, find_registry, check_schema,
        preview_schema_registration, preview_compatibility_change, preview_global_compatibility_change,
        preview_schema_deletion;
    teams: list_permissions, list_roles, put_role, delete_role, list_teams, find_team, put_team, delete_team;
    timelines: search_topics, stream_timeline, export_timeline;
    tokens: list_tokens, create_token, revoke_token;
    topics: list_topics, find_topic, list_topic_settings, list_consumers, find_topic_flow;
    transactions: list_transactions, list_hanging_transactions;
    users: list_users, create_user, update_user, delete_user, change_password;
}
