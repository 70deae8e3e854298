//! Measures bounds on sums against a forecaster that follows the true sum, and fails on a miss.
//!
//! ```text
//! cargo run --release -p loadpred --features io --example sum_accuracy -- samples/shop.csv
//! ```
//!
//! `--leads=1,12,1d` chooses the leads.
#![expect(clippy::print_stdout, reason = "it prints its result")]

mod scores;
mod sets;
mod speed;
mod walk;

use std::{env, path::Path, process::ExitCode};

use loadpred::{Result, Span, io::ReadOptions};
use scores::{RISKS, Score};
use sets::Kind;

const MOST_COST: f64 = 1.10;
const MOST_VIOLATIONS: f64 = 1.3;
const MOST_MICROSECONDS: f64 = 3.0;

fn verdict(is_met: bool) -> &'static str {
    if is_met { "" } else { "  MISSED" }
}

/// Prints one kind of set at one lead and risk over all files, and says whether it meets the goals.
fn report(label: &str, files: &[(&str, Score)]) -> bool {
    let mean = |of: fn(&Score) -> f64| {
        files.iter().map(|(_, score)| of(score)).sum::<f64>() / files.len() as f64
    };
    let worst = |of: fn(&Score) -> f64| {
        let file = files.iter().max_by(|a, b| of(&a.1).total_cmp(&of(&b.1)));
        file.map_or_else(String::new, |(name, score)| format!("{:5.2} {name}", of(score)))
    };
    let (cost, violations) = (mean(|score| score.cost.ln()).exp(), mean(|score| score.violations));
    // Sets that change at every moment have no forecaster to compare with, so their cost is NaN.
    let is_met = (cost.is_nan() || cost <= MOST_COST) && violations <= MOST_VIOLATIONS;
    println!(
        "{label}{cost:7.2}{:8.2}{violations:12.2}{:14.2}{:10.2}  {:26}{:26}{}",
        mean(|score| score.summed_cost.ln()).exp(),
        mean(|score| score.uncalibrated_violations),
        mean(|score| score.true_sums_violations),
        worst(|score| score.cost),
        worst(|score| score.violations),
        verdict(is_met)
    );
    is_met
}

fn main() -> Result<ExitCode> {
    let (options, paths): (Vec<_>, Vec<_>) =
        env::args().skip(1).partition(|it| it.starts_with("--"));
    let leads = options.iter().find_map(|it| it.strip_prefix("--leads=")).unwrap_or("12,1d");
    let mut traces = Vec::new();
    for path in &paths {
        let name = Path::new(path).file_stem().and_then(|name| name.to_str()).unwrap_or(path);
        traces.push((name, ReadOptions::default().read(&[path])?));
    }

    let mut is_met = true;
    println!(
        "lead sets           risk   cost  summed  violations  uncalibrated  true sum  \
         worst cost                worst violations"
    );
    for lead in leads.split(',') {
        let mut files = Vec::new();
        for (name, trace) in &traces {
            let target = loadpred::Target::peak(trace.grid().step(), lead.parse::<Span>()?, 0.01)?;
            files.push((*name, scores::of(trace, target, &walk::cases(trace, target)?)?));
        }
        for kind in Kind::ALL {
            for (at, risk) in RISKS.into_iter().enumerate() {
                let of_kind =
                    files.iter().filter_map(|(name, all)| Some((*name, all.get(&kind)?[at])));
                let label = format!("{lead:5}{:15}{:3}%", kind.to_string(), 100.0 * risk);
                is_met &= report(&label, &of_kind.collect::<Vec<_>>());
            }
        }
    }

    for lead in [12, 288] {
        for members in [1, 10, 1000] {
            let (microseconds, allocations) = speed::of_a_candidate(lead, members)?;
            let is_quick = microseconds <= MOST_MICROSECONDS && allocations == 0;
            println!(
                "A candidate beside {members} workloads at a lead of {lead}: \
                 {microseconds:.2} µs, {allocations} allocations{}",
                verdict(is_quick)
            );
            is_met &= is_quick;
        }
    }
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
