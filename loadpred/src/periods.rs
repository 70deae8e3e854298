use std::time::Duration;

use loadpred_core::{Series, Span};
use rustfft::{FftPlanner, num_complex::Complex};

/// A period must fit in the history this often.
const FEWEST_REPEATS: usize = 4;
const MOST_PERIODS: usize = 3;
/// The least share of the variance that a period explains.
const LEAST_SHARE: f64 = 0.1;
/// A drift can look like a few repeats, so the share times the repeats must reach this too.
const LEAST_EVIDENCE: f64 = 1.5;
/// Every multiple of a period explains as much, so the shortest that is nearly as good is taken.
const NEARLY: f64 = 0.6;

/// A length after which a load repeats itself.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Period {
    /// Its length.
    pub steps: usize,
    /// The share of the load's variance that it explains, beyond the periods before it.
    pub share: f64,
}

/// Finds up to three periods in a history, such as the one to give the `seasonal` predictor. Each
/// has come round at least four times. A period is left out if a multiple of it explains much more.
///
/// ```
/// use loadpred::{Series, periods};
/// use std::time::Duration;
///
/// let loads = (0..2000).map(|n| if n % 45 < 3 { 900.0 } else { f64::from(100 + n * n % 7) });
/// let history = Series::regular("cpu", Duration::from_secs(60), loads.collect())?;
/// assert_eq!(periods(&history)[0].steps, 45);
/// # Ok::<(), loadpred::Error>(())
/// ```
pub fn periods(history: &Series) -> Vec<Period> {
    let mut rest = without_extremes(history.loads());
    take_out(1, &mut rest);
    let mut planner = FftPlanner::new();
    let is_known: Vec<_> = rest.iter().map(|load| f64::from(!load.is_nan())).collect();
    let pairs = lagged_products(&is_known, &mut planner);

    let (mut found, mut variance) = (Vec::new(), None);
    while found.len() < MOST_PERIODS && history.count() >= 2 * FEWEST_REPEATS {
        let products = lagged_products(&rest, &mut planner);
        let variance = *variance.get_or_insert(products[0] / pairs[0]);
        let correlations =
            products.iter().zip(&pairs).map(|(sum, pairs)| sum / pairs.max(1.0) / variance);
        let Some(period) = strongest(&correlations.collect::<Vec<_>>()) else { break };
        let period = Period { steps: on_the_clock(period.steps, history.grid().step()), ..period };
        take_out(period.steps, &mut rest);
        found.push(period);
    }
    found
}

/// A smooth wave's length is known only roughly, so one within 1% of an hour, a day or a week is that.
fn on_the_clock(steps: usize, step: Duration) -> usize {
    let usual = [1, 24, 168].map(|hours| Span::Time(Duration::from_hours(hours)).steps(step));
    usual.into_iter().find(|usual| 100 * usual.abs_diff(steps) <= steps).unwrap_or(steps)
}

