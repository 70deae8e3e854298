//! What a calendar does to a predictor that has only the two required methods.

use std::{collections::HashMap, f64::consts::TAU, ops::Range, time::Duration};

use loadpred_core::*;
use loadpred_events::*;

const STEP: Duration = Duration::from_mins(10);
const DAY: usize = 144;
const LEAD: usize = 3;

/// The highest load of the same steps a week ago, or else the latest load, with a band of 5%. One
/// odd reading is replayed in full, so it shows any trace that an event leaves.
#[derive(Clone, Default)]
struct LastWeek(HashMap<i64, f64>, i64);

impl Predictor for LastWeek {
    fn observe(&mut self, reading: Reading<'_>) {
        self.0.insert(reading.index, reading.load);
        self.1 = reading.index;
    }

    fn prediction(&self) -> Option<Prediction> {
        let then =
            (1..=LEAD as i64).filter_map(|ahead| self.0.get(&(self.1 + ahead - 7 * DAY as i64)));
        let peak = then.copied().reduce(f64::max).or(self.0.get(&self.1).copied())?;
        Some(Prediction::between(0.95 * peak, peak, 1.05 * peak))
    }
}

fn wave(step: usize) -> f64 {
    600.0 - 400.0 * (TAU * step as f64 / DAY as f64).cos()
}

fn office(step: usize) -> f64 {
    50.0 + 1000.0 * f64::from(step / DAY % 7 < 5 && (54..108).contains(&(step % DAY)))
}

fn event(name: &str, steps: Range<usize>) -> Event {
    let time = |step: usize| Timestamp::UNIX_EPOCH + STEP * step as u32;
    Event::new(name, time(steps.start)..time(steps.end))
}

fn series(name: &str, days: usize, load: impl Fn(usize) -> f64) -> Series {
    Series::regular(name, STEP, (0..days * DAY).map(load).collect()).expect("the loads are finite")
}

/// Each step's prediction, and the event behind it.
fn replay(
    series: &Series,
    events: &[Event],
    borrowed: Effects,
) -> Vec<(Prediction, Option<Influence>)> {
    let calendar = Calendar::new(events.to_vec()).expect("the events are sound");
    let strategy = Schedule::new(|_: Target, _: &Series| Ok(LastWeek::default()), calendar);
    let target = Target::peak(STEP, LEAD, 0.01).expect("the target is sound");
    let mut predictor =
        strategy.borrowing(Shared::new(borrowed)).fit(target, series).expect("it fits");
    let predict = |reading| {
        predictor.observe(reading);
        (predictor.prediction().expect("it has a reading"), predictor.influence())
    };
    series.readings().map(predict).collect()
}

/// Each step's point as a multiple of the coming peak of `usual`.
fn multiples(series: &Series, events: &[Event], usual: fn(usize) -> f64) -> Vec<f64> {
    let peak = |step: usize| (step + 1..=step + LEAD).map(usual).fold(0.0, f64::max);
    let points = replay(series, events, Effects::default()).into_iter().map(|(next, _)| next.point);
    points.enumerate().map(|(step, point)| point / peak(step)).collect()
}

#[track_caller]
fn assert_near(values: &[f64], wanted: f64, share: f64) {
    let far = values.iter().position(|value| (value / wanted - 1.0).abs() > share);
    assert_eq!(far.map(|at| (at, values[at])), None, "not within {share} of {wanted}");
}

fn times(factor: f64, steps: Range<usize>) -> impl Fn(usize) -> f64 {
    move |step| wave(step) * if steps.contains(&step) { factor } else { 1.0 }
}

#[test]
fn a_launch_is_covered_before_it_starts_and_leaves_no_trace() {
    let (at, end) = (15 * DAY + 60, 15 * DAY + 90);
    let load = series("web", 24, times(4.0, at..end));
    let got = multiples(&load, &[event("launch", at..end).factor(4.0)], wave);
    assert_near(&got[8 * DAY..at - LEAD], 1.0, 1e-9);
    assert_near(&got[at - LEAD..end - 1], 4.0, 0.06);
    assert_near(&got[end - 1..], 1.0, 0.05);
}

#[test]
fn readings_correct_a_wrong_factor_upwards_at_once_and_downwards_slowly() {
    let (at, end) = (15 * DAY + 40, 15 * DAY + 100);
    for (truth, soon) in [(6.0, 6.0), (1.0, 2.2)] {
        let load = series("web", 24, times(truth, at..end));
        let got = multiples(&load, &[event("launch", at..end).factor(3.0)], wave);
        assert_near(&got[at..at + 1], soon, 0.12);
        assert_near(&got[at + 20..end - LEAD], truth, 0.06);
        assert_near(&got[end..], 1.0, 0.13);
    }
}

