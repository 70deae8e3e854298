//! The default strategy through false readings, storms, outages, gaps and idle spells, and far
//! ahead.

use std::{f64::consts::TAU, ops::Range, time::Duration};

use loadpred::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Loads with noise of 2%. `shape` takes the days since a Monday's start.
#[derive(Clone)]
struct Loads {
    step: u64,
    values: Vec<f64>,
}

impl Loads {
    fn new(step: u64, days: f64, shape: impl Fn(f64) -> f64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(step);
        let mut noise = || 1.0 + 0.02 * rng.sample::<f64, _>(rand_distr::StandardNormal);
        let steps = 0..(days * 86_400.0 / step as f64) as u64;
        Self {
            step,
            values: steps.map(|at| shape((at * step) as f64 / 86_400.0) * noise()).collect(),
        }
    }

    fn steps(&self, days: Range<f64>) -> Range<usize> {
        let at = |day: f64| {
            ((day * 86_400.0 / self.step as f64).round() as usize).min(self.values.len())
        };
        at(days.start)..at(days.end).max(at(days.start) + 1)
    }

    fn times(mut self, factor: f64, days: Range<f64>) -> Self {
        let steps = self.steps(days);
        self.values[steps].iter_mut().for_each(|load| *load *= factor);
        self
    }

    fn series(&self) -> Result<Series> {
        Series::regular("", Duration::from_secs(self.step), self.values.clone())
    }

    /// The bounds on the next half hour at 1%, through some days. Gaps have none.
    fn bounds(&self, days: Range<f64>) -> Result<Vec<f64>> {
        let (series, steps) = (self.series()?, self.steps(days));
        let target = Target::peak(series.grid().step(), Duration::from_mins(30), 0.01)?;
        let mut predictor = Builtin::default().fit(target, &series)?;
        let bound = |reading: Reading<'_>| {
            predictor.observe(reading);
            predictor.prediction().filter(|_| steps.contains(&(reading.index as usize)))
        };
        Ok(series.readings().filter_map(bound).map(|next| next.upper()).collect())
    }

    fn ahead(&self, days: u64) -> Result<Prediction> {
        let settings = Settings::new(Duration::from_secs(self.step));
        let forecaster = settings
            .lead(Duration::from_hours(24 * days))
            .fit(&Builtin::default(), &self.series()?)?;
        Ok(forecaster.last_decision().and_then(|it| it.prediction).expect("a forecast"))
    }
}

/// From 1,500 at night to 4,500 at noon.
fn wave(day: f64) -> f64 {
    3000.0 - 1500.0 * (TAU * day).cos()
}

/// 800 more from 09:00 to 18:00 on weekdays.
fn office(idle: f64) -> impl Fn(f64) -> f64 {
    move |day| idle + 800.0 * f64::from(day % 7.0 < 5.0 && (0.375..0.75).contains(&day.fract()))
}

#[track_caller]
fn assert_between(
    values: impl IntoIterator<Item = f64>,
    wanted: Range<f64>,
    case: impl std::fmt::Debug,
) {
    let (low, high) = values
        .into_iter()
        .fold((f64::NAN, f64::NAN), |(low, high), it| (it.min(low), it.max(high)));
    assert!(low >= wanted.start && high <= wanted.end, "{case:?}: {low} to {high}, not {wanted:?}");
}

fn shares(odd: &Loads, usual: &Loads, days: Range<f64>) -> Result<Vec<f64>> {
    let (odd, usual) = (odd.bounds(days.clone())?, usual.bounds(days)?);
    Ok(odd.iter().zip(usual).map(|(odd, usual)| odd / usual).collect())
}

#[test]
fn a_false_reading_is_as_if_it_had_not_happened() -> Result<()> {
    for case @ (step, size, readings) in
        [(120, 1e6, 1.0), (600, 50.0, 1.0), (300, 1e15, 5.0), (3600, -1e9, 1.0)]
    {
        let (usual, end) = (Loads::new(step, 18.0, wave), 9.4 + readings * step as f64 / 86_400.0);
        let odd = usual.clone().times(size, 9.4..end);
        assert_between(shares(&odd, &usual, end..18.0)?, 0.93..1.1, case);
        assert_between([odd.ahead(7)?.upper() / usual.ahead(7)?.upper()], 0.95..1.05, case);
    }
    Ok(())
}

