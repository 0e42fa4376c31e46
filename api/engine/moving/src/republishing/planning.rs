//! Works out a job's plan and its findings, and checks them again before it starts.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use weir_admin::groups::readers_by_topic;
use weir_base::wording::{counted, length_of_time, listed, sentence};
use weir_base::{Error, ErrorKind, Result};
use weir_changes::{Context, Findings, TopicIdentity, block_if_internal, read_topic, running_changes};
use weir_cluster::reading::Range;
use weir_formats::decoding::schema_registry;
use weir_formats::schemas::{Registry, SchemaError};
use weir_model::changes::ChangeKind;
use weir_model::records::RecordPart;
use weir_model::republishing::OnError;
use weir_model::search::Extent;
use weir_records::originals::{Originals, OriginalsReader, ranges_around};
use weir_records::records::ProduceSettings;
use weir_records::responses::time_limit;
use weir_registry::SchemaTransfer;

use super::ledger::Ledger;
use super::survey::Survey;
use super::{CopyRecords, Order, records};

pub(crate) const ALREADY_PUBLISHED: &str = "already_published";
pub(crate) const NOTHING_SELECTED: &str = "nothing_to_do";
pub(crate) const CHOOSE_TO_GO_ON: &str = "Leave such records out, or choose to continue past records that \
                                          can't be written (--continue-on-error in the CLI).";
/// Proxies commonly give up on a request after a minute.
const COUNTING_TIME: Duration = Duration::from_secs(45);

impl CopyRecords {
    pub async fn plan(context: &Context, mut order: Order) -> Result<(Self, Findings)> {
        let origin = order.copying(context)?;
        let time_limit = time_limit(order.request.max_seconds, COUNTING_TIME)?;
        let originals = Arc::new(Originals::open(&origin, &order.topic, order.retained.as_ref()).await?);
        let mut findings = Findings::default();
        let asked = std::mem::replace(&mut order.retained, originals.retained());
        if asked != order.retained
            && let Some(generation @ 2..) = order.retained.as_ref().and_then(|retained| retained.generation)
        {
            let message = format!(
                "Only rows of the source's latest generation, {generation}, are selected. Each earlier \
                 generation needs a job of its own."
            );
            findings.note("latest_generation", message);
        }
        findings.mentions.topics.extend(order.cluster.is_none().then(|| order.topic.clone()));
        let named_target = match &order.request.to {
            Some(to) => Some(read_topic(context, to).await.map_err(|error| match error.kind {
                ErrorKind::NotFound => Error::invalid(format!(
                    "to: {} Weir does not create the target topic for you.",
                    error.detail
                )),
                _ => error,
            })?),
            None => None,
        };
        // Nobody may start a long scan for a target that they may not write to.
        order.check_targets(context, &origin, order.request.to.as_slice(), &mut Findings::default())?;
        let ranges = selected_ranges(&order, &originals, &mut findings).await?;
        let registry = schema_registry(&origin.cluster);
        let target_url = schema_registry(&context.cluster).map(|registry| registry.url().to_owned());
        let maps_schemas =
            registry.as_ref().zip(target_url.as_ref()).is_some_and(|(own, url)| own.url() != url);

        let mut survey = Survey::new(&order, &originals, &ranges, maps_schemas).await?;
        if let Some(topic) = named_target {
            block_if_internal(&topic, &mut findings);
            survey.add_target(context, &order, &topic, &mut findings).await?;
        }
        let reader = OriginalsReader::new(originals.clone(), &ranges);
        let share = survey.run(context, &order, reader, time_limit, &mut findings).await?;
        let context = &context.renewed();
        let mut plan = Self {
            order,
            from: originals.identity.clone(),
            ranges,
            targets: survey.copier.targets.clone(),
            loads: survey.loads.clone(),
            doubt: None,
            copies: std::mem::take(&mut survey.copies),
            samples: survey.samples.clone(),
            left_out: survey.sent.iter().map(|sent| sent.count).sum(),
            unwritable: survey.unwritable.values().map(|(_, count)| count).sum(),
            exposed: Vec::new(),
            edited_schemas: (survey.schema_uses.iter().map(|(_, part, id)| (*part, *id)))
                .filter(|(part, _)| survey.copier.edits.change(*part))
                .collect(),
            schemas: SchemaTransfer::default(),
            schema_uses: None,
        };
        plan.copies.sort_by_key(|copy| copy.place);
        if share < 1.0 {
            plan.extrapolate(&survey, share, time_limit, &mut findings);
        }
        let names = plan.target_names();
        plan.exposed = plan.order.check_targets(context, &origin, &names, &mut findings)?;
        plan.judge_selection(&survey, &mut findings)?;
        plan.block_if_under_way(context, &mut findings).await?;
        if let Some(registry) = &registry {
            plan.block_edits_under_rules(registry, &mut findings).await?;
        }
        if let Some(registry) = registry.filter(|_| maps_schemas) {
            plan.plan_schemas(context, &registry, &survey, &mut findings).await?;
        } else if target_url.is_none()
            && plan.order.cluster.is_some()
            && !survey.parts_with_schemas.is_empty()
        {
            let message = "The records have schema ids, but this cluster has no schema registry in Weir. \
                           The ids are copied as they are, so only consumers that use the original \
                           cluster's registry can read them.";
            findings.note("no_registry", message);
        }
        let names = Vec::from_iter(names.iter().map(String::as_str));
        let mut readers = readers_by_topic(&context.renewed(), &names, &mut findings).await;
        for ((target, load), oldest) in plan.targets.iter().zip(&mut plan.loads).zip(survey.oldest) {
            let to = &target.topic.name;
            load.groups = readers.remove(to).unwrap_or_default();
            if load.may_have_tombstones && target.settings.is_compacted != Some(false) {
                findings.note(
                    "deletes_records",
                    format!("If {to} is compacted, each tombstone deletes the records of its key there."),
                );
            }
            if plan.order.keeps_timestamps() {
                target.note_kept_timestamps(oldest, &mut findings);
            }
        }
        let stamped = if plan.order.keeps_timestamps() {
            "with the timestamps of the originals"
        } else {
            "with the current time as their timestamp"
        };
        if plan.total() > 0 {
            let to = listed(names);
            findings.note(
                "new_records",
                format!(
                    "The copies are new records, {stamped}, and every consumer \
                of {to} reads them. The original records are not removed."
                ),
            );
        }
        Ok((plan, findings))
    }