#[test]
fn an_effect_is_learned_with_its_shape_and_its_bound_narrows() {
    let starts = [9 * DAY + 50, 17 * DAY + 80, 26 * DAY + 30];
    let factor = |step: usize| match starts
        .iter()
        .find_map(|start| step.checked_sub(*start).filter(|it| *it < 24))
    {
        Some(0..12) => 4.0,
        Some(_) => 2.0,
        None => 1.0,
    };
    let load = series("web", 28, |step| factor(step) * wave(step));
    let events = starts.map(|start| event("sale", start..start + 24));
    let got = multiples(&load, &events, wave);
    assert_near(&got[starts[0] - 1..starts[0]], 1.0, 1e-6);
    assert_near(&got[starts[2] - LEAD..starts[2] + 9], 4.0, 0.08);
    assert_near(&got[starts[2] + 11..starts[2] + 21], 2.0, 0.08);

    let predictions = replay(&load, &events, Effects::default());
    let widths = starts.map(|start| predictions[start - 1].0).map(|it| it.upper() / it.point);
    assert!(widths[0] > widths[1] && widths[1] > widths[2] && widths[2] > 1.05, "{widths:?}");
}

#[test]
fn a_holiday_quietens_a_weekday_and_not_a_sunday() {
    let days = [14, 23, 34, 38];
    let load =
        series("web", 40, |step| if days.contains(&(step / DAY)) { 50.0 } else { office(step) });
    let events = days.map(|day| event("holiday", day * DAY..(day + 1) * DAY));
    let points: Vec<_> =
        replay(&load, &events, Effects::default()).iter().map(|it| it.0.point).collect();
    for day in [34, 38] {
        assert_near(&points[day * DAY..(day + 1) * DAY - LEAD], 50.0, 0.15);
    }
    assert_near(&points[21 * DAY + 56..21 * DAY + 100], 1050.0, 0.1);
}

#[test]
fn a_series_that_has_seen_none_borrows_the_effect() -> Result<()> {
    let sales = [10 * DAY + 60..10 * DAY + 80, 20 * DAY + 60..20 * DAY + 80];
    let events =
        [event("sale", sales[0].clone()).series("old".parse()?), event("sale", sales[1].clone())];
    let (old, new) = (
        series("old", 21, times(3.0, sales[0].clone())),
        series("new", 21, |step| wave(step) / 50.0),
    );
    let effects = Effects::of(&Calendar::new(events.clone())?, [&old], 15 * DAY as i64)?;
    let point = |effects| replay(&new, &events, effects)[sales[1].start - 1].0.point;
    assert_near(&[point(effects) / point(Effects::default())], 3.0, 0.05);
    Ok(())
}

#[test]
fn an_ignored_storm_is_served_and_an_ignored_outage_keeps_its_capacity() {
    let (at, end) = (15 * DAY + 60, 15 * DAY + 80);
    for (factor, served) in [(8.0, 8.0), (0.0, 1.0)] {
        let load = series("web", 24, times(factor, at..end));
        let got = multiples(&load, &[event("incident", at..end).ignored()], wave);
        assert_near(&got[at..end - LEAD], served, 0.12);
        assert_near(&got[end..], 1.0, 0.1);
    }
}

#[test]
fn of_overlapping_events_the_highest_effect_and_the_highest_floor_count() -> Result<()> {
    let at = 8 * DAY;
    let events = [
        event("small", at..at + 9).factor(2.0),
        event("large", at..at + 9).factor(5.0),
        event("other", at..at + 9).factor(9.0).series("db*".parse()?),
        event("low", at..at + 9).floor(10.0),
        event("high", at..at + 9).floor(20.0),
    ];
    let (next, influence) =
        replay(&series("web", 9, |_| 100.0), &events, Effects::default())[at - 1];
    assert_near(&[next.point], 500.0, 1e-9);
    assert_eq!(influence, Some(Influence { name: "large".into(), floor: Some(20.0) }));
    Ok(())
}

#[test]
fn an_event_in_the_hour_that_comes_twice_is_in_the_right_one() -> Result<()> {
    let grid =
        Grid::new("2026-10-24T22:00Z".parse().expect("a time"), STEP, time_zone("Europe/Berlin")?)?;
    let load = Series::new("web", grid.clone(), 0, vec![100.0; 36])?;
    let second = Event::new("job", grid.time(20)..grid.time(21)).floor(500.0);
    let floors = replay(&load, &[second], Effects::default());
    let steps = floors.iter().enumerate().filter_map(|(step, it)| it.1.map(|_| step));
    assert_eq!(steps.collect::<Vec<_>>(), [17, 18, 19]);
    Ok(())
}

#[test]
fn an_event_that_cannot_be_is_refused_by_name() {
    for bad in [
        event("x", 5..5),
        event("x", 1..2).factor(0.0),
        event("x", 1..2).factor(f64::NAN),
        event("x", 1..2).floor(-1.0),
    ] {
        assert!(
            Calendar::new([bad]).is_err_and(|it| it.to_string().starts_with("the event \"x\""))
        );
    }
}
