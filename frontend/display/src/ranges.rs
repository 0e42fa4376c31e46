//! Lists of partitions or offsets, written as ranges.

const MAX_RANGE_LENGTH: i32 = 10_000;

/// "0–3, 7".
pub fn ranges<N: Copy + Into<i64> + std::fmt::Display>(numbers: &[N]) -> String {
    let ranges =
        numbers.chunk_by(|a, b| (*a).into().checked_add(1) == Some((*b).into())).map(|range| match range {
            [first, _, .., last] => format!("{first}–{last}"),
            short => short.iter().map(N::to_string).collect::<Vec<_>>().join(", "),
        });
    ranges.collect::<Vec<_>>().join(", ")
}

/// "0-3, 7", as [`ranges`] writes it.
pub fn parse_ranges(typed: &str) -> Option<Vec<i32>> {
    let mut numbers = Vec::new();
    for range in typed.split(',').filter(|range| !range.trim().is_empty()) {
        let (first, last) = range.split_once(['-', '–']).unwrap_or((range, range));
        let first: i32 = first.trim().parse().ok()?;
        let last: i32 = last.trim().parse().ok()?;
        numbers.extend((0..MAX_RANGE_LENGTH).contains(&last.checked_sub(first)?).then_some(first..=last)?);
    }
    Some(numbers).filter(|numbers| !numbers.is_empty())
}

#[cfg(test)]
mod tests {
    use weir_model::amounts::whole_number;

    use super::*;

    #[test]
    fn numbers_and_ranges_are_read_as_the_app_writes_them() {
        assert_eq!(whole_number(&crate::text::count(-12_400)), Ok(-12_400));
        assert!(whole_number("1,5").is_err());
        assert_eq!(parse_ranges(&ranges(&[0, 1, 2, 3, 7])), Some(vec![0, 1, 2, 3, 7]));
        for bad in ["", "3-1", "-1", "a", "0-2000000000", "1 2"] {
            assert_eq!(parse_ranges(bad), None, "{bad}");
        }
    }
}
