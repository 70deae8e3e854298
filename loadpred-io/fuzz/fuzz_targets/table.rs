//! Any table, under any mix of options, is read or refused without a panic.

#![no_main]

use std::{io::Read, time::Duration};

use libfuzzer_sys::fuzz_target;
use loadpred_core::{Timestamp, time_zone};
use loadpred_io::{Aggregate, ReadOptions, TimeUnit};

fuzz_target!(|input: &[u8]| {
    // The last byte picks the options, so that a real file is a good seed.
    let Some((flags, table)) = input.split_last() else { return };
    let flag = |bit: u8| (flags ^ b'\n') >> bit & 1 == 1;
    let options = ReadOptions {
        zone: time_zone(if flag(0) { "Europe/Berlin" } else { "UTC" }).expect("a known zone"),
        start: flag(1).then_some(Timestamp::UNIX_EPOCH),
        step: flag(2).then_some(Duration::from_secs(300)),
        aggregate: flag(3).then_some(Aggregate::Mean),
        time_unit: flag(4).then_some(if flag(0) { TimeUnit::Excel } else { TimeUnit::Second }),
        header: flag(5).then_some(flag(0)),
        time_column: flag(6).then(|| "2".parse().expect("a position")),
        key_columns: flag(7).then(|| "1".parse().expect("a position")).into_iter().collect(),
        ..ReadOptions::default()
    };
    // Some tables start below the rows that show the layout.
    let lead = if table.starts_with(b"2026") {
        "2026-03-13T23:35:00Z,a,1\n".repeat(2000)
    } else {
        String::new()
    };
    let _ = options.read_from("table", lead.as_bytes().chain(table));
});