    /// It does not count again, since the offsets are fixed and the job itself leaves out what others have sent since.
    pub(crate) async fn checked_again(&self, context: &Context) -> Result<(Self, Findings)> {
        let mut plan = self.clone();
        let mut findings = Findings::default();
        let origin = self.order.copying(context)?;
        plan.from = Originals::open(&origin, &self.order.topic, self.order.retained.as_ref()).await?.identity;
        plan.exposed = self.order.check_targets(context, &origin, &self.target_names(), &mut findings)?;
        let mut ledger = Ledger::load(&self.order, &origin.cluster, &plan.from).await?;
        for target in &mut plan.targets {
            let context = context.renewed();
            let topic = read_topic(&context, &target.topic.name).await?;
            target.topic = TopicIdentity::of(&topic);
            target.settings = ProduceSettings::of(&context, &topic).await;
            ledger.add_target(&context, &target.topic).await?;
        }
        plan.copies.retain(|copy| !ledger.has(copy.target, copy.place));
        plan.schemas.check(context, &mut findings).await?;
        plan.block_if_under_way(context, &mut findings).await?;
        Ok((plan, findings))
    }

    /// A job reads only at its start what others have sent. A change is claimed before it is checked again, so of two
    /// that start together, at least one finds the other.
    async fn block_if_under_way(&self, context: &Context, findings: &mut Findings) -> Result<()> {
        if self.order.repeats() {
            return Ok(());
        }
        let kinds = [ChangeKind::Republication, ChangeKind::RecordSkip];
        let running = running_changes::<Self>(&context.cluster, &kinds).await?;
        if let Some(to) = running.iter().find_map(|other| self.target_shared_with(&other.operation)) {
            let message = format!(
                "Another job is publishing from these offsets to {to}, so a record could arrive twice. Wait \
                 for that job to finish or cancel it, and then preview this change again."
            );
            findings.block("job_under_way", message);
        }
        Ok(())
    }

