//! Values as SVG paths, in a box of 1000 by 100.

use std::fmt::Write;

pub const WIDTH: f64 = 1000.0;
const HEIGHT: f64 = 100.0;

/// The values at the foot and at the head of a chart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scale {
    pub low: i64,
    pub high: i64,
}

impl Scale {
    /// From 0 to a round number of the largest unit that fits. `units` ascend from 1.
    pub fn from_zero(largest: i64, units: &[i64]) -> Self {
        let unit = units.iter().copied().rfind(|unit| *unit <= largest).unwrap_or(1);
        let power = 10i64.pow((largest / unit).max(1).ilog10()).saturating_mul(unit);
        let high =
            [2, 4, 6, 8, 10].map(|step| power.saturating_mul(step)).into_iter().find(|high| *high >= largest);
        Self { low: 0, high: high.unwrap_or(largest) }
    }

    /// For offsets, whose distance from 0 says nothing.
    pub fn around(values: impl Iterator<Item = i64> + Clone) -> Self {
        let low = values.clone().min().unwrap_or(0);
        Self { low, high: values.max().unwrap_or(0).max(low.saturating_add(2)) }
    }

    pub fn ticks(self) -> [i64; 3] {
        [self.high, self.low.midpoint(self.high), self.low]
    }

    fn y(self, value: i64) -> f64 {
        let span = self.high.saturating_sub(self.low).max(1);
        HEIGHT - value.saturating_sub(self.low) as f64 / span as f64 * HEIGHT
    }
}

/// How far along a value lies, from 0 to 1.
pub fn share(index: usize, count: usize) -> f64 {
    index as f64 / count.saturating_sub(1).max(1) as f64
}

/// The line, and the area under it. Neither crosses a gap, and a value between two gaps is a dot.
pub fn paths(values: &[Option<i64>], scale: Scale) -> (String, String) {
    let points = Vec::from_iter(
        values
            .iter()
            .enumerate()
            .map(|(index, value)| Some((share(index, values.len()) * WIDTH, scale.y((*value)?)))),
    );
    let mut line = String::new();
    let mut area = String::new();
    for run in points.split(Option::is_none) {
        let [Some((first, _)), ..] = run else { continue };
        let through = Vec::from_iter(run.iter().flatten().map(|(x, y)| format!("{x:.1} {y:.1}"))).join("L");
        let _ = write!(line, "M{through}h0");
        let _ = write!(area, "M{through}V{HEIGHT}H{first:.1}Z");
    }
    (line, area)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_drawn_as_a_gap() {
        let (line, area) = paths(&[Some(0), Some(10), None, Some(5), None], Scale { low: 0, high: 10 });
        assert_eq!(line, "M0.0 100.0L250.0 0.0h0M750.0 50.0h0");
        assert_eq!(area.matches('Z').count(), 2);
        assert_eq!(paths(&[None, None], Scale { low: 0, high: 2 }).0, "");
    }

    #[test]
    fn a_scale_ends_on_a_round_number_of_its_unit() {
        assert_eq!([0, 7, 130, 1000].map(|largest| Scale::from_zero(largest, &[1]).high), [2, 8, 200, 2000]);
        assert_eq!(Scale::from_zero(200_000, &[1, 1000, 60_000]).ticks(), [240_000, 120_000, 0]);
        assert_eq!(Scale::from_zero(i64::MAX, &[1]).high, i64::MAX);
    }
}
