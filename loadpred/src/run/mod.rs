//! Forecasts, comparisons and training over all the series of a trace.
//!
//! The command line and the Python package do their work through this module. A series that can't
//! be fitted is a [`Failure`], and the others carry on.
//!
//! ```
//! use loadpred::run::{Comparison, Workers};
//! use loadpred::{Policy, Registry, Series, Target, Trace, backtest::{Backtest, History}};
//! use std::time::Duration;
//!
//! let hour = Duration::from_secs(3600);
//! let daily = (0..2000).map(|step| f64::from(100 + 9 * (step % 24) + step * step % 7));
//! let trace = Trace::new(vec![Series::regular("cpu", hour, daily.collect())?])?;
//! let target = Target::peak(hour, 3, 0.05)?;
//! let backtest = Backtest::new(&trace, target, History::default(), Policy::default())?;
//!
//! let strategies = Registry::default().select(["rules", "auto"])?;
//! let results = Comparison::new(&trace, backtest, strategies, Workers::default())?.run(0)?;
//! assert_eq!(results.names[results.ranking.standings[0].strategy], "auto");
//! # Ok::<(), loadpred::Error>(())
//! ```

mod accounts;
mod comparison;
mod following;
mod forecasting;
mod joining;
mod logbook;
mod prepared;
mod present;
mod results;
mod services;
#[cfg(feature = "config")]
mod settings_file;
mod sizing;
mod state;
mod terms;
mod training;
mod tuning;
mod warning;
mod workers;

pub use accounts::Account;
pub use comparison::{Comparison, Contender, ForecastTable};
pub use following::Following;
pub use forecasting::{Forecasting, Outlook};
pub use joining::Joining;
pub use logbook::{Logbook, Totals};
pub use present::Present;
pub use results::{Results, SeriesScores};
pub use services::Services;
#[cfg(feature = "config")]
pub use settings_file::{Load, Server, SettingsFile};
pub use sizing::{Request, RightSizing, Size, Trial};
pub use state::{OnDamage, Setup, StateFile};
pub use terms::Terms;
pub use training::{Trained, Training};
pub use tuning::Tuned;
pub use warning::{Failure, Warning};
pub use workers::{Observer, Progress, Workers};
