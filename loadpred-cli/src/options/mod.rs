//! The options that several commands share.

mod joining;
mod question;
mod source;
mod tuning;

pub(crate) use joining::Joining;
pub(crate) use question::{PolicyOptions, Question};
pub(crate) use source::Source;
pub(crate) use tuning::Tuning;
