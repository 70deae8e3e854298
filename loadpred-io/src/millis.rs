//! Times as plain numbers.

use loadpred_core::Timestamp;

/// Milliseconds since 1970.
pub(crate) type Millis = i64;

/// The first and the last of some times.
pub(crate) type Extent = (Millis, Millis);

pub(crate) const DAY: Millis = 86_400_000;

/// The nearest whole millisecond, if a `Timestamp` can hold it.
pub(crate) fn nearest(millis: f64) -> Option<Millis> {
    let whole = (millis + 0.5_f64.copysign(millis)) as Millis;
    (millis.is_finite() && Timestamp::from_millisecond(whole).is_ok()).then_some(whole)
}

/// The instant, held within the years that a `Timestamp` has.
pub(crate) fn timestamp(millis: Millis) -> Timestamp {
    let limit = if millis < 0 { Timestamp::MIN } else { Timestamp::MAX };
    Timestamp::from_millisecond(millis).unwrap_or(limit)
}

pub(crate) fn cover(a: Extent, b: Extent) -> Extent {
    (a.0.min(b.0), a.1.max(b.1))
}

pub(crate) fn common_divisor(a: Millis, b: Millis) -> Millis {
    if b == 0 { a } else { common_divisor(b, a % b) }
}
