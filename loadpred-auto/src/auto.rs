use std::ops::Range;

use arrayvec::ArrayVec;
use loadpred_core::{Error, Horizon, MAX_LOAD, Prediction, Predictor, Reading, Result, Target};

use crate::{
    Weights,
    far::{self, Ladder},
    memory::Memory,
    near::{self, LONGEST_LEAD, STILL_READINGS},
    quantiles::Quantiles,
    saved::{FIRST_READINGS, FirstReading},
    watch::ABSURD,
};

/// The readings that it needs for a forecast.
pub(crate) const FEWEST_READINGS: u32 = 8;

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
        let risk = target.risk().get();
        let [lower, point, upper] =
            [risk, 0.5, 1.0 - risk].map(|level| self.settled(quantiles.at(level)));
        Some(Prediction::between(lower, point, upper))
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
        let near = |horizon| self.near(memory, horizon);
        match horizon {
            horizon if horizon.lead() <= LONGEST_LEAD => near(horizon),
            Horizon::Within(lead) => {
                ladder.peak(memory, near(Horizon::Within(LONGEST_LEAD))?, lead)
            }
            horizon => far::ask(memory, horizon),
        }
    }

    /// A rare job is a tiny part of what the network is trained on, and missing one is costly. So
    /// where a peak has always come, its own earlier runs set the bound.
    fn near(&self, memory: &Memory, horizon: Horizon) -> Option<Quantiles> {
        let Memory { past, watch, patterns, .. } = memory;
        let quantiles = near::inputs(memory, horizon).ask(self.weights.network())?;
        let (lead, usual_move) = (horizon.lead(), watch.band.moves.slow());
        let peak = (horizon.width() == lead).then(|| patterns.recurring(past, lead, usual_move));
        Some(peak.flatten().map_or(quantiles, |peak| quantiles.covering(peak, usual_move)))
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

impl Predictor for Auto {
    fn observe(&mut self, reading: Reading<'_>) {
        if reading.load.abs() <= MAX_LOAD {
            self.remember(reading);
            self.update_prediction();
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
