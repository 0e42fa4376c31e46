//! Writes all of a count's groups as CSV. A count that would be incomplete fails instead.

use std::borrow::Cow;
use std::time::Duration;

use tokio::time::Instant;
use weir_base::access::Actor;
use weir_base::{Error, Result};
use weir_cluster::record_audit::RecordAudit;
use weir_model::Quality;
use weir_model::audit::AuditOutcome;
use weir_model::counts::CountedGroup;

use super::pages::CountResult;
use super::run::{Count, CountInput};
use crate::exports::{BYTE_ORDER_MARK, EXPORT, FLUSH_INTERVAL, incomplete, write_row};
use crate::feed::{Feed, FeedSender};

const GROUPS_PER_PART: usize = 200;

impl<I: CountInput> Count<I> {
    /// `what` is the topic or the source, as the audit names it.
    pub async fn export(
        self,
        actor: &Actor,
        topic: &str,
        what: &str,
        time: Duration,
    ) -> Result<Feed<Vec<u8>>> {
        if self.resumed.is_some() {
            return Err(Error::invalid(
                "cursor: an export contains every group of the count, so it does not take a cursor.",
            ));
        }
        let audit =
            RecordAudit::new(&self.cluster, actor, EXPORT, format!("Export counts of {what} as csv"), topic);
        audit.write(AuditOutcome::Applied, Some("The export was started.".into()), Vec::new()).await?;
        let tasks = self.cluster.instance.tasks.clone();
        Ok(Feed::start(&tasks, async move |output| {
            let ended = self.write(Instant::now() + time, output).await;
            if let Err(error) = &ended {
                let _ = audit
                    .write(
                        AuditOutcome::Failed,
                        Some(format!("The export was interrupted ({}).", error.code)),
                        Vec::new(),
                    )
                    .await;
            }
            ended
        }))
    }

    async fn write(mut self, deadline: Instant, output: FeedSender<Vec<u8>>) -> Result<()> {
        while !self.advance(deadline.min(Instant::now() + FLUSH_INTERVAL)).await? && Instant::now() < deadline
        {
            output.send(Vec::new()).await?;
        }
        self.input.check()?;
        let CountResult { ranking, report } = self.result(usize::MAX);
        if !report.is_complete() {
            return Err(incomplete(&report.notices));
        }
        let names = Vec::from_iter(ranking.by.iter().map(|field| field.path.as_str()));
        let measures = Vec::from_iter(ranking.measures());
        let mut part = Vec::from(BYTE_ORDER_MARK);
        let head = [&names[..], &["count"], &measures, &["note"]].concat();
        write_row(&mut part, head.into_iter().map(Cow::from)).map_err(Error::internal)?;
        for groups in ranking.groups.chunks(GROUPS_PER_PART) {
            for group in groups {
                write_row(&mut part, cells(ranking.present(group), &names, &measures))
                    .map_err(Error::internal)?;
            }
            output.send(std::mem::take(&mut part)).await?;
        }
        if let Some(other) = &ranking.other {
            let note = format!("all other groups, of which none has more than {}", other.largest);
            let blanks = |count| std::iter::repeat_n(String::new(), count);
            let cells = blanks(names.len())
                .chain([other.count.to_string()])
                .chain(blanks(measures.len()))
                .chain([note]);
            write_row(&mut part, cells.map(Cow::from)).map_err(Error::internal)?;
        }
        output.send(part).await
    }
}

/// The last cell tells apart what would otherwise look alike: absent, null and empty, and a number and its text.
fn cells(
    group: CountedGroup,
    names: &[&str],
    measures: &[&str],
) -> impl Iterator<Item = Cow<'static, str>> + use<> {
    let mut notes = Vec::new();
    let mut cells = Vec::new();
    for (name, json) in names.iter().zip(group.values) {
        let text = json.as_deref().and_then(|json| serde_json::from_str::<String>(json).ok());
        let note = match (json.as_deref(), &text) {
            (None, _) => Some("absent"),
            (Some("null"), _) => Some("null"),
            (Some(json), None) if json.ends_with('…') => Some("cut short"),
            (_, Some(text)) if serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() => Some("text"),
            _ => None,
        };
        notes.extend(note.map(|note| format!("{name} {note}")));
        cells.push(text.or(json.filter(|json| json != "null")).unwrap_or_default());
    }
    cells.push(group.count.to_string());
    notes.extend((group.error > 0).then(|| format!("count may be up to {} higher", group.error)));
    for (name, measurement) in measures.iter().zip(group.measures) {
        notes.extend((measurement.quality == Quality::Estimate).then(|| format!("{name} estimated")));
        cells.push(measurement.value.unwrap_or_default());
    }
    cells.into_iter().chain([notes.join("; ")]).map(Cow::from)
}
