//! What an autoscaler pays in a closed loop, beside Kubernetes' `hpa` rule and perfect foresight.
//!
//! New replicas take two steps to start, and the scheduler sees only the load that was served.
//!
//! ```text
//! cargo run --release -p loadpred --features backtest,io --example scheduler -- samples/shop.csv
//! ```
#![expect(clippy::print_stdout, reason = "it prints its result")]

use std::env;

use loadpred::{
    Builtin, Policy, Result, Target,
    backtest::{Backtest, Bill, ClosedLoop, History},
    io::ReadOptions,
};

const START_UP_STEPS: usize = 2;
/// A series' mean load fills this many replicas.
const MEAN_REPLICAS: f64 = 20.0;

fn main() -> Result<()> {
    let trace = ReadOptions::default().read(&env::args().skip(1).collect::<Vec<_>>())?;
    let target = Target::peak(trace.grid().step(), START_UP_STEPS + 1, 0.05)?;
    let mut terms = ClosedLoop::new(START_UP_STEPS);
    terms.is_capped = true;

    let mut bills = [Vec::new(), Vec::new(), Vec::new()];
    for series in trace.series() {
        let mean =
            series.readings().map(|reading| reading.load).sum::<f64>() / series.count() as f64;
        let unit = Some((mean / MEAN_REPLICAS).max(1e-9));
        let policy = Policy { unit, min: unit, ..Policy::default() };
        let backtest =
            Backtest::new(&trace, target, History::default(), policy)?.in_closed_loop(terms)?;
        let auto = backtest.replay(&Builtin::default(), series)?;
        let hpa = backtest.replay(&"hpa".parse::<Builtin>()?, series)?;
        for (bills, replay) in
            bills.iter_mut().zip([backtest.foresight(series), Some(auto), Some(hpa)])
        {
            bills.extend(replay.and_then(|replay| backtest.bill(series, &replay)));
        }
    }

    println!("{:10}{:>15}{:>10}{:>10}", "strategy", "replica-hours", "starts", "unserved");
    for (name, bills) in ["foresight", "auto", "hpa"].into_iter().zip(bills) {
        let bill: Bill = bills.into_iter().sum();
        let (hours, starts, unserved) = (bill.replica_hours, bill.starts, 100.0 * bill.unserved());
        println!("{name:10}{hours:15.0}{starts:10.0}{unserved:9.2}%");
    }
    Ok(())
}
