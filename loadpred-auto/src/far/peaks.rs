//! The peak within most of a day or more.
//!
//! So few such outcomes are independent that a network learns them by heart, and its bounds fail on
//! any other series. This formula has under a hundred weights. Each quantile is a weighted mean of
//! earlier peaks, plus the trend, plus margins. Every margin is small for a load that repeats itself,
//! so such a load gets a bound close to its highest.

use std::array;

use loadpred_core::Horizon;
use serde::{Deserialize, Serialize};

use super::{
    analogues::Analogues,
    parts::{Parts, brought_to_now},
};
use crate::{
    memory::Memory,
    past::{Ages, DAY, WEEK},
    quantiles::{ODDS, Quantiles},
    sorted::Sorted,
};

pub(crate) const LOADS: usize = 7;
pub(crate) const MARGINS: usize = 3;
pub(crate) const TERMS: usize = 6;

/// A line counts for half when its whole rise is this many times the scatter around it. A load that
/// only wanders reaches about a third of that.
const CLEAR_TREND: f32 = 20.0;

/// For each unit of a quantile's log odds, the most by which it passes the highest load, as a share
/// of that load: after one lone peak, and where the other peaks differ too. Margins are fitted to
/// machines that often grow manyfold, and one storm doesn't make a service one of those.
const FURTHEST: [f64; 2] = [0.23, 0.43];

/// What the past says about a far peak. Loads and margins are in units of the load's size, and loads
/// count from the highest one.
#[derive(Clone, Copy)]
pub(crate) struct Evidence {
    pub(crate) loads: [f32; LOADS],
    pub(crate) margins: [f32; MARGINS],
    /// The logarithms of the lead as a share of the series' age, and in days.
    reach: [f32; 2],
    /// The highest load, carried along the trend to the lead's end.
    highest: f64,
    size: f64,
    furthest: f64,
}

impl Evidence {
    /// `None` if it remembers no load.
    pub(crate) fn of(Memory { past, watch, .. }: &Memory, steps: usize) -> Option<Self> {
        let (lead, day, age) = (steps as f64, DAY / past.step, past.age());
        let window = (8.0 * lead).max(16.0 * day);
        let parts = Parts::of_the_last(window.min(age), past);
        let slope = clear_slope(&parts);
        let (peaks, leads) = (brought_to_now(parts.peaks, slope), (lead / parts.length) as f32);
        let (peaks, means) = (Sorted::of_known(peaks), brought_to_now(parts.means, slope));

        let trailing = |steps: f64| Ages::ending(0.0, steps);
        let highest = past.peak(trailing(window)).max(past.latest());
        let range = f64::from(highest - past.trough(trailing(window)));
        let size = past.load_of(highest).abs().max(range).max(f64::MIN_POSITIVE);
        let same_days = Analogues::seasonal(past, Horizon::Within(steps), WEEK).outcomes;
        let loads = [
            past.peak(trailing(lead)),
            past.peak(trailing(3.0 * lead)),
            past.peak(trailing(7.0 * day)),
            peaks.median(),
            peaks.eighth(0),
            Sorted::of_known(same_days).repeated_high(),
            past.mean(trailing(lead)),
        ];
        let share = |amount: f32| (f64::from(amount) / size) as f32;
        // How far the highest peaks are apart says how far the next record will go.
        let gap = share(peaks.eighth(8) - peaks.ranked(3.min(peaks.count() / 2)));
        let moves = share(watch.band.moves.slow() as f32);
        // Of the powers that suit the training traces, these leave least on a load that is only noise.
        let margins = [gap.powf(0.9), share(scatter(means)).powf(0.6), moves.powf(1.5)];
        let others = share(peaks.ranked(1) - peaks.ranked(3.min(peaks.count() / 2)));
        let unruliness = if others > 0.0 { f64::from(others / 0.05).min(1.0) } else { 0.0 };
        highest.is_finite().then(|| Self {
            loads: loads.map(|load| share(load - highest).min(0.0)),
            margins: margins.map(|margin| if margin > 0.0 { margin.min(2.0) } else { 0.0 }),
            reach: [(lead / age).clamp(0.01, 4.0), (lead / day).clamp(0.5, 90.0)]
                .map(|ratio| ratio.ln() as f32),
            highest: past.load_of(highest + (slope * leads).max(0.0)),
            size,
            furthest: FURTHEST[0] + unruliness * (FURTHEST[1] - FURTHEST[0]),
        })
    }

    /// The highest that each quantile may be.
    pub(super) fn limit(&self) -> Quantiles {
        Quantiles::new(ODDS.map(|odds| self.highest + self.size * self.furthest * odds.max(1.0)))
    }

    /// What each weight depends on, for the quantile at these log odds.
    pub(crate) fn terms(&self, odds: f64) -> [f32; TERMS] {
        let (odds, [of_age, days]) = (odds as f32 / 3.0, self.reach);
        [1.0, odds.clamp(-1.0, 1.0), (odds - 1.0).max(0.0), (odds + 1.0).min(0.0), of_age, days]
    }

    /// A load on the scale of [`Self::loads`].
    #[cfg(feature = "train")]
    pub(crate) fn share(&self, load: f64) -> f32 {
        ((load - self.highest) / self.size) as f32
    }
}

/// As much of the slope as is clear enough to be carried on.
fn clear_slope(parts: &Parts) -> f32 {
    let (slope, count) = (parts.slope(), Sorted::of_known(parts.means).count() as f32);
    let doubt = CLEAR_TREND * scatter(brought_to_now(parts.means, slope)) / (slope * count);
    let clear = slope / (1.0 + doubt.powi(4));
    if clear.is_nan() || count < 4.0 { 0.0 } else { clear }
}

/// The median distance from the median, which leaves out weekends.
fn scatter<const N: usize>(values: [f32; N]) -> f32 {
    let median = Sorted::of_known(values).median();
    Sorted::of_known(values.map(|value| (value - median).abs())).median()
}

/// For each load and each margin, the logarithm of its weight, as a sum of terms.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Formula(pub(crate) [[f32; TERMS]; LOADS + MARGINS]);

/// What goes into one quantile.
pub(crate) struct Mix {
    #[cfg_attr(not(feature = "train"), expect(dead_code, reason = "only training needs them"))]
    pub(crate) shares: [f32; LOADS],
    pub(crate) mean: f32,
    pub(crate) margins: [f32; MARGINS],
}

impl Mix {
    pub(crate) fn quantile(&self) -> f32 {
        self.mean + self.margins.iter().sum::<f32>()
    }
}

impl Formula {
    pub(crate) fn mix(&self, evidence: &Evidence, terms: [f32; TERMS]) -> Mix {
        let weights =
            self.0.map(|row| row.iter().zip(terms).map(|(a, b)| a * b).sum::<f32>().exp());
        let total: f32 = weights[..LOADS].iter().sum();
        let shares: [f32; LOADS] = array::from_fn(|n| weights[n] / total);
        Mix {
            shares,
            mean: shares.iter().zip(evidence.loads).map(|(share, load)| share * load).sum(),
            margins: array::from_fn(|n| weights[LOADS + n] * evidence.margins[n]),
        }
    }

    pub(super) fn quantiles(&self, evidence: &Evidence) -> Quantiles {
        let quantile = |odds| f64::from(self.mix(evidence, evidence.terms(odds)).quantile());
        let fitted = ODDS.map(|odds| evidence.highest + evidence.size * quantile(odds));
        Quantiles::new(fitted).lowest(&evidence.limit())
    }
}
