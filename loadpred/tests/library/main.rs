//! The library's tests. They are one program, since each program compiles the generic code again.

mod awkward_series;
mod clock;
mod conformance;
mod events;
mod formats;
mod incidents;
mod live;
mod own_strategies;
mod saving;
mod soak;
mod starting;
mod ticks;
