use loadpred_core::{Influence, Prediction, Range, Risk};
use serde::{Deserialize, Serialize};

use crate::Event;

/// What events do to the answer to one question.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Outlook {
    /// The highest usual load in question, and the highest that is expected: low, middle and high.
    /// Each has `offset` added.
    usual: f64,
    expected: [f64; 3],
    offset: f64,
    /// What an ordinary load's noise multiplies the highest of those by.
    headroom: f64,
    /// Standard deviations to the bound.
    reach: f64,
    name: Option<loadpred_core::EventName>,
    floor: Option<f64>,
}

impl Outlook {
    pub(crate) fn new(offset: f64, misfit: f64, risk: Risk) -> Self {
        // The logistic curve stands in for the normal one.
        let reach = ((1.0 - risk.get()) / risk.get()).ln() / 2.0;
        let headroom = (reach.max(0.0) * misfit.min(0.15)).exp();
        Self { usual: 0.0, expected: [0.0; 3], offset, headroom, reach, name: None, floor: None }
    }

    /// Takes one of the steps in question. `doubt` is a logarithm.
    pub(crate) fn include(&mut self, usual: f64, expected: f64, doubt: f64, event: Option<&Event>) {
        let (expected, spread) = (expected + self.offset, (self.reach * doubt.min(0.5)).exp());
        if let Some(event) =
            event.filter(|_| self.name.is_none() || expected * spread > self.expected[2])
        {
            self.name = Some(event.name.as_str().into());
        }
        self.usual = self.usual.max(usual + self.offset);
        for (highest, load) in
            self.expected.iter_mut().zip([expected / spread, expected, expected * spread])
        {
            *highest = highest.max(load);
        }
    }

    /// Takes the event with the highest floor. It is the one to name if that sets the allocation,
    /// as it should if it is above the expected load.
    pub(crate) fn include_floor(&mut self, event: &Event) {
        self.floor = event.floor;
        if event.floor.is_some_and(|floor| floor + self.offset >= self.expected[2]) {
            self.name = Some(event.name.as_str().into());
        }
    }

    /// Puts the events' effect back into a prediction of the usual load.
    pub fn put_back(&self, usual: Prediction) -> Prediction {
        let scaled = |load: f64, expected: f64| {
            ((load + self.offset) * (expected / self.usual) - self.offset).max(load.min(0.0))
        };
        let [low, middle, high] = self.expected;
        // Where the usual load is steep, a small slip in time makes the scale far too low.
        let least = usual.upper().min(high * self.headroom - self.offset);
        let Some(Range { lower, upper }) = usual.range else {
            return Prediction::point(scaled(usual.point, middle));
        };
        let (point, upper) = (scaled(usual.point, middle), scaled(upper, high));
        let upper = if middle < self.usual { upper.max(least) } else { upper };
        Prediction::between(scaled(lower, low), point, upper)
    }

    /// The event that counts most, if any bears on the answer.
    pub(crate) fn influence(&self) -> Option<Influence> {
        let is_changed = self.expected[2] != self.usual || self.floor.is_some();
        self.name.filter(|_| is_changed).map(|name| Influence { name, floor: self.floor })
    }
}
