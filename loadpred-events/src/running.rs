//! The event that is under way, and how its readings correct the guess.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Event, effect::Effect};

/// The share of a small surprise that is put down to the event, if the load is otherwise regular.
const GAIN: f64 = 0.2;
/// An event may begin late, so its capacity goes by half in this many seconds at the fastest.
const PATIENCE: f64 = 1800.0;
/// The seconds ahead over which a correction fades.
const MEMORY: f64 = 6.0 * 3600.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Running {
    pub(crate) event: Event,
    /// The logarithm of the load as a multiple of the guess.
    pub(crate) correction: f64,
    /// The readings so far, to be learned from when it ends.
    pub(crate) seen: Effect,
}

/// The correction after a reading that was `surprise` from the guess. What an ordinary load might
/// do, given its `misfit`, is left for the predictor to see.
pub(crate) fn corrected(correction: f64, surprise: f64, misfit: f64, event: &Event) -> f64 {
    let miss = surprise - correction;
    let ordinary = (4.0 * misfit).clamp(0.05, if event.ignore { 0.1 } else { 3.0 });
    let small = miss.clamp(-ordinary, ordinary);
    correction + (miss - small) + small * GAIN / (1.0 + (misfit / 0.1).powi(2))
}

/// The correction for a time `ahead` of a reading that is `elapsed` into the event, both in
/// seconds, and the share of the first doubt that is left.
pub(crate) fn carried(correction: f64, elapsed: f64, ahead: f64, step: Duration) -> (f64, f64) {
    let step = step.as_secs_f64();
    let kept = (-(ahead / MEMORY.max(4.0 * step)).powi(2)).exp();
    let trust = kept * (1.0 - (-(elapsed + step) / PATIENCE.max(step)).exp2());
    (correction * if correction > 0.0 { kept } else { trust }, 1.0 - trust)
}
