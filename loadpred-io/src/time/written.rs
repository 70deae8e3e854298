//! A time as it is written, which may leave open its year, its date order and its offset.

use jiff::civil::{Date, date};

use crate::DateOrder::{self, Dmy, Mdy, Ymd};

#[derive(Clone, Copy)]
pub(crate) struct Written {
    pub(crate) day: Day,
    /// Since midnight.
    pub(crate) millis: u32,
    /// Seconds east of UTC.
    pub(super) offset: Option<i32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Day {
    /// Days since 1970.
    Known(i64),
    /// The numbers of a date such as `03/04/2026`, in their order.
    Numbers([i16; 3]),
    /// Those of a date such as `03/04`.
    NoYear(i16, i16),
    /// The month and the day of `Mar 13`.
    NamedMonth(i16, i16),
    Absent,
}

impl Day {
    pub(crate) fn has_year(self) -> bool {
        matches!(self, Self::Known(_) | Self::Numbers(_))
    }

    /// Days since 1970, if the date exists in this order. One with no year is the first such date
    /// from `start` on.
    pub(super) fn resolve(self, order: DateOrder, start: Date) -> Option<i64> {
        match (self, order) {
            (Self::Known(days), _) => Some(days),
            (Self::Absent, _) => Some(days(start)),
            (Self::Numbers([d, m, y]), Dmy)
            | (Self::Numbers([m, d, y]), Mdy)
            | (Self::Numbers([y, m, d]), Ymd) => Self::of(y, m, d)?.resolve(order, start),
            (Self::NoYear(d, m), Dmy) | (Self::NoYear(m, d) | Self::NamedMonth(m, d), _) => {
                let has_passed = (m, d) < (start.month().into(), start.day().into());
                Self::of(start.year() + i16::from(has_passed), m, d)?.resolve(order, start)
            }
        }
    }

    /// A year of two digits is from 1969 to 2068, as in POSIX.
    pub(super) fn of(year: i16, month: i16, day: i16) -> Option<Self> {
        let year = if year < 100 { (year + 31) % 100 + 1969 } else { year };
        let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?);
        date.ok().map(days).map(Self::Known)
    }
}

pub(super) fn days(day: Date) -> i64 {
    day.duration_since(date(1970, 1, 1)).as_hours() / 24
}
