//! Tells a scheduler how much load is coming, and how much to allocate for it.
//!
//! Give a [`Forecaster`] one reading of a load at each step, and it decides how much to allocate.
//! It needs no training and no tuning.
//!
//! ```
//! use loadpred::Forecaster;
//! use std::time::{Duration, SystemTime};
//!
//! let mut cpu = Forecaster::builder(Duration::from_secs(60))
//!     .lead(Duration::from_secs(600))
//!     .risk(0.01)
//!     .unit(500.0) // what one replica can serve
//!     .build()?;
//!
//! let now = SystemTime::now();
//! cpu.observe(now, 4120.0)?;
//! if let Some(decision) = cpu.decision(now) {
//!     println!("{decision}"); // the bound, and what decided the allocation
//!     assert!(decision.units >= 9);
//! }
//! # Ok::<(), loadpred::Error>(())
//! ```
//!
//! The load must be the total over all replicas. A load per replica falls when replicas are added,
//! so a forecaster that was given it would learn its own actions.
//!
//! # The terms
//!
//! In the example, readings are one *step* of a minute apart. The forecaster looks ten minutes
//! ahead, which is its *lead*, and finds a *bound* that the highest load of those minutes exceeds
//! with a chance of 1%, which is its *risk*. It rounds the bound up to whole replicas, and that is
//! the *allocation*. The manual's page `docs/concepts.md` has a picture.
//!
//! # Where to start
//!
//! **To embed it in an autoscaler**, keep a [`Fleet`], which has a forecaster for each service, and
//! call [`Fleet::tick`] at each step. [`Forecaster::backfill`] starts a forecaster from a history,
//! and [`Persist`] saves a fleet across restarts. A [`Calendar`] tells it of launches and holidays.
//!
//! **To right-size a request**, ask [`Forecaster::peak`] for the peak within a week.
//! [`Forecaster::path`] gives the load at each coming step.
//!
//! **To place workloads on machines**, build forecasters with a [`Summable`] strategy. Each then
//! gives a [`Footprint`], and the sum of footprints says whether a set of workloads fits.
//!
//! **To write a predictor**, implement the two methods of [`Predictor`], and wrap its [`Strategy`]
//! in [`Calibrate`] to give it a bound. [`parts`] has building blocks, such as sliding quantiles.
//!
//! **To compare strategies or see the saving**, enable the feature `run`, and give a trace to
//! `run::Comparison`. A [`Registry`] finds strategies by name, both the [`Builtin`] ones and your own.
//!
//! # Features
//!
//! Every strategy is there by default, and needs no C compiler.
//!
//! | Feature | Adds |
//! |---|---|
//! | `backtest` | The module `backtest`: replay, rankings and the conformance checks |
//! | `io`, `parquet`, `prometheus` | The module `io`: traces from files or a server. The last two need a C compiler, for zstd and TLS. |
//! | `icalendar` | Events from iCalendar files, in `io` |
//! | `run` | The module `run`: forecasts, comparisons and training over many series, on a pool of threads if you ask |
//! | `sites` | The module `cluster`: each data-centre site's demand, power and tier |
//! | `config` | Settings from TOML: `strategies::with_toml`, and with `run` the file of each series' settings |
//! | `merge-weights` | The correction's merge weights, by least squares or a linear programme |
//! | `lapack` | Those least squares through the system's LAPACK, which it links |
//! | `periods` | `periods`, which finds the lengths after which a history repeats itself |
//! | `train` | `auto::Recipe`, which adapts `auto` to a fleet |
//! | `cuda` | Training on an NVIDIA GPU: see [`nn::Device`]. It needs the CUDA toolkit. |
//! | `candle` | The GPU's code path on Candle's CPU device, for tests |

mod fleet;
mod forecaster;
#[cfg(feature = "periods")]
mod periods;
#[cfg(feature = "run")]
pub mod run;
pub mod saved;
#[cfg(feature = "sites")]
mod site_plans;
pub mod strategies;

pub use fleet::Fleet;
pub use forecaster::{Decision, Forecaster, SameStep, Sample, Settings, Taken, Violations};
#[cfg(feature = "backtest")]
pub use loadpred_backtest as backtest;
#[cfg(feature = "sites")]
pub use loadpred_cluster as cluster;
pub use loadpred_core::{
    Cause, Error, Grid, Horizon, Policy, Prediction, Predictor, Reading, Result, Risk, Selector,
    Series, Span, Strategy, Target, TimeZone, Timestamp, Trace, time_zone,
};
// What the manual has for writing a predictor or one of its parts. They are listed under `parts`.
#[doc(hidden)]
pub use loadpred_core::{
    Class, Classifier, Compensator, Denoiser, Hindsight, Outcome, Range, RangeEstimator,
    SeasonalConfig, Shared,
};
pub use loadpred_correct::{Calibrate, Calibrated};
pub use loadpred_events::{self as events, Calendar, Event};
#[cfg(feature = "io")]
pub use loadpred_io as io;
pub use loadpred_sums::{Footprint, Summable};
#[cfg(feature = "periods")]
pub use periods::{Period, periods};
pub use saved::{FORMAT_VERSION, Persist};
#[cfg(feature = "sites")]
pub use site_plans::SitePlanner;
pub use strategies::{AnyPredictor, AnyStrategy, Builtin, Config, Model, Registry, StrategyName};
pub use {
    loadpred_auto as auto, loadpred_cloudmodel as cloudmodel, loadpred_core as parts,
    loadpred_correct as correct, loadpred_nn as nn, loadpred_sums as sums,
    loadpred_wavelet as wavelet,
};

/// The manual's code is tested with this crate's.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/comparing.md")]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/events.md")]
#[doc = include_str!("../../docs/packing.md")]
#[doc = include_str!("../../docs/predictors.md")]
struct Manual;
