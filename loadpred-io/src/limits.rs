//! Bounds on what a source may ask for, so that a small or broken one can't fill memory.

/// The most bytes in one row of a table.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// The most series in a trace, and the most columns in a table.
pub const MAX_SERIES: usize = 500_000;

/// The most steps from the first reading of a trace to its last.
pub const MAX_GRID_STEPS: u64 = 100_000_000;

/// The most steps without a reading, over all series, besides [`GAPS_PER_READING`].
pub const MAX_GAPS: u64 = 30_000_000;

/// The further steps without a reading that each reading allows.
pub const GAPS_PER_READING: u64 = 10;

/// The bytes that any compressed file may unpack to, besides [`MAX_EXPANSION`].
pub const MAX_UNPACKED_BYTES: u64 = 16 << 20;

/// The further bytes that each packed byte may unpack to.
pub const MAX_EXPANSION: u64 = 200;

/// The most bytes in one page of a reply from Prometheus, once unpacked.
pub const MAX_REPLY_BYTES: u64 = 400 << 20;

/// The most bytes in a file of events.
pub const MAX_CALENDAR_BYTES: u64 = 128 << 20;

pub(crate) fn check_series(count: usize) -> Result<(), String> {
    if count <= MAX_SERIES {
        return Ok(());
    }
    Err(format!(
        "there are more series than the limit of {MAX_SERIES}; read fewer at a time, or choose \
         them with `key_columns` and `value_columns`"
    ))
}

pub(crate) fn check_unpacked(packed: u64, unpacked: u64) -> Result<(), String> {
    if unpacked <= packed.saturating_mul(MAX_EXPANSION).saturating_add(MAX_UNPACKED_BYTES) {
        return Ok(());
    }
    Err(format!(
        "it unpacks past the limit of {MAX_EXPANSION} times its size; if it is sound, give it as \
         plain CSV"
    ))
}
