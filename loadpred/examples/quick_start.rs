//! Compares a start through `backfill` with one that observes every reading of the same history.
//!
//! ```text
//! cargo run --release --features io --example quick_start -- FILE...
//! ```
//!
//! For each file and question it prints the next day's pinball loss after a backfill, as a share of
//! that after a full replay. Each series counts in units of its own mean step.
#![expect(clippy::print_stdout, reason = "it prints its result")]

use std::{env, error::Error, time::SystemTime};

use loadpred::{Series, Settings, Span, io::ReadOptions, parts::parse_duration};

const SERIES: usize = 8;
/// Each of a series' last days is started from in turn: four, or as many as have this many steps.
const SCORED_STEPS: usize = 1152;
const QUESTIONS: [(usize, f64); 3] = [(1, 0.05), (12, 0.01), (36, 0.05)];

/// The losses after a backfill and after a full replay.
fn losses(series: &Series, lead: usize, risk: f64) -> Result<[f64; 2], Box<dyn Error>> {
    let (grid, settings) = (series.grid(), Settings::on(series.grid()).lead(lead).risk(risk));
    let day = Span::Time(parse_duration("1d")?).steps(grid.step());
    let outcomes = series.outcomes(settings.target()?.horizon());
    let first_start = series.indices().end - (SCORED_STEPS.max(4 * day) + lead) as i64;
    let (mut replayed, mut backfilled, mut sums) = (settings.build()?, None, [0.0; 2]);
    let mut next_start = first_start;
    for reading in series.readings() {
        if reading.index >= next_start {
            backfilled.insert(settings.build()?).backfill_series(&series.before(reading.index))?;
            next_start += day as i64;
        }
        let time = SystemTime::try_from(grid.time(reading.index))?;
        replayed.observe(time, reading.load)?;
        let Some(backfilled) = &mut backfilled else { continue };
        backfilled.observe(time, reading.load)?;
        let outcome = outcomes[(reading.index - series.indices().start) as usize];
        for (sum, forecaster) in sums.iter_mut().zip([&*backfilled, &replayed]) {
            let short = outcome - forecaster.last_decision().map_or(f64::NAN, |it| it.allocation);
            *sum += ((1.0 - risk) * short).max(-risk * short).max(0.0) / series.mean_step();
        }
    }
    Ok(sums)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("file,lead,risk,cost");
    for path in env::args().skip(1) {
        let trace = ReadOptions::default().read(&[&path])?;
        for (lead, risk) in QUESTIONS {
            let (mut quick, mut full) = (0.0, 0.0);
            for series in trace.series().iter().filter(|it| it.mean_step() > 0.0).take(SERIES) {
                let [backfilled, replayed] = losses(series, lead, risk)?;
                (quick, full) = (quick + backfilled, full + replayed);
            }
            println!("{path},{lead},{risk},{:.4}", quick / full);
        }
    }
    Ok(())
}
