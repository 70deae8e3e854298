//! The default load predictor: two small networks whose weights ship in the crate.
//!
//! It needs no training, forecasts from eight readings, and improves with history. It serves any
//! step from a second to a day, any lead up to a quarter of a year, any risk and any unit.
//!
//! ```
//! use loadpred_auto::Weights;
//! use loadpred_core::{Predictor, Series, Strategy, Target};
//! use std::time::Duration;
//!
//! // A job runs every 37 minutes, and is due again.
//! let minute = Duration::from_secs(60);
//! let load = |step: u32| f64::from(100 + step * step % 5 + if step % 37 == 0 { 400 } else { 0 });
//! let history = Series::regular("cpu", minute, (0..37 * 20).map(load).collect())?;
//!
//! let auto = Weights::shipped().fit_and_observe(Target::peak(minute, 3, 0.05)?, &history)?;
//! assert!(auto.prediction().is_some_and(|next| next.upper() > 450.0));
//! # Ok::<(), loadpred_core::Error>(())
//! ```
//!
//! Its range is the network's own. `Calibrated` in `loadpred-correct` makes the stated risk hold on
//! each series, and the `loadpred` crate puts the two together.
//!
//! With the `train` feature, `Recipe` adapts the weights to a fleet of your own, or trains them
//! anew.

mod auto;
mod far;
mod head;
mod inputs;
mod memory;
mod near;
mod past;
mod quantiles;
#[cfg(feature = "train")]
mod recipe;
mod saved;
mod sorted;
mod vector;
mod watch;
mod weights;

pub use auto::Auto;
#[cfg(feature = "train")]
pub use recipe::Recipe;
pub use weights::Weights;
