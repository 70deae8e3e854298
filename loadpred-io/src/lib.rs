//! Reads load traces from tables, saved JSON replies, Parquet and Prometheus.
//!
//! A file that explains itself needs no options. Its separator, header, dates, decimal mark, units
//! and step are worked out from its content:
//!
//! ```
//! use loadpred_io::ReadOptions;
//!
//! let file = "\
//! Load in March
//! Time;web;db
//! 13.03.2026 23:40;12,5;1.203,5
//! 13.03.2026 23:45;n/a;1.187,25
//! 13.03.2026 23:50;13;998
//! ";
//! let trace = ReadOptions::default().read_from("load.csv", file.as_bytes())?;
//! assert_eq!(trace.grid().step().as_secs(), 300);
//! assert_eq!(trace.series()[0].get(1), None);
//! assert_eq!(trace.series()[1].loads(), [1203.5, 1187.25, 998.0]);
//! # Ok::<(), loadpred_core::Error>(())
//! ```
//!
//! One that could mean two things is refused, with the line and the option that settles it:
//!
//! ```
//! use loadpred_io::{DateOrder, ReadOptions};
//!
//! let file = "time,web\n03/04/2026 10:00,22\n03/04/2026 10:05,18\n".as_bytes();
//! assert_eq!(
//!     ReadOptions::default().read_from("cpu.csv", file).unwrap_err().to_string(),
//!     "cpu.csv, line 2: \"03/04/2026 10:00\" may be 3 April 2026 or 4 March 2026; \
//!      pass `date_order` dmy or mdy"
//! );
//! let options = ReadOptions { date_order: Some(DateOrder::Dmy), ..ReadOptions::default() };
//! assert!(options.read_from("cpu.csv", file).is_ok());
//! ```
//!
//! [`ReadOptions::examine`] also gives each table's [`Layout`] and any [`Warning`].
//! Readings that are in memory already go through a [`TraceBuilder`]. Every source is held to the
//! same [`limits`].
//!
//! # Features
//!
//! - `icalendar` lets [`ReadOptions::read_events`] read iCalendar as well as tables.
//! - `parquet` lets [`ReadOptions`] read Parquet files.
//! - `prometheus` adds `Prometheus`, which queries a server over HTTP or HTTPS.
//!
//! The last two need a C compiler, for Zstandard and for TLS.

mod batch;
mod builder;
mod choice;
mod events;
mod gaps;
mod json;
pub mod limits;
mod millis;
mod names;
mod number;
mod options;
mod origin;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "prometheus")]
mod prometheus;
mod runs;
mod sites;
mod source;
mod table;
mod time;
mod warning;

pub use builder::{Findings, TraceBuilder};
pub use choice::{Aggregate, DateOrder, DecimalMark, Encoding, Separator, TimeUnit};
pub use number::parse_amount;
pub use options::{Column, ReadOptions};
#[cfg(feature = "prometheus")]
pub use prometheus::{Header, Prometheus, Token};
pub use table::Layout;
pub use time::parse_time;
pub use warning::{Warning, is_counter, is_sparse};

/// Each series' readings as a source gave them, by the series' name.
pub type Readings = std::collections::BTreeMap<String, Vec<(loadpred_core::Timestamp, f64)>>;

use batch::{Batch, Frame};
use gaps::Gaps;
use millis::{DAY, Extent, Millis};
use origin::{Line, Origin, quoted};
use runs::Runs;
