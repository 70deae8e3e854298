use std::{ops::Range, ptr};

use arrayvec::ArrayVec;
use loadpred_core::{Error, Horizon, MAX_LOAD, Prediction, Predictor, Reading, Result, Target};
use loadpred_nn::Network;

use crate::{
    Weights,
    far::{self, Ladder},
    head::OUTPUTS,
    memory::Memory,
    near::{self, LONGEST_LEAD, STILL_READINGS},
    quantiles::Quantiles,
    saved::{FIRST_READINGS, FirstReading},
    watch::ABSURD,
};

/// The readings that it needs for a forecast.
pub(crate) const FEWEST_READINGS: u32 = 8;
/// Of a history, it learns everything from this many of the last readings, or from this many leads.
/// Earlier ones are only remembered.
const STUDIED_READINGS: usize = 2048;
const STUDIED_LEADS: usize = 16;

/// Follows one series with networks that were trained on many. [`Weights`] is its strategy.
///
/// Its memory has a fixed size, so a reading allocates nothing. None of it depends on the weights,
/// the lead or the risk.
#[derive(Clone, Debug)]
pub struct Auto {
    pub(crate) weights: Weights,
    pub(crate) target: Target,
    pub(crate) memory: Memory,
    pub(crate) ladder: Ladder,
    pub(crate) prediction: Option<Prediction>,
    /// A young series is saved as these alone.
    pub(crate) first_readings: ArrayVec<FirstReading, FIRST_READINGS>,
}

impl Auto {
    /// A predictor that has seen nothing yet.
    pub fn new(weights: Weights, target: Target) -> Self {
        Self::with_memory(weights, target, Memory::new(target.step().as_secs_f64()))
    }

    pub(crate) fn with_memory(weights: Weights, target: Target, memory: Memory) -> Self {
        let (mut ladder, first_readings) = (Ladder::default(), ArrayVec::new());
        ladder.resize_for(target.horizon());
        Self { weights, target, memory, ladder, prediction: None, first_readings }
    }

    /// Answers any lead or risk at its own step, from the readings so far.
    pub fn predict(&self, target: Target) -> Option<Prediction> {
        if self.memory.past.readings < FEWEST_READINGS {
            return None;
        }
        let Memory { watch, past, .. } = &self.memory;
        let quantiles = match (watch.passing(past), watch.fall(past)) {
            // The memory itself forgets a spell only when the next step begins, since until then
            // the reading that ends it may change.
            (Some(spell), _) => self.without(spell, past.load, target.horizon()),
            // After a fall the load stays down or comes back, so it raises nothing.
            (None, Some((steps, usual))) => {
                let usual = self.without(1..steps + 1, usual, target.horizon())?;
                Some(self.quantiles(&self.memory, &self.ladder, target.horizon())?.lowest(&usual))
            }
            (None, None) => self.quantiles(&self.memory, &self.ladder, target.horizon()),
        }?;
        Some(self.at_risk(&quantiles, target))
    }

    fn at_risk(&self, quantiles: &Quantiles, target: Target) -> Prediction {
        let (risk, at) = (target.risk().get(), |level| self.settled(quantiles.at(level)));
        Prediction::between(at(risk), at(0.5), at(1.0 - risk))
    }

    /// Whether its own prediction takes one question to the near network, and no more.
    fn has_a_plain_question(&self) -> bool {
        let Memory { watch, past, .. } = &self.memory;
        past.readings >= FEWEST_READINGS
            && self.target.lead() <= LONGEST_LEAD
            && watch.passing(past).is_none()
            && watch.fall(past).is_none()
    }

    /// What it would expect had there been no spell at these ages, and had the latest load been
    /// this one.
    #[cold]
    fn without(&self, spell: Range<usize>, load: f64, horizon: Horizon) -> Option<Quantiles> {
        let mut memory = self.memory.clone();
        memory.past.set(load, load);
        memory.forget(spell);
        self.quantiles(&memory, &Ladder::default(), horizon)
    }

    fn quantiles(&self, memory: &Memory, ladder: &Ladder, horizon: Horizon) -> Option<Quantiles> {
        let near = |horizon| {
            let quantiles = near::inputs(memory, horizon).ask(self.weights.network())?;
            Some(with_recurring_peak(quantiles, memory, horizon))
        };
        match horizon {
            horizon if horizon.lead() <= LONGEST_LEAD => near(horizon),
            Horizon::Within(lead) => {
                ladder.peak(memory, near(Horizon::Within(LONGEST_LEAD))?, lead)
            }
            horizon => far::ask(memory, horizon),
        }
    }

    /// A load that stands still leaves by a jump, as an idle service does when it wakes. Anything
    /// short of half such a jump covers no more than the load itself.
    fn settled(&self, forecast: f64) -> f64 {
        let (now, load) = (&self.memory.patterns.now, self.memory.past.load);
        let is_near = (forecast - load).abs() <= now.waking_move / 2.0;
        if now.still_for >= STILL_READINGS && is_near { load } else { forecast }
    }

