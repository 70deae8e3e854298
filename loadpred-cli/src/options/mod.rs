//! The options that several commands share.

mod joining;
mod known;
mod question;
mod source;
mod tuning;

pub(crate) use joining::JoiningOptions;
pub(crate) use known::Known;
pub(crate) use question::{BillOptions, PolicyOptions, Question};
pub(crate) use source::{Source, refusal};
pub(crate) use tuning::Tuning;
