//! Finds the records that differ from their neighbours, as a pure function of their outlines.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use weir_base::wording::shown;
use weir_formats::decoding::{Outline, RecordDecoder};
use weir_model::records::{Oddity, RecordPart, Suspect};
use weir_model::sizes::size_text;

/// With fewer records than this before the commit, those after it also count towards what is usual.
const MIN_RECORDS_BEFORE: usize = 10;
const LARGE_SIZE_FACTOR: usize = 10;
const MIN_LARGE_BYTES: usize = 4 << 10;
/// A new schema makes every later record odd in the same way, so only the first few are reported.
const MAX_WITH_SAME_REASON: usize = 3;

pub(super) struct Outlined {
    pub offset: i64,
    /// The outlines of the key and of the value.
    pub parts: [Outline; 2],
}

impl Outlined {
    pub fn of(record: &weir_protocol::RecordView, decoder: &RecordDecoder) -> Self {
        Self {
            offset: record.offset,
            parts: [RecordPart::Key, RecordPart::Value].map(|part| decoder.outline(part, record)),
        }
    }
}

/// The keys or the values around a commit. The group has consumed those before it, so they can't be at fault.
struct Neighbours<'a> {
    part: RecordPart,
    before: Vec<&'a Outline>,
    /// The outlines that define what is usual.
    usual: Vec<&'a Outline>,
}

/// The value that nearly all records have for one property, and the values that the group has consumed.
struct Baseline<T> {
    usual: T,
    harmless: BTreeSet<T>,
}

/// Returns the suspects, the likeliest first.
pub(super) fn find(before: &[Outlined], after: &[Outlined]) -> Vec<Suspect> {
    let mut suspects = BTreeMap::new();
    for part in [RecordPart::Value, RecordPart::Key] {
        let of = |records| outlines(records, part);
        let also = if before.len() < MIN_RECORDS_BEFORE { after } else { &[] };
        let neighbours = Neighbours { part, before: of(before), usual: [of(before), of(also)].concat() };
        let detector = neighbours.detector();
        for Outlined { offset, parts } in after {
            if let Some((oddity, reason)) = detector(&parts[part as usize]) {
                suspects.entry(*offset).or_insert(Suspect { offset: *offset, oddity: oddity.into(), reason });
            }
        }
    }
    let mut alike = HashMap::<_, usize>::new();
    let mut suspects = Vec::from_iter(suspects.into_values().filter(|suspect| {
        let count = alike.entry(suspect.reason.clone()).or_default();
        *count += 1;
        *count <= MAX_WITH_SAME_REASON
    }));
    suspects.sort_by_key(|suspect| suspect.oddity);
    suspects
}

fn outlines(records: &[Outlined], part: RecordPart) -> Vec<&Outline> {
    records.iter().map(|record| &record.parts[part as usize]).collect()
}

/// Returns `None` if the key or value does not decode.
fn form(outline: &Outline) -> Option<&'static str> {
    outline.form.as_ref().map_or(Some("null"), |form| form.as_ref().ok().copied())
}

impl<T: Ord + Copy> Baseline<T> {
    fn is_broken_by(&self, value: T) -> bool {
        value != self.usual && !self.harmless.contains(&value)
    }
}

