use loadpred_core::{Grid, Horizon, Reading};

/// The loads whose highest is kept, so that a far peak is quick to find.
const BLOCK: usize = 256;

/// A series to learn from: the loads that are shown, and the true ones that answers are taken from.
pub(super) struct Lesson {
    grid: Grid,
    /// NaN is a gap.
    shown: Vec<f64>,
    truth: Vec<f64>,
    block_peaks: Vec<f64>,
    /// The steps at which made-up incidents begin. Nothing foretells them, and they are far more
    /// frequent than real ones, so no answer may hold one.
    pub(super) onsets: Vec<usize>,
    pub(super) is_made_up: bool,
}

fn highest(loads: &[f64]) -> f64 {
    loads.iter().copied().fold(f64::NAN, f64::max)
}

impl Lesson {
    pub(super) fn new(grid: Grid, shown: Vec<f64>, truth: Vec<f64>) -> Self {
        let block_peaks = truth.chunks(BLOCK).map(highest).collect();
        Self { grid, shown, truth, block_peaks, onsets: Vec::new(), is_made_up: false }
    }

    /// In seconds.
    pub(super) fn step(&self) -> f64 {
        self.grid.step().as_secs_f64()
    }

    pub(super) fn truth(&self) -> &[f64] {
        &self.truth
    }

    /// Each reading's index is its place among the loads.
    pub(super) fn readings(&self) -> impl Iterator<Item = Reading<'static>> {
        let known = (0..).zip(&self.shown).filter(|(_, load)| !load.is_nan());
        known.map(|(index, &load)| self.grid.reading(index, load))
    }

    /// What followed the step at `at`. `None` if that runs past the end, holds an onset or has no
    /// load.
    pub(super) fn outcome(&self, at: usize, horizon: Horizon) -> Option<f64> {
        let end = at + horizon.lead() + 1;
        if self.onsets.iter().any(|onset| (at + 1..end).contains(onset)) {
            return None;
        }
        let (start, truth) = (end - horizon.width(), self.truth.get(..end)?);
        let blocks = start.div_ceil(BLOCK)..end / BLOCK;
        let outcome = if blocks.is_empty() {
            highest(&truth[start..])
        } else {
            let ends = [&truth[start..blocks.start * BLOCK], &truth[blocks.end * BLOCK..]];
            highest(&self.block_peaks[blocks]).max(highest(&ends.map(highest)))
        };
        (!outcome.is_nan()).then_some(outcome)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use loadpred_core::Series;

    use super::*;

    #[test]
    fn outcomes_are_those_of_the_true_series() {
        let truth: Vec<f64> = (0..2000).map(|step| f64::from(step * step % 1999)).collect();
        let series = Series::regular("", Duration::from_secs(60), truth.clone()).unwrap();
        let lesson = Lesson::new(series.grid().clone(), vec![1e9; 2000], truth);
        for horizon in [Horizon::At(300), Horizon::Within(5), Horizon::Within(700)] {
            let expected =
                series.outcomes(horizon).into_iter().map(|it| (!it.is_nan()).then_some(it));
            assert!((0..2000).map(|at| lesson.outcome(at, horizon)).eq(expected), "{horizon:?}");
        }
        let lesson = Lesson { onsets: vec![100], ..lesson };
        let is_taught = |at| lesson.outcome(at, Horizon::Within(5)).is_some();
        assert_eq!([94, 95, 99, 100].map(is_taught), [true, false, false, true]);
    }
}