/// Cuts off what is too rare to repeat, so that a false reading can't drown the rest.
fn without_extremes(loads: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<_> = loads.iter().copied().filter(|load| !load.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let rare = (FEWEST_REPEATS - 1).min(sorted.len().saturating_sub(1) / 2);
    let Some((&low, &high)) = sorted.get(rare).zip(sorted.iter().nth_back(rare)) else {
        return Vec::new();
    };
    loads.iter().map(|load| load.clamp(low, high) - low).collect()
}

/// Subtracts the mean load at each phase of a period.
fn take_out(period: usize, loads: &mut [f64]) {
    for phase in 0..period.min(loads.len()) {
        let known = loads[phase..].iter().step_by(period).filter(|load| !load.is_nan());
        let mean = known.clone().sum::<f64>() / known.count() as f64;
        loads[phase..].iter_mut().step_by(period).for_each(|load| *load -= mean);
    }
}

/// For each lag, the sum of the products of values that far apart. NaN counts as zero. It is the
/// inverse transform of the power spectrum, padded so that the two ends don't meet.
fn lagged_products(values: &[f64], planner: &mut FftPlanner<f64>) -> Vec<f64> {
    let length = (2 * values.len()).next_power_of_two();
    let known = values.iter().map(|&value| Complex::from(if value.is_nan() { 0.0 } else { value }));
    let mut buffer: Vec<_> = known.collect();
    buffer.resize(length, Complex::ZERO);
    planner.plan_fft_forward(length).process(&mut buffer);
    buffer.iter_mut().for_each(|bin| *bin = Complex::from(bin.norm_sqr() / length as f64));
    planner.plan_fft_inverse(length).process(&mut buffer);
    buffer.iter().take(values.len()).map(|sum| sum.re).collect()
}

/// A period's share is how far the correlations at its multiples stand above those around them.
/// So a slow drift, which makes all near lags alike, is no period.
fn strongest(correlations: &[f64]) -> Option<Period> {
    let mut sums = vec![0.0];
    sums.extend(correlations.iter().scan(0.0, |sum, correlation| {
        *sum += correlation;
        Some(*sum)
    }));
    let longest = correlations.len() / FEWEST_REPEATS;
    let period = |steps: usize| {
        let height = |lag: usize| {
            let first = lag - steps / 2;
            correlations[lag] - (sums[first + steps] - sums[first]) / steps as f64
        };
        let heights = (steps..=3 * longest).step_by(steps).map(height);
        Period { steps, share: heights.sum::<f64>() / (3 * longest / steps) as f64 }
    };
    let is_clear = |&Period { steps, share }: &Period| {
        share >= LEAST_SHARE && share * (correlations.len() / steps) as f64 >= LEAST_EVIDENCE
    };
    let all: Vec<_> = (2..=longest).map(period).filter(is_clear).collect();
    let best = all.iter().map(|period| period.share).fold(0.0, f64::max);
    let first = all.iter().position(|period| period.share >= NEARLY * best)?;
    // A smooth wave is almost as well explained by the lengths just below its own.
    let near = all[first..].iter().take_while(|it| it.steps <= all[first].steps * 5 / 4);
    near.max_by(|a, b| a.share.total_cmp(&b.share)).copied()
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    /// The periods of a load that is made from each step's number and a random value.
    fn found(seed: u64, mut load: impl FnMut(usize, f64) -> f64) -> Vec<usize> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let loads = (0..4000).map(|step| load(step, rng.random_range(-1.0..1.0))).collect();
        let history = Series::regular("", Duration::from_mins(5), loads).unwrap();
        periods(&history).iter().map(|period| period.steps).collect()
    }

    #[test]
    fn the_transform_gives_the_plain_sums() {
        let values = [3.0, -1.0, f64::NAN, 4.0, 2.0];
        let products = lagged_products(&values, &mut FftPlanner::new());
        for (got, expected) in products.iter().zip([30.0, 5.0, -4.0, 10.0, 6.0]) {
            assert!((got - expected).abs() < 1e-9, "{products:?}");
        }
    }

    #[test]
    fn a_wave_and_a_job_are_found_through_noise_a_gap_and_a_false_reading() {
        let mut periods = found(0, |step, noise| match step {
            700..900 => f64::NAN,
            2500 => 1e12,
            _ => {
                1e6 + 2.0 * (TAU * step as f64 / 288.0).sin()
                    + 6.0 * f64::from(step % 35 == 0)
                    + noise
            }
        });
        periods.sort_unstable();
        assert_eq!(periods, [35, 288]);
    }

    #[test]
    fn noise_a_trend_a_random_walk_and_a_constant_have_none() {
        for seed in 0..5 {
            let mut level = 0.0;
            let walk = |_, noise| {
                level += noise;
                level
            };
            assert_eq!(found(seed, walk), [0; 0]);
            assert_eq!(found(seed, |_, noise| noise), [0; 0]);
        }
        assert_eq!(found(0, |step, _| step as f64), [0; 0]);
        assert_eq!(found(0, |_, _| 0.1), [0; 0]);
        assert_eq!(found(0, |_, _| f64::NAN), [0; 0]);
    }
}
