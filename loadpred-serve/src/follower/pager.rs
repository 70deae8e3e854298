//! Reads a load's steps in order, in pages that neither side finds too large.

use loadpred::{Result, io::Readings};

use crate::plan::Plan;

/// The readings that a page should have at most.
const PAGE_READINGS: usize = 250_000;
/// Prometheus refuses a range that has more steps.
const PAGE_STEPS: i64 = 11_000;

#[derive(Debug)]
pub(super) struct Pager {
    /// The first step that has not been read.
    pub(super) next: i64,
    /// The longest page to try. It halves when one fails, and doubles when one comes.
    length: i64,
    /// The most series that a page has had since the newest step was last seen to work.
    series: Option<usize>,
    /// How often in a row a page of one step has failed.
    strikes: u32,
}

impl Pager {
    pub(super) fn starting_at(next: i64) -> Self {
        Self { next, length: PAGE_STEPS, series: None, strikes: 0 }
    }

    /// Makes one request towards the `newest` step.
    ///
    /// When it is behind, it first tries the newest step and keeps nothing of it. That shows how
    /// many series to expect, and that a failure after it lies in the page, not in the server.
    pub(super) fn turn(&mut self, plan: &Plan, newest: i64) -> Result<Readings> {
        let read = |steps| plan.source.read(&plan.grid, steps);
        let Some(series) = self.series.take().filter(|_| self.next < newest) else {
            let page = read(newest..=newest)?;
            if self.next < newest {
                self.series = Some(page.len());
                return Ok(Readings::new());
            }
            *self = Self::starting_at(newest + 1);
            return Ok(page);
        };
        let fitting = (PAGE_READINGS / series.max(1)).max(1) as i64;
        let length = self.length.min(fitting).min(newest + 1 - self.next);
        let page = read(self.next..=self.next + length - 1);
        match &page {
            Ok(page) => {
                self.next += length;
                (self.length, self.strikes) = (PAGE_STEPS.min(2 * self.length), 0);
                self.series = (self.next <= newest).then_some(series.max(page.len()));
            }
            Err(_) if length > 1 => self.length = length / 2,
            // A query may fail for good at some past steps, such as with duplicates in a join.
            // They become a gap, in strides that double.
            Err(_) => {
                self.next = newest.min(self.next + (1 << self.strikes.min(30)) / 2);
                (self.length, self.strikes) = (1, self.strikes + 1);
            }
        }
        page
    }
}
