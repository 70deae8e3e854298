//! The risks at which a footprint is held, and their log odds.

use std::sync::LazyLock;

use loadpred_core::odds::log_odds;

/// The risks at which a distribution is held. The first is the median.
pub(crate) const RISKS: [f64; 5] = [0.5, 0.2, 0.05, 0.01, 0.002];
pub(crate) static ODDS: LazyLock<Ladder> = LazyLock::new(|| RISKS.map(odds_against));

/// A value for each of the [`RISKS`].
pub(crate) type Ladder = [f64; RISKS.len()];

pub(crate) fn odds_against(risk: f64) -> f64 {
    -log_odds(risk)
}

pub(crate) fn risk_at(odds: f64) -> f64 {
    (1.0 + odds.exp()).recip()
}

/// Raises each value to the highest before it.
pub(crate) fn rising(ladder: Ladder) -> Ladder {
    let mut highest = f64::NEG_INFINITY;
    ladder.map(|value| {
        highest = value.max(highest);
        highest
    })
}
