//! Tests of the public API, as one program so that it is linked once.

mod builder;
mod columns;
mod events;
mod files;
mod json;
mod large;
mod layouts;
mod limits;
mod numbers;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "prometheus")]
mod prometheus;
mod reading;
#[cfg(feature = "prometheus")]
mod real_prometheus;
#[cfg(feature = "prometheus")]
mod requests;
mod sites;
mod times;
mod warnings;
