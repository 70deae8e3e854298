use std::{ops::Range, time::Duration};

use loadpred_core::Series;

use crate::{memory::Memory, past::Ages};

const DAY: usize = 288;

/// Six days of five-minute loads near 100, where these steps have these loads instead.
fn after(odd: &[(Range<usize>, f64)]) -> Memory {
    let mut loads: Vec<f64> = (0..6 * DAY).map(|step| (100 + step * step % 7) as f64).collect();
    odd.iter().for_each(|(steps, load)| loads[steps.clone()].fill(*load));
    let mut memory = Memory::new(300.0);
    let series = Series::regular("", Duration::from_mins(5), loads).unwrap();
    series.readings().for_each(|reading| memory.observe(reading));
    memory
}

fn on_tape(memory: &Memory, step: usize) -> f64 {
    memory.past.load_of(memory.past.recent.loads.by_age()[6 * DAY - 1 - step])
}

fn highest_in_blocks(memory: &Memory) -> f64 {
    memory.past.load_of(memory.past.peak(Ages::ending(0.0, 6.0 * DAY as f64)))
}

#[test]
fn a_storm_leaves_the_tape_and_the_volatility_and_stays_in_the_blocks() {
    let (memory, calm) = (after(&[(1600..1612, 900.0)]), after(&[]));
    assert!((1595..1620).all(|step| on_tape(&memory, step) <= 106.0));
    assert!((memory.patterns.now.unit() / calm.patterns.now.unit() - 1.0).abs() < 0.05);
    assert_eq!(highest_in_blocks(&memory), 900.0);
}

#[test]
fn false_readings_are_nowhere() {
    for odd in [(1000..1001, 5000.0), (1000..1004, 4e9), (1000..1001, -1e20)] {
        let memory = after(&[odd]);
        assert!((995..1010).all(|step| (100.0..=106.0).contains(&on_tape(&memory, step))));
        assert!(highest_in_blocks(&memory) <= 106.0);
    }
}

#[test]
fn a_spell_is_kept_once_its_like_has_happened() {
    // At the same time of day, within a day, and for the third time.
    for starts in [&[500, 500 + 2 * DAY][..], &[500, 600], &[400, 800, 1200]] {
        let spells: Vec<_> = starts.iter().map(|&start| (start..start + 3, 400.0)).collect();
        let memory = after(&spells);
        let kept: Vec<_> =
            starts.iter().filter(|&&start| on_tape(&memory, start) == 400.0).collect();
        assert_eq!(kept, [starts.last().unwrap()]);
    }
}

#[test]
fn a_spell_that_lasts_is_the_new_level() {
    for level in [0.0, 700.0, 1e7] {
        let memory = after(&[(1000..6 * DAY, level)]);
        assert!(memory.watch.spell.is_none());
        assert_eq!(on_tape(&memory, 1001), level);
    }
}

#[test]
fn a_nightly_job_is_kept_however_large_and_a_nightly_false_reading_is_not() {
    for (length, expected) in [(12, 5e7), (1, 106.0)] {
        let nights: Vec<_> = (1..6).map(|day| (day * DAY..day * DAY + length, 5e7)).collect();
        assert!((highest_in_blocks(&after(&nights)) / expected - 1.0).abs() < 0.03);
    }
}

#[test]
fn a_storm_is_forgotten_though_a_gap_follows_it_and_false_readings_though_they_come_early() {
    let memory = after(&[(1000..1012, 900.0), (1012..1100, f64::NAN)]);
    assert!(on_tape(&memory, 1005) <= 106.0);
    assert!(highest_in_blocks(&after(&[(20..22, 4e9)])) <= 106.0);
}
