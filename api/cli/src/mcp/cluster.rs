//! The tools about clusters, groups and topics.

use std::cmp::Reverse;

use serde_json::{Value, json};
use weir_client::{clusters, groups, records, topics};
use weir_model::ListQuery;
use weir_model::groups::{GroupFilter, OnTopic, PartitionLag};
use weir_model::settings::SettingFilter;
use weir_model::status::Progress;
use weir_model::timeline::Circumstances;

use super::answer::{Answer, compact, fields, first, page};
use super::arguments::{InCluster, Listing, OfGroup, OfTopic};
use super::reader::Reader;
use crate::api::MAX_PAGE_SIZE;
use crate::exit::Result;

const SHOWN: usize = 10;
const PROGRESS: &str = "status topic partition offset restarts lost transactional_id time_lag_ms \
                        time_to_catch_up_ms time_to_loss_ms produced_per_minute consumed_per_minute";

pub fn list_clusters(weir: &Reader, (): ()) -> Result<Answer> {
    let query = ListQuery { limit: Some(MAX_PAGE_SIZE), ..ListQuery::default() };
    Ok(Answer::of(page(&weir.read(clusters::list_clusters().page(&query))?, "clusters", |cluster| {
        json!({
            "name": cluster.name,
            "health": cluster.health.status,
            "critical_concerns": cluster.attention.critical_count,
            "warnings": cluster.attention.warning_count,
            "read_only": cluster.policy.read_only.then_some(true),
        })
    })))
}

pub fn what_needs_attention(weir: &Reader, InCluster { cluster }: InCluster) -> Result<Answer> {
    let concerns = weir.page(clusters::list_concerns(&weir.cluster(cluster)?), ListQuery::default())?;
    let mut facts = page(&concerns, "concerns", |concern| {
        json!({
            "severity": concern.severity, "title": concern.title, "detail": concern.detail,
            "link": weir.link(&concern.link),
        })
    });
    // This tool takes no cursor, and `total` says how many lesser concerns there are.
    facts["next_cursor"].take();
    let concerns = compact(facts["concerns"].take());
    Ok(Answer::of(facts).with_content(json!({"concerns": concerns})))
}

pub fn list_groups(weir: &Reader, Listing { cluster, search, cursor }: Listing) -> Result<Answer> {
    let query = ListQuery { search, cursor, sort: Some("-lag".into()), limit: None };
    let groups = weir.page(
        groups::list_groups(&weir.cluster(cluster)?, &GroupFilter::default(), &Default::default()),
        query,
    )?;
    Ok(Answer::of(page(&groups, "groups", |group| {
        fields(group, "name state status member_count lag time_lag_ms")
    })))
}

pub fn explain_group(weir: &Reader, OfGroup { cluster, group }: OfGroup) -> Result<Answer> {
    let cluster = weir.cluster(cluster)?;
    let mut detail = weir.read(groups::find_group(&cluster, &group))?;
    // A lag that is not known may be the largest.
    detail.partitions.sort_by_key(|partition| Reverse(partition.lag.value.unwrap_or(i64::MAX)));
    let mut facts = fields(&detail, "name type state member_count lag flags sampled_at notices");
    facts["partitions_with_most_lag"] = first(&detail.partitions, SHOWN, partition_lag);
    let report = match weir.read(groups::find_group_status(&cluster, &group)) {
        Ok(report) => report,
        Err(failure) => {
            facts["diagnosis"] = json!({"unavailable": failure.message});
            return Ok(Answer::of(facts));
        }
    };
    facts["diagnosis"] = fields(&report, &format!("{PROGRESS} hints notices sampled_at"));
    facts["diagnosis"]["link"] = json!(report.overall.link.as_ref().map(|page| weir.link(page)));
    let mut content = json!({"evidence": report.overall.evidence});
    if let Some(Circumstances { began_at, events, observations }) = &report.circumstances {
        let events =
            events.as_ref().map(|events| first(events, SHOWN, |event| fields(event, "since at message")));
        content["circumstances"] =
            json!({"began_at": began_at, "events_before": events, "observations": observations});
    }
    if report.topics.len() > 1 {
        content["by_topic"] = first(&report.topics, SHOWN, |topic| fields(topic, "topic status evidence"));
    }
    if let Progress { topic: Some(topic), partition: Some(partition), offset: Some(offset), .. } =
        report.overall
    {
        content["suspected_records"] =
            match weir.read(records::find_suspects(&cluster, &topic, partition, offset)) {
                Ok(suspects) => json!(suspects),
                Err(failure) => json!({"unavailable": failure.message}),
            };
    }
    Ok(Answer::of(facts).with_content(compact(content)))
}

fn partition_lag(partition: &PartitionLag) -> Value {
    let mut facts = fields(partition, "topic partition committed end lag flags lost");
    facts["owners"] = first(&partition.owners, 3, |owner| fields(owner, "client_id host"));
    facts
}

pub fn list_topics(weir: &Reader, Listing { cluster, search, cursor }: Listing) -> Result<Answer> {
    let call = topics::list_topics(
        &weir.cluster(cluster)?,
        &Default::default(),
        &Default::default(),
        &Default::default(),
    );
    let topics = weir.page(call, ListQuery { search, cursor, ..ListQuery::default() })?;
    Ok(Answer::of(page(&topics, "topics", |topic| {
        let mut facts = fields(topic, "name partition_count produced_per_minute");
        facts["size_in_bytes"] = json!(topic.size);
        facts
    })))
}

pub fn describe_topic(weir: &Reader, OfTopic { cluster, topic }: OfTopic) -> Result<Answer> {
    let cluster = weir.cluster(cluster)?;
    let mut detail = weir.read(topics::find_topic(&cluster, &topic))?;
    detail.partitions.sort_by_key(|it| it.leader.is_some() && it.in_sync.len() == it.replicas.len());
    let mut facts = fields(
        &detail,
        "name partition_count replication_factor cleanup_policy offset_span under_replicated_partitions \
         offline_partitions produced_per_minute masked_fields masks_lifted sampled_at notices",
    );
    facts["size_in_bytes"] = json!(detail.topic.size);
    facts["partitions"] = first(&detail.partitions, SHOWN, |it| {
        fields(it, "partition leader replicas in_sync start end reason")
    });
    let settings = topics::list_topic_settings(&cluster, &topic, &SettingFilter { changed: Some(true) });
    let settings =
        weir.read(settings).map(|it| page(&it, "not_default", |setting| fields(setting, "name value")));
    let readers =
        groups::list_subscriptions(&cluster, &GroupFilter::default(), &OnTopic { topic: Some(topic) });
    let readers = weir.page(readers, ListQuery { sort: Some("-lag".into()), ..ListQuery::default() });
    let readers = readers.map(|it| page(&it, "most_lag_first", |reader| fields(reader, "group status lag")));
    for (name, part) in [("settings", settings), ("groups", readers)] {
        facts[name] = part.unwrap_or_else(|failure| json!({"unavailable": failure.message}));
        facts[name]["next_cursor"].take();
    }
    Ok(Answer::of(facts))
}
