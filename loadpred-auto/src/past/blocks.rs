use std::ops::Range;

use super::Strip;

/// One resolution at which the past is kept.
#[derive(Clone, Debug)]
pub(crate) struct Level {
    pub(crate) seconds: i64,
    /// Where its blocks are among those of all levels.
    places: Range<usize>,
}

/// Three days of five minutes, three weeks of half hours and a year of days, each with a little
/// over. Three periods are the fewest in which one odd period is outvoted.
pub(crate) const LEVELS: [Level; 3] = [
    Level { seconds: 300, places: 0..896 },
    Level { seconds: 1800, places: 896..1936 },
    Level { seconds: 86_400, places: 1936..PLACES },
];
const PLACES: usize = 2320;

impl Level {
    pub(crate) fn capacity(&self) -> usize {
        self.places.len()
    }

    /// The block that a time on the local clock lies in. The quarter step keeps a reading on a
    /// block's edge from changing sides.
    #[inline]
    pub(crate) fn number(&self, clock: i64, step: f64) -> i64 {
        clock.saturating_add((step / 4.0) as i64).div_euclid(self.seconds)
    }
}

/// The mean and the peak of blocks of the local clock, newest first. NaN is a block with no reading.
#[derive(Clone, Debug)]
pub(super) struct Blocks {
    step: f64,
    /// The steps in a block of each level, and the finest level that is kept.
    steps: [f64; LEVELS.len()],
    finest: usize,
    means: [f32; PLACES],
    peaks: [f32; PLACES],
    newest: [Newest; LEVELS.len()],
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Newest {
    pub(super) number: i64,
    pub(super) readings: u32,
    /// The blocks from the oldest to this one.
    pub(super) known: usize,
}

impl Blocks {
    pub(super) fn new(step: f64) -> Self {
        let empty = [f32::NAN; PLACES];
        let steps = LEVELS.map(|level| level.seconds as f64 / step);
        let finest = steps.partition_point(|&steps| steps < 2.0);
        Self { step, steps, finest, means: empty, peaks: empty, newest: Default::default() }
    }

    /// The levels whose blocks hold two steps or more, finest first.
    #[inline]
    pub(super) fn levels(&self) -> Range<usize> {
        self.finest..LEVELS.len()
    }

    /// The steps in a block of a level.
    #[inline]
    pub(super) fn steps(&self, at: usize) -> f64 {
        self.steps[at]
    }

    /// Begins the blocks of this time. If the clocks went back, the newest ones go on for longer.
    #[inline]
    pub(super) fn advance(&mut self, clock: i64) {
        for at in self.levels() {
            let (level, newest) = (&LEVELS[at], &mut self.newest[at]);
            let number = level.number(clock, self.step);
            let passed = if newest.known == 0 { 1 } else { number.saturating_sub(newest.number) };
            if passed <= 0 {
                continue;
            }
            let passed = level.capacity().min(passed as usize);
            let known = level.capacity().min(newest.known + passed);
            for values in [&mut self.means, &mut self.peaks] {
                let values = &mut values[level.places.clone()];
                values.copy_within(..known - passed, passed);
                values[..passed].fill(f32::NAN);
            }
            *newest = Newest { number, readings: 0, known };
        }
    }

    #[inline]
    pub(super) fn add(&mut self, value: f32) {
        for at in self.levels() {
            let (place, newest) = (LEVELS[at].places.start, &mut self.newest[at]);
            let mean = if newest.readings == 0 { value } else { self.means[place] };
            newest.readings = newest.readings.saturating_add(1);
            self.means[place] = mean + (value - mean) / newest.readings as f32;
            self.peaks[place] = self.peaks[place].max(value);
        }
    }

    pub(super) fn replace(&mut self, at: usize, slot: usize, [mean, peak]: [f32; 2]) {
        let place = LEVELS[at].places.start + slot;
        (self.means[place], self.peaks[place]) = (mean, peak);
    }

    pub(super) fn lower_by(&mut self, amount: f32) {
        self.means.iter_mut().chain(&mut self.peaks).for_each(|value| *value -= amount);
    }

    /// One level, as seen from a reading at `clock`.
    #[inline]
    pub(super) fn strip(&self, at: usize, clock: i64) -> Strip<'_> {
        let (level, Newest { number, known, .. }) = (&LEVELS[at], self.newest[at]);
        let known = level.places.start..level.places.start + known;
        let since_start = clock.saturating_sub(number.saturating_mul(level.seconds));
        Strip {
            means: &self.means[known.clone()],
            peaks: &self.peaks[known],
            holes: &[],
            steps: self.steps[at],
            elapsed: since_start as f64 / self.step + 0.25,
            capacity: level.capacity(),
            number,
        }
    }

    pub(super) fn newest(&self, at: usize) -> Newest {
        self.newest[at]
    }

    /// Replaces one level by these means and peaks, newest first.
    pub(super) fn fill(
        &mut self,
        at: usize,
        number: i64,
        readings: u32,
        blocks: impl Iterator<Item = (f32, f32)>,
    ) {
        let mut known = 0;
        for (place, block) in LEVELS[at].places.clone().zip(blocks) {
            ((self.means[place], self.peaks[place]), known) = (block, known + 1);
        }
        let readings = if self.means[LEVELS[at].places.start].is_nan() { 0 } else { readings };
        self.newest[at] = Newest { number, readings, known };
    }
}
