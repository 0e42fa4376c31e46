//! `weir schemas check`, whose exit code is for CI.

use weir_base::wording::grouped;
use weir_client::schemas::check_schema;
use weir_model::Open;
use weir_model::schemas::{CompatibilityLevel, SchemaRegistration, SchemaVerdict};

use crate::api::Api;
use crate::exit::{Exit, Result};
use crate::output;
use crate::parts::Parts;
use crate::review;

pub fn check(api: &Api, subject: &str, schema: &SchemaRegistration, is_trial_optional: bool) -> Result {
    let check = api.send(check_schema(api.cluster()?, subject, schema))?;
    api.format.show(&check, || {
        let mut parts = Parts::new(api.format);
        parts.title(&format!("Schema check for {subject}"));
        review::schema_check(&mut parts, &check);
        parts.lines(check.notices.iter().map(|notice| format!("Note: {}", notice.message)));
        parts.into_text()
    });
    let unreadable = check.trial.as_ref().map_or(0, |trial| trial.unreadable);
    if let Some(warning) = judge(check.verdict, check.compatibility.level, unreadable)? {
        output::remark(&format!("warning: {warning}"));
    }
    let needs_trial = check.compatibility.level.known().is_none_or(promises_to_read_old_records);
    if check.trial_hindered && needs_trial && !is_trial_optional {
        return Err(Exit::Failed.because(
            "the schema could not be tested against the topic's records. To rely on the registry's verdict \
             alone, add --trial-optional",
        ));
    }
    Ok(())
}

/// A schema that passes may still get a warning.
fn judge(
    verdict: Open<SchemaVerdict>,
    level: Open<CompatibilityLevel>,
    unreadable: i64,
) -> Result<Option<String>> {
    let cannot_read =
        format!("the schema can't read {} of the records that were tested", grouped(unreadable));
    let word = level.as_str();
    match verdict.known() {
        Some(SchemaVerdict::Incompatible | SchemaVerdict::Invalid) => {
            Err(Exit::GateNotPassed.because(format!("the schema is {}", verdict.as_str())))
        }
        _ if unreadable > 0 && level.is_known_and(promises_to_read_old_records) => Err(Exit::GateNotPassed
            .because(format!("{cannot_read}, and the subject's compatibility level is {word}"))),
        Some(SchemaVerdict::Unknown) | None => {
            Err(Exit::Failed.because("Weir could not determine whether the schema is compatible"))
        }
        Some(SchemaVerdict::Compatible | SchemaVerdict::Registered) if unreadable == 0 => Ok(None),
        _ if level.known().is_none() => Err(Exit::Failed.because(format!(
            "{cannot_read}, and this CLI does not know whether the compatibility level {word} allows that. \
             Upgrade the CLI to the server's version."
        ))),
        _ => Ok(Some(format!("{cannot_read}, which the compatibility level {word} allows"))),
    }
}

fn promises_to_read_old_records(level: CompatibilityLevel) -> bool {
    use CompatibilityLevel::{Backward, BackwardTransitive, Full, FullTransitive};
    matches!(level, Backward | BackwardTransitive | Full | FullTransitive)
}

#[cfg(test)]
mod tests {
    use CompatibilityLevel::{Backward, Forward, FullTransitive};
    use SchemaVerdict::{Compatible, Incompatible, Invalid, Registered, Unknown};

    use super::*;

    /// Whether it warns, or else its exit code.
    fn outcome(
        verdict: impl Into<Open<SchemaVerdict>>,
        level: impl Into<Open<CompatibilityLevel>>,
        unreadable: i64,
    ) -> std::result::Result<bool, Exit> {
        let judged = judge(verdict.into(), level.into(), unreadable);
        judged.map(|warning| warning.is_some()).map_err(|failure| failure.exit)
    }

    #[test]
    fn unreadable_records_fail_a_check_only_where_the_level_promises_to_read_them() {
        assert_eq!(outcome(Compatible, Backward, 0), Ok(false));
        assert_eq!(outcome(Registered, Backward, 0), Ok(false));
        assert_eq!(outcome(Compatible, Backward, 1), Err(Exit::GateNotPassed));
        assert_eq!(outcome(Unknown, FullTransitive, 1), Err(Exit::GateNotPassed));
        assert_eq!(outcome(Compatible, Forward, 1), Ok(true));
        assert_eq!(outcome(Compatible, CompatibilityLevel::None, 1), Ok(true));
    }

    #[test]
    fn what_is_refused_or_unknown_never_passes() {
        assert_eq!(outcome(Incompatible, Forward, 0), Err(Exit::GateNotPassed));
        assert_eq!(outcome(Invalid, Forward, 0), Err(Exit::GateNotPassed));
        assert_eq!(outcome(Unknown, Forward, 0), Err(Exit::Failed));
        assert_eq!(outcome(Open::<SchemaVerdict>::Other("newer"), Forward, 0), Err(Exit::Failed));
        assert_eq!(outcome(Compatible, Open::<CompatibilityLevel>::Other("newer"), 1), Err(Exit::Failed));
    }
}
