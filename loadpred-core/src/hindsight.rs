use serde::{Deserialize, Serialize};

use crate::{Prediction, Reading, Series, Target};

/// Widens the range of a predictor that was fitted on a history and is then shown that history
/// again.
///
/// Its range fits that history too well, and calibration, which sees the same readings, can't tell.
/// So the range is widened for later readings: the more, the fewer violations it could learn from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Hindsight {
    /// The local time of the history's last reading.
    until: i64,
    widening: f64,
}

impl Hindsight {
    /// `overfit` is the share by which a range must widen if the history had one violation to show.
    pub fn new(target: Target, history: &Series, overfit: f64) -> Self {
        let violations = violations_in(history, target);
        let until = history.readings().next_back().map_or(i64::MIN, |last| last.local_seconds);
        Self { until, widening: 1.0 + overfit / violations.max(1.0).sqrt() }
    }

    /// Whether the reading is from the time that was fitted on.
    pub fn covers(self, reading: Reading<'_>) -> bool {
        reading.local_seconds <= self.until
    }

    /// The prediction that was made after `reading`, widened unless that is from the history.
    pub fn widen(self, prediction: Prediction, reading: Reading<'_>) -> Prediction {
        let widening = if reading.local_seconds < self.until { 1.0 } else { self.widening };
        prediction.map(|value| prediction.point + widening * (value - prediction.point))
    }
}

/// How many separate violations of a true bound a history has to show.
pub(crate) fn violations_in(history: &Series, target: Target) -> f64 {
    history.count() as f64 * target.risk().get() / target.horizon().width() as f64
}
