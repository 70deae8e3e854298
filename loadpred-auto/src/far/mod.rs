//! Leads past the near network's, which are answered from the past's blocks.

mod analogues;
mod inputs;
mod ladder;
mod parts;
pub(crate) mod peaks;

#[cfg(feature = "train")]
pub(crate) use inputs::{RECORD, WIDTH, inputs};
pub(crate) use ladder::Ladder;
use loadpred_core::Horizon;
use peaks::Evidence;

use crate::{
    memory::Memory,
    past::HOUR,
    quantiles::Quantiles,
    weights::{far_network, peak_formula},
};

/// The seconds from which a lead holds most of a day, whenever it begins.
pub(crate) const MOST_OF_A_DAY: f64 = 16.0 * HOUR;

pub(crate) fn ask(memory: &Memory, horizon: Horizon) -> Option<Quantiles> {
    match horizon {
        Horizon::Within(lead) if lead as f64 * memory.past.step >= MOST_OF_A_DAY => {
            Evidence::of(memory, lead).map(|evidence| peak_formula().quantiles(&evidence))
        }
        Horizon::Within(lead) => {
            let limit = Evidence::of(memory, lead)?.limit();
            Some(inputs::inputs(memory, horizon).ask(far_network())?.lowest(&limit))
        }
        Horizon::At(_) => inputs::inputs(memory, horizon).ask(far_network()),
    }
}
