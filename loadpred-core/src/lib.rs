//! The traits and values that every loadpred crate is written against.
//!
//! A scheduler feeds in one [`Reading`] per step and asks one question, the [`Target`]: how much
//! must it allocate so that the load's peak over the next steps exceeds it with a given [`Risk`]?
//! A [`Predictor`] answers, and a [`Strategy`] builds the predictor.
//!
//! # Writing a predictor
//!
//! Implement two methods. The other crates then give it a bound, a backtest and a fleet.
//!
//! ```
//! use loadpred_core::{Prediction, Predictor, Reading, Series, Strategy, Target};
//! use std::time::Duration;
//!
//! #[derive(Default)]
//! struct Smoothed(Option<f64>);
//!
//! impl Predictor for Smoothed {
//!     fn observe(&mut self, reading: Reading<'_>) {
//!         self.0 = Some(self.0.map_or(reading.load, |mean| (mean + reading.load) / 2.0));
//!     }
//!
//!     fn prediction(&self) -> Option<Prediction> {
//!         self.0.map(Prediction::point)
//!     }
//! }
//!
//! let minute = Duration::from_secs(60);
//! let history = Series::regular("cpu", minute, vec![10.0, 20.0, f64::NAN, 25.0])?;
//! // A closure is a strategy.
//! let strategy = |_: Target, _: &Series| Ok(Smoothed::default());
//! let predictor = strategy.fit_and_observe(Target::peak(minute, 10, 0.01)?, &history)?;
//! assert_eq!(predictor.prediction(), Some(Prediction::point(20.0)));
//! # Ok::<(), loadpred_core::Error>(())
//! ```
//!
//! # The rest
//!
//! | To | Use |
//! |---|---|
//! | Hold loads over time | [`Series`] and [`Trace`], on a [`Grid`] |
//! | Turn a bound into whole units, within limits and with a slow scale-down | [`Policy`], [`Planner`] |
//! | Match predictions to their outcomes | [`Ledger`] |
//! | Keep statistics of the recent past | [`rolling`] |
//! | Plug into a method | [`Denoiser`], [`Compensator`], [`RangeEstimator`], [`Classifier`] |

mod classifier;
mod correction;
mod daily;
mod denoiser;
mod error;
mod grid;
mod hindsight;
mod influence;
mod last;
mod ledger;
pub mod odds;
mod planner;
mod policy;
mod prediction;
mod predictor;
mod reading;
mod risk;
pub mod rolling;
mod rounded;
pub mod saved;
mod seasonal;
mod selector;
mod series;
mod span;
mod strategy;
mod tail;
mod target;
mod trace;

pub use classifier::{Class, Classifier};
pub use correction::{Compensator, RangeEstimator};
pub use daily::{check_total, daily_means};
pub use denoiser::Denoiser;
pub use error::{Error, Result};
pub use grid::{Grid, time_zone};
pub use hindsight::Hindsight;
pub use influence::{EventName, Influence};
pub use jiff::{Timestamp, tz::TimeZone};
pub use last::Last;
pub use ledger::{Ledger, Outcome};
pub use planner::{Advice, Planner};
pub use policy::{Allocation, Allocator, Cause, Policy};
pub use prediction::{Prediction, Range};
pub use predictor::{Predictor, observe_inside};
pub use reading::{MAX_LOAD, Reading};
pub use risk::{Risk, parse_share};
pub use rounded::Rounded;
pub use saved::Shared;
pub use seasonal::{Seasonal, SeasonalConfig};
pub use selector::{Selector, labels};
pub use series::Series;
pub use span::{Span, parse_duration};
pub use strategy::Strategy;
pub use tail::Tail;
pub use target::{Horizon, Target};
pub use trace::Trace;
