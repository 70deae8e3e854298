//! A calendar of launches, holidays and incidents, for any load predictor.
//!
//! [`Scheduled`] shows a predictor the load with each event's effect taken out, and puts the effect
//! back into its answers. So capacity is there before an event starts, and the predictor's seasons
//! keep no trace of it.
//!
//! ```
//! use loadpred_core::{Last, Predictor, Series, Strategy, Target, Timestamp};
//! use loadpred_events::{Calendar, Event, Schedule};
//! use std::time::Duration;
//!
//! let hour = Duration::from_hours(1);
//! let tomorrow = Timestamp::UNIX_EPOCH + 24 * hour;
//! let launch = Event::new("launch", tomorrow..tomorrow + 4 * hour).factor(3.0);
//! let strategy = Schedule::new(|_: Target, _: &Series| Ok(Last::default()), Calendar::new([launch])?);
//!
//! let today = Series::regular("web", hour, vec![100.0; 24])?;
//! let predictor = strategy.fit_and_observe(Target::peak(hour, 1, 0.01)?, &today)?;
//! assert_eq!(predictor.prediction().map(|next| next.point.round()), Some(300.0));
//! # Ok::<(), loadpred_core::Error>(())
//! ```

mod agenda;
mod calendar;
mod effect;
mod event;
mod outlook;
mod running;
mod scheduled;
mod usual;

pub use agenda::Agenda;
pub use calendar::Calendar;
pub use effect::Effects;
pub use event::Event;
pub use outlook::Outlook;
pub use scheduled::{Schedule, Scheduled};
