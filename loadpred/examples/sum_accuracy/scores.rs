//! Scores the cases of one trace against `auto` on each set's true sum.

use std::collections::BTreeMap;

use loadpred::{Builtin, Prediction, Predictor, Result, Risk, Series, Strategy, Target, Trace};

use crate::{
    sets::Kind,
    walk::{Case, summed_load},
};

pub(crate) const RISKS: [f64; 2] = [0.05, 0.01];

/// Costs are multiples of the true sum's, and violations are multiples of the risk.
#[derive(Clone, Copy)]
pub(crate) struct Score {
    pub(crate) cost: f64,
    pub(crate) summed_cost: f64,
    pub(crate) violations: f64,
    pub(crate) uncalibrated_violations: f64,
    pub(crate) true_sums_violations: f64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    cases: f64,
    loss: f64,
    violations: f64,
}

impl Tally {
    /// The pinball loss counts in the sum's own mean step.
    fn add(&mut self, bound: f64, outcome: f64, risk: f64, mean_step: f64) {
        let shortfall = (outcome - bound) / mean_step;
        self.cases += 1.0;
        self.loss += ((1.0 - risk) * shortfall).max(-risk * shortfall);
        self.violations += f64::from(Prediction::point(bound).is_exceeded_by(outcome));
    }
}

/// The bounds of a forecaster that has followed the sum all along, at each case's step.
fn true_sums_bounds(sum: &Series, target: Target, cases: &[&Case]) -> Result<Vec<f64>> {
    let mut predictor = Builtin::default().fit(target, sum)?;
    let mut readings = sum.readings().peekable();
    let bound = |case: &&Case| {
        while let Some(reading) = readings.next_if(|reading| reading.index <= case.index) {
            predictor.observe(reading);
        }
        predictor.prediction().map_or(f64::NAN, |prediction| prediction.upper())
    };
    Ok(cases.iter().map(bound).collect())
}

pub(crate) fn of(
    trace: &Trace,
    target: Target,
    cases: &[Case],
) -> Result<BTreeMap<Kind, [Score; 2]>> {
    let mut by_set: BTreeMap<_, Vec<_>> = BTreeMap::new();
    cases.iter().for_each(|case| by_set.entry((case.kind, &case.set)).or_default().push(case));

    let mut tallies: BTreeMap<_, [[Tally; 4]; 2]> = BTreeMap::new();
    for (number, ((kind, set), cases)) in by_set.into_iter().enumerate() {
        // Following a sum is what takes the time, and a daily packing makes many.
        if kind == Kind::PackedDaily && number % 2 == 1 {
            continue;
        }
        let is_followed = kind != Kind::PackedAfresh;
        let steps = trace.indices().filter(|_| is_followed);
        let loads = steps.map(|index| summed_load(trace, set, index)).collect();
        let sum = Series::new("sum", trace.grid().clone(), trace.indices().start, loads)?;
        let mean_step = sum.mean_step();
        if is_followed && mean_step == 0.0 {
            continue;
        }
        for (at, risk) in RISKS.into_iter().enumerate() {
            let followed = true_sums_bounds(&sum, target.with_risk(Risk::new(risk)?), &cases)?;
            for (case, followed) in cases.iter().zip(followed) {
                let bounds =
                    [case.calibrated[at], case.uncalibrated[at], case.summed[at], followed];
                for (tally, bound) in tallies.entry(kind).or_default()[at].iter_mut().zip(bounds) {
                    tally.add(bound, case.outcome, risk, mean_step);
                }
            }
        }
    }
    let score = |[ours, uncalibrated, summed, followed]: [Tally; 4], risk: f64| {
        let excess = |tally: Tally| tally.violations / tally.cases / risk;
        Score {
            cost: ours.loss / followed.loss,
            summed_cost: summed.loss / followed.loss,
            violations: excess(ours),
            uncalibrated_violations: excess(uncalibrated),
            true_sums_violations: if followed.loss.is_nan() { f64::NAN } else { excess(followed) },
        }
    };
    let scores = |(kind, all): (_, [_; 2])| (kind, [0, 1].map(|at| score(all[at], RISKS[at])));
    Ok(tallies.into_iter().map(scores).collect())
}
