use std::time::SystemTime;

use loadpred_core::{Prediction, Predictor, Result};
use loadpred_sums::{Footprint, Recorded};

use super::Forecaster;

impl<P: Predictor + Clone> Forecaster<Recorded<P>> {
    /// Its load within the lead from `now`, in a form that adds to other workloads'. Build the
    /// forecaster with a [`Summable`](crate::Summable) strategy to have this.
    ///
    /// `request` is the load that it may use. It counts as at least that until it has been followed
    /// for a whole lead, and whenever it has no fresh forecast.
    ///
    /// ```
    /// use loadpred::{Builtin, Forecaster, Risk, Summable};
    /// use std::time::{Duration, SystemTime};
    ///
    /// let (minute, now) = (Duration::from_secs(60), SystemTime::now());
    /// let mut cores = Forecaster::builder(minute).lead(10).build_with(&Summable(Builtin::default()))?;
    /// assert_eq!(cores.footprint(now, 4.0)?.peak().bound(Risk::default()), 4.0);
    ///
    /// cores.backfill((0..600).rev().map(|n| (now - minute * n, 1.0 + f64::from(n % 7) / 10.0)))?;
    /// assert!(cores.footprint(now, 4.0)?.peak().bound(Risk::default()) < 2.0);
    /// # Ok::<(), loadpred::Error>(())
    /// ```
    pub fn footprint(&self, now: SystemTime, request: f64) -> Result<Footprint> {
        let steps_since = match self.decision(now).and(self.newest_step()) {
            Some(newest) => {
                let since = now.duration_since(newest).unwrap_or_default();
                (since.div_duration_f64(self.step()).round() as usize).min(self.state.target.lead())
            }
            None => usize::MAX,
        };
        self.up_to_date(|scheduled| {
            let mut footprint = scheduled.inner().footprint(now, steps_since, request)?;
            let Some(event) = scheduled.influence() else { return Ok(footprint) };
            // An event scales the whole of it, as it does the bound.
            let bound =
                |prediction: Option<Prediction>| prediction.map_or(request, |it| it.upper());
            let wanted = bound(scheduled.prediction()).max(event.floor.unwrap_or(0.0));
            let factor = wanted / bound(scheduled.inner().prediction());
            if factor.is_normal() {
                footprint.scale(factor).map(|()| footprint)
            } else {
                Footprint::fixed(self.state.target, now, wanted.max(request))
            }
        })
    }
}
