use loadpred_core::Result;
use serde::Serialize;

use crate::Figures;

/// The halvings of a knob's range. The last interval is bridged by a straight line.
const HALVINGS: usize = 7;

/// What one setting of a strategy's knob gives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tradeoff {
    /// The share of outcomes above the allocation.
    pub shortages: f64,
    /// The share of the allocation that went unused.
    pub slack: f64,
}

/// A strategy's slack at a given rate of violations. Any rule looks thrifty when it may fail more.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    /// The settings that were tried, from the fewest shortages to the most.
    pub curve: Vec<Tradeoff>,
    /// The slack at the wanted rate, or at the boldest setting if even that fails less. `None` if
    /// no setting is cautious enough.
    pub slack: Option<f64>,
}

impl Sweep {
    /// Searches for the setting at which the allocation is exceeded at the rate `wanted`.
    ///
    /// `run` backtests the strategy with its knob at a caution from 0 to 1.
    pub fn run(wanted: f64, mut run: impl FnMut(f64) -> Result<Figures<f64>>) -> Result<Self> {
        let (mut bold, mut cautious, mut curve) = (0.0_f64, 1.0, Vec::new());
        let (mut too_many, mut few_enough) = (None, None);
        for halving in 0..=HALVINGS {
            // If every try fell on one side, the knob's very end gets the last.
            let caution = match (too_many, few_enough) {
                (None, _) if halving == HALVINGS => bold,
                (_, None) if halving == HALVINGS => cautious,
                _ => bold.midpoint(cautious),
            };
            let Figures { shortages, slack, .. } = run(caution)?;
            let tradeoff = Tradeoff { shortages, slack };
            curve.push(tradeoff);
            if shortages > wanted {
                (bold, too_many) = (caution, Some(tradeoff));
            } else {
                (cautious, few_enough) = (caution, Some(tradeoff));
            }
        }
        curve.sort_by(|a, b| a.shortages.total_cmp(&b.shortages).then(b.slack.total_cmp(&a.slack)));
        let slack = few_enough.map(|safe| {
            too_many.map_or(safe.slack, |risky| {
                let share = (wanted - safe.shortages) / (risky.shortages - safe.shortages);
                safe.slack + share * (risky.slack - safe.slack)
            })
        });
        Ok(Self { curve, slack })
    }
}
