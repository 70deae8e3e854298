//! A scheduler that packs VMs onto machines by CPU and memory, and migrates one when its machine is
//! about to overload. It runs with footprints, and beside that with other ways to size a machine.
//!
//! ```text
//! cargo run --release -p loadpred --features io --example packing -- cpu.csv 32000 memory.csv 32e6
//! ```
//!
//! Each file is followed by one machine's capacity in that file's unit. A VM is a series of the
//! first file, with the series at the same place in the second, which repeats if it has fewer.
#![expect(clippy::print_stdout, reason = "it prints its result")]

mod cluster;
mod sizing;
mod vms;

use std::env;

use cluster::{Bill, Cluster};
use loadpred::{Error, Result, Risk, io::ReadOptions};
use sizing::{ByFootprints, ByRequests, BySummedBounds, Clairvoyant, NSigma};
use vms::{LEAD, Moment, Vms};

/// The bills count from this share of the traces on. The schedulers start halfway there.
const BILLED_FROM: f64 = 0.4;
/// The schedulers are compared at these numbers of overloads a day, on all machines together.
const OVERLOADS: [f64; 3] = [0.5, 1.5, 5.0];

type RunRound = Box<dyn FnMut(&Moment<'_>) -> Result<Bill>>;

/// A scheduler at one setting.
struct Contender {
    name: &'static str,
    setting: String,
    run_round: RunRound,
    bill: Bill,
}

fn contender(
    name: &'static str,
    setting: String,
    sizing: impl sizing::Sizing + 'static,
) -> Contender {
    let mut cluster = Cluster::new(sizing);
    let run_round = Box::new(move |moment: &Moment<'_>| cluster.run_round(moment));
    Contender { name, setting, run_round, bill: Bill::default() }
}

fn contenders() -> Result<Vec<Contender>> {
    let overcommits = (0..32).map(|n| (100.0 * 1.05_f64.powi(n)).round() / 100.0);
    // Even steps in the log odds, from 0.03% to 99%.
    let risks = (-16..=9).map(|n| (1e4 / (1.0 + (-0.5 * f64::from(n)).exp())).round() / 1e4);
    let risks = risks.map(Risk::new).collect::<Result<Vec<_>>>()?;

    let mut all = Vec::new();
    for overcommit in overcommits {
        all.push(contender("requests", format!("÷ {overcommit}"), ByRequests { overcommit }));
    }
    for &risk in &risks {
        all.push(contender("summed bounds", format!("risk {risk}"), BySummedBounds(risk)));
    }
    for window in [24, 120, 576, 2016] {
        for sigmas in [1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0, 6.0, 7.0, 8.5, 10.0, 12.0, 15.0] {
            let setting = format!("{sigmas} sigmas of {window} steps");
            all.push(contender("n-sigma", setting, NSigma { window, sigmas }));
        }
    }
    for &risk in risks.iter().filter(|risk| risk.get() < 0.5) {
        all.push(contender("footprints", format!("risk {risk}"), ByFootprints::new(risk)));
    }
    all.push(contender("clairvoyant", String::new(), Clairvoyant));
    Ok(all)
}

/// For each number of overloads, prints each scheduler's thriftiest setting that stays within it.
fn report(contenders: &[Contender], days: f64) {
    println!("a day  scheduler      machine-hours  overloads  migrations  setting");
    for most in OVERLOADS {
        for settings in contenders.chunk_by(|a, b| a.name == b.name) {
            let within = settings.iter().filter(|one| one.bill.overloads as f64 <= most * days);
            print!("{most:5.1}  {:15}", settings[0].name);
            match within.min_by(|a, b| a.bill.hours.total_cmp(&b.bill.hours)) {
                Some(Contender {
                    bill: Bill { hours, overloads, migrations }, setting, ..
                }) => {
                    println!("{hours:13.0}{overloads:11}{migrations:12}  {setting}");
                }
                None => println!("{:>13}", "never"),
            }
        }
    }
}

fn main() -> Result<()> {
    let usage = || Error::input("the arguments", "give CPU_FILE CAPACITY MEMORY_FILE CAPACITY");
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [cpu, cpu_capacity, memory, memory_capacity] = &arguments[..] else { return Err(usage()) };
    let resource = |path: &String, capacity: &str| {
        let capacity =
            capacity.parse().ok().filter(|&capacity| capacity > 0.0).ok_or_else(usage)?;
        Ok::<_, Error>((ReadOptions::default().read(&[path])?, capacity))
    };
    let mut vms = Vms::new(&[resource(cpu, cpu_capacity)?, resource(memory, memory_capacity)?])?;

    let billed_from = (BILLED_FROM * vms.steps() as f64) as usize;
    let (mut contenders, mut days) = (contenders()?, 0.0);
    for step in (billed_from / 2..vms.steps().saturating_sub(LEAD)).step_by(LEAD) {
        let (moment, is_billed) = (vms.at(step)?, step >= billed_from);
        days += if is_billed { moment.hours / 24.0 } else { 0.0 };
        for contender in &mut contenders {
            let bill = (contender.run_round)(&moment)?;
            if is_billed {
                contender.bill += bill;
            }
        }
    }
    report(&contenders, days);
    Ok(())
}
