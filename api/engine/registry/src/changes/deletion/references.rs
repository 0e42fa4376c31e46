//! Blocks the deletion of a version that another schema refers to.

use std::collections::BTreeSet;

use weir_base::Scope;
use weir_base::wording::{counted, listed, shown};
use weir_changes::Findings;
use weir_formats::schemas::SchemaError;

use crate::client::{SubjectClient, Usage, read_each};
use crate::rights::{may_see, names_of};

/// Beyond this many, a schema that refers to it is counted and not looked up.
const MAX_LOOKED_UP: usize = 20;

/// A schema that refers to what is to be deleted.
struct Referrer {
    places: Vec<Usage>,
    is_live: bool,
}

pub(super) async fn check_references(
    subject: &SubjectClient,
    scope: &Scope,
    numbers: &[i32],
    is_permanent: bool,
    findings: &mut Findings,
) -> Result<(), SchemaError> {
    let reads = Vec::from_iter(numbers.iter().map(|number| subject.referrers(*number)));
    let mut ids: BTreeSet<i32> = read_each(reads).await?.into_iter().flatten().collect();
    if is_permanent && ids.is_empty() && !subject.client.registry.is_apicurio() {
        match subject.referrers_among_all_schemas(numbers).await? {
            Some(found) => ids.extend(found),
            None => findings.note(
                "references_incomplete",
                "Weir could not list all the registry's schemas, so a soft-deleted schema may still refer \
                 to this one.",
            ),
        }
    }
    let reads = Vec::from_iter(ids.iter().take(MAX_LOOKED_UP).map(|id| read_referrer(subject, *id)));
    let mut referrers = read_each(reads).await?;
    let mut unnamed = ids.len() - referrers.len();
    // The records of a softly deleted schema can still be read, and need what it refers to.
    referrers.retain(|referrer| referrer.is_live || is_permanent);
    let mut names = Vec::new();
    for referrer in &referrers {
        let Some(place) = referrer.places.iter().find(|place| may_see(scope, &place.subject)) else {
            unnamed += 1;
            continue;
        };
        let state = if referrer.is_live { "" } else { " (soft-deleted)" };
        names.push(format!("version {} of {}{state}", place.version, shown(&place.subject)));
        findings.mentions.absorb(names_of(&place.subject));
    }
    let by = match (names.is_empty(), unnamed) {
        (true, 0) => return Ok(()),
        (true, _) => counted(unnamed, "other schema"),
        (false, 0) => listed(&names),
        (false, _) => format!("{}, and by {}", listed(&names), counted(unnamed, "other schema")),
    };
    findings.block(
        "referenced",
        format!("This schema is referenced by {by}. Delete the schemas that refer to it first."),
    );
    Ok(())
}

async fn read_referrer(subject: &SubjectClient, id: i32) -> Result<Referrer, SchemaError> {
    let live = subject.usages_of(id, false).await?;
    if !live.is_empty() {
        return Ok(Referrer { places: live, is_live: true });
    }
    // If the registry does not say where it is registered, it is not known to be deleted.
    let places = subject.usages_of(id, true).await?;
    Ok(Referrer { is_live: places.is_empty(), places })
}
