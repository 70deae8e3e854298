use loadpred_core::{Prediction, Series, Target};
use serde::{Deserialize, Serialize};

use crate::{Forecast, Replay};

/// How one strategy did on one series, against the raw load. Amounts are means per scored step, in
/// the load's own unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// The steps that were scored. With none, every other figure is zero.
    pub steps: usize,
    /// The point's absolute error.
    pub mae: f64,
    /// The point's root mean square error.
    pub rmse: f64,
    /// The root mean square of the point's error as a share of the outcome.
    pub rmspe: f64,
    /// The outcomes of zero, which `rmspe` leaves out.
    pub zero_loads: usize,
    /// The bound's pinball loss: slack is priced at the risk, and a shortfall at one minus it.
    pub pinball: f64,
    /// The share of outcomes above the bound.
    pub violations: f64,
    /// The share of outcomes above the allocation.
    pub shortages: f64,
    /// The part of the outcome above the allocation.
    pub unserved: f64,
    /// The part of the allocation above the outcome.
    pub slack: f64,
    /// The changes of the allocation per day.
    pub resizes_per_day: f64,
    /// The size of the outcome.
    pub load: f64,
    /// The absolute error of the last value, for scale.
    pub last_value_mae: f64,
    /// The size of the load's steps over the whole series, for scale.
    pub mean_step: f64,
    /// The time of one step, in microseconds.
    pub step_micros: f64,
}

/// A step that is scored.
#[derive(Clone, Copy)]
struct Step {
    /// Its place among the rows.
    at: usize,
    load: f64,
    outcome: f64,
}

impl Scores {
    pub(crate) fn on_common_steps(
        series: &Series,
        target: Target,
        replays: &[&Replay],
    ) -> Vec<Self> {
        let outcomes = series.outcomes(target.horizon());
        let rows = replays.first().map_or(&[][..], |replay| &replay.rows);
        let scored = |(at, row): (usize, &crate::Row)| {
            let has_forecast = |replay: &&Replay| {
                replay
                    .rows
                    .get(at)
                    .is_some_and(|own| own.index == row.index && own.forecast.is_some())
            };
            let load = series.get(row.index)?;
            let outcome = outcomes[(row.index - series.indices().start) as usize];
            (!outcome.is_nan() && replays.iter().all(has_forecast)).then_some(Step {
                at,
                load,
                outcome,
            })
        };
        let steps: Vec<Step> = rows.iter().enumerate().filter_map(scored).collect();
        let mean_step = series.mean_step();
        replays
            .iter()
            .map(|replay| Self { mean_step, ..Self::of(replay, &steps, target) })
            .collect()
    }

    fn of(replay: &Replay, steps: &[Step], target: Target) -> Self {
        let (risk, mut sums, mut previous) = (target.risk().get(), Self::default(), None);
        for &Step { at, load, outcome } in steps {
            let Some(Forecast { prediction, allocation }) = replay.rows[at].forecast else {
                continue;
            };
            let (error, shortfall) = (prediction.point - outcome, outcome - prediction.upper());
            sums.mae += error.abs();
            sums.rmse += error * error;
            if outcome == 0.0 {
                sums.zero_loads += 1;
            } else {
                sums.rmspe += (error / outcome).powi(2);
            }
            sums.pinball += ((1.0 - risk) * shortfall).max(-risk * shortfall);
            sums.violations += f64::from(prediction.is_exceeded_by(outcome));
            sums.shortages += f64::from(Prediction::point(allocation).is_exceeded_by(outcome));
            sums.unserved += (outcome - allocation).max(0.0);
            sums.slack += (allocation - outcome).max(0.0);
            sums.resizes_per_day +=
                f64::from(previous.replace(allocation).is_some_and(|before| before != allocation));
            sums.load += outcome.abs();
            sums.last_value_mae += (load - outcome).abs();
        }
        let count = steps.len().max(1) as f64;
        Self {
            steps: steps.len(),
            mae: sums.mae / count,
            rmse: (sums.rmse / count).sqrt(),
            rmspe: (sums.rmspe / (steps.len() - sums.zero_loads).max(1) as f64).sqrt(),
            zero_loads: sums.zero_loads,
            pinball: sums.pinball / count,
            violations: sums.violations / count,
            shortages: sums.shortages / count,
            unserved: sums.unserved / count,
            slack: sums.slack / count,
            resizes_per_day: sums.resizes_per_day / count * 86_400.0 / target.step().as_secs_f64(),
            load: sums.load / count,
            last_value_mae: sums.last_value_mae / count,
            mean_step: 0.0,
            step_micros: replay.step_time.as_secs_f64() * 1e6,
        }
    }
}