impl<'a> Neighbours<'a> {
    fn baseline<T: Ord + Copy>(&self, of: impl Fn(&'a Outline) -> T) -> Option<Baseline<T>> {
        let mut counts = BTreeMap::<T, usize>::new();
        self.usual.iter().for_each(|outline| *counts.entry(of(outline)).or_default() += 1);
        let (usual, count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        let others = self.usual.len() - count;
        (count > others && others <= (self.usual.len() / 10).max(1))
            .then(|| Baseline { usual, harmless: self.before.iter().map(|outline| of(outline)).collect() })
    }

    /// Returns the size above which a record counts as far larger than usual, and the median size.
    fn size_limit(&self) -> Option<(usize, usize)> {
        let mut sizes =
            Vec::from_iter(self.usual.iter().map(|outline| outline.size).filter(|size| *size > 0));
        sizes.sort_unstable();
        let median = *sizes.get(sizes.len().checked_sub(1)? / 2)?;
        let largest_read = self.before.iter().map(|outline| outline.size).max().unwrap_or(0);
        Some(((LARGE_SIZE_FACTOR * median).max(2 * largest_read).max(MIN_LARGE_BYTES), median))
    }

    fn detector(&self) -> impl Fn(&Outline) -> Option<(Oddity, String)> {
        let part = self.part.as_str();
        let forms = self.baseline(form);
        let schemas = self.baseline(|outline| outline.schema_id);
        let decodes = self.before.iter().all(|outline| form(outline).is_some())
            && 2 * self.usual.iter().filter(|outline| form(outline).is_some()).count() > self.usual.len();
        // A field that most records have is in one of the first few. Sorting puts a parent before its fields.
        let paths = BTreeSet::from_iter(
            self.usual.iter().take(MIN_RECORDS_BEFORE).flat_map(|outline| outline.fields.keys()),
        );
        let fields = Vec::from_iter(paths.into_iter().filter_map(|path| {
            let baseline = self.baseline(|outline| outline.fields.get(path).copied())?;
            Some((path, baseline.usual?, baseline))
        }));
        let size_limit = self.size_limit();
        move |outline| {
            let undecodable = || {
                let cause = outline.form.as_ref()?.as_ref().err().filter(|_| decodes)?;
                Some((Oddity::Undecodable, format!("Its {part} can't be decoded: {cause}.")))
            };
            let other_format = || {
                let baseline = forms.as_ref().filter(|baseline| baseline.is_broken_by(form(outline)))?;
                let (own, usual) = form(outline).zip(baseline.usual)?;
                Some((Oddity::Format, format!("Its {part} is {own}, but in nearby records it is {usual}.")))
            };
            let other_schema = || {
                let baseline = schemas
                    .as_ref()
                    .filter(|baseline| outline.form.is_some() && baseline.is_broken_by(outline.schema_id))?;
                let [own, usual] = [outline.schema_id, baseline.usual]
                    .map(|id| id.map_or("no schema".into(), |id| id.to_string()));
                Some((Oddity::Schema, format!("Its {part} has {own}, but nearby records have {usual}.")))
            };
            let other_shape = || {
                let own = |path: &String| outline.fields.get(path).copied();
                let (path, usual, _) =
                    fields.iter().find(|(path, _, baseline)| baseline.is_broken_by(own(path)))?;
                let reason = match own(path) {
                    None => format!("It lacks {}, which nearby records have.", shown(path)),
                    Some(own) => {
                        format!("Its {} is {own}, but in nearby records it is {usual}.", shown(path))
                    }
                };
                Some((Oddity::Shape, reason))
            };
            let far_larger = || {
                let (_, median) = size_limit.filter(|(limit, _)| outline.size > *limit)?;
                let [own, usual] = [outline.size, median].map(|bytes| size_text(bytes as i64));
                Some((
                    Oddity::Size,
                    format!("Its {part} is {own}, but in nearby records it is about {usual}."),
                ))
            };
            undecodable().or_else(other_format).or_else(other_schema).or_else(other_shape).or_else(far_larger)
        }
    }
}

#[cfg(test)]
mod tests {
    use weir_protocol::{Outgoing, Record};

    use super::*;

    const USUAL: &str = r#"{"id": 1, "card": {"number": "4111"}}"#;

    /// Finds suspects among `odd`, which is put after the third of 20 usual records that follow the commit.
    fn reasons(masked: &[&str], before: &[&str], odd: &[Option<&str>]) -> Vec<(i64, String)> {
        let decoder = RecordDecoder::standalone(masked, None);
        let outlined = |(offset, value): (i64, Option<&str>)| {
            let value = value.map(|value| value.to_owned().into());
            Outlined::of(
                &Record::at(offset, Outgoing { timestamp: 0, key: None, value, headers: Vec::new() }).view(),
                &decoder,
            )
        };
        let before = Vec::from_iter((-100..).zip(before.iter().copied().map(Some)).map(outlined));
        let after = [&[Some(USUAL); 3], odd, &[Some(USUAL); 17]].concat();
        let after = Vec::from_iter((0..).zip(after).map(outlined));
        find(&before, &after).into_iter().map(|suspect| (suspect.offset, suspect.reason)).collect()
    }

    #[test]
    fn each_oddity_is_named_with_or_without_records_before_the_commit() {
        let large = format!(r#"{{"id": 1, "card": {{"number": "{}"}}}}"#, "4".repeat(50_000));
        for (odd, words) in [
            (Some(r#"{"id": 1, "card"#), "Its value can't be decoded: it is not JSON"),
            (Some("<html>502</html>"), "Its value is plain text, but in nearby records it is an object."),
            (None, "Its value is null, but"),
            (
                Some(r#"{"id": "1", "card": {"number": "4"}}"#),
                "Its value.id is a string, but in nearby records it is a number.",
            ),
            (Some(r#"{"id": 1}"#), "It lacks value.card, which"),
            (Some(r#"{"id": 1, "card": {"number": null}}"#), "Its value.card.number is null"),
            (Some(&large), "but in nearby records it is about 37 B"),
        ] {
            for before in [&[][..], &[USUAL; 50]] {
                let found = reasons(&[], before, &[odd]);
                assert!(matches!(&found[..], [(3, reason)] if reason.contains(words)), "{words}: {found:?}");
            }
        }
    }

    #[test]
    fn what_the_group_has_got_past_and_an_added_field_are_not_odd() {
        let before = [&[USUAL; 49][..], &[r#"{"id": 1}"#]].concat();
        let added = r#"{"id": 2, "card": {"number": "5"}, "gift": true}"#;
        assert_eq!(reasons(&[], &before, &[Some(r#"{"id": 2}"#), Some(added)]), []);
    }

    #[test]
    fn many_alike_are_given_by_their_first_and_the_likeliest_leads() {
        let odd = [&[Some(r#"{"id": 1}"#); 100][..], &[Some("{")]].concat();
        assert_eq!(
            Vec::from_iter(reasons(&[], &[USUAL; 50], &odd).into_iter().map(|(offset, _)| offset)),
            [103, 3, 4, 5]
        );
    }

    #[test]
    fn a_masked_field_gives_away_neither_its_type_nor_its_length() {
        let large = format!(r#"{{"id": 1, "card": {{"number": "{}"}}}}"#, "4".repeat(50_000));
        let odd = [Some(r#"{"id": 1, "card": {"number": 4111}}"#), Some(&large)];
        assert_eq!(reasons(&["value.card.number"], &[USUAL; 50], &odd), []);
    }
}
