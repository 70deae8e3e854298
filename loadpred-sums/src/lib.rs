//! Answers "does this workload fit on that machine?"
//!
//! Bounds don't add, because peaks seldom coincide. A [`Footprint`] does add. It holds a workload's
//! forecast beside its recent course, so a sum of footprints knows that replicas peak together, and
//! that a day service and a night job don't.
//!
//! ```
//! use loadpred_core::{Risk, Series, Strategy, SeasonalConfig, Target};
//! use loadpred_sums::Summable;
//! use std::time::{Duration, SystemTime};
//!
//! let (hour, now) = (Duration::from_secs(3600), SystemTime::now());
//! let target = Target::peak(hour, 24, 0.01)?;
//! let footprint = |busy: std::ops::Range<u32>| {
//!     let loads = (0..2400).map(|n| if busy.contains(&(n % 24)) { 8.0 } else { 1.0 });
//!     let history = Series::regular("cores", hour, loads.collect())?;
//!     let recorded = Summable(SeasonalConfig::default()).fit_and_observe(target, &history)?;
//!     recorded.footprint(now, 0, 8.0)
//! };
//! let (service, job) = (footprint(9..18)?, footprint(1..4)?);
//!
//! let risk = Risk::new(0.01)?;
//! assert!(service.peak_with(&job)?.bound(risk) < 12.0);
//! assert_eq!(service.peak_with(&service)?.bound(risk), 16.0);
//! # Ok::<(), loadpred_core::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Get footprints from any predictor | [`Summable`], which builds a [`Recorded`] |
//! | Keep a machine's sum, and try a candidate | [`Footprint`] |
//! | Read a bound, or the chance of an overload | [`Peak`] |
//! | Make the risk hold on the sums that a fleet runs | [`Calibration`] |

mod calibration;
mod footprint;
mod layout;
mod odds;
mod peak;
mod recorded;
mod tape;

pub use calibration::Calibration;
pub use footprint::Footprint;
pub use peak::Peak;
pub use recorded::{Recorded, Summable};
