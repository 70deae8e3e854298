use std::time::SystemTime;

use loadpred_core::{
    Error, MAX_LOAD, Prediction, Predictor, Reading, Result, Risk, Series, Strategy, Target,
    observe_inside, saved::tagged,
};
use serde::{Deserialize, Serialize};

use crate::{
    Footprint,
    layout::{Layout, Stretch},
    odds::{Ladder, RISKS, rising},
    tape::Tape,
};

/// The strategy that puts [`Recorded`] around another's predictor.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summable<S>(pub S);

impl<S: Strategy> Strategy for Summable<S> {
    type Predictor = Recorded<S::Predictor>;

    fn fit(&self, target: Target, history: &Series) -> Result<Self::Predictor> {
        Ok(Recorded::new(self.0.fit(target, history)?, target))
    }
}

/// A predictor beside a record of its recent loads, from which it gives a [`Footprint`].
///
/// It predicts as the predictor alone would. The record takes 9 KiB, and starts again if the lead
/// changes to or from one of over 288 steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recorded<P> {
    inner: P,
    #[serde(with = "tagged")]
    record: Record,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Record {
    target: Target,
    tape: Tape,
}

fn steps_in_a_slot(target: Target) -> usize {
    Layout::new(target.lead()).steps_in_a_slot
}

impl<P: Predictor> Recorded<P> {
    /// Wraps a predictor that answers `target`. It must [answer](Predictor::answer) other risks
    /// too, as any calibrated one does.
    pub fn new(inner: P, target: Target) -> Self {
        Self { inner, record: Record { target, tape: Tape::new(steps_in_a_slot(target)) } }
    }

    /// The wrapped predictor.
    pub fn inner(&self) -> &P {
        &self.inner
    }

    /// Its load within the lead from `now`, which is `steps_since` steps after the last reading.
    ///
    /// It counts as at least its `request` until it has been followed for a whole lead. With no
    /// forecast, or no reading within the last lead, it counts as the higher of its request and
    /// its last load.
    pub fn footprint(
        &self,
        now: SystemTime,
        steps_since: usize,
        request: f64,
    ) -> Result<Footprint> {
        let Record { target, tape } = &self.record;
        if !(request > 0.0 && request <= MAX_LOAD) {
            let problem = format!("{request} is not a load above zero; give what it may use");
            return Err(Error::setting("request", problem));
        }
        let fresh_load = tape.latest_load().filter(|_| steps_since <= target.lead());
        let Some((peaks, load)) = self.peaks()?.zip(fresh_load) else {
            return Footprint::fixed(*target, now, request.max(tape.latest_load().unwrap_or(0.0)));
        };
        let (stretch, past) = (Stretch::new(*target, now)?, tape.by_age(steps_since));
        let is_young = past[stretch.layout().slots_in_a_window..].iter().all(|slot| slot.is_nan());
        let peaks = if is_young { peaks.map(|peak| peak.max(request)) } else { peaks };
        Ok(Footprint::of_one(stretch, peaks, load, &past))
    }

    /// The peak that is exceeded at each of the [`RISKS`].
    fn peaks(&self) -> Result<Option<Ladder>> {
        let Some(own) = self.inner.prediction() else { return Ok(None) };
        let mut peaks = [own.point; RISKS.len()];
        for (peak, risk) in peaks.iter_mut().zip(RISKS).skip(1) {
            let answer = self.inner.answer(self.record.target.with_risk(Risk::new(risk)?))?;
            *peak = answer.map_or(f64::NAN, |answer| answer.upper());
        }
        Ok(peaks.iter().all(|peak| peak.is_finite()).then(|| rising(peaks)))
    }
}

impl<P: Predictor> Predictor for Recorded<P> {
    fn observe(&mut self, reading: Reading<'_>) {
        self.inner.observe(reading);
        self.record.tape.push(reading.index, reading.load);
    }

    fn skim(&mut self, reading: Reading<'_>, to_come: usize) {
        self.inner.skim(reading, to_come);
        self.record.tape.push(reading.index, reading.load);
    }

    fn observe_together(batch: &mut [(&mut Self, Reading<'_>)]) {
        observe_inside(batch, |this, reading| {
            this.record.tape.push(reading.index, reading.load);
            Some((&mut this.inner, reading))
        });
    }

    fn prediction(&self) -> Option<Prediction> {
        self.inner.prediction()
    }

    fn answer(&self, target: Target) -> Result<Option<Prediction>> {
        self.inner.answer(target)
    }

    fn retarget(&mut self, target: Target) -> Result<()> {
        self.inner.retarget(target)?;
        if steps_in_a_slot(target) != steps_in_a_slot(self.record.target) {
            self.record.tape = Tape::new(steps_in_a_slot(target));
        }
        self.record.target = target;
        Ok(())
    }

    fn can_revise(&self) -> bool {
        self.inner.can_revise()
    }

    fn revise(&mut self, reading: Reading<'_>) {
        self.inner.revise(reading);
        self.record.tape.revise(reading.load);
    }

    fn forget(&mut self, local_seconds: std::ops::Range<i64>) {
        self.inner.forget(local_seconds);
    }
}
