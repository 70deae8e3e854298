//! Leads past the near network's, which a second network answers from the past's blocks.

mod analogues;
mod inputs;
mod ladder;

#[cfg(feature = "train")]
pub(crate) use inputs::RECORD;
pub(crate) use inputs::{WIDTH, inputs};
pub(crate) use ladder::Ladder;
