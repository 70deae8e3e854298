//! Strategies by name: the built-in ones, trained models, and your own beside them.
//!
//! A [`Registry`] gives each as an [`AnyStrategy`]. They all build an [`AnyPredictor`], so they mix
//! in one fleet, one comparison and one saved file.

mod any_predictor;
mod any_strategy;
mod builtin;
mod caution;
mod config;
mod model;
mod name;
#[cfg(feature = "config")]
mod overlay;
mod path;
mod predictor;
mod registry;
mod resource;

pub use any_predictor::AnyPredictor;
pub use any_strategy::AnyStrategy;
pub use builtin::Builtin;
pub use config::Config;
pub use model::Model;
pub use name::{Bounding, Method, Rule, StrategyName};
#[cfg(feature = "config")]
pub use overlay::with_toml;
pub use registry::Registry;
pub use resource::Resource;
