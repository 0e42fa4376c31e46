//! Sinks and mirrors copy records without Weir's masks, from whichever cluster they read.

use weir_base::Result;
use weir_changes::{Context, Findings};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::Sample;
use weir_model::connect::ConnectorType;

use super::super::target::Target;
use crate::configuration::{Config, Endpoints, are_all_among, is_mirror, overriding_servers};
use crate::connectors::{exposed_masks, mirror};
use crate::polling::ConnectCluster;

pub(super) fn check_masks(
    context: &Context,
    connect: &ConnectCluster,
    target: &Target,
    config: &Config,
    findings: &mut Findings,
) -> Result<()> {
    let is_sink = target.kind == ConnectorType::Sink;
    if !is_sink && !is_mirror(config) {
        return Ok(());
    }
    let servers =
        if is_sink { overriding_servers(target.kind, config) } else { mirror::source_servers(config) };
    let workers_cluster = connect.latest_poll().and_then(|poll| poll.worker.clone()?.kafka_cluster_id);
    let is_read = |cluster: &Cluster| match servers {
        Some(servers) => are_all_among(cluster, servers),
        None if !is_sink => false,
        None => {
            let is_workers =
                |sample: &Sample| sample.kafka_id.is_some() && sample.kafka_id == workers_cluster;
            cluster.id == context.cluster.id || cluster.latest_sample().as_deref().is_some_and(is_workers)
        }
    };
    // An address that Weir does not know may be another name for any of its clusters.
    let (known, others): (Vec<_>, Vec<_>) = context.clusters()?.all().into_iter().partition(|it| is_read(it));
    for cluster in if known.is_empty() { others } else { known } {
        let sample = cluster.latest_sample();
        let endpoints = if is_sink {
            Endpoints::of(&target.name, target.kind, config, sample.as_deref())
        } else {
            mirror::copied_topics(config, sample.as_deref())
        };
        let Some(topics) = exposed_masks(&cluster, &context.scope.on(&cluster.name), &endpoints) else {
            continue;
        };
        let place = if cluster.id == context.cluster.id {
            topics
        } else if context.scope.sees_cluster(&cluster.name) {
            format!("{topics} in {}", cluster.name)
        } else {
            "its topics in another cluster".into()
        };
        let connector = if is_sink { "sink" } else { "mirror" };
        let message = format!(
            "A {connector} copies records without Weir's masks, so you need the permission record:unmask on \
             {place}."
        );
        findings.block("masks_lost", message);
        break;
    }
    Ok(())
}
