//! Starting from a history. Each reading is told how many steps follow it, so that the predictor
//! can skim the early ones.

use std::{
    collections::VecDeque,
    iter,
    time::{Duration, SystemTime},
};

use loadpred_core::{Predictor, Result, Series};

use super::{Forecaster, OpenStep, Sample, Taken, intake::Arrival};

/// The readings that wait while the steps after them are counted.
const READ_AHEAD: usize = 1 << 14;

impl<P: Predictor + Clone> Forecaster<P> {
    /// Takes earlier readings, oldest first, and returns how many counted. It can't go back in
    /// time: after two live readings, it ignores all that are older. A bad one ends the backfill
    /// with its error, and the readings before it count.
    ///
    /// This is much faster than observing each reading. `auto` remembers them all, but makes
    /// forecasts only for the last 2,048 steps, or the last sixteen leads if that is longer. So after
    /// a longer history its bounds differ slightly from those of a forecaster that was there all along.
    /// It looks 16,384 readings ahead to tell which are the last. If those steps have more readings
    /// than that, only [`Self::backfill_series`] is faster.
    pub fn backfill<'a>(
        &mut self,
        samples: impl IntoIterator<Item: Into<Sample<'a>>>,
    ) -> Result<usize> {
        self.take_history(with_steps_to_come(samples.into_iter().map(Into::into), self.step()))
    }

    /// Backfills from a series of the same step.
    pub fn backfill_series(&mut self, series: &Series) -> Result<usize> {
        self.check_step(series.grid().step())?;
        let samples = series.readings().map(|reading| Sample {
            time: series.grid().time(reading.index).try_into().unwrap_or(SystemTime::UNIX_EPOCH),
            load: reading.load,
            saturated: reading.saturated,
            others: reading.others,
        });
        self.take_history(samples.zip((0..series.count()).rev()))
    }

    fn take_history<'a>(
        &mut self,
        mut samples: impl Iterator<Item = (Sample<'a>, usize)>,
    ) -> Result<usize> {
        let only = self.state.open.clone().filter(|_| self.state.observed.is_none());
        let mut count = 0;
        let result = samples.try_for_each(|(sample, to_come)| {
            count += usize::from(self.take_earlier(sample, to_come)? != Taken::Ignored);
            Ok(())
        });
        if count > 0 {
            // A lone first reading has given way to the earlier ones, and comes after them.
            if let Some(OpenStep { time, load, saturated, others, .. }) = only {
                self.take_earlier(Sample { time, load, saturated, others: &others }, 0)?;
            }
            self.decide();
        }
        result.map(|()| count)
    }

    /// Takes a reading that is `to_come` steps before the next decision, and makes none.
    pub(crate) fn take_earlier(&mut self, sample: Sample<'_>, to_come: usize) -> Result<Taken> {
        // The bounds within the hold are part of that decision.
        let hold = self.state.planner.policy().hold.map_or(0, |hold| hold.steps(self.step()));
        self.take(sample, Arrival::Earlier(to_come.saturating_sub(hold)))
    }
}

/// Gives each sample with about how many later steps are known to have one. It ends at a bad one.
fn with_steps_to_come<'a>(
    samples: impl Iterator<Item = Sample<'a>>,
    step: Duration,
) -> impl Iterator<Item = (Sample<'a>, usize)> {
    let (mut samples, mut waiting, mut is_bad) = (samples.fuse(), VecDeque::new(), false);
    let (mut steps, mut next_step, most_of_a_step) = (0, SystemTime::UNIX_EPOCH, step - step / 8);
    iter::from_fn(move || {
        while waiting.len() < READ_AHEAD
            && !is_bad
            && let Some(sample) = samples.next()
        {
            is_bad = sample.checked().is_err();
            if !is_bad && sample.time >= next_step {
                (steps, next_step) = (steps + 1, sample.time + most_of_a_step);
            }
            waiting.push_back((sample, steps));
        }
        waiting.pop_front().map(|(sample, until_then)| (sample, steps - until_then))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_late_readings_and_those_after_a_bad_one_are_no_steps_to_come() {
        let seconds =
            [(0, 1.0), (20, 1.0), (60, 1.0), (30, 1.0), (900, 1.0), (960, f64::NAN), (1020, 1.0)];
        let sample = |(at, load)| (SystemTime::UNIX_EPOCH + Duration::from_secs(at), load).into();
        let counted = with_steps_to_come(seconds.into_iter().map(sample), Duration::from_mins(1));
        assert_eq!(counted.map(|(_, steps)| steps).collect::<Vec<_>>(), [2, 2, 1, 1, 0, 0]);
    }
}
