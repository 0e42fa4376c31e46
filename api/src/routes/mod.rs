//! The handlers, a file a subject. Each only passes its input to the engine.

mod auth;
mod brokers;
mod clusters;
mod groups;
mod operations;
mod paths;
mod records;
mod refusals;
mod signals;
mod topics;

use actix_web::Route;
use actix_web::web::{Json, ReqData};
use weir_engine::Scope;

use crate::http::problem::Refusal;

type Answer<T> = Result<Json<T>, Refusal>;
/// The caller's scope, which the guard has put in the request.
type Caller = ReqData<Scope>;

macro_rules! routes {
    ($($module:ident: $($handler:ident),+;)+) => {
        #[derive(utoipa::OpenApi)]
        #[openapi(paths($($($module::$handler),+),+), components(schemas(weir_model::Problem)))]
        pub struct Annotated;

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
    auth: find_session, set_up, sign_in, sign_out;
    brokers: list_brokers, find_broker, list_broker_settings, find_quorum;
    clusters: list_clusters, find_cluster, list_capabilities, list_sampling_passes, search_names;
    groups: list_groups, find_group, list_group_lag, list_subscriptions;
    operations: check_health, check_ready, read_metrics, read_openapi;
    records: list_records, find_record, download_record;
    refusals: move_record, copy_record, retry_record, delete_record;
    signals: stream_signals;
    topics: list_topics, find_topic, list_topic_settings, list_consumers;
}
