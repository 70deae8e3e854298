//! What to ask of a Horizontal Pod Autoscaler, so that it never stays below a decision.

/// An HPA ignores a wish that is within this share of its replicas, unless it is set otherwise.
pub(super) const DEFAULT: f64 = 0.1;
/// An HPA counts replicas in 32 bits with a sign.
const MOST: u32 = i32::MAX as u32;

/// The least wish that moves an HPA on from any count below `replicas`.
pub(super) fn wish(replicas: u64, tolerance: f64) -> u32 {
    let Some(too_few) = replicas.checked_sub(1) else { return 0 };
    // A wish that lies on the edge is tolerated, so the product must not round down past it.
    let tolerated = (too_few as f64 * (1.0 + tolerance) + 1e-6).floor();
    ((tolerated + 1.0) as u32).min(MOST)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Kubernetes' rule for an external metric whose target is an average value of one.
    fn hpa(current: u32, wish: u32, tolerance: f64) -> u32 {
        let ratio = f64::from(wish) / f64::from(current);
        if (1.0 - tolerance..=1.0 + tolerance).contains(&ratio) { current } else { wish }
    }

    #[test]
    fn an_hpa_never_stays_below_the_decision_and_would_with_any_less() {
        assert_eq!(hpa(20, 22, DEFAULT), 20);
        for tolerance in [0.0, 0.05, DEFAULT, 0.3] {
            for replicas in 2..400 {
                let wish = wish(replicas.into(), tolerance);
                assert!((1..500).all(|current| hpa(current, wish, tolerance) >= replicas));
                assert!(hpa(replicas - 1, wish - 1, tolerance) < replicas, "{replicas}");
            }
        }
    }

    #[test]
    fn small_counts_are_asked_for_as_they_are() {
        assert_eq!([0, 1, 10, 11, 22].map(|count| wish(count, DEFAULT)), [0, 1, 10, 12, 24]);
        assert_eq!(wish(u64::MAX, DEFAULT), MOST);
    }
}
