//! Tests of how history is stored, aggregated and pruned.

use std::time::Duration;

use weir_base::time::{between, millis};
use weir_store::{Location, Store};

use super::chunks::{HistoryPoint, TIERS, append, read};
use super::*;

const START: i64 = millis(Duration::from_hours(20_000 * 24));

fn after_minutes(minutes: i64) -> i64 {
    START + millis(Duration::from_mins(minutes as u64))
}

fn open() -> (Store, SeriesKey, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&Location::Sqlite(folder.path().join("weir.db"))).unwrap();
    (store, SeriesKey::subscription("c", "a\0group", "orders", None), folder)
}

fn point(key: &SeriesKey, minute: i64, lag: i64) -> HistoryPoint {
    let values =
        vec![Some(lag), None, Some(minute), Some(minute + lag), Some(minute % 2 * 10), Some(0), None, None];
    HistoryPoint { key: key.clone(), at: after_minutes(minute) + millis(Duration::from_secs(7)), values }
}

#[test]
fn a_minute_has_one_point_and_coarser_ones_keep_its_peak() {
    let (store, key, _folder) = open();
    for (minute, lag) in [(0, 5), (1, 900), (1, 1), (2, 7), (3, 8), (40, 3)] {
        append(&store, &[point(&key, minute, lag)]).unwrap();
    }
    let of_tier = |tier| {
        read(&store, std::slice::from_ref(&key), TIERS[tier], START..after_minutes(1440)).unwrap().remove(0)
    };
    let lags = |tier| {
        Vec::from_iter(
            of_tier(tier)
                .into_iter()
                .map(|(at, values)| (between(START, at).as_secs() / 60, values[0].unwrap())),
        )
    };
    assert_eq!(lags(0), [(0, 5), (1, 900), (2, 7), (3, 8), (40, 3)]);
    assert_eq!((lags(1), lags(2)), (vec![(0, 900), (30, 3)], vec![(0, 900)]));
    assert_eq!(of_tier(1)[&START], [Some(900), None, Some(3), Some(11), Some(5), Some(0), None, None]);
}

#[test]
fn it_stops_growing_and_every_range_stays_covered() {
    let (store, key, _folder) = open();
    let mut kept = Vec::new();
    for day in 0..50 {
        append(
            &store,
            &Vec::from_iter((day * 1440..(day + 1) * 1440).step_by(5).map(|minute| point(&key, minute, 1))),
        )
        .unwrap();
        let now = after_minutes((day + 1) * 1440);
        store.prune(now).unwrap();
        kept.push(
            TIERS.map(|tier| read(&store, std::slice::from_ref(&key), tier, START..now).unwrap()[0].len()),
        );
    }
    for [minutes, quarters, two_hours] in &kept[36..] {
        assert!(
            (288..=300).contains(minutes)
                && (672..=736).contains(quarters)
                && (360..=420).contains(two_hours),
            "{kept:?}"
        );
    }
}

/// Stored history must stay readable, so neither a series' name nor a chunk's bytes may change.
#[test]
fn the_stored_form_is_fixed() {
    let (store, key, _folder) = open();
    append(&store, &[point(&key, 2, 300)]).unwrap();
    assert_eq!(key.id, "HDPSKX0SDu1M7yDrUwbQ");
    let rows = store.find_chunks(&[format!("{}/1/480000", key.id)]).unwrap();
    assert_eq!(rows[0].points, [1, 1, 2, 8, 1, 216, 4, 0, 1, 4, 1, 220, 4, 1, 0, 1, 0, 0, 0]);
}
