//! Finds the groups whose members have changed, which is how a deployment shows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_base::wording::{counted, listed, shown};
use weir_model::timeline::EventKind;
use weir_protocol::GroupMember;

use super::baseline::Part;
use super::pacing::Allowances;
use super::watcher::Look;
use crate::event::{Event, Subject};

/// A member's id ends in a UUID, of which this much tells it from its predecessor.
const ID_SUFFIX_BYTES: usize = 8;

pub(super) struct MemberWatch {
    /// Only the groups that have members.
    pub known: Part<BTreeMap<String, Vec<KnownMember>>>,
    allowances: Allowances,
}

/// The end of a member's id, its client id and its host.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct KnownMember(String, String, String);

fn parts_of(member: &GroupMember) -> (&str, &str, &str) {
    let suffix = &member.id[member.id.floor_char_boundary(member.id.len().saturating_sub(ID_SUFFIX_BYTES))..];
    (suffix, &member.client_id, member.host.trim_start_matches('/'))
}

impl KnownMember {
    fn parts(&self) -> (&str, &str, &str) {
        (&self.0, &self.1, &self.2)
    }

    fn name(&self) -> String {
        format!("{} on {}", shown(&self.1), shown(&self.2))
    }
}

impl MemberWatch {
    pub fn new() -> Self {
        Self { known: Part::empty("members"), allowances: Allowances::default() }
    }

    pub fn look(&mut self, look: &Look) -> Vec<Event> {
        let Look { sample, since, now, .. } = *look;
        let is_first = self.known.begin();
        let none = BTreeMap::new();
        let known = self.known.get().unwrap_or(&none);
        // A rebalance is one event, so a group is looked at when it has settled.
        let settled = sample
            .groups
            .iter()
            .filter(|(_, group)| group.description.is_ok() && (is_first || !group.state.is_rebalancing()));
        let gone = known
            .keys()
            .filter(|name| sample.groups_incomplete.is_none() && !sample.groups.contains_key(name.as_str()));
        let groups = settled
            .map(|(name, group)| (&**name, group.members()))
            .chain(gone.map(|name| (name.as_str(), &[][..])));
        let differing = Vec::from_iter(groups.filter_map(|(name, members)| {
            let mut members = Vec::from_iter(members.iter().map(parts_of));
            members.sort_unstable();
            let is_same =
                known.get(name).into_iter().flatten().map(KnownMember::parts).eq(members.iter().copied());
            let owned = members
                .into_iter()
                .map(|(id, client, host)| KnownMember(id.into(), client.into(), host.into()));
            (!is_same).then(|| (name.to_owned(), Vec::from_iter(owned)))
        }));

        let mut events = Vec::new();
        for (name, members) in differing {
            let Some(since) = self.allowances.take(&name, since, now) else { continue };
            let before = self.known.edit().remove(&name).unwrap_or_default();
            if !is_first {
                let what = format!("The members of {} changed", shown(&name));
                let subject = Subject::Group { name: name.clone(), topic: None };
                events.push(
                    Event::new(EventKind::MembersChanged, subject, Some(since), what)
                        .with_detail(difference(&before, &members)),
                );
            }
            if !members.is_empty() {
                self.known.edit().insert(name, members);
            }
        }
        self.allowances.forget_the_calm(now);
        events
    }
}

/// Both lists are sorted.
fn difference(before: &[KnownMember], after: &[KnownMember]) -> String {
    let only_in = |these: &[KnownMember], those: &[KnownMember]| {
        Vec::from_iter(
            these.iter().filter(|member| those.binary_search(member).is_err()).map(KnownMember::name),
        )
    };
    let mut left = only_in(before, after);
    let (mut rejoined, mut joined): (Vec<_>, Vec<_>) = only_in(after, before).into_iter().partition(|name| {
        left.iter().position(|other| other == name).map(|index| left.swap_remove(index)).is_some()
    });
    let parts = [(&mut joined, "joined"), (&mut rejoined, "rejoined"), (&mut left, "left")];
    let parts = parts.into_iter().filter(|(names, _)| !names.is_empty()).map(|(names, verb)| {
        names.sort();
        format!("{} {verb}", listed(names))
    });
    let count = match (before.len(), after.len()) {
        (_, 0) => "It now has no members".into(),
        (before, after) if before == after => format!("It still has {}", counted(after, "member")),
        (before, after) => format!("It now has {} (previously {before})", counted(after, "member")),
    };
    format!("{}. {count}", Vec::from_iter(parts).join("; "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restart_is_told_from_a_new_host() {
        let member = |id: &str, host: &str| KnownMember(id.into(), "app".into(), host.into());
        let before = [member("1", "a"), member("2", "b"), member("3", "c")];
        let after = [member("1", "a"), member("4", "b"), member("5", "d")];
        assert_eq!(
            difference(&before, &after),
            "app on d joined; app on b rejoined; app on c left. It still has 3 members"
        );
    }
}
