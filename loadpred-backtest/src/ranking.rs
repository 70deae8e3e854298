use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use serde::Serialize;

use crate::Scores;

const RESAMPLES: usize = 1000;
/// With fewer series, a bootstrap says nothing.
const FEWEST_FOR_INTERVALS: usize = 2;

/// The figures by which strategies are compared. Every series counts equally.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Figures<T> {
    /// The bound's pinball loss, in each series' mean steps. Lower is better, and it sets the
    /// order.
    pub cost: T,
    /// The point's absolute error as a share of the last value's, in each series' mean steps.
    pub error: T,
    /// The share of outcomes above the bound.
    pub violations: T,
    /// The share of outcomes above the allocation.
    pub shortages: T,
    /// The share of the load above the allocation.
    pub unserved: T,
    /// The share of the allocation that went unused.
    pub slack: T,
    /// The changes of the allocation per day.
    pub resizes_per_day: T,
    /// The time of one step, in microseconds.
    pub step_micros: T,
}

/// Each figure is a ratio of sums over series. These are one series' two terms for each.
type Terms = [[f64; 2]; 8];

fn terms(scores: &Scores) -> Terms {
    // A series with nothing to divide by counts in neither sum.
    let per = |value: f64, unit: f64| if unit > 0.0 { [value / unit, 1.0] } else { [0.0; 2] };
    [
        per(scores.pinball, scores.mean_step),
        [scores.mae, scores.last_value_mae].map(|error| per(error, scores.mean_step)[0]),
        [scores.violations, 1.0],
        [scores.shortages, 1.0],
        per(scores.unserved, scores.load),
        per(scores.slack, scores.load - scores.unserved + scores.slack),
        [scores.resizes_per_day, 1.0],
        [scores.step_micros, 1.0],
    ]
}

fn ratios<'a>(series: impl Iterator<Item = &'a Terms>) -> [f64; 8] {
    let mut sums = Terms::default();
    for terms in series {
        sums.as_flattened_mut()
            .iter_mut()
            .zip(terms.as_flattened())
            .for_each(|(sum, term)| *sum += term);
    }
    sums.map(|[above, below]| if below > 0.0 { above / below } else { 0.0 })
}

impl<T> From<[T; 8]> for Figures<T> {
    fn from(figures: [T; 8]) -> Self {
        let [cost, error, violations, shortages, unserved, slack, resizes_per_day, step_micros] =
            figures;
        Self { cost, error, violations, shortages, unserved, slack, resizes_per_day, step_micros }
    }
}

impl Figures<f64> {
    /// One strategy's figures over the series that have scored steps.
    pub fn of(series: &[Scores]) -> Self {
        let terms: Vec<_> = series.iter().filter(|scores| scores.steps > 0).map(terms).collect();
        ratios(terms.iter()).into()
    }
}

/// A figure, and how much it depends on which series happen to be in the trace.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The figure.
    pub value: f64,
    /// Its 95% bootstrap interval over series. One series gives none.
    pub interval: Option<[f64; 2]>,
}

/// One strategy's place in a [`Ranking`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Its position among the strategies that were given.
    pub strategy: usize,
    /// How it did.
    pub figures: Figures<Estimate>,
}

/// Strategies in order of cost, all on the same series and steps.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ranking {
    /// Best first. A strategy that could be scored on no series has no standing.
    pub standings: Vec<Standing>,
    /// The series that were ranked, by their position among those given.
    pub ranked: Vec<usize>,
    /// The steps that were scored, over all of those.
    pub steps: usize,
    /// The number of series that were too short for a strategy, had no step to score, or were
    /// constant beside others that were not.
    pub left_out: usize,
}

impl Ranking {
    /// How series are combined, in words, to print beside the figures.
    pub const WEIGHTING: &str = "Every series counts equally. Cost and error are in units of each \
        series' mean step; intervals are 95%, from 1,000 bootstrap draws of series.";

    /// Ranks `scores[series][strategy]`, where `None` is a strategy that could not be fitted.
    pub fn new(scores: &[Vec<Option<Scores>>], seed: u64) -> Self {
        let get = |series: usize, strategy: usize| {
            scores[series].get(strategy).copied().flatten().filter(|scores| scores.steps > 0)
        };
        let strategies: Vec<usize> = (0..scores.first().map_or(0, Vec::len))
            .filter(|&strategy| (0..scores.len()).any(|series| get(series, strategy).is_some()))
            .collect();
        let complete = |series: &usize| {
            !strategies.is_empty()
                && strategies.iter().all(|&strategy| get(*series, strategy).is_some())
        };
        let mut ranked: Vec<usize> = (0..scores.len()).filter(complete).collect();
        // A constant never exceeds any bound, and would thin out every strategy's violations.
        let moves =
            |series: &usize| get(*series, strategies[0]).is_some_and(|it| it.mean_step > 0.0);
        if ranked.iter().any(moves) {
            ranked.retain(moves);
        }
        let steps =
            ranked.iter().filter_map(|&series| get(series, strategies[0])).map(|it| it.steps).sum();

        let stand = |&strategy: &usize| {
            let terms: Vec<_> = ranked
                .iter()
                .filter_map(|&series| get(series, strategy))
                .map(|scores| terms(&scores))
                .collect();
            (!terms.is_empty())
                .then(|| Standing { strategy, figures: estimate(&terms, seed).into() })
        };
        let mut standings: Vec<_> = strategies.iter().filter_map(stand).collect();
        standings.sort_by(|a, b| a.figures.cost.value.total_cmp(&b.figures.cost.value));
        Self { standings, left_out: scores.len() - ranked.len(), ranked, steps }
    }
}

/// Every strategy gets the same seed, and so the same draws of series.
fn estimate(terms: &[Terms], seed: u64) -> [Estimate; 8] {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut draw = || ratios((0..terms.len()).map(|_| &terms[rng.random_range(0..terms.len())]));
    let mut draws: Vec<_> = (0..RESAMPLES).map(|_| draw()).collect();
    let values = ratios(terms.iter());
    std::array::from_fn(|figure| {
        draws.sort_by(|a, b| a[figure].total_cmp(&b[figure]));
        let ends = [RESAMPLES / 40, RESAMPLES - 1 - RESAMPLES / 40].map(|rank| draws[rank][figure]);
        Estimate {
            value: values[figure],
            interval: (terms.len() >= FEWEST_FOR_INTERVALS).then_some(ends),
        }
    })
}
