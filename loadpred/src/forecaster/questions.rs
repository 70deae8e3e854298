//! Other questions than a forecaster's own, from the same readings.

use loadpred_core::{Horizon, Prediction, Predictor, Result, Risk, Span, Target};

use super::Forecaster;

impl<P: Predictor + Clone> Forecaster<P> {
    /// The peak within another lead, with its bound at another risk. Nothing changes, and it is
    /// `None` while there is too little history.
    ///
    /// Any calibrated strategy answers another risk. `auto`, `seasonal`, `last` and the rules also
    /// answer another lead, and so does a predictor with [`Predictor::answer`].
    ///
    /// ```
    /// use loadpred::Forecaster;
    /// use std::time::{Duration, SystemTime};
    ///
    /// let minute = Duration::from_secs(60);
    /// let mut cpu = Forecaster::builder(minute).lead(5).build()?;
    /// let reading = |n: u32| (SystemTime::UNIX_EPOCH + minute * n, f64::from(400 + n * n % 11));
    /// cpu.backfill((0..3000).map(reading))?;
    ///
    /// let tomorrow = cpu.peak(Duration::from_secs(86_400), 0.05)?;
    /// assert!(tomorrow.is_some_and(|peak| peak.upper() >= 409.0));
    /// assert_eq!(cpu.path(60, 0.1)?.len(), 60);
    /// # Ok::<(), loadpred::Error>(())
    /// ```
    pub fn peak(&self, lead: impl Into<Span>, risk: f64) -> Result<Option<Prediction>> {
        let target = Target::peak(self.step(), lead, risk)?;
        self.up_to_date(|predictor| answer(predictor, target))
    }

    /// The load at each coming step up to `horizon`, with a band that it leaves at `risk` on each
    /// side. The first is one step after the [newest](Self::newest_step).
    pub fn path(&self, horizon: impl Into<Span>, risk: f64) -> Result<Vec<Option<Prediction>>> {
        let (steps, risk) = (horizon.into().window("horizon", self.step())?, Risk::new(risk)?);
        let at = |ahead| Target::new(self.step(), Horizon::At(ahead), risk);
        self.up_to_date(|predictor| {
            (1..=steps).map(|ahead| answer(predictor, at(ahead)?)).collect()
        })
    }
}

fn answer(predictor: &impl Predictor, target: Target) -> Result<Option<Prediction>> {
    Ok(predictor.answer(target)?.filter(Prediction::is_finite))
}
