use std::ops::Range;

use super::tape::{SPAN, Tape};

/// Across a gap of up to this many steps, a straight line is as good as readings.
const SHORT_GAP: usize = 8;

/// The latest loads, one for each step. A straight line stands in where there is none.
#[derive(Clone, Debug)]
pub(crate) struct Recent {
    pub(crate) loads: Tape<f32>,
    /// Where the line is too long to say anything about the load.
    pub(crate) holes: Tape<bool>,
    /// The steps since the first reading, up to the tape's length.
    pub(crate) known: usize,
}

impl Recent {
    pub(super) fn new() -> Self {
        Self { loads: Tape::new(), holes: Tape::new(), known: 0 }
    }

    /// Makes room for a step, and for the `missing` ones before it.
    #[inline]
    pub(super) fn advance(&mut self, missing: usize) {
        let last = self.loads.by_age()[0];
        for age in (0..=missing).rev() {
            self.loads.push(last);
            self.holes.push(age > 0 && missing > SHORT_GAP);
        }
        self.known = SPAN.min(self.known + missing + 1);
    }

    /// Puts a line in the place of the loads at these ages, which are not the newest.
    pub(super) fn erase(&mut self, ages: Range<usize>) {
        let ages = ages.start.min(SPAN)..ages.end.min(SPAN);
        self.holes.by_age_mut()[ages.clone()].fill(ages.len() > SHORT_GAP);
        self.draw_line(ages);
    }

    #[inline]
    pub(super) fn draw_line(&mut self, ages: Range<usize>) {
        let loads = self.loads.by_age_mut();
        let newer = loads[ages.start - 1];
        // What came before a stretch that runs off the tape is no longer known.
        let older = if ages.end < SPAN { loads[ages.end] } else { newer };
        let slope = (older - newer) / (ages.len() + 1) as f32;
        let end = if ages.end < SPAN { ages.end } else { loads.len() };
        (1..)
            .zip(&mut loads[ages.start..end])
            .for_each(|(n, load)| *load = newer + slope * n as f32);
    }
}