#[test]
fn so_is_a_false_first_reading() -> Result<()> {
    let usual = Loads::new(300, 9.0, wave);
    let odd = usual.clone().times(1e6, 0.0..0.0);
    assert_between([odd.ahead(3)?.upper() / usual.ahead(3)?.upper()], 0.95..1.05, "first");
    Ok(())
}

#[test]
fn a_storm_is_served_and_not_replayed_and_counts_far_ahead() -> Result<()> {
    for case @ (step, size, start, hours) in
        [(60, 5.0, 15.5, 0.5), (300, 2.0, 15.05, 2.0), (900, 12.0, 15.8, 4.0), (300, 5.0, 2.6, 1.0)]
    {
        let (usual, end) = (Loads::new(step, 24.0, wave), start + hours / 24.0);
        let odd = usual.clone().times(size, start..end);
        assert_between(
            shares(&odd, &usual, start + 0.011..end - 0.011)?,
            0.8 * size..3.0 * size,
            case,
        );
        assert_between(shares(&odd, &usual, end + 0.06..24.0)?, 0.9..1.25, case);
        assert_between([odd.ahead(14)?.upper()], 0.9 * size * wave(start)..15.0 * 4500.0, case);
    }
    Ok(())
}

#[test]
fn what_has_repeated_is_expected() -> Result<()> {
    for step in [60, 300, 900] {
        let night = |loads: Loads, day: u32| {
            loads.times(4.0, f64::from(day) + 0.125..f64::from(day) + 0.145)
        };
        let loads = (10..15).fold(Loads::new(step, 15.0, wave), night);
        assert_between(loads.bounds(13.115..13.12)?, 7600.0..11_000.0, step);
    }
    Ok(())
}

#[test]
fn an_outage_does_not_raise_the_bound() -> Result<()> {
    for case @ (step, start, hours) in [(30, 8.5, 0.3), (120, 8.2, 2.0), (600, 8.7, 1.0)] {
        let odd = Loads::new(step, 10.0, wave).times(0.0, start..start + hours / 24.0);
        assert_between(odd.bounds(start..10.0)?, 0.0..1.35 * 4500.0, case);
    }
    Ok(())
}

#[test]
fn a_lasting_change_of_level_moves_the_seasons() -> Result<()> {
    for case @ (step, factor) in [(120, 0.2), (600, 0.05), (600, 6.0)] {
        let usual = Loads::new(step, 30.0, |day| factor * wave(day));
        let changed = usual.clone().times(1.0 / factor, 0.0..17.3);
        assert_between(shares(&changed, &usual, 19.5..30.0)?, 0.85..1.8, case);
    }
    Ok(())
}

#[test]
fn a_gap_on_a_quiet_day_is_not_filled_with_a_busy_one() -> Result<()> {
    for case @ (step, hours) in [(60, 0.2), (60, 5.0), (300, 2.0)] {
        let loads =
            Loads::new(step, 20.0, office(100.0)).times(f64::NAN, 19.45..19.45 + hours / 24.0);
        assert_between(loads.bounds(19.45..20.0)?, 100.0..200.0, case);
    }
    Ok(())
}

#[test]
fn an_idle_service_gets_nothing_and_wakes_before_its_hours() -> Result<()> {
    for step in [120, 600] {
        let loads = Loads::new(step, 23.0, office(0.0));
        assert_between(loads.bounds(21.85..22.3)?, 0.0..0.0, step);
        assert_between(loads.bounds(21.365..21.37)?, 780.0..1300.0, step);
        let retired = Loads::new(step, 26.0, wave).times(0.0, 12.0..26.0);
        assert_between(retired.bounds(15.0..26.0)?, 0.0..0.0, step);
    }
    Ok(())
}

