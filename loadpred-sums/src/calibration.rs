use std::array;

use loadpred_core::{Error, MAX_LOAD, Result, odds::interpolate, saved::tagged};
use serde::{Deserialize, Serialize};

use crate::{
    Peak,
    odds::{Ladder, ODDS, odds_against, risk_at},
};

/// The stated log odds at which it counts the bounds that were exceeded.
const MARKS: [f64; 14] = [-3., -2., -1., 0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.];
/// It starts as if this many outcomes had shown the stated risks to be right.
const FIRST_OUTCOMES: f64 = 100.0;
/// Outcomes count half as much after this many leads.
const HALF_LIFE: f64 = 50.0;
/// However calm a fleet has been, a bound is taken to fail at least this share as often as stated.
const LEAST_SHARE: f64 = 0.8;
/// It moves a bound by at most these log odds, a twentyfold risk. Outcomes that lie further out
/// come from one incident that struck many machines, and no margin would have covered them.
const FURTHEST_SHIFT: f64 = 3.0;

/// Makes the risk hold on the sums that a fleet really runs.
///
/// A packer chooses the sets that look smallest, and so favours those whose forecasts are too low.
/// Tell a calibration how each machine's peak turned out, and it moves later bounds to the stated
/// risk. Keep one for each resource and lead, for the whole fleet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calibration(#[serde(with = "tagged")] Counts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Counts {
    outcomes: f64,
    exceeded: [f64; MARKS.len()],
    /// The step of the newest peak that it has learned from.
    newest: Option<i64>,
    /// What an outcome counts for. Peaks that are less than a lead apart share their readings.
    weight: f64,
    /// The stated log odds that have really had each of the ladder's risks.
    odds: Ladder,
}

impl Default for Counts {
    fn default() -> Self {
        Self { outcomes: 0.0, exceeded: [0.0; _], newest: None, weight: 1.0, odds: *ODDS }
    }
}

impl Calibration {
    /// The same peak, with the bounds that have held on this fleet.
    pub fn apply(&self, peak: Peak) -> Peak {
        let bounds = self.0.odds.map(|odds| interpolate(&ODDS, &peak.uncalibrated, odds));
        Peak { bounds, ..peak }
    }

    /// Takes a peak that was expected a lead ago, calibrated or not, and the highest summed load
    /// that the same workloads have had since.
    pub fn learn(&mut self, expected: &Peak, actual: f64) -> Result<()> {
        let actual = Error::unless_in("actual", actual, -MAX_LOAD..=MAX_LOAD)?;
        let counts = &mut self.0;
        counts.advance(expected.stretch.now, expected.stretch.lead);
        // An outcome that equals its bound but for rounding has not exceeded it.
        let reached = interpolate(&expected.uncalibrated, &ODDS, actual - 1e-12 * actual.abs());
        counts.outcomes += counts.weight;
        for (exceeded, mark) in counts.exceeded.iter_mut().zip(MARKS) {
            *exceeded += if reached > mark { counts.weight } else { 0.0 };
        }
        counts.odds = counts.odds_that_hold();
        Ok(())
    }
}

impl Counts {
    fn advance(&mut self, now: i64, lead: usize) {
        let leads =
            self.newest.map_or(1.0, |newest| now.saturating_sub(newest) as f64 / lead as f64);
        // A peak from long before the newest shows that the newest was wrongly dated.
        if !(-HALF_LIFE..=0.0).contains(&leads) {
            let kept = (-leads.max(0.0) / HALF_LIFE).exp2();
            self.outcomes *= kept;
            self.exceeded = self.exceeded.map(|count| count * kept);
            (self.newest, self.weight) = (Some(now), leads.abs().min(1.0));
        }
    }

    fn odds_that_hold(&self) -> Ladder {
        let real = array::from_fn(|n| {
            let stated = risk_at(MARKS[n]);
            let seen =
                (self.exceeded[n] + FIRST_OUTCOMES * stated) / (self.outcomes + FIRST_OUTCOMES);
            odds_against(seen.max(LEAST_SHARE * stated))
        });
        ODDS.map(|odds| interpolate(&real, &MARKS, odds).min(odds + FURTHEST_SHIFT))
    }
}