    pub(crate) fn remember(&mut self, reading: Reading<'_>) {
        // Nothing could cast doubt on the first reading until now.
        if let [first, second, third] = self.first_readings[..]
            && (f64::MIN_POSITIVE..first.load.abs() / ABSURD)
                .contains(&second.load.abs().max(third.load.abs()))
        {
            self.memory = Memory::new(self.memory.past.step);
            self.first_readings.remove(0);
            [second, third].into_iter().for_each(|reading| self.memory.observe(reading.into()));
        }
        if self.first_readings.len() == self.memory.past.readings as usize {
            let _ = self.first_readings.try_push(reading.into());
        }
        self.memory.observe(reading);
    }

    pub(crate) fn refresh_the_ladder(&mut self) {
        if self.memory.past.readings >= FEWEST_READINGS {
            self.ladder.refresh(&self.memory);
        }
    }

    fn update_prediction(&mut self) {
        self.refresh_the_ladder();
        self.prediction = self.predict(self.target);
    }

    fn ensure_own_step(&self, target: Target) -> Result<()> {
        if target.step() == self.target.step() {
            return Ok(());
        }
        Err(Error::setting("step", "a predictor keeps the step that it was built for"))
    }
}

/// A rare job is a tiny part of what the network is trained on, and missing one is costly. So where
/// a peak has always come, its own earlier runs set the bound.
fn with_recurring_peak(quantiles: Quantiles, memory: &Memory, horizon: Horizon) -> Quantiles {
    let Memory { past, watch, patterns, .. } = memory;
    let (lead, usual_move) = (horizon.lead(), watch.band.moves.slow());
    let peak = (horizon.width() == lead).then(|| patterns.recurring(past, lead, usual_move));
    peak.flatten().map_or(quantiles, |peak| quantiles.covering(peak, usual_move))
}

impl Predictor for Auto {
    fn observe(&mut self, reading: Reading<'_>) {
        if reading.load.abs() <= MAX_LOAD {
            self.remember(reading);
            self.update_prediction();
        }
    }

    fn skim(&mut self, reading: Reading<'_>, to_come: usize) {
        // A young series is saved as its readings, from which all else is worked out in full.
        let is_young = self.memory.past.readings as usize <= FIRST_READINGS;
        if is_young || to_come < STUDIED_READINGS.max(STUDIED_LEADS * self.target.lead()) {
            self.observe(reading);
        } else if reading.load.abs() <= MAX_LOAD {
            self.memory.skim(reading);
            self.prediction = None;
        }
    }

    /// The network's weights are too many for the nearest caches, so it is asked once for them all.
    fn observe_together(batch: &mut [(&mut Self, Reading<'_>)]) {
        let Some(weights) = batch.first().map(|(auto, _)| auto.weights.clone()) else { return };
        let mut asking = Vec::with_capacity(batch.len());
        let mut values = Vec::with_capacity(batch.len() * near::WIDTH);
        for (auto, reading) in batch.iter_mut().filter(|(_, it)| it.load.abs() <= MAX_LOAD) {
            auto.remember(*reading);
            if auto.has_a_plain_question() && ptr::eq(auto.weights.network(), weights.network()) {
                let inputs = near::inputs(&auto.memory, auto.target.horizon());
                values.extend_from_slice(&inputs.values);
                asking.push((auto, inputs));
            } else {
                auto.update_prediction();
            }
        }
        let mut outputs = vec![[0.0; OUTPUTS]; asking.len()];
        let has_answered = weights.network().predict(&values, outputs.as_flattened_mut()).is_ok();
        for ((auto, inputs), outputs) in asking.iter_mut().zip(&outputs) {
            let (quantiles, horizon) = (inputs.quantiles(outputs), auto.target.horizon());
            let quantiles = with_recurring_peak(quantiles, &auto.memory, horizon);
            auto.prediction = has_answered.then(|| auto.at_risk(&quantiles, auto.target));
        }
    }

    fn prediction(&self) -> Option<Prediction> {
        self.prediction
    }

    fn answer(&self, target: Target) -> Result<Option<Prediction>> {
        self.ensure_own_step(target).map(|()| self.predict(target))
    }

    fn retarget(&mut self, target: Target) -> Result<()> {
        if self.memory.past.readings == 0 {
            self.memory = Memory::new(target.step().as_secs_f64());
        } else {
            self.ensure_own_step(target)?;
        }
        self.ladder.resize_for(target.horizon());
        self.target = target;
        Ok(())
    }

    fn can_revise(&self) -> bool {
        true
    }

    fn revise(&mut self, reading: Reading<'_>) {
        let Some(last) = (self.memory.past.readings as usize).checked_sub(1) else { return };
        if reading.load.abs() <= MAX_LOAD {
            self.first_readings.get_mut(last).into_iter().for_each(|it| it.load = reading.load);
            self.memory.revise(reading.load);
            self.update_prediction();
        }
    }

    fn forget(&mut self, local_seconds: Range<i64>) {
        let past = &mut self.memory.past;
        if past.erase_everywhere(local_seconds) {
            let memory = Memory::rebuilt(past.step, &past.facts());
            *self = Self::with_memory(self.weights.clone(), self.target, memory);
            self.update_prediction();
        }
    }
}
