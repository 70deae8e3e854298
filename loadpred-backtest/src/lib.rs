//! Walk-forward replay, scores and rankings of load predictors, and conformance checks.
//!
//! A [`Backtest`] fits a strategy on the first part of a series, and then shows it one reading at a
//! time. [`Scores`] compares each row with the raw load that followed.
//!
//! ```
//! use loadpred_backtest::{Backtest, History};
//! use loadpred_core::{Policy, SeasonalConfig, Series, Target, Trace};
//! use std::time::Duration;
//!
//! let hour = Duration::from_hours(1);
//! let daily = (0..240).map(|step| f64::from(step % 24)).collect();
//! let trace = Trace::new(vec![Series::regular("cpu", hour, daily)?])?;
//!
//! let target = Target::peak(hour, 1, 0.05)?;
//! let backtest = Backtest::new(&trace, target, History::default(), Policy::default())?;
//! let series = &trace.series()[0];
//! let replay = backtest.replay(&SeasonalConfig::default(), series)?;
//! let scores = backtest.score(series, &[&replay]);
//! assert_eq!((scores[0].steps, scores[0].mae), (71, 0.0));
//! # Ok::<(), loadpred_core::Error>(())
//! ```
//!
//! [`Ranking`] combines the scores of many series, and [`Sweep`] compares slack at equal
//! violations. Each series is independent, so the caller decides how to spread them over threads.
//! With a [`ClosedLoop`], replicas take time to start, and each replay has a [`Bill`].
//! [`conformance`] checks an implementation of any of the five traits.

mod closed_loop;
pub mod conformance;
mod history;
mod ranking;
mod replay;
mod scores;
mod sweep;

pub use closed_loop::{Bill, ClosedLoop};
pub use history::History;
pub use ranking::{Estimate, Figures, Ranking, Standing};
pub use replay::{Backtest, Forecast, Replay, Row};
pub use scores::Scores;
pub use sweep::{Sweep, Tradeoff};
