//! Cloud generators, and a load predictor that is a Markov chain over clouds.
//!
//! A [`Cloud`] is a fuzzy value, such as "about 40". [`CloudMarkovConfig`] finds the clouds of a
//! history and counts how one follows another. A prediction then takes a few multiplications, and
//! the model prints as something that a person can read.
//!
//! ```
//! use loadpred_cloudmodel::{Basis, CloudMarkovConfig};
//! use loadpred_core::{Predictor, Series, Strategy, Target};
//! use std::time::Duration;
//!
//! let minute = Duration::from_secs(60);
//! let history = Series::regular("cpu", minute, [10.0, 80.0, 40.0].repeat(50))?;
//! let config = CloudMarkovConfig { basis: Basis::Levels, ..Default::default() };
//! let model = config.fit_and_observe(Target::peak(minute, 1, 0.05)?, &history)?;
//!
//! assert!(model.prediction().is_some_and(|next| (next.point - 10.0).abs() < 0.1));
//! assert!(model.to_string().contains("80 → 40: 100%"));
//! # Ok::<(), loadpred_core::Error>(())
//! ```

mod cloud;
mod config;
mod display;
mod metric;
mod mixture;
mod model;
mod peaks;
mod states;
mod transitions;

pub use cloud::{Cloud, CloudDrop, Side};
pub use config::{Ahead, Basis, Centre, CloudMarkovConfig, Estimator};
pub use model::CloudMarkov;
pub use states::MAX_METRICS;
