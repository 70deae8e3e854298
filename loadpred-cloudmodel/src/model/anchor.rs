use loadpred_core::Reading;

use crate::Basis;

/// What values are counted from: zero, the reading before, or for the load a running mean.
#[derive(Clone, Copy)]
pub(super) struct Anchoring {
    pub(super) basis: Basis,
    /// How much a reading counts in that mean.
    pub(super) pace: Option<f64>,
}

impl Anchoring {
    /// What the next value is counted from.
    pub(super) fn anchor(self, latest: Option<f64>) -> f64 {
        latest.filter(|_| self.basis != Basis::Levels).unwrap_or(0.0)
    }

    /// A metric's value at this reading. One that is missing stays as it was.
    pub(super) fn value(
        self,
        latest: &mut Option<f64>,
        reading: Reading<'_>,
        metric: usize,
    ) -> f64 {
        let load = if metric == 0 { Some(&reading.load) } else { reading.others.get(metric - 1) };
        let Some(load) = load.copied().filter(|load| load.is_finite()).or(*latest) else {
            return 0.0;
        };
        let before = latest.unwrap_or(load);
        *latest = Some(if metric == 0 { self.moved(before, load) } else { load });
        load - self.anchor(Some(before))
    }

    /// The load's latest value, or its running mean, after one more reading.
    pub(super) fn moved(self, before: f64, load: f64) -> f64 {
        self.pace.map_or(load, |pace| before + pace * (load - before))
    }
}
