//! Leads past the near network's, which a second network answers from the past's blocks.

mod analogues;
mod inputs;
mod ladder;

#[cfg(feature = "train")]
pub(crate) use inputs::{RECORD, WIDTH, inputs};
pub(crate) use ladder::Ladder;
use loadpred_core::Horizon;

use crate::{memory::Memory, quantiles::Quantiles, weights::far_network};

/// A bound passes a clear record by at most this share of it, for each unit of its log odds.
const REACH: f64 = 0.12;

/// The far network's answer. Few far outcomes are independent of each other, too few to teach it
/// where the tail ends.
pub(crate) fn ask(memory: &Memory, horizon: Horizon) -> Option<Quantiles> {
    let inputs = inputs::inputs(memory, horizon);
    Some(inputs.ask(far_network())?.within_reach(inputs.load_at(inputs::RECORD), REACH))
}
