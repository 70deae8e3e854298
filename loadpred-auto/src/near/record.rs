use serde::{Deserialize, Serialize};

/// One forecast of the next change, and how far such forecasts have missed.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// NaN when there is none.
    pub(super) forecast: f32,
    pub(super) last_miss: f32,
    pub(super) earlier_miss: f32,
    /// The mean size of a miss over about 16 and 256 steps.
    pub(super) misses: [f32; 2],
    count: f32,
}

impl Record {
    #[inline(always)]
    pub(super) fn settle(&mut self, change: f32, unit: f32) {
        if self.forecast.is_nan() {
            return;
        }
        self.earlier_miss = self.last_miss;
        self.last_miss = change - self.forecast;
        self.count += 1.0;
        for (mean, span) in self.misses.iter_mut().zip([16.0, 256.0]) {
            *mean += (self.last_miss.abs().min(100.0 * unit) - *mean) / self.count.min(span);
        }
    }
}
