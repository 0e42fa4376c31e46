//! What one group keeps for its measures, and the figures that come of that.
//!
//! A percentile needs every value, and a distinct count every hash. When all groups together keep too many, the
//! largest collections are thinned to a uniform sample. A sketch of fixed size for each of 100,000 groups would not
//! be bounded in sum.

use std::collections::HashSet;

use foldhash::fast::FixedState;
use weir_base::wording::grouped;
use weir_model::Quality;
use weir_model::counts::Measurement;

use super::number::Number;
use super::picker::Picked;
use super::question::{Function, InputKind};

const MILLION: u64 = 1_000_000;

pub(super) enum Accumulator {
    Totals(Option<Totals>),
    /// Each value has been kept with a chance of one in 2 to the power of `halvings`.
    Values {
        values: Vec<Number>,
        halvings: u32,
    },
    /// Only the hashes that end in `halvings` zero bits are kept.
    Hashes {
        hashes: HashSet<u64, FixedState>,
        halvings: u32,
    },
}

pub(super) struct Totals {
    count: i64,
    sum: Number,
    min: Number,
    max: Number,
}

pub(super) struct Outcome {
    pub value: Option<Number>,
    /// The size of the sample, if it comes from one.
    sample: Option<u32>,
}

impl Accumulator {
    pub fn new(kind: InputKind) -> Self {
        match kind {
            InputKind::Totals => Self::Totals(None),
            InputKind::Values => Self::Values { values: Vec::new(), halvings: 0 },
            InputKind::Hashes => Self::Hashes { hashes: HashSet::default(), halvings: 0 },
        }
    }

    /// Returns by how much [`Self::weight`] has grown.
    pub fn add(&mut self, picked: Picked, random: &mut fastrand::Rng) -> usize {
        match (self, picked) {
            (Self::Totals(Some(totals)), Picked::Number(number)) => {
                totals.count += 1;
                totals.sum.add(&number);
                if number < totals.min {
                    totals.min = number;
                } else if number > totals.max {
                    totals.max = number;
                }
                0
            }
            (Self::Totals(none), Picked::Number(number)) => {
                *none = Some(Totals { count: 1, sum: number.clone(), min: number.clone(), max: number });
                0
            }
            (Self::Values { values, halvings }, Picked::Number(number))
                if random.u64(..).trailing_zeros() >= *halvings =>
            {
                let weight = number.weight();
                values.push(number);
                weight
            }
            (Self::Hashes { hashes, halvings }, Picked::Hash(hash)) => {
                usize::from(hash.trailing_zeros() >= *halvings && hashes.insert(hash))
            }
            _ => 0,
        }
    }

    /// The memory of its large totals, which no halving frees.
    pub fn heap_bytes(&self) -> usize {
        let Self::Totals(Some(Totals { sum, min, max, .. })) = self else { return 0 };
        sum.heap_bytes() + min.heap_bytes() + max.heap_bytes()
    }

    /// The memory of what it has collected, in multiples of a small number's.
    pub fn weight(&self) -> usize {
        match self {
            Self::Totals(_) => 0,
            Self::Values { values, .. } => values.iter().map(Number::weight).sum(),
            Self::Hashes { hashes, .. } => hashes.len(),
        }
    }

    pub fn halve(&mut self, random: &mut fastrand::Rng) {
        match self {
            Self::Totals(_) => {}
            Self::Values { values, halvings } => {
                *halvings += 1;
                values.retain(|_| random.bool());
                values.shrink_to_fit();
            }
            Self::Hashes { hashes, halvings } => {
                *halvings += 1;
                hashes.retain(|hash| hash.trailing_zeros() >= *halvings);
                hashes.shrink_to_fit();
            }
        }
    }

    pub fn outcome(&mut self, function: Function) -> Outcome {
        let (value, sample) = match (self, function) {
            (Self::Totals(Some(totals)), Function::Sum) => (Some(totals.sum.clone()), None),
            (Self::Totals(Some(totals)), Function::Min) => (Some(totals.min.clone()), None),
            (Self::Totals(Some(totals)), Function::Max) => (Some(totals.max.clone()), None),
            (Self::Totals(Some(totals)), _) => (Some(totals.sum.divided_by(totals.count)), None),
            (Self::Values { values, halvings }, Function::Percentile(millionths)) => {
                // By nearest rank, so that it is a value which some record has.
                let rank = (values.len() as u64 * u64::from(millionths)).div_ceil(MILLION).max(1) as usize;
                let value = (!values.is_empty()).then(|| values.select_nth_unstable(rank - 1).1.clone());
                (value, (*halvings > 0).then_some(values.len()))
            }
            (Self::Hashes { hashes, halvings }, _) => {
                let count = (hashes.len() as i64).saturating_mul(2i64.saturating_pow(*halvings));
                let is_known = *halvings == 0 || count > 0;
                (is_known.then_some(Number::Small(count, 0)), (*halvings > 0).then_some(hashes.len()))
            }
            _ => (None, None),
        };
        Outcome { value, sample: sample.map(|size| size as u32) }
    }
}

impl Outcome {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.value.as_ref().map_or(0, Number::heap_bytes)
    }

    /// `is_partial` means that some of the group's records were not counted.
    pub fn present(&self, is_partial: bool) -> Measurement {
        let sampled = self.sample.map(|size| {
            format!(
                "There were too many values to keep, so this figure comes from a random sample of {} \
                 values.",
                grouped(size.into())
            )
        });
        let partial = is_partial
            .then(|| "This figure covers only the records that were counted for this group.".to_owned());
        let doubt = sampled.into_iter().chain(partial).reduce(|first, second| format!("{first} {second}"));
        let (quality, reason) = match (&self.value, doubt) {
            (None, doubt) => (
                Quality::Unavailable,
                doubt.or(Some("No record of this group has a number in that field.".into())),
            ),
            (Some(_), None) => (Quality::Exact, None),
            (Some(_), doubt) => (Quality::Estimate, doubt),
        };
        Measurement { value: self.value.as_ref().map(Number::to_string), quality: quality.into(), reason }
    }
}
