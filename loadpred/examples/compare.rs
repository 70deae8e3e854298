//! Ranks every built-in strategy on a trace.
//!
//! ```text
//! cargo run --release -p loadpred --features io,run --example compare -- samples/shop.csv
//! ```
#![expect(clippy::print_stdout, reason = "it prints its result")]

use loadpred::{
    Policy, Registry, Result, Target,
    backtest::{Backtest, History},
    io::ReadOptions,
    run::{Comparison, Workers},
};

fn main() -> Result<()> {
    let trace = ReadOptions::default().read(&std::env::args().skip(1).collect::<Vec<_>>())?;
    let target = Target::peak(trace.grid().step(), 6, 0.05)?;
    let backtest = Backtest::new(&trace, target, History::default(), Policy::default())?;
    let strategies = Registry::default().select(["all"])?;
    let results = Comparison::new(&trace, backtest, strategies, Workers::parallel())?.run(0)?;
    for standing in &results.ranking.standings {
        let (name, figures) = (&results.names[standing.strategy], standing.figures);
        println!(
            "{name:24} cost {:.3}, violations {:5.1}%",
            figures.cost.value,
            100.0 * figures.violations.value
        );
    }
    Ok(())
}