#[test]
fn far_bounds_follow_a_trend_and_stay_near_a_steady_load() -> Result<()> {
    for case @ (step, days, lead) in
        [(10, 8.0, 1), (300, 40.0, 7), (3600, 300.0, 90), (86_400, 700.0, 90)]
    {
        let steady = Loads::new(step, days, office(2000.0));
        let highest = steady.values.iter().copied().fold(0.0, f64::max);
        assert_between([steady.ahead(lead)?.upper() / highest], 0.99..1.4, case);

        let grown = |day: f64| 1000.0 + 1500.0 * day / days;
        let next = Loads::new(step, days, grown).ahead(lead)?;
        let wanted = grown(days + lead as f64);
        assert_between([next.point / wanted], 0.99..1.12, case);
        assert_between([next.upper() / wanted], 1.03..1.5, case);
    }
    Ok(())
}

/// Any few shapes and faults, at any step.
fn random_loads(rng: &mut Xoshiro256PlusPlus) -> Loads {
    let step = [1, 15, 60, 300, 900, 3600, 86_400][rng.random_range(0..7)];
    let steps = 10f64.powf(rng.random_range(2.7..4.2));
    let days = steps * step as f64 / 86_400.0;
    let [daily, weekly, growth, job] = [(); 4].map(|()| rng.random_range(-2.0_f64..2.0).max(0.0));
    let period = days / rng.random_range(5.0..200.0);
    let mut loads = Loads::new(step, days, |day| {
        let runs = f64::from((day / period).fract() < 0.1);
        daily * wave(day)
            + weekly * office(0.0)(day)
            + 2000.0 * (0.1 + growth * day / days + job * runs)
    });
    for factor in [0.0, f64::NAN, 0.3, 6.0, 1e9] {
        let length =
            if factor > 100.0 { 0.0 } else { days * 10f64.powf(rng.random_range(-3.0..-0.7)) };
        let start = rng.random_range(0.2 * days..0.99 * days - length);
        if rng.random_bool(0.3) {
            loads = loads.times(factor, start..start + length);
        }
    }
    loads
}

#[test]
fn any_bound_is_finite_ordered_and_within_reach_of_what_was_shown() -> Result<()> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(16);
    let mut near_falls = Vec::new();
    for case in 0..150 {
        let loads = random_loads(&mut rng);
        let (series, step) = (loads.series()?, Duration::from_secs(loads.step));
        let auto =
            auto::Weights::shipped().fit_and_observe(Target::peak(step, 1, 0.01)?, &series)?;
        let shown = loads.values.iter().copied().filter(|load| *load < 1e9).fold(0.0, f64::max);
        let quarter = (91 * 86_400 / loads.step) as usize;
        let leads = std::iter::successors(Some(1), |lead| Some(lead * 3 / 2 + 1));
        let mut highest = [0.0_f64; 4];
        for lead in leads.take_while(|&lead| lead < quarter).chain([quarter]) {
            let bound = |risk| {
                Ok(auto.answer(Target::peak(step, lead, risk)?)?.map_or(f64::NAN, |it| it.upper()))
            };
            let bounds =
                [0.5, 0.1, 0.01, 0.001].map(bound).map(|bound: Result<f64>| bound.unwrap());
            let at = format!(
                "case {case}, step {step:?}, lead {lead}: {bounds:?} after {highest:?}, of {shown}"
            );
            assert!(bounds.is_sorted() && bounds.iter().all(|bound| bound.is_finite()), "{at}");
            // A trend may go on, so the reach grows with the lead as a share of the history.
            assert!(
                bounds[2] <= shown * (3.0 + 3.0 * lead as f64 / loads.values.len() as f64),
                "{at}"
            );
            for (highest, bound) in highest.iter_mut().zip(bounds) {
                let fall = (*highest - bound) / shown;
                match lead {
                    ..=97 => near_falls.push(fall),
                    _ => assert!(fall <= 1e-9, "{at}"),
                }
                *highest = if lead > 64 { bound } else { highest.max(bound) };
            }
        }
    }
    // Up to 64 steps each lead is a question of its own, so a bound can fall. It must be rare.
    let clear_falls = near_falls.iter().filter(|&&fall| fall > 0.1).count();
    assert!(50 * clear_falls < near_falls.len(), "{clear_falls} of {}", near_falls.len());
    Ok(())
}
