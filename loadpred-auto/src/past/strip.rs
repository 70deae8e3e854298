use std::ops::Range;

/// The past at one resolution: a slot for each step, or for each block of steps, newest first.
#[derive(Clone, Copy)]
pub(crate) struct Strip<'a> {
    pub(crate) means: &'a [f32],
    pub(crate) peaks: &'a [f32],
    /// The slots that hold only a stand-in. Blocks have NaN instead.
    pub(super) holes: &'a [bool],
    /// The steps in a slot.
    pub(crate) steps: f64,
    /// The steps from the start of the newest slot to the latest reading.
    pub(super) elapsed: f64,
    /// The most slots that it will ever have.
    pub(super) capacity: usize,
    /// It changes whenever a new slot begins.
    pub(crate) number: i64,
}

/// A stretch of the past, as the ages in steps of its two ends. Both belong to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ages {
    pub(crate) newest: f64,
    pub(crate) oldest: f64,
}

impl Ages {
    /// The `steps` that end at age `newest`.
    #[inline]
    pub(crate) fn ending(newest: f64, steps: f64) -> Self {
        Self { newest, oldest: newest + (steps - 1.0).max(0.0) }
    }

    #[inline]
    pub(crate) fn steps(self) -> f64 {
        self.oldest - self.newest + 1.0
    }
}

impl Strip<'_> {
    /// The steps that it reaches back once it is full.
    #[inline]
    pub(crate) fn reach(&self) -> f64 {
        (self.capacity - 1) as f64 * self.steps
    }

    #[inline]
    fn slot(&self, age: f64) -> usize {
        // This rounds up, without the call that `ceil` needs on the oldest processors.
        ((age - self.elapsed) / self.steps + (1.0 - 1e-9)) as u32 as usize
    }

    /// The known slots of a stretch. There are none if both of its ends lie in holes.
    #[inline]
    pub(crate) fn slots(&self, ages: Ages) -> Range<usize> {
        let end = self.slot(ages.oldest).saturating_add(1).min(self.means.len());
        let start = self.slot(ages.newest).min(end);
        let is_hole = |slot| self.holes.get(slot) == Some(&true);
        if is_hole(start) && is_hole(end.wrapping_sub(1)) { start..start } else { start..end }
    }

    /// The highest load of a stretch. This and the others give NaN if nothing of it is known.
    #[inline]
    pub(crate) fn peak(&self, ages: Ages) -> f32 {
        highest(&self.peaks[self.slots(ages)], 1.0)
    }

    /// The mean and the peak of the slot that an age lies in.
    #[inline(always)]
    pub(crate) fn at(&self, age: f64) -> [f32; 2] {
        let slot = self.slot(age);
        let is_known = slot < self.means.len() && self.holes.get(slot) != Some(&true);
        if is_known { [self.means[slot], self.peaks[slot]] } else { [f32::NAN; 2] }
    }

    /// The highest mean and the highest load of a stretch.
    #[inline(always)]
    pub(crate) fn highest(&self, ages: Ages) -> [f32; 2] {
        if ages.newest == ages.oldest {
            return self.at(ages.newest);
        }
        let slots = self.slots(ages);
        let mean = highest(&self.means[slots.clone()], 1.0);
        [mean, if self.steps == 1.0 { mean } else { highest(&self.peaks[slots], 1.0) }]
    }

    #[inline]
    pub(crate) fn highest_mean(&self, ages: Ages) -> f32 {
        highest(&self.means[self.slots(ages)], 1.0)
    }

    #[inline]
    pub(crate) fn lowest_mean(&self, ages: Ages) -> f32 {
        -highest(&self.means[self.slots(ages)], -1.0)
    }

    #[inline]
    pub(crate) fn mean(&self, ages: Ages) -> f32 {
        mean(&self.means[self.slots(ages)])
    }
}

/// Folds eight lanes at a time, so that the loop runs on vectors.
#[inline(always)]
fn fold(values: &[f32], start: f32, add: impl Fn(f32, f32) -> f32) -> [f32; 8] {
    let (mut lanes, (whole, rest)) = ([start; 8], values.as_chunks::<8>());
    for chunk in whole {
        lanes = std::array::from_fn(|lane| add(lanes[lane], chunk[lane]));
    }
    lanes[0] = rest.iter().copied().fold(lanes[0], add);
    lanes
}

#[inline]
fn highest(values: &[f32], sign: f32) -> f32 {
    let higher = |best: f32, value: f32| if value > best { value } else { best };
    let add = |best, value: f32| higher(best, value * sign);
    let best = match values.len() {
        ..16 => values.iter().copied().fold(f32::MIN, add),
        _ => fold(values, f32::MIN, add).into_iter().fold(f32::MIN, higher),
    };
    if best == f32::MIN { f32::NAN } else { best }
}

/// The mean of the values that are not NaN.
#[inline]
pub(crate) fn mean(values: &[f32]) -> f32 {
    if let [only] = values {
        return *only;
    }
    let sums = fold(values, 0.0, |sum, value| sum + if value.is_nan() { 0.0 } else { value });
    let counts = fold(values, 0.0, |count, value| count + if value.is_nan() { 0.0 } else { 1.0 });
    sums.iter().sum::<f32>() / counts.iter().sum::<f32>()
}
