//! Risks as log odds, in which the tail of a load is close to a straight line.

use std::sync::LazyLock;

/// The risks at which a distribution is held. The first is the median.
pub(crate) const RISKS: [f64; 5] = [0.5, 0.2, 0.05, 0.01, 0.002];
pub(crate) static ODDS: LazyLock<Ladder> = LazyLock::new(|| RISKS.map(odds_against));

/// A value for each of the [`RISKS`].
pub(crate) type Ladder = [f64; RISKS.len()];

pub(crate) fn odds_against(risk: f64) -> f64 {
    ((1.0 - risk) / risk).ln()
}

pub(crate) fn risk_at(odds: f64) -> f64 {
    (1.0 + odds.exp()).recip()
}

/// Reads a rising line through these points at `x`, and carries it on past both ends. Where the
/// line is upright it gives the top, which at either end is infinitely far.
pub(crate) fn interpolate<const N: usize>(xs: &[f64; N], ys: &[f64; N], x: f64) -> f64 {
    let next = xs.partition_point(|&known| known <= x).clamp(1, N - 1);
    if xs[next - 1] == xs[next] {
        return if x >= xs[next] { f64::INFINITY } else { f64::NEG_INFINITY };
    }
    ys[next - 1] + (ys[next] - ys[next - 1]) * (x - xs[next - 1]) / (xs[next] - xs[next - 1])
}

/// Raises each value to the highest before it.
pub(crate) fn rising(ladder: Ladder) -> Ladder {
    let mut highest = f64::NEG_INFINITY;
    ladder.map(|value| {
        highest = value.max(highest);
        highest
    })
}
