mod calibration;
mod offset;

use std::ops::Range;

use calibration::Calibration;
use loadpred_core::{
    Prediction, Predictor, Reading, Result, Series, Strategy, Target, observe_inside, saved::tagged,
};
use serde::{Deserialize, Serialize};

/// Gives any predictor a bound that holds at the target's risk.
///
/// It compares each bound with the outcome, once that is known, and moves the next bound: adaptive
/// conformal prediction, one-sided, on errors scaled by their recent size. It treats the point and
/// the lower end alike, so a biased point is re-centred. A predictor's own range is kept and
/// adjusted. A load that has never been negative gets no negative forecast.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibrated<P> {
    inner: P,
    #[serde(with = "tagged")]
    state: State,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct State {
    calibration: Calibration,
    prediction: Option<Prediction>,
    #[serde(default, deserialize_with = "tagged::added")]
    revisable: Option<Revisable>,
}

/// The latest reading, which the calibration has yet to learn from for good.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Revisable {
    index: i64,
    load: f64,
    saturated: bool,
    raw: Option<Prediction>,
}

impl Revisable {
    fn teach(self, calibration: &mut Calibration) -> Option<Prediction> {
        let Self { index, load, saturated, raw } = self;
        calibration.observe(Reading { index, local_seconds: 0, load, saturated, others: &[] }, raw)
    }
}

/// The strategy that puts [`Calibrated`] around another's predictor.
#[derive(Clone, Copy, Debug)]
pub struct Calibrate<S>(pub S);

impl<S: Strategy> Strategy for Calibrate<S> {
    type Predictor = Calibrated<S::Predictor>;

    fn fit(&self, target: Target, history: &Series) -> Result<Self::Predictor> {
        Ok(Calibrated::new(self.0.fit(target, history)?, target))
    }
}

impl<P> Calibrated<P> {
    /// Wraps a predictor that answers `target`.
    pub fn new(inner: P, target: Target) -> Self {
        let calibration = Calibration::new(target);
        Self { inner, state: State { calibration, prediction: None, revisable: None } }
    }

    /// The same, with bounds that follow their violations this many times as fast, from 0.1 to 4.
    /// That holds the risk over shorter stretches, and makes the bounds a little noisier.
    #[must_use]
    pub fn at_pace(mut self, pace: f64) -> Self {
        self.state.calibration.pace = (!pace.is_nan()).then(|| pace.clamp(0.1, 4.0));
        self
    }

    /// The wrapped predictor.
    pub fn inner(&self) -> &P {
        &self.inner
    }
}

impl<P: Predictor> Calibrated<P> {
    /// Calibrates what the predictor has said after a reading.
    fn calibrate(&mut self, reading: Reading<'_>, may_be_revised: bool) {
        if let Some(last) = self.state.revisable.take() {
            last.teach(&mut self.state.calibration);
        }
        if may_be_revised {
            self.try_out(reading);
        } else {
            let raw = self.inner.prediction();
            self.state.prediction = self.state.calibration.observe(reading, raw);
        }
    }

    /// Calibrates with a copy, so that another reading can still take this one's place.
    fn try_out(&mut self, Reading { index, load, saturated, .. }: Reading<'_>) {
        let latest = Revisable { index, load, saturated, raw: self.inner.prediction() };
        self.state.revisable = Some(latest);
        self.state.prediction = latest.teach(&mut self.state.calibration.clone());
    }
}

fn at_least(answer: Prediction, floor: Prediction) -> Prediction {
    let higher = |of: fn(&Prediction) -> f64| of(&answer).max(of(&floor));
    Prediction::between(higher(Prediction::lower), higher(|it| it.point), higher(Prediction::upper))
}

impl<P: Predictor> Predictor for Calibrated<P> {
    fn observe(&mut self, reading: Reading<'_>) {
        self.inner.observe(reading);
        self.calibrate(reading, self.inner.can_revise());
    }

    fn skim(&mut self, reading: Reading<'_>, to_come: usize) {
        self.inner.skim(reading, to_come);
        self.calibrate(reading, false);
    }

    fn observe_together(batch: &mut [(&mut Self, Reading<'_>)]) {
        observe_inside(batch, |this, reading| Some((&mut this.inner, reading)));
        for (this, reading) in batch {
            this.calibrate(*reading, this.inner.can_revise());
        }
    }

    fn prediction(&self) -> Option<Prediction> {
        self.state.prediction
    }

    /// Another risk gets the offsets that were learned for its own. Another lead gets none, since
    /// no outcome at that lead has been seen.
    fn answer(&self, target: Target) -> Result<Option<Prediction>> {
        let mut calibration = self.state.calibration.clone();
        let own = calibration.target;
        if target == own {
            return Ok(self.prediction());
        }
        if let Some(latest) = self.state.revisable {
            latest.teach(&mut calibration);
        }
        let answer = self.inner.answer(target);
        if own.ensure_same_lead(target).is_err() {
            let answer = calibration.restarted(target).apply(answer?);
            let spans = |target: Target| target.horizon().width() == target.lead();
            if !(spans(own) && spans(target) && target.lead() > own.lead()) {
                return Ok(answer);
            }
            // A peak within a longer lead is at least that within its own.
            let within = self.answer(own.with_risk(target.risk()))?;
            return Ok(
                answer.map(|answer| within.map_or(answer, |within| at_least(answer, within)))
            );
        }
        let stretched = |raw| offset::stretched(raw, own.risk(), target.risk());
        let raw = answer.unwrap_or_else(|_| self.inner.prediction().map(stretched));
        Ok(calibration.at_risk(target.risk()).apply(raw))
    }

    fn retarget(&mut self, target: Target) -> Result<()> {
        let own = self.state.calibration.target;
        // Calibration alone can reach another risk.
        self.inner
            .retarget(target)
            .or_else(|refusal| own.ensure_same_lead(target).map_err(|_| refusal))?;
        if target != own {
            self.state.calibration = self.state.calibration.restarted(target);
            self.state.revisable.iter_mut().for_each(|latest| latest.raw = None);
        }
        Ok(())
    }

    fn can_revise(&self) -> bool {
        self.inner.can_revise()
    }

    fn revise(&mut self, reading: Reading<'_>) {
        self.inner.revise(reading);
        self.try_out(reading);
    }

    fn forget(&mut self, local_seconds: Range<i64>) {
        self.inner.forget(local_seconds);
    }
}
