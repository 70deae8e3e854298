//! How a footprint divides the past.

use std::{
    fmt,
    time::{Duration, SystemTime},
};

use loadpred_core::{Error, Grid, Result, Span, Target, TimeZone, Timestamp};
use serde::{Deserialize, Serialize};

/// The past is kept as this many slots.
pub(crate) const SLOTS: usize = 1152;
/// A lead of up to this many steps has a slot for each. A longer one shares them.
const MOST_SLOTS_IN_A_WINDOW: usize = 288;
/// The most windows that are compared, and the length of a pattern.
pub(crate) const WINDOWS: usize = 96;

/// The past as windows, each as long as the lead, and each made of slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) steps_in_a_slot: usize,
    pub(crate) slots_in_a_window: usize,
    pub(crate) windows: usize,
}

impl Layout {
    pub(crate) fn new(lead: usize) -> Self {
        let steps_in_a_slot = lead.max(1).div_ceil(MOST_SLOTS_IN_A_WINDOW);
        let slots_in_a_window = lead.max(1).div_ceil(steps_in_a_slot);
        Self { steps_in_a_slot, slots_in_a_window, windows: WINDOWS.min(SLOTS / slots_in_a_window) }
    }

    pub(crate) fn slots(self) -> usize {
        self.slots_in_a_window * self.windows
    }

    /// A pattern has an entry for each block of this many slots.
    pub(crate) fn slots_in_a_block(self) -> usize {
        self.slots_in_a_window.min(SLOTS / WINDOWS)
    }
}

/// The stretch of time that a footprint is about: the `lead` steps after step `now` since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stretch {
    pub(crate) step: Duration,
    pub(crate) lead: usize,
    pub(crate) now: i64,
}

impl Stretch {
    pub(crate) fn new(target: Target, now: SystemTime) -> Result<Self> {
        let time = Timestamp::try_from(now).map_err(|problem| Error::input("now", problem))?;
        let (step, lead) = (target.step(), target.lead());
        Ok(Self { step, lead, now: steps_since_1970(step)?.index(time) })
    }

    pub(crate) fn layout(self) -> Layout {
        Layout::new(self.lead)
    }
}

fn steps_since_1970(step: Duration) -> Result<Grid> {
    Grid::new(Timestamp::UNIX_EPOCH, step, TimeZone::UTC)
}

impl fmt::Display for Stretch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} steps of {}", self.lead, Span::Time(self.step))?;
        steps_since_1970(self.step)
            .map_or(Ok(()), |grid| write!(f, " from {}", grid.time(self.now)))
    }
}
