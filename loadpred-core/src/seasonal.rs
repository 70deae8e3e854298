use std::{ops::Range, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    Prediction, Predictor, Reading, Result, Series, Span, Strategy, Target, rolling::SlidingMax,
};

/// The settings of [`Seasonal`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SeasonalConfig {
    /// The length of a season. The default is a day, or a week where a step is a day or longer.
    pub period: Option<Span>,
}

impl Strategy for SeasonalConfig {
    type Predictor = Seasonal;

    fn fit(&self, target: Target, _: &Series) -> Result<Seasonal> {
        let day = Duration::from_hours(24);
        let usual = if target.step() < day { day } else { 7 * day };
        let period = self.period.unwrap_or(usual.into()).window("period", target.step())?;
        let (profile, ahead) = (vec![f64::NAN; period], SlidingMax::new(1));
        let mut seasonal = Seasonal { target, profile, ahead, position: None, point: None };
        seasonal.retarget(target)?;
        Ok(seasonal)
    }
}

/// Predicts what the load did one period ago on the local clock.
///
/// An earlier period stands in for a gap, and the last load for a period that it has not seen.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seasonal {
    target: Target,
    /// The latest load at each phase.
    profile: Vec<f64>,
    /// The profile over the horizon.
    ahead: SlidingMax,
    position: Option<i64>,
    point: Option<f64>,
}

impl Seasonal {
    fn phase(&self, position: i64) -> usize {
        position.rem_euclid(self.profile.len() as i64) as usize
    }

    fn width(&self) -> usize {
        self.target.horizon().width().min(self.profile.len())
    }
}

impl Predictor for Seasonal {
    fn observe(&mut self, reading: Reading<'_>) {
        let position = self.target.local_index(reading);
        let phase = self.phase(position);
        self.profile[phase] = reading.load;

        let width = self.width() as i64;
        let unseen = match self.position.replace(position) {
            Some(last) if position > last => position.saturating_sub(last).min(width),
            _ => {
                self.ahead.clear();
                width
            }
        };
        let end = position.saturating_add(self.target.lead() as i64);
        for future in end - unseen + 1..=end {
            self.ahead.push(future, self.profile[self.phase(future)]);
        }
        self.point = Some(self.ahead.max().unwrap_or(reading.load));
    }

    fn prediction(&self) -> Option<Prediction> {
        self.point.map(Prediction::point)
    }

    fn answer(&self, target: Target) -> Result<Option<Prediction>> {
        let Some(position) = self.position else { return Ok(None) };
        let end = position.saturating_add(target.lead() as i64);
        let steps = (0..target.horizon().width().min(self.profile.len())).map(|back| back as i64);
        let loads = steps.map(|back| self.profile[self.phase(end - back)]);
        let highest = loads.filter(|load| !load.is_nan()).reduce(f64::max);
        Ok(Some(Prediction::point(highest.unwrap_or(self.profile[self.phase(position)]))))
    }

    fn retarget(&mut self, target: Target) -> Result<()> {
        self.target = target;
        self.ahead = SlidingMax::new(self.width());
        self.position = None;
        Ok(())
    }

    fn forget(&mut self, local_seconds: Range<i64>) {
        let Some(latest) = self.position else { return };
        let position = |local_seconds| {
            let reading =
                Reading { index: latest, local_seconds, load: 0.0, saturated: false, others: &[] };
            self.target.local_index(reading)
        };
        let oldest = position(local_seconds.start).max(latest + 1 - self.profile.len() as i64);
        for forgotten in oldest..position(local_seconds.end).min(latest) {
            let phase = self.phase(forgotten);
            self.profile[phase] = f64::NAN;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Horizon, Risk};

    fn predict(horizon: Horizon, loads: &[f64]) -> f64 {
        let step = Duration::from_secs(60);
        let history = Series::regular("", step, loads.to_vec()).unwrap();
        let target = Target::new(step, horizon, Risk::default()).unwrap();
        let config = SeasonalConfig { period: Some(Span::Steps(4)) };
        let own = config.fit_and_observe(target, &history).unwrap().prediction();
        let other = config.fit_and_observe(Target::peak(step, 2, 0.1).unwrap(), &history).unwrap();
        assert_eq!(other.answer(target).unwrap(), own);
        own.unwrap().point
    }

    #[test]
    fn it_repeats_the_last_period() {
        let loads = [1.0, 9.0, 3.0, 4.0, 2.0, 8.0, 5.0, 6.0];
        assert_eq!(predict(Horizon::At(1), &loads), 2.0);
        assert_eq!(predict(Horizon::At(7), &loads), 5.0);
        assert_eq!(predict(Horizon::Within(3), &loads), 8.0);
    }

    #[test]
    fn a_gap_keeps_the_phase() {
        let gap = f64::NAN;
        assert_eq!(predict(Horizon::At(1), &[1.0, 9.0, 3.0, 4.0, gap, gap, gap, gap, 2.0]), 9.0);
    }

    #[test]
    fn the_last_load_stands_in_for_the_first_period() {
        assert_eq!(predict(Horizon::At(1), &[1.0, 9.0]), 9.0);
    }
}
