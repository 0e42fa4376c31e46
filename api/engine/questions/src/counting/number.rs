//! Decimal numbers that lose no digit. Most fit in 64 bits, and are added without allocating.

use std::cmp::Ordering;
use std::fmt;

use bigdecimal::{BigDecimal, RoundingMode};

/// It is enough for any double. A longer number is treated as no number.
const MAX_DIGITS: usize = 400;
/// A mean has this many more decimal places than its sum.
const MEAN_PLACES: i64 = 4;

#[derive(Debug, Clone)]
pub(super) enum Number {
    /// The digits, and how many of them follow the point.
    Small(i64, u8),
    Large(Box<BigDecimal>),
}

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_small(text).or_else(|| {
            let is_plausible = text.len() <= MAX_DIGITS && text.parse::<f64>().is_ok();
            let number: BigDecimal = is_plausible.then(|| text.parse().ok())??;
            (number.fractional_digit_count().unsigned_abs() <= MAX_DIGITS as u64)
                .then(|| Self::Large(number.into()))
        })
    }

    fn parse_small(text: &str) -> Option<Self> {
        let (whole, fraction) = text
            .bytes()
            .position(|byte| byte == b'.')
            .map_or((text, ""), |at| (&text[..at], &text[at + 1..]));
        let sign = if whole.starts_with('-') { -1 } else { 1 };
        let digits = fraction.chars().try_fold(whole.parse::<i64>().ok()?, |digits, letter| {
            digits.checked_mul(10)?.checked_add(sign * i64::from(letter.to_digit(10)?))
        })?;
        Some(Self::Small(digits, fraction.len().try_into().ok()?))
    }

    fn to_large(&self) -> BigDecimal {
        match self {
            Self::Small(digits, scale) => BigDecimal::new((*digits).into(), (*scale).into()),
            Self::Large(number) => (**number).clone(),
        }
    }

    /// The digits of both at one scale, if they fit.
    fn aligned(&self, other: &Self) -> Option<(i64, i64, u8)> {
        let (&Self::Small(a, a_scale), &Self::Small(b, b_scale)) = (self, other) else { return None };
        if a_scale == b_scale {
            return Some((a, b, a_scale));
        }
        let scale = a_scale.max(b_scale);
        let widened = |digits: i64, own: u8| digits.checked_mul(10i64.checked_pow((scale - own).into())?);
        Some((widened(a, a_scale)?, widened(b, b_scale)?, scale))
    }

    pub fn add(&mut self, other: &Self) {
        let small = self.aligned(other).and_then(|(a, b, scale)| Some(Self::Small(a.checked_add(b)?, scale)));
        match (small, &mut *self) {
            (Some(sum), _) => *self = sum,
            (None, Self::Large(sum)) => **sum += other.to_large(),
            (None, _) => *self = Self::Large((self.to_large() + other.to_large()).into()),
        }
    }

    /// The mean, if this is the sum of `count` numbers.
    pub fn divided_by(&self, count: i64) -> Self {
        let sum = self.to_large();
        let places = sum.fractional_digit_count().max(0) + MEAN_PLACES;
        Self::Large((sum / count).with_scale_round(places, RoundingMode::HalfEven).normalized().into())
    }

    /// The one way in which all equal numbers are written.
    pub fn to_canonical(&self) -> String {
        let text = self.to_string();
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Small(..) => 0,
            Self::Large(number) => {
                size_of::<BigDecimal>() + number.as_bigint_and_scale().0.bits() as usize / 8
            }
        }
    }

    /// Its memory, in multiples of a small number's.
    pub fn weight(&self) -> usize {
        1 + self.heap_bytes().div_ceil(size_of::<Self>())
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Small(whole, 0) => whole.fmt(f),
            Self::Large(zero) if **zero == 0 => f.write_str("0"),
            _ => self.to_large().write_plain_string(f),
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.aligned(other).map_or_else(|| self.to_large().cmp(&other.to_large()), |(a, b, _)| a.cmp(&b))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}
