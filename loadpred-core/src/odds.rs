//! Chances as log odds, in which the tail of a load is close to a straight line.

/// The logarithm of the odds on a chance. It stays finite at 0 and at 1.
#[inline]
pub fn log_odds(chance: f64) -> f64 {
    (chance / (1.0 - chance)).ln().clamp(-40.0, 40.0)
}

/// Reads a rising line through two or more points at `x`, and carries it on past both ends. Where
/// the line is upright it gives the top, which at either end is infinitely far.
pub fn interpolate<const N: usize>(xs: &[f64; N], ys: &[f64; N], x: f64) -> f64 {
    const { assert!(N >= 2) };
    let next = xs.partition_point(|&known| known <= x).clamp(1, N - 1);
    if xs[next - 1] == xs[next] {
        return if x >= xs[next] { f64::INFINITY } else { f64::NEG_INFINITY };
    }
    let share = (x - xs[next - 1]) / (xs[next] - xs[next - 1]);
    ys[next - 1] + share * (ys[next] - ys[next - 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_carries_on_past_its_ends_and_an_upright_part_gives_its_top() {
        let at = |x| interpolate(&[0.0, 2.0, 2.0, 4.0], &[10.0, 12.0, 20.0, 28.0], x);
        assert_eq!([-1.0, 1.0, 2.0, 3.0, 5.0].map(at), [9.0, 11.0, 20.0, 24.0, 32.0]);
    }
}
