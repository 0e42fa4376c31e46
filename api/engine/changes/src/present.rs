//! A stored change, as one caller sees it.

use weir_base::time::time_at;
use weir_base::{Caller, Error, Result};
use weir_cluster::clusters::Cluster;
use weir_model::Notice;
use weir_model::changes::{Change, ChangeKind, ChangeState, Effect, Preview};
use weir_store::ChangeRow;

use crate::approval;
use crate::job::SavedProgress;
use crate::operation::all_effects;
use crate::stored::{ChangeHeader, StoredChange, state_of};
use crate::undo::UndoRecord;

impl StoredChange {
    pub fn present(&self, caller: &Caller) -> Result<Change> {
        let mut listed = present_header(&self.cluster, &self.row, self.header.clone(), caller)?;
        let scope = caller.scope.working_under(self.body.operation.kind().permission_to_see());
        let operation = &self.body.operation;
        let confirmed = self.body.confirmed.as_ref();
        listed.effects = operation.effects().into_iter().map(Into::into).collect();
        listed.needs_approval |=
            listed.state == ChangeState::Previewed && approval::is_needed(&self.cluster, operation);
        if listed.effects.contains(&Effect::DeletesRecords.into())
            && operation.destination().is_kafka()
            && !scope.groups.is_all()
        {
            listed.notices.push(Notice::new(
                "groups_hidden",
                "Only the groups that you may see are listed. Others may read this topic too.",
            ));
        }
        let mut preview = confirmed.unwrap_or(operation).preview(&scope);
        if !listed.state.is_known_and(ChangeState::has_ended) {
            operation.add_live_figures(&mut preview, &self.cluster, &scope);
        }
        Ok(Change {
            preview,
            as_applied: confirmed.map(|_| operation.preview(&scope)),
            request: self.body.request(),
            progress: self.header.progress.as_ref().map(SavedProgress::present),
            steps: self.steps().map(Into::into).collect(),
            ..listed
        })
    }
}

pub(crate) fn present_header(
    cluster: &Cluster,
    row: &ChangeRow,
    header: ChangeHeader,
    caller: &Caller,
) -> Result<Change> {
    use ChangeState::*;
    let kind = ChangeKind::parse(&row.kind).ok_or_else(|| Error::internal("a change of an unknown kind"))?;
    let state = state_of(row);
    let attempt = header.attempt.as_ref();
    let approved_by = attempt.and_then(|attempt| Some(attempt.approved_by.as_ref()?.name.clone()));
    let effects = all_effects(kind, &header.further_effects);
    Ok(Change {
        id: row.id.clone(),
        cluster: cluster.name.clone(),
        kind: kind.into(),
        state: state.into(),
        can_schedule: state == Previewed
            && kind.can_wait()
            && header.findings.lasting_blockers().next().is_none(),
        needs_approval: state == Held
            || approved_by.is_some()
            || (state == Previewed && cluster.policy().holds(kind, &effects)),
        effects: effects.into_iter().map(Into::into).collect(),
        apply_refusal: caller
            .scope
            .on(&cluster.name)
            .require_on(kind.permission(), &header.affected_names)
            .err()
            .map(|refusal| refusal.detail),
        approval_refusal: approval::may_review(caller, &cluster.name, &header)
            .err()
            .map(|refusal| refusal.detail),
        waits: attempt.is_some_and(|attempt| attempt.wait_seconds.is_some()),
        approved_by,
        applied_by: attempt.map(|attempt| attempt.by.name.clone()),
        reason: attempt.and_then(|attempt| attempt.reason.clone()),
        blockers: header.findings.blockers.iter().map(Notice::from).collect(),
        notices: header
            .undone
            .iter()
            .map(UndoRecord::notice)
            .chain(header.findings.notices.iter().map(Notice::from))
            .collect(),
        summary: header.summary,
        group: header.group,
        topics: header.topics,
        preview: Preview::default(),
        as_applied: None,
        steps: Vec::new(),
        confirmation: header.confirmation,
        status: header.status,
        progress: header
            .progress
            .map(|progress| SavedProgress { failures: Vec::new(), ..progress }.present()),
        undoes: header.undoes,
        undone_by: header.undone.map(|undo_record| undo_record.change_id),
        request: None,
        created_by: header.created_by.name,
        created_at: time_at(row.created_at),
        expires_at: matches!(state, Previewed | Held | Scheduled | Expired)
            .then(|| time_at(header.expires_at)),
        ended_at: header.ended_at.map(time_at),
    })
}
