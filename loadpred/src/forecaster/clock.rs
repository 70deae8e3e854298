use std::{ops::Range, time::Duration};

use arrayvec::ArrayVec;
use loadpred_core::{Grid, Reading, Result, Span, TimeZone, Timestamp, saved::tagged};
use serde::{Deserialize, Serialize};

/// The readings in a row, each in a later step, that prove a jump to have been false.
const CONTRADICTIONS: u32 = 3;

/// Puts times on a grid, and recovers from times that were wrong.
///
/// A jump ahead may be an outage or a wrong date, and only later readings can tell. So it is
/// believed, and is taken back if readings then arrive in the time that it skipped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// Step 0 is the first reading's.
    grid: Grid,
    /// The newest step on the grid.
    newest: i64,
    /// What is added to a grid step so that the predictor's indices never go back.
    shift: i64,
    /// Where the true time would be by now if one of the longest jumps was false. The first reading
    /// is a jump over all earlier time.
    skipped: ArrayVec<Range<i64>, 4>,
    contradictions: Contradictions,
    /// Whether steps are whole multiples since 1970, and not counted from the first reading.
    #[serde(default, deserialize_with = "tagged::added")]
    is_aligned: bool,
}

/// Readings that have arrived in a time that was skipped.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Contradictions {
    latest: i64,
    in_a_row: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Placement {
    Late,
    Newest,
    Next,
    /// The newest step was wrongly dated.
    Instead,
}

impl Clock {
    pub(super) fn new(step: Duration, zone: TimeZone) -> Result<Self> {
        Ok(Self {
            grid: Grid::new(Timestamp::UNIX_EPOCH, step, zone)?,
            newest: 0,
            shift: 0,
            skipped: std::iter::once(i64::MIN / 2..0).collect(),
            contradictions: Contradictions::default(),
            is_aligned: false,
        })
    }

    /// Makes the newest step that of this time.
    pub(super) fn start_at(&mut self, time: Timestamp) {
        let on_the_clock = self.grid.starting_at(Timestamp::UNIX_EPOCH);
        let time = if self.is_aligned { on_the_clock.time(on_the_clock.index(time)) } else { time };
        self.grid = self.grid.starting_at(self.grid.starting_at(time).time(-self.newest));
    }

    /// Moves its steps onto the clock's. `latest` is the time of the latest reading.
    pub(super) fn align(&mut self, latest: Option<Timestamp>) {
        if !std::mem::replace(&mut self.is_aligned, true)
            && let Some(time) = latest
        {
            self.start_at(time);
        }
    }

    pub(super) fn zone(&self) -> &TimeZone {
        self.grid.zone()
    }

    pub(super) fn set_zone(&mut self, zone: TimeZone) -> Result<()> {
        self.grid = Grid::new(self.grid.time(0), self.grid.step(), zone)?;
        Ok(())
    }

    /// The newest step, as the predictor sees it.
    pub(super) fn newest(&self, load: f64) -> Reading<'static> {
        Reading { index: self.newest + self.shift, ..self.grid.reading(self.newest, load) }
    }

    pub(super) fn newest_time(&self) -> Timestamp {
        self.grid.time(self.newest)
    }

    /// Whether the newest step came by a jump, and so may yet be taken back.
    pub(super) fn has_jumped(&self) -> bool {
        self.skipped.iter().any(|gap| gap.end == self.newest)
    }

    /// Places a time. `last` is that of the newest reading, and `observed` is the last index that
    /// the predictor has been shown.
    pub(super) fn place(
        &mut self,
        time: Timestamp,
        last: Timestamp,
        observed: Option<i64>,
        is_live: bool,
    ) -> Placement {
        let index = self.index(time, last);
        if index >= self.newest {
            self.contradictions.in_a_row = 0;
            return if index == self.newest { Placement::Newest } else { self.advance(index) };
        }

        let is_lone_jump = observed.is_none_or(|observed| observed < index + self.shift);
        // A backfill may well reach back before the first reading.
        let may_contradict = is_live || is_lone_jump || index > 0;
        if !may_contradict
            || self.newest - index <= 2
            || !self.skipped.iter().any(|gap| gap.contains(&index))
        {
            return Placement::Late;
        }
        let Contradictions { latest, in_a_row } = self.contradictions;
        let in_a_row =
            if in_a_row > 0 && index >= latest { in_a_row + u32::from(index > latest) } else { 1 };
        self.contradictions = Contradictions { latest: index, in_a_row };
        if !is_lone_jump && in_a_row < CONTRADICTIONS {
            return Placement::Late;
        }
        self.shift = self.shift.max(observed.map_or(i64::MIN, |observed| observed + 1 - index));
        self.skipped.iter_mut().for_each(|gap| gap.end = gap.end.min(index));
        (self.newest, self.contradictions.in_a_row) = (index, 0);
        Placement::Instead
    }

    /// The nearest step. Readings that come a step apart and halfway between two steps would fall
    /// to either side with their jitter, so they keep to the side that they were on.
    fn index(&self, time: Timestamp, last: Timestamp) -> i64 {
        let steps_from = |other: Timestamp| {
            (time.as_millisecond() - other.as_millisecond()) as f64
                / self.grid.step().as_millis() as f64
        };
        let is_next = (steps_from(last) - 1.0).abs() <= 0.1
            && steps_from(self.grid.time(self.newest + 1)).abs() <= 0.58;
        if is_next { self.newest + 1 } else { self.grid.index(time) }
    }

    fn advance(&mut self, index: i64) -> Placement {
        self.skipped.retain(|gap| {
            gap.start += 1;
            gap.start < gap.end
        });
        let far = Span::Time(Duration::from_hours(1)).steps(self.grid.step()).clamp(2, 12) as i64;
        if index - self.newest > far {
            self.skipped.sort_unstable_by_key(|gap| gap.start - gap.end);
            self.skipped.truncate(self.skipped.capacity() - 1);
            self.skipped.push(self.newest + 1..index);
        }
        self.newest = index;
        Placement::Next
    }
}
