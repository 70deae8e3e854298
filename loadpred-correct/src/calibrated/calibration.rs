use loadpred_core::{
    Ledger, Prediction, Reading, Risk, Target, rolling::Volatility, saved::tagged,
};
use serde::{Deserialize, Serialize};

use super::offset::Offsets;
use crate::floor::Floor;

/// With fewer, it knows nothing of how far the load moves, and gives no bound.
const FEWEST_READINGS: u8 = 4;
/// The equal readings after which a load counts as standing still.
const STILL_READINGS: u32 = 6;
/// The share of a typical move within which a forecast of a still load is the load itself.
const NEGLIGIBLE: f64 = 0.03;

/// What has been learned of how one predictor's answers to one target fare.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Calibration {
    #[serde(with = "tagged::rows")]
    pub(super) target: Target,
    ledger: Ledger<Issued>,
    #[serde(with = "tagged::rows")]
    offsets: Offsets,
    #[serde(with = "tagged::rows")]
    moves: Volatility,
    #[serde(with = "tagged::rows")]
    errors: Volatility,
    floor: Floor,
    last_load: Option<f64>,
    readings: u8,
    still_for: u32,
    /// How many times as fast as usual the bounds' offsets move.
    #[serde(default, deserialize_with = "tagged::added")]
    pub(super) pace: Option<f64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Issued {
    inner_point: f64,
    calibrated: Prediction,
}

impl Calibration {
    pub(super) fn new(target: Target) -> Self {
        let ledger = Ledger::new(target.horizon());
        let overlap = target.horizon().width().div_ceil(ledger.stride());
        Self {
            target,
            ledger,
            offsets: Offsets::new(target.risk(), overlap),
            moves: Volatility::default(),
            errors: Volatility::default(),
            floor: Floor::default(),
            last_load: None,
            readings: 0,
            still_for: 0,
            pace: None,
        }
    }

    /// Starts again for another target, and keeps what it knows of the load itself.
    pub(super) fn restarted(&self, target: Target) -> Self {
        let Self { ledger, offsets, errors, .. } = Self::new(target);
        let errors = if target.horizon() == self.target.horizon() { self.errors } else { errors };
        Self { target, ledger, offsets, errors, ..*self }
    }

    /// The same offsets, for the same horizon at another risk.
    pub(super) fn at_risk(&self, risk: Risk) -> Self {
        let (target, offsets) = (self.target.with_risk(risk), self.offsets.at_risk(risk));
        Self { target, offsets, ..self.clone() }
    }

    /// Learns from a reading, and calibrates the prediction that was made after it.
    #[inline]
    pub(super) fn observe(
        &mut self,
        reading: Reading<'_>,
        raw: Option<Prediction>,
    ) -> Option<Prediction> {
        if let Some(last) = self.last_load.replace(reading.load) {
            self.moves.push(reading.load - last);
            self.still_for =
                if reading.load == last { self.still_for.saturating_add(1) } else { 0 };
        }
        self.readings = self.readings.saturating_add(1);
        self.floor.observe(reading.load);
        if let Some(outcome) = self.ledger.settle(reading) {
            let Issued { inner_point, calibrated } = outcome.predicted;
            self.errors.push(outcome.actual - inner_point);
            // A saturated load hides how high demand went, unless it broke the bound even so.
            if !outcome.saturated || outcome.actual > calibrated.upper() {
                self.offsets.learn(calibrated, outcome.actual, self.pace.unwrap_or(1.0));
            }
        }
        let (raw, calibrated) = raw.zip(self.apply(raw))?;
        self.ledger.record(reading.index, Issued { inner_point: raw.point, calibrated });
        Some(calibrated)
    }

    #[inline]
    pub(super) fn apply(&mut self, raw: Option<Prediction>) -> Option<Prediction> {
        let raw = raw.filter(|raw| raw.is_finite() && self.readings >= FEWEST_READINGS)?;
        let (load, is_still) = (self.last_load?, self.still_for >= STILL_READINGS);
        // Until outcomes have come in, errors are taken to grow as a random walk's do.
        let known = self.errors.typical() > 0.0;
        let walk = || self.moves.get() * (self.target.lead() as f64).sqrt();
        let error = if known { self.errors.get() } else { walk() };
        let error = match raw.range {
            // It is sure that a still load stays as it is.
            Some(range) if is_still && (range.lower, range.upper) == (load, load) => 0.0,
            // One false reading is the outcome of a whole lead of predictions, and swamps their
            // errors for days.
            Some(range) if range.lower != range.upper => {
                error.min((range.upper - range.lower).abs())
            }
            _ => error,
        };
        let moved = self.offsets.apply(raw, error);

        // Running means only approach a load that stands still, and an idle one must reach zero.
        let reach = if is_still { NEGLIGIBLE * self.moves.typical() } else { 0.0 };
        let settled = moved.map(|value| if (value - load).abs() <= reach { load } else { value });
        Some(self.floor.apply(settled))
    }
}
