//! Walks through a trace as a scheduler would, and notes each bound beside its outcome.

use std::{
    collections::VecDeque,
    time::{Duration, SystemTime},
};

use loadpred::{
    Builtin, Footprint, Result, Risk, Settings, Span, Summable, Target, Trace,
    sums::{Calibration, Peak},
};
use rand::{SeedableRng, rngs::SmallRng};

use crate::{
    scores::RISKS,
    sets::{Kind, Set},
};

/// Calibration starts after this share of the trace, and scoring after the next.
const FIRST_SHARE: f64 = 0.2;
const SCORED_FROM: f64 = 0.7;

/// One set at one moment. There is a bound for each of the [`RISKS`].
pub(crate) struct Case {
    pub(crate) kind: Kind,
    pub(crate) set: Set,
    pub(crate) index: i64,
    pub(crate) outcome: f64,
    pub(crate) calibrated: [f64; 2],
    pub(crate) uncalibrated: [f64; 2],
    pub(crate) summed: [f64; 2],
}

/// The machines of one kind, which share a calibration.
#[derive(Default)]
struct Machines {
    sets: Vec<Set>,
    chosen_at: Option<i64>,
    calibration: Calibration,
    /// Outcomes that the calibration may not know before their step.
    waiting: VecDeque<(i64, Peak, f64)>,
}

/// NaN if a member has no reading.
pub(crate) fn summed_load(trace: &Trace, set: &[usize], index: i64) -> f64 {
    set.iter().map(|&n| trace.series()[n].get(index).unwrap_or(f64::NAN)).sum()
}

fn outcome(trace: &Trace, set: &[usize], index: i64, lead: i64) -> Option<f64> {
    let mut loads = (index..=index + lead).map(|index| summed_load(trace, set, index));
    loads.next().filter(|now| !now.is_nan())?;
    loads.try_fold(f64::MIN, |peak, load| (!load.is_nan()).then(|| peak.max(load)))
}

pub(crate) fn cases(trace: &Trace, target: Target) -> Result<Vec<Case>> {
    let (grid, indices, lead) = (trace.grid(), trace.indices(), target.lead() as i64);
    let at_share =
        |share: f64| indices.start + (share * (indices.end - indices.start) as f64) as i64;
    let day = Span::from(Duration::from_hours(24)).steps(grid.step()) as i64;
    // An odd stride meets every time of the hour.
    let stride = (lead / 24).max(5) | 1;
    let risks = [Risk::new(RISKS[0])?, Risk::new(RISKS[1])?];
    let bounds = |peak: Peak| risks.map(|risk| peak.bound(risk));

    let forecaster =
        Settings::on(grid).lead(target.lead()).build_with(&Summable(Builtin::default()))?;
    let mut workloads = vec![(forecaster, f64::MIN_POSITIVE); trace.series().len()];
    let mut fleets = Kind::ALL.map(|kind| (kind, Machines::default()));
    let (mut rng, mut cases) = (SmallRng::seed_from_u64(0), Vec::new());
    for index in indices.clone() {
        let now = SystemTime::UNIX_EPOCH
            + Duration::from_millis(grid.time(index).as_millisecond() as u64);
        for ((forecaster, request), series) in workloads.iter_mut().zip(trace.series()) {
            if let Some(load) = series.get(index) {
                forecaster.observe(now, load)?;
                *request = request.max(load);
            }
        }
        if index < at_share(FIRST_SHARE) || index % stride != 0 {
            continue;
        }
        let footprints = workloads.iter().map(|(one, request)| one.footprint(now, *request));
        let (footprints, empty) =
            (footprints.collect::<Result<Vec<_>>>()?, Footprint::empty(target, now)?);
        let own_bounds: Vec<_> = footprints.iter().map(|one| bounds(one.peak())).collect();

        for &mut (kind, ref mut fleet) in &mut fleets {
            while let Some((_, peak, outcome)) =
                fleet.waiting.pop_front_if(|(due, ..)| *due <= index)
            {
                fleet.calibration.learn(&peak, outcome)?;
            }
            let is_due = |chosen_at| match kind {
                Kind::PackedAfresh => true,
                Kind::PackedDaily => index >= chosen_at + day,
                Kind::Random(_) | Kind::Identical => false,
            };
            if fleet.chosen_at.is_none_or(is_due) {
                (fleet.sets, fleet.chosen_at) =
                    (kind.choose(&empty, &footprints, &mut rng)?, Some(index));
            }
            for set in &fleet.sets {
                let Some(outcome) = outcome(trace, set, index, lead) else { continue };
                let mut sum = empty.clone();
                set.iter().try_for_each(|&n| sum.add(&footprints[n]))?;
                let peak = sum.peak();
                fleet.waiting.push_back((index + lead, peak, outcome));
                if index > at_share(SCORED_FROM) {
                    cases.push(Case {
                        kind,
                        set: set.clone(),
                        index,
                        outcome,
                        calibrated: bounds(fleet.calibration.apply(peak)),
                        uncalibrated: bounds(peak),
                        summed: [0, 1].map(|at| set.iter().map(|&n| own_bounds[n][at]).sum()),
                    });
                }
            }
        }
    }
    Ok(cases)
}
