//! The time of one candidate.

use std::{
    hint::black_box,
    time::{Duration, Instant, SystemTime},
};

use loadpred::{Builtin, Footprint, Result, Risk, Settings, Summable, sums::Calibration};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

/// More than the nearest cache holds, as in a scheduler.
const CANDIDATES: usize = 50;

/// The microseconds of a candidate's calibrated bound in the quickest of many short rounds, and
/// the allocations of all rounds.
pub(crate) fn of_a_candidate(lead: usize, members: usize) -> Result<(f64, u64)> {
    let (step, mut rng) = (Duration::from_mins(5), SmallRng::seed_from_u64(0));
    let (settings, time) = (Settings::new(step).lead(lead), |n| SystemTime::UNIX_EPOCH + step * n);
    let mut candidates = Vec::new();
    for _ in 0..CANDIDATES {
        let mut forecaster = settings.build_with(&Summable("last".parse::<Builtin>()?))?;
        forecaster.backfill((0..=1200).map(|n| (time(n), rng.random::<f64>())))?;
        candidates.push(forecaster.footprint(time(1200), 1.0)?);
    }
    let mut machine = Footprint::empty(settings.target()?, time(1200))?;
    candidates.iter().cycle().take(members).try_for_each(|member| machine.add(member))?;

    let (calibration, risk, mut least) = (Calibration::default(), Risk::default(), Duration::MAX);
    let allocations = allocation_counter::measure(|| {
        for _ in 0..1000 {
            let start = Instant::now();
            for candidate in &candidates {
                let peak = black_box(&machine).peak_with(candidate).ok();
                black_box(peak.map(|peak| calibration.apply(peak).bound(black_box(risk))));
            }
            least = least.min(start.elapsed());
        }
    });
    Ok((1e6 * least.as_secs_f64() / CANDIDATES as f64, allocations.count_total))
}
