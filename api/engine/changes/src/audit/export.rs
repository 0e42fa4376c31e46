//! Exports the audit log as CSV or JSON Lines, a page at a time.

use chrono::SecondsFormat;
use weir_base::wording::as_spreadsheet_text;
use weir_base::{Error, Result, Scope};
use weir_model::ListQuery;
use weir_model::audit::{AuditEntry, AuditFilter, ExportFormat, ExportQuery};

use super::AuditLog;

const COLUMNS: &str = "id,at,actor,action,summary,outcome,detail,reason,change_id,group,target,before,after,step_outcome,step_detail,cluster,token,approved_by\r\n";

pub struct AuditExport {
    pub format: ExportFormat,
    scope: Scope,
    cluster: Option<String>,
    filter: AuditFilter,
    /// None after the last page.
    next: Option<ListQuery>,
}

impl AuditExport {
    pub fn new(scope: &Scope, cluster: Option<&str>, filter: AuditFilter, query: ExportQuery) -> Self {
        Self {
            format: query.format.unwrap_or(ExportFormat::Csv),
            scope: scope.clone(),
            cluster: cluster.map(str::to_owned),
            filter,
            next: Some(ListQuery { search: query.search, limit: Some(500), ..ListQuery::default() }),
        }
    }

    /// The file's next bytes, or none at its end.
    pub async fn next(&mut self, log: &AuditLog) -> Result<Option<Vec<u8>>> {
        let Some(query) = self.next.take() else { return Ok(None) };
        let page =
            log.audit_page(&self.scope, self.cluster.as_deref(), &self.filter, &query, usize::MAX).await?;
        let mut bytes = Vec::new();
        if self.format == ExportFormat::Csv && query.cursor.is_none() {
            bytes.extend(COLUMNS.bytes());
        }
        for entry in &page.items {
            match self.format {
                ExportFormat::Csv => write_rows(entry, &mut bytes).map_err(Error::internal)?,
                ExportFormat::JsonLines => {
                    serde_json::to_writer(&mut bytes, entry).map_err(Error::internal)?;
                    bytes.push(b'\n');
                }
            }
        }
        self.next = page.next_cursor.map(|cursor| ListQuery { cursor: Some(cursor), ..query });
        Ok(Some(bytes))
    }
}

fn write_rows(entry: &AuditEntry, bytes: &mut Vec<u8>) -> csv::Result<()> {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(bytes);
    let at = entry.at.to_rfc3339_opts(SecondsFormat::Millis, true);
    let always = [&entry.id, &at, &entry.actor, &entry.action, &entry.summary, entry.outcome.as_str()];
    let sometimes = [&entry.detail, &entry.reason, &entry.change_id, &entry.group].map(Option::as_deref);
    let steps = entry.steps.iter().map(|step| {
        let outcome = step.outcome.map(|outcome| outcome.as_str());
        [Some(&*step.target), step.before.as_deref(), step.after.as_deref(), outcome, step.detail.as_deref()]
    });
    for step in steps.chain(entry.steps.is_empty().then_some([None; 5])) {
        let context = [&entry.cluster, &entry.token, &entry.approved_by].map(Option::as_deref);
        let cells = always
            .into_iter()
            .chain(sometimes.into_iter().chain(step).chain(context).map(Option::unwrap_or_default));
        writer.write_record(cells.map(|cell| as_spreadsheet_text(cell).into_owned()))?;
    }
    Ok(writer.flush()?)
}
