use loadpred_core::{Prediction, Risk};
use serde::{Deserialize, Serialize};

/// How fast the offsets move, and how far.
struct Pace {
    first: f64,
    least: f64,
    /// A median would wander at a rate that suits a tail.
    least_for_the_point: f64,
    /// The least that a bound's distance is multiplied by.
    narrowest: f64,
}

const FOR_A_POINT: Pace =
    Pace { first: 0.3, least: 0.03, least_for_the_point: 0.005, narrowest: 1.0 / WIDEST };
/// A predictor's own range needs only a gentle adjustment.
const FOR_A_RANGE: Pace =
    Pace { first: 0.03, least: 0.015, least_for_the_point: 0.0015, narrowest: 0.35 };
const WIDEST: f64 = 3000.0;

/// An offset `θ` on an `asinh` scale, which adds to a small distance and multiplies a large one.
/// It is held as `e^θ`, so that a reading costs no logarithm.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Offset(f64);

impl Offset {
    /// `sinh(asinh(distance) + θ)`
    fn applied_to(self, distance: f64) -> f64 {
        let (up, down) = (self.0, self.0.recip());
        (distance * (up + down) + (1.0 + distance * distance).sqrt() * (up - down)) / 2.0
    }

    /// `(2 + x)/(2 − x)` is `e^x` for a small step.
    fn add(&mut self, step: f64, lowest: f64) {
        self.0 = (self.0 * (2.0 + step) / (2.0 - step)).clamp(lowest, WIDEST);
    }
}

/// How far each of a prediction's three values is moved.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Offsets {
    risk: Risk,
    /// The first guess at a bound, in mean errors.
    first_guess: f64,
    /// Outcomes that share readings fail together, so each counts for less.
    overlap: f64,
    weight: f64,
    has_range: bool,
    lower: Offset,
    point: Offset,
    upper: Offset,
    outcomes: f64,
}

/// What a Laplace error of mean size 1 exceeds at this risk.
fn laplace_bound(risk: Risk) -> f64 {
    let chance = risk.get();
    if chance <= 0.5 { -(2.0 * chance).ln() } else { (2.0 * (1.0 - chance)).ln() }
}

/// A prediction whose range is for one risk, with the range that a Laplace error has at another.
pub(super) fn stretched(raw: Prediction, from: Risk, to: Risk) -> Prediction {
    let factor = laplace_bound(to) / laplace_bound(from);
    if !factor.is_finite() {
        return Prediction::point(raw.point);
    }
    raw.map(|value| raw.point + factor * (value - raw.point))
}

impl Offsets {
    /// `overlap` outcomes share each reading.
    pub(super) fn new(risk: Risk, overlap: usize) -> Self {
        let (overlap, none) = (overlap as f64, Offset(1.0));
        Self {
            risk,
            first_guess: laplace_bound(risk),
            overlap,
            weight: overlap.powf(-0.7),
            has_range: false,
            lower: none,
            point: none,
            upper: none,
            outcomes: 0.0,
        }
    }

    pub(super) fn at_risk(self, risk: Risk) -> Self {
        Self { risk, first_guess: laplace_bound(risk), ..self }
    }

    /// `error` is the recent size of the point's errors.
    #[inline]
    pub(super) fn apply(&mut self, raw: Prediction, error: f64) -> Prediction {
        self.has_range = raw.range.is_some();
        let (unit, below, above) = match raw.range {
            Some(range) => {
                let unit = 0.25 * (range.upper - range.lower).abs() + 0.02 * error;
                let distance = |length: f64| if unit > 0.0 { length / unit } else { 0.0 };
                (unit, distance(raw.point - range.lower), distance(range.upper - raw.point))
            }
            None => (error, self.first_guess, self.first_guess),
        };
        let distances = Prediction::between(
            -self.lower.applied_to(below),
            self.point.applied_to(0.0),
            self.upper.applied_to(above),
        );
        distances.ordered(self.risk).map(|distance| raw.point + unit * distance)
    }

    /// A violation raises a bound by `rate·(1 − risk)`, and any other outcome lowers it by
    /// `rate·risk`, so violations settle at `risk`.
    #[inline]
    pub(super) fn learn(&mut self, issued: Prediction, actual: f64, haste: f64) {
        let (pace, risk) =
            (if self.has_range { &FOR_A_RANGE } else { &FOR_A_POINT }, self.risk.get());
        // Like a running mean, it starts fast and slows with each violation that it expected.
        let rate = |tail: f64, least: f64| {
            let expected = self.outcomes * tail / self.overlap;
            (pace.first / (1.0 + pace.first * expected)).max(least) * self.weight
        };
        let (bound_rate, point_rate) =
            (haste * rate(risk.min(1.0 - risk), pace.least), rate(0.5, pace.least_for_the_point));
        self.outcomes += 1.0;

        let nudge = |offset: &mut Offset, excess: f64, slack: f64| {
            // A bound that has met the point can't fall, and must not wind up for months.
            if excess > 0.0 || slack != 0.0 {
                offset.add(bound_rate * (f64::from(excess > 0.0) - risk), pace.narrowest);
            }
        };
        nudge(&mut self.upper, actual - issued.upper(), issued.upper() - issued.point);
        nudge(&mut self.lower, issued.lower() - actual, issued.point - issued.lower());
        let side = f64::from(actual > issued.point) - f64::from(actual < issued.point);
        self.point.add(point_rate * side / 2.0, 1.0 / WIDEST);
    }
}
