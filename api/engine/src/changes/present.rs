//! A stored change, as one caller sees it.

use weir_model::Notice;
use weir_model::changes::{Change, ChangeKind, ChangeState, Effect, Preview};
use weir_store::ChangeRow;

use super::kind::all_effects;
use super::stored::{Head, StoredChange, state_of};
use super::undo::Undoing;
use super::{Destination, Kind, approval};
use crate::clusters::Cluster;
use crate::{Caller, Error, Result, time_at};

impl StoredChange {
    pub fn present(&self, caller: &Caller) -> Result<Change> {
        let mut listed = present_head(&self.cluster, &self.row, self.head.clone(), caller)?;
        let scope = caller.scope.working_under(listed.kind.permission_to_see());
        let (work, confirmed) = (&self.body.work, self.body.confirmed.as_ref());
        listed.effects = work.effects();
        listed.needs_approval |=
            listed.state == ChangeState::Previewed && approval::is_needed(&self.cluster, work);
        if listed.effects.contains(&Effect::DeletesRecords)
            && work.destination() != Destination::Weir
            && !scope.groups.is_all()
        {
            listed.notices.push(Notice::new(
                "groups_hidden",
                "Only the groups that you may see are listed. Others may read this topic too.",
            ));
        }
        let mut preview = confirmed.unwrap_or(work).preview(&scope);
        // It rests on throughput, so it is worked out afresh, and is no part of the plan.
        if let (Some(config), [topic], false) =
            (&mut preview.config_change, &listed.topics[..], listed.state.has_ended())
        {
            config.forecast = crate::retention::review(&self.cluster, &scope, topic, &config.settings);
        }
        Ok(Change {
            preview,
            as_applied: confirmed.map(|_| work.preview(&scope)),
            request: self.body.request(),
            steps: self.steps().map(Into::into).collect(),
            ..listed
        })
    }
}

pub(super) fn present_head(
    cluster: &Cluster,
    row: &ChangeRow,
    head: Head,
    caller: &Caller,
) -> Result<Change> {
    use ChangeState::*;
    let kind = ChangeKind::parse(&row.kind).ok_or_else(|| Error::internal("a change of an unknown kind"))?;
    let (state, attempt) = (state_of(row), head.attempt.as_ref());
    let approved_by = attempt.and_then(|attempt| Some(attempt.approved_by.as_ref()?.name.clone()));
    let effects = all_effects(kind, &head.further_effects);
    Ok(Change {
        id: row.id.clone(),
        cluster: cluster.name.clone(),
        kind,
        state,
        can_schedule: state == Previewed
            && kind.can_wait()
            && head.findings.lasting_blockers().next().is_none(),
        needs_approval: state == Held
            || approved_by.is_some()
            || (state == Previewed && cluster.policy().holds(kind, &effects)),
        effects,
        apply_refusal: caller
            .scope
            .on(&cluster.name)
            .require_on(kind.permission(), &head.reach)
            .err()
            .map(|refusal| refusal.detail),
        approval_refusal: approval::may_review(caller, &cluster.name, &head)
            .err()
            .map(|refusal| refusal.detail),
        waits: attempt.is_some_and(|attempt| attempt.wait_seconds.is_some()),
        approved_by,
        applied_by: attempt.map(|attempt| attempt.by.name.clone()),
        reason: attempt.and_then(|attempt| attempt.reason.clone()),
        blockers: head.findings.blockers.iter().map(Notice::from).collect(),
        notices: head
            .undone
            .iter()
            .map(Undoing::notice)
            .chain(head.findings.notices.iter().map(Notice::from))
            .collect(),
        summary: head.summary,
        group: head.group,
        topics: head.topics,
        preview: Preview::default(),
        as_applied: None,
        steps: Vec::new(),
        confirmation: head.confirmation,
        status: head.status,
        undoes: head.undoes,
        undone_by: head.undone.map(|undoing| undoing.change_id),
        request: None,
        created_by: head.created_by.name,
        created_at: time_at(row.created_at),
        expires_at: matches!(state, Previewed | Held | Scheduled | Expired).then(|| time_at(head.expires_at)),
        ended_at: head.ended_at.map(time_at),
    })
}
