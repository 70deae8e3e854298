use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Horizon, Prediction, Reading, saved::tagged};

/// The most predictions that wait for their outcomes.
const CAPACITY: usize = 16;

/// An earlier prediction, beside what then happened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome<T = Prediction> {
    /// What was recorded when the prediction was made.
    pub predicted: T,
    /// The load, or the peak, that followed.
    pub actual: f64,
    /// Whether a reading that counts was saturated, so that demand was at least `actual`.
    pub saturated: bool,
}

/// Matches predictions to their outcomes.
///
/// It keeps at most 16 open predictions, so at a longer lead it records every
/// n-th. A peak is taken over the readings that came; a prediction that saw none is dropped.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "T: Serialize + DeserializeOwned")]
pub struct Ledger<T = Prediction> {
    horizon: Horizon,
    #[serde(with = "tagged::rows")]
    open: ArrayVec<Entry<T>, CAPACITY>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry<T> {
    predicted: T,
    made_at: i64,
    /// The highest load until the next entry was made, so that a reading updates one entry only.
    peak: f64,
    saturated: bool,
}

impl<T> Ledger<T> {
    /// An empty ledger.
    pub fn new(horizon: Horizon) -> Self {
        Self { horizon, open: ArrayVec::new() }
    }

    /// The steps between recorded predictions.
    pub fn stride(&self) -> usize {
        self.horizon.lead().div_ceil(CAPACITY).max(1)
    }

    /// Records a prediction made after the reading at `index`, if it is the turn of one.
    #[inline]
    pub fn record(&mut self, index: i64, predicted: T) {
        let stride = self.stride() as i64;
        let turn = self.open.last().is_none_or(|last| index.saturating_sub(last.made_at) >= stride);
        if turn && !self.open.is_full() {
            let peak = f64::NEG_INFINITY;
            self.open.push(Entry { predicted, made_at: index, peak, saturated: false });
        }
    }

    /// Takes the next reading, and returns the prediction whose outcome it completes.
    #[inline]
    pub fn settle(&mut self, reading: Reading<'_>) -> Option<Outcome<T>> {
        let lead = self.horizon.lead() as i64;
        let age = |entry: &Entry<T>| reading.index.saturating_sub(entry.made_at);
        let mut overdue = None;
        while self.open.first().is_some_and(|oldest| age(oldest) > lead) {
            overdue = self.close_oldest().or(overdue);
        }
        let due = self.open.first().is_some_and(|oldest| age(oldest) == lead);
        if let Horizon::At(_) = self.horizon {
            let predicted = due.then(|| self.open.remove(0))?.predicted;
            return Some(Outcome { predicted, actual: reading.load, saturated: reading.saturated });
        }
        if let Some(newest) = self.open.last_mut() {
            newest.peak = newest.peak.max(reading.load);
            newest.saturated |= reading.saturated;
        }
        if due { self.close_oldest() } else { overdue }
    }

    #[inline]
    fn close_oldest(&mut self) -> Option<Outcome<T>> {
        let actual = self.open.iter().fold(f64::NEG_INFINITY, |peak, entry| peak.max(entry.peak));
        let saturated = self.open.iter().any(|entry| entry.saturated);
        let predicted = self.open.pop_at(0)?.predicted;
        actual.is_finite().then_some(Outcome { predicted, actual, saturated })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::Series;

    /// Each outcome, beside the index at which its prediction was made.
    fn outcomes(horizon: Horizon, loads: &[f64]) -> Vec<(i64, f64)> {
        let series = Series::regular("", Duration::from_secs(1), loads.to_vec()).unwrap();
        let mut ledger = Ledger::new(horizon);
        let step = |reading| {
            let outcome = ledger.settle(reading);
            ledger.record(reading.index, reading.index);
            outcome.map(|outcome| (outcome.predicted, outcome.actual))
        };
        series.readings().filter_map(step).collect()
    }

    #[test]
    fn outcomes_equal_a_direct_look_ahead() {
        let loads: Vec<f64> = (0..1000).map(|i| f64::from(i * 7919 % 1009)).collect();
        for lead in [1, 2, 16, 17, 100, 333] {
            for horizon in [Horizon::At(lead), Horizon::Within(lead)] {
                let ahead = |made: usize| loads[made + 1..][lead - horizon.width()..lead].iter();
                let expected: Vec<_> = (0..loads.len() - lead)
                    .step_by(lead.div_ceil(16))
                    .map(|made| (made as i64, ahead(made).copied().fold(0.0, f64::max)))
                    .collect();
                assert_eq!(outcomes(horizon, &loads), expected, "{horizon:?}");
            }
        }
    }

    #[test]
    fn a_reading_after_the_lead_is_no_part_of_the_outcome() {
        let loads = [1.0, 2.0, f64::NAN, f64::NAN, 99.0, 3.0, 4.0];
        assert_eq!(outcomes(Horizon::Within(2), &loads), [(0, 2.0), (4, 4.0)]);
        assert_eq!(outcomes(Horizon::At(2), &loads), [(4, 4.0)]);
    }
}
