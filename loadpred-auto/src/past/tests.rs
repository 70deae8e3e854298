use std::time::Duration;

use loadpred_core::Series;

use super::*;

fn remembered(step: u64, loads: Vec<f64>) -> Past {
    let series = Series::regular("", Duration::from_secs(step), loads).unwrap();
    let mut past = Past::new(step as f64);
    for reading in series.readings() {
        past.advance(reading);
        past.set(reading.load, reading.load);
        past.commit();
    }
    past
}

fn uneven(steps: usize) -> Vec<f64> {
    (0..steps).map(|step| (step * step % 1009) as f64).collect()
}

#[test]
fn whole_blocks_have_the_peak_and_the_mean_of_their_readings() {
    let loads = uneven(40 * 1440);
    let past = remembered(60, loads.clone());
    // From the tape, and from each level of blocks.
    for (newest, steps) in [(3, 7), (2500, 100), (6000, 600), (10 * 1440, 25 * 1440)] {
        let stretch = &loads[loads.len() - newest - steps..][..steps];
        let ages = Ages::ending(newest as f64, steps as f64);
        assert_eq!(past.load_of(past.peak(ages)), stretch.iter().copied().fold(0.0, f64::max));
        let mean = stretch.iter().sum::<f64>() / steps as f64;
        assert!((past.load_of(past.mean(ages)) - mean).abs() < 0.01, "{ages:?}");
    }
}

#[test]
fn a_long_gap_is_unknown_and_a_short_one_is_a_line() {
    let gap = |steps| vec![f64::NAN; steps];
    let past = remembered(60, [vec![5.0; 100], gap(60), vec![10.0], gap(3), vec![50.0]].concat());
    let at = |age| past.load_of(past.mean(Ages::ending(age, 1.0)));
    assert_eq!([0.0, 1.0, 3.0, 4.0, 65.0].map(at), [50.0, 40.0, 20.0, 10.0, 5.0]);
    assert!(at(30.0).is_nan());
}

#[test]
fn a_gap_of_years_keeps_the_blocks_and_the_day_of_the_week() {
    let weekdays = (0..21 * 24).map(|hour| f64::from(hour / 24 % 7));
    let loads = weekdays.chain(vec![f64::NAN; 200 * 168 + 50]).chain([2.0]).collect();
    let past = remembered(3600, loads);
    assert_eq!(past.load_of(past.mean(Ages::ending(168.0, 1.0))), 2.0);
}

#[test]
fn the_facts_give_the_same_past_back() {
    let mut loads = uneven(9000);
    loads[8000..8100].fill(f64::NAN);
    let facts = remembered(60, loads).facts();
    assert_eq!(facts.holes, [[SPAN - 1000, 100]]);
    assert_eq!(format!("{:?}", Past::from_facts(60.0, &facts).facts()), format!("{facts:?}"));
}
