//! The options that several commands share.

mod joining;
mod question;
mod source;
mod tuning;

pub(crate) use joining::JoiningOptions;
pub(crate) use question::{PolicyOptions, Question};
pub(crate) use source::{Source, refusal};
pub(crate) use tuning::Tuning;
