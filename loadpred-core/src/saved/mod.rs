//! What a type needs in order to be saved so that later releases can open it.
//!
//! A value is stored in postcard, which has no field names. A part that will change is stored
//! [`tagged`], and weights are held in [`Shared`]. The files themselves are the work of `Persist`
//! in the `loadpred` crate.

mod context;
mod shared;
pub mod tagged;

pub use context::{Context, SharedBytes, is_format_1, refusal};
pub use shared::Shared;
