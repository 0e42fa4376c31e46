//! What users of queue brokers expect and Kafka can't do. Each has a route, so that it gets its reason
//! and not a 404.

use actix_web::HttpResponse;
use actix_web::web::{Data, Path};
use weir_engine::Engine;
use weir_model::capabilities::CapabilityName;

use super::Scoped;
use super::paths::{OffsetPath, TopicPath};
use crate::http::problem::Refusal;

macro_rules! refused {
    ($($handler:ident: $capability:ident, $summary:literal, $method:ident $path:literal;)*) => {$(
        #[utoipa::path(
            $method,
            path = $path,
            summary = $summary,
            tag = "records",
            security(("bearer" = ["record:read"])),
            params(TopicPath, OffsetPath),
            responses(
                (
                    status = 422,
                    description = "Always: Kafka can't do it. The detail is the capability's reason.",
                ),
            ),
        )]
        pub async fn $handler(
            engine: Data<Engine>,
            caller: Scoped,
            topic: Path<TopicPath>,
        ) -> Result<HttpResponse, Refusal> {
            Err(engine.clusters.refusal(&caller, &topic.cluster, CapabilityName::$capability).into())
        }
    )*};
}

refused! {
    move_record: MoveRecord, "Refuse to move a record.",
        post "/api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}/move";
    copy_record: CopyRecord, "Refuse to copy a record.",
        post "/api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}/copy";
    retry_record: RetryRecord, "Refuse to retry a record.",
        post "/api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}/retry";
    delete_record: DeleteRecord, "Refuse to delete a record.",
        delete "/api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}";
}
