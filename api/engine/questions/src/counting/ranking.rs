//! Puts a tally's groups in order, and says what is doubtful about them.

use std::cmp::{Ordering, Reverse};

use weir_base::time::time_at;
use weir_base::wording::{counted, grouped, listed, shown};
use weir_model::Notice;
use weir_model::counts::{CountChart, CountedGroup, OtherGroups};
use weir_model::fields::{FieldPath, write_path};

use super::chart::chart_of;
use super::measures::Outcome;
use super::number::Number;
use super::question::{Question, SortBy};
use super::tally::{Group, Tally};
use super::values;

/// Of a sketch's groups, the lighter ones are mostly chance.
const HEAVIEST_GROUPS: usize = 1000;

/// A count's result, without what was needed only to go on counting.
pub struct Ranking {
    question: Question,
    /// The first groups in order. It has all of them, unless fewer were asked for.
    pub groups: Vec<RankedGroup>,
    pub total: usize,
    pub by: Vec<FieldPath>,
    pub matches: i64,
    pub other: Option<OtherGroups>,
    pub chart: Option<CountChart>,
    pub notices: Vec<Notice>,
}

pub struct RankedGroup {
    pub key: Box<str>,
    pub count: i64,
    error: i64,
    outcomes: Box<[Outcome]>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SortValue<'a> {
    Number(Number),
    Text(&'a str),
}

type Entry<'a> = (&'a str, &'a mut Group);

impl Ranking {
    /// Works out the measures of only the first `wanted` groups.
    pub fn of(tally: &mut Tally, wanted: usize) -> Self {
        let question = &tally.picker.question;
        let notices = notices(tally);
        let mut entries: Vec<Entry> = tally.groups.iter_mut().map(|(key, group)| (&**key, group)).collect();
        let other =
            (tally.dropped_up_to > 0).then(|| keep_heaviest(&mut entries, tally.total, tally.dropped_up_to));
        // A sketch's groups have no chart, since their counts are not whole.
        let counts = entries.iter().map(|(key, group)| (*key, group.count));
        let chart = other.is_none().then(|| chart_of(question, counts)).flatten();
        let total = entries.len();
        let mut valued =
            Vec::from_iter(entries.into_iter().map(|mut entry| (sort_value(question, &mut entry), entry)));
        let order = |a: &(Option<SortValue>, Entry), b: &(Option<SortValue>, Entry)| {
            let by_value = if question.is_descending { b.0.cmp(&a.0) } else { a.0.cmp(&b.0) };
            a.0.is_none().cmp(&b.0.is_none()).then(by_value).then_with(|| by_weight(&a.1, &b.1))
        };
        if wanted < total {
            valued.select_nth_unstable_by(wanted, order);
            valued.truncate(wanted);
        }
        valued.sort_unstable_by(order);
        let groups = valued.into_iter().map(|(_, (key, group))| {
            let outcomes =
                question.measures.iter().map(|it| group.accumulators[it.input].outcome(it.function));
            RankedGroup {
                outcomes: outcomes.collect(),
                key: key.into(),
                count: group.count,
                error: group.error,
            }
        });
        Self {
            groups: groups.collect(),
            total,
            by: tally.picker.dimensions(&tally.facts),
            matches: tally.facts.records,
            notices: other.iter().map(|other| sketch_notice(total, other)).chain(notices).collect(),
            other,
            chart,
            question: question.clone(),
        }
    }

    pub fn present(&self, group: &RankedGroup) -> CountedGroup {
        let value = |(index, json): (usize, Option<&str>)| match self.question.time_dimension() == Some(index)
        {
            true => serde_json::to_string(&time_at(json?.parse().ok()?)).ok(),
            false => json.map(str::to_owned),
        };
        CountedGroup {
            values: values::in_key(&group.key).enumerate().map(value).collect(),
            count: group.count,
            error: group.error,
            measures: group.outcomes.iter().map(|outcome| outcome.present(group.error > 0)).collect(),
        }
    }

    pub fn measures(&self) -> impl Iterator<Item = &str> {
        self.question.measures.iter().map(|measure| measure.name.as_str())
    }

    pub fn bucket_ms(&self) -> Option<i64> {
        self.question.bucket_ms
    }

    pub fn bytes(&self) -> usize {
        self.groups
            .iter()
            .map(|group| {
                size_of_val(group)
                    + group.key.len()
                    + group.outcomes.iter().map(Outcome::bytes).sum::<usize>()
            })
            .sum()
    }
}

fn by_weight(a: &Entry, b: &Entry) -> Ordering {
    (Reverse(a.1.count), a.0).cmp(&(Reverse(b.1.count), b.0))
}

fn sort_value<'a>(question: &Question, (key, group): &mut Entry<'a>) -> Option<SortValue<'a>> {
    match question.sort {
        SortBy::Count => Some(SortValue::Number(Number::Small(group.count, 0))),
        SortBy::Value(index) => {
            let json = values::in_key(key).nth(index)??;
            Some(Number::parse(json).map_or(SortValue::Text(json.trim_end_matches('"')), SortValue::Number))
        }
        SortBy::Measure(index) => {
            let measure = &question.measures[index];
            group.accumulators[measure.input].outcome(measure.function).value.map(SortValue::Number)
        }
    }
}

fn keep_heaviest(entries: &mut Vec<Entry>, total: i64, dropped_up_to: i64) -> OtherGroups {
    let mut largest = dropped_up_to;
    if entries.len() > HEAVIEST_GROUPS {
        entries.select_nth_unstable_by(HEAVIEST_GROUPS, by_weight);
        let bounds = entries.drain(HEAVIEST_GROUPS..).map(|(_, group)| group.count + group.error);
        largest = bounds.fold(largest, i64::max);
    }
    OtherGroups { count: total - entries.iter().map(|(_, group)| group.count).sum::<i64>(), largest }
}

fn sketch_notice(groups: usize, other: &OtherGroups) -> Notice {
    let message = format!(
        "There are more than 100,000 groups, or more than 64 MiB of them, so these are the {} largest, each \
         with its margin of error. The counts of the others add up to {}, and none of them has more than \
         {}.",
        grouped(groups as i64),
        grouped(other.count),
        counted(other.largest, "record")
    );
    Notice::new("too_many_groups", message)
}

fn notices(Tally { picker, facts, .. }: &Tally) -> Vec<Notice> {
    let paths = || picker.question.paths.iter().map(|path| shown(&write_path(path)));
    let absent = listed(paths().zip(facts.is_found).filter(|(_, is_found)| !is_found).map(|(path, _)| path));
    let absent = (facts.records > 0 && !absent.is_empty())
        .then(|| Notice::new("field_absent", format!("No record that was counted has {absent}.")));
    let undecodable = (facts.undecodable > 0).then(|| {
        let records = counted(facts.undecodable, "record");
        Notice::new("not_decoded", format!("The fields of {records} can't be decoded, and count as absent."))
    });
    let left_out = paths().zip(facts.not_numbers).filter(|(_, count)| *count > 0).map(|(path, count)| {
        let values = counted(count, "value");
        Notice::new(
            "not_numbers",
            format!("The measures of {path} leave out {values} that could not be read as a number."),
        )
    });
    absent.into_iter().chain(undecodable).chain(left_out).collect()
}