    fn target_shared_with(&self, other: &Self) -> Option<String> {
        let overlaps = |own: &Range| {
            let meets =
                |its: &Range| its.partition == own.partition && its.low < own.high && own.low < its.high;
            other.ranges.iter().any(meets)
        };
        let has_same_records = self.order.run != other.order.run
            && (&self.order.cluster, self.from.id_fact()) == (&other.order.cluster, other.from.id_fact())
            && self.ranges.iter().any(overlaps);
        let other_targets = other.target_names();
        self.target_names().into_iter().find(|name| has_same_records && other_targets.contains(name))
    }

    /// What a stopped job has sent comes first, so it is taken off only after the whole selection has been estimated.
    fn extrapolate(&mut self, survey: &Survey, share: f64, time_limit: Duration, findings: &mut Findings) {
        self.left_out = 0;
        for (target, (load, sent)) in self.loads.iter_mut().zip(&survey.sent).enumerate() {
            let selected = ((load.count + sent.count) as f64 / share).round() as i64;
            let left_out = match sent.count {
                0 => 0,
                _ => survey.ledger.count_in(target, &self.ranges).min(selected - load.count),
            };
            let average_bytes = (load.bytes + sent.bytes) / (load.count + sent.count).max(1);
            (load.count, load.bytes) = (selected - left_out, (selected - left_out) * average_bytes);
            self.left_out += left_out;
            load.may_have_tombstones = true;
        }
        let doubt = format!(
            "The preview read {:.1}% of the offsets in {}, and estimates the rest.",
            share * 100.0,
            length_of_time(time_limit)
        );
        let message = format!(
            "{doubt} The job reads every offset, but can't write a record whose target topic or schema the \
             preview did not find."
        );
        findings.note("estimated", message);
        self.doubt = Some(doubt);
    }

    fn judge_selection(&self, survey: &Survey, findings: &mut Findings) -> Result<()> {
        let is_empty = self.total() == 0 && self.doubt.is_none();
        if let (count, Some(cause)) = &survey.unevaluable {
            if is_empty && self.left_out == 0 && survey.copier.matcher.is_unevaluable_so_far() {
                return Err(Error::invalid_filter(format!(
                    "it could not be evaluated on any record. On the first record, {cause}"
                )));
            }
            findings.note(
                "filter_unevaluable",
                format!(
                    "The filter can't be evaluated on {}. Such records are not selected.",
                    records(*count)
                ),
            );
        }
        let goes_on = self.order.request.on_error == Some(OnError::Continue);
        for (cause, (place, count)) in &survey.unwritable {
            let found = match count {
                1 => format!("The record at {} can't be written: {cause}.", self.name(*place)),
                _ => format!(
                    "{} can't be written. The first is at {}: {cause}.",
                    records(*count),
                    self.name(*place)
                ),
            };
            match goes_on {
                true => findings
                    .note(code_of(cause), format!("{found} The job will skip such records and list them.")),
                false => findings.block(code_of(cause), format!("{found} {CHOOSE_TO_GO_ON}")),
            }
        }
        let to = listed(self.target_names());
        if !survey.missing.is_empty() {
            let missing = listed(survey.missing.iter().map(|place| self.name(*place)));
            findings.block("record_missing", format!("There is no committed record at {missing}."));
        } else if is_empty && self.left_out > 0 && (goes_on || self.unwritable == 0) {
            let message = format!(
                "An earlier change has already published all of these records to {to}. To publish them \
                 again, choose to also send records that were sent before (--repeat in the CLI)."
            );
            findings.block(ALREADY_PUBLISHED, message);
        } else if (is_empty || self.targets.is_empty()) && (goes_on || self.unwritable == 0) {
            findings.block(NOTHING_SELECTED, "The selection contains no records that can be published.");
        } else if self.left_out > 0 {
            let left_out = self.records_in_words(self.left_out);
            findings.note(
                "left_out",
                format!(
                    "Weir leaves out {left_out} that an earlier change has published, or may have \
                     published, to {to}."
                ),
            );
        }
        let is_edited = self.order.request.set.is_some() || self.order.request.remove.is_some();
        if is_edited && !is_empty && !survey.has_changed_any {
            findings.note(
                "edits_idle",
                "The edits change none of the records. Check the field paths in the edits.",
            );
        }
        Ok(())
    }

