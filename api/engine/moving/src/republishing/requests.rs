//! Checks the requests about republications, and makes their previews.

use weir_base::{Caller, Error, ErrorKind, Result};
use weir_changes::{AnyOperation, Context, Plan};
use weir_model::access::Permission;
use weir_model::changes::Change;
use weir_model::republishing::{Republication, RepublicationSamples};
use weir_model::search::{Criteria, Extent};
use weir_records::originals::SourceGeneration;
use weir_records::sources::RowRequest;
use weir_store::new_id;

use super::edits::Edits;
use super::{CopyRecords, ListedCopies, Order};
use crate::service::MovingService;

const MAX_LISTED_RECORDS: usize = 1000;
const MAX_HEADER_BYTES: usize = 400;

impl MovingService {
    pub async fn preview_republication(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
        request: Republication,
    ) -> Result<Change> {
        if request.to.as_deref() == Some(topic)
            && request.to_cluster.as_deref().is_none_or(|to| to == cluster)
        {
            return Err(Error::invalid(
                "to: choose a different topic. If the records were published to the same topic, every \
                 consumer group would read them again.",
            ));
        }
        self.preview_from(caller, cluster, topic.to_owned(), None, request).await
    }

    pub async fn preview_replay(
        &self,
        caller: &Caller,
        rows: RowRequest,
        request: Republication,
    ) -> Result<Change> {
        let retained = SourceGeneration { source: rows.source, generation: rows.generation };
        let topic = retained
            .topic(&Context::new(&self.clusters.find(&caller.scope, &rows.cluster)?, &caller.scope))?;
        self.preview_from(caller, &rows.cluster, topic, Some(retained), request).await
    }

    /// Previews a republication anew, with the records that earlier changes have published.
    pub async fn preview_repetition(&self, caller: &Caller, cluster: &str, id: &str) -> Result<Change> {
        let operation = self.changes.operation_of(caller, cluster, id).await?;
        caller.scope.on(cluster).require(Permission::RecordProduce)?;
        let order = operation.downcast::<CopyRecords>().map(|plan| plan.order.clone());
        let order = order
            .or_else(|| Some(operation.downcast::<ListedCopies>()?.order()))
            .filter(|_| is_republication(&operation));
        let order = order.ok_or_else(no_republication)?;
        let request = Republication { repeat: Some(true), ..order.request };
        self.preview_order(caller, cluster, Order { request, run: new_id(), ..order }).await
    }

    pub async fn find_samples(
        &self,
        caller: &Caller,
        cluster: &str,
        id: &str,
    ) -> Result<RepublicationSamples> {
        let operation = self.changes.operation_of(caller, cluster, id).await?;
        let plan = match operation.downcast::<CopyRecords>() {
            Some(plan) => plan.clone(),
            None if is_republication(&operation) => {
                return Ok(RepublicationSamples { request: None, items: Vec::new() });
            }
            None => return Err(no_republication()),
        };
        let context = Context::new(&self.clusters.find(&caller.scope, cluster)?, &caller.scope);
        let _permit = self.scans.acquire().await?;
        self.instance.tasks.read(async move { plan.samples(&context).await }).await
    }

    async fn preview_from(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: String,
        retained: Option<SourceGeneration>,
        request: Republication,
    ) -> Result<Change> {
        check(&request)?;
        let to_cluster = request.to_cluster.clone().filter(|name| name != cluster);
        if to_cluster.as_ref().is_some_and(|name| self.clusters.find(&caller.scope, name).is_err()) {
            return Err(Error::invalid("to_cluster: there is no such cluster."));
        }
        // More people see a change than may read its records, and criteria and new values can tell what those hold.
        let is_telling =
            request.criteria() != Criteria::default() || request.set.is_some() || to_cluster.is_some();
        let caller = if is_telling { &caller.without_request() } else { caller };
        let order = Order {
            topic,
            cluster: to_cluster.as_ref().map(|_| cluster.to_owned()),
            retained,
            request,
            run: new_id(),
            is_for_skip: false,
        };
        self.preview_order(caller, to_cluster.as_deref().unwrap_or(cluster), order).await
    }

    async fn preview_order(&self, caller: &Caller, cluster: &str, order: Order) -> Result<Change> {
        let mut caller = caller.clone();
        caller.scope = caller.scope.on(cluster).working_under(Permission::RecordProduce);
        caller.scope.require(Permission::RecordProduce)?;
        let _permit = self.scans.acquire().await?;
        let planning = |context| async move {
            let (operation, findings) = CopyRecords::plan(&context, order).await?;
            Ok(Plan::new(operation, findings))
        };
        self.changes.preview(&caller, cluster, planning).await
    }
}

fn is_republication(operation: &AnyOperation) -> bool {
    operation.kind() == weir_model::changes::ChangeKind::Republication
}

fn no_republication() -> Error {
    Error::new(ErrorKind::Unsupported, "not_supported", "This change does not republish records.")
}

fn check(request: &Republication) -> Result<()> {
    let Republication { to, to_header, records, partition, records_per_second, .. } = request;
    let has_criteria = request.criteria() != Criteria::default()
        || Extent { max_seconds: None, ..request.extent() } != Extent::default()
        || partition.is_some();
    let is_bad_list = |records: &Vec<weir_model::changes::topics::PartitionOffset>| {
        !(1..=MAX_LISTED_RECORDS).contains(&records.len())
            || records.iter().any(|it| it.offset < 0 || it.partition < 0)
    };
    let faults = [
        (
            to.is_some() == to_header.is_some(),
            "to: give either a topic here, or the name of a header in to_header.",
        ),
        (
            to_header.as_ref().is_some_and(|name| !(1..=MAX_HEADER_BYTES).contains(&name.len())),
            "to_header: it must be 1 to 400 bytes long.",
        ),
        (
            records.is_some() && has_criteria,
            "records: give either a list of records or the criteria of a search, and not both.",
        ),
        (
            records.as_ref().is_some_and(is_bad_list),
            "records: give from 1 to 1,000 records, each with a partition and an offset of 0 or more. For \
             more, give the criteria of a search.",
        ),
        (partition.is_some_and(i32::is_negative), "partition: it must be 0 or more."),
        (records_per_second.is_some_and(|rate| rate < 1), "records_per_second: it must be 1 or more."),
        // A template that has lost its value must not select the whole topic.
        (
            [&request.contains, &request.filter].into_iter().flatten().any(|text| text.trim().is_empty()),
            "contains and filter: neither may be empty. Leave them out to select every record.",
        ),
    ];
    match faults.into_iter().find(|(is_so, _)| *is_so) {
        Some((_, fault)) => Err(Error::invalid(fault)),
        None => Edits::of(request).map(drop),
    }
}
