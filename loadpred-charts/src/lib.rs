//! The charts and the style that loadpred's reports and its service share.
//!
//! A [`document`] has no script and makes no request, and comes in light and dark.
//!
//! ```
//! use loadpred_charts::{Timeline, document};
//! use loadpred_core::Series;
//! use std::time::Duration;
//!
//! let series = Series::regular("<web>", Duration::from_mins(1), vec![3.0, 5.0, 4.0])?;
//! let chart = Timeline::new(&series, [0, 3], []);
//! let page = document("Load", &chart.draw(&Default::default(), &chart.load()));
//! assert!(page.0.contains("aria-label=\"&lt;web&gt;\""));
//! # Ok::<(), loadpred_core::Error>(())
//! ```

mod chart;
mod document;
mod timeline;

pub use chart::Chart;
pub use document::document;
pub use timeline::Timeline;