    /// A field that a rule encrypts would be written in the clear.
    async fn block_edits_under_rules(&self, registry: &Registry, findings: &mut Findings) -> Result<()> {
        for &(part, id) in &self.edited_schemas {
            let own_subject = format!("{}-{}", self.from.name, part.as_str());
            let mut schemas = vec![(registry.schema(id, &own_subject).await, own_subject.clone())];
            for subject in registry.subjects_with(id, &own_subject).await?.into_iter().take(10) {
                schemas.push((registry.version(&subject, None).await, subject));
            }
            for (schema, subject) in schemas {
                match schema {
                    Err(outage @ SchemaError::Unavailable(_)) => return Err(outage.into()),
                    Ok(schema) if schema.check_producible(&subject).is_err() => {
                        let message = "The records' schema has a rule that encrypts or rewrites what is \
                                       written. Weir can't run that rule, so it can't edit the fields of \
                                       these records.";
                        findings.block("schema_rules", message);
                        return Ok(());
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    async fn plan_schemas(
        &mut self,
        context: &Context,
        from: &Registry,
        survey: &Survey,
        findings: &mut Findings,
    ) -> Result<()> {
        if survey.has_unknown_schemas {
            let message = "Some records seem to have a schema id that their own registry does not know. Those bytes are \
                           copied as they are, and the id may mean another schema in the target's registry.";
            findings.note("schemas_unknown", message);
        }
        if survey.parts_with_schemas.contains(&RecordPart::Key) {
            let message = "Producers hash a key together with its schema id, so the job chooses each key's \
                           partition using the new schema id. The partitions that this preview shows for \
                           single records are based on the old id.";
            findings.note("keys_change", message);
        }
        let mut uses = Vec::new();
        // Older schemas have lower ids, and are registered first.
        for &(target, part, id) in &survey.schema_uses {
            let [own, new] = [&self.from.name, &self.targets[target].topic.name]
                .map(|topic| format!("{topic}-{}", part.as_str()));
            match self.schemas.add(from, id, &own, &new).await {
                Ok(index) => uses.push(((target, part, id), index)),
                Err(outage @ SchemaError::Unavailable(_)) => return Err(outage.into()),
                Err(cause) => findings.block(
                    "schema_unmapped",
                    sentence(format!("{id} can't be copied to the target registry: {cause}")),
                ),
            }
        }
        self.schemas.check(context, findings).await?;
        if !uses.is_empty() {
            let registered = match self.schemas.missing().count() {
                0 => "That registry already has all their schemas.".to_owned(),
                count => format!(
                    "That registry lacks {}, which the job registers first.",
                    counted(count, "schema")
                ),
            };
            findings.note(
                "schemas_mapped",
                format!("The records get the schema ids of this cluster's registry. {registered}"),
            );
        }
        self.schema_uses = Some(uses);
        Ok(())
    }
}

async fn selected_ranges(
    order: &Order,
    originals: &Originals,
    findings: &mut Findings,
) -> Result<Vec<Range>> {
    let Some(records) = &order.request.records else {
        let (ranges, held) = originals.ranges(order.request.partition, &order.request.extent()).await?;
        held.inspect(|held| findings.note(&held.code, &held.message));
        return Ok(ranges);
    };
    let count = originals.identity.partition_count;
    if let Some(record) = records.iter().find(|record| record.partition >= count && order.retained.is_none())
    {
        let detail = format!(
            "records: {} has no partition {}. Its partitions are 0 to {}.",
            order.topic,
            record.partition,
            count - 1
        );
        return Err(Error::invalid(detail));
    }
    let places =
        Vec::from_iter(BTreeSet::from_iter(records.iter().map(|record| (record.partition, record.offset))));
    let mut ranges = ranges_around(&places);
    if order.retained.is_none() {
        // What lies outside the log is reported as missing, and need not be waited for.
        let partition = Some(places[0].0).filter(|first| places.iter().all(|place| place.0 == *first));
        let extent = Extent { max_offset: places.iter().map(|place| place.1).max(), ..Extent::default() };
        let (logs, _) = originals.ranges(partition, &extent).await?;
        let within = |range: Range| {
            let log = logs.iter().find(|log| log.partition == range.partition)?;
            Range::new(range.partition, range.low.max(log.low), range.high.min(log.high))
        };
        ranges = ranges.into_iter().filter_map(within).collect();
    }
    Ok(ranges)
}

fn code_of(cause: &str) -> &'static str {
    match cause {
        _ if cause.starts_with(super::copier::TOO_LARGE) => "too_large",
        _ if cause.starts_with(super::copier::NO_KEY) => "key_needed",
        _ => "unwritable",
    }
}
