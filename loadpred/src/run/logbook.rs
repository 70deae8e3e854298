use std::{collections::VecDeque, iter::repeat_n};

use loadpred_core::{
    Allocator, Error, Grid, Ledger, MAX_LOAD, Prediction, Predictor, Reading, Result, Series,
    Target,
};

use super::{Terms, present::PresentRule};
use crate::{Decision, Settings};

const GAP: [f32; 3] = [f32::NAN; 3];

/// The record of one series that is being [followed](super::Following): its latest decisions, and
/// its running totals.
#[derive(Clone, Debug)]
pub struct Logbook {
    terms: Terms,
    target: Target,
    ledger: Ledger,
    present: PresentRule,
    policy: Allocator,
    totals: Totals,
    /// The load, the bound and the allocation at each of the latest steps.
    trail: VecDeque<[f32; 3]>,
    newest: i64,
}

/// Counts that only grow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// The bounds whose outcomes are known. At a lead of over 16 steps, these are a sample.
    pub bounds: u64,
    /// Those that the load exceeded.
    pub violations: u64,
    /// The replica-seconds that were decided on.
    pub replica_seconds: f64,
    /// Those that the series' [`Present`](super::Present) settings would have taken.
    pub present_replica_seconds: f64,
}

impl Logbook {
    /// The number of steps that the [trail](Self::trail) goes back.
    pub const STEPS: usize = 576;

    pub(super) fn new(terms: Terms, settings: &Settings) -> Result<Self> {
        let target = settings.target()?;
        terms.price.map(|price| Error::unless_in("price", price, 0.0..=MAX_LOAD)).transpose()?;
        Ok(Self {
            terms,
            target,
            ledger: Ledger::new(target.horizon()),
            present: terms.present.unwrap_or_default().rule(terms.unit, target)?,
            policy: settings.policy.allocator(target.step())?,
            totals: Totals::default(),
            trail: vec![GAP; Self::STEPS].into(),
            newest: 0,
        })
    }

    /// Takes up the terms of a fresh logbook, and keeps its own record.
    pub(super) fn continue_as(&mut self, fresh: Self) {
        if fresh.terms != self.terms {
            let trail = std::mem::take(&mut self.trail);
            *self = Self { totals: self.totals, trail, newest: self.newest, ..fresh };
        }
    }

    /// Notes a step's decision. It enters the totals only if it `counts`.
    pub(super) fn note(&mut self, reading: Reading<'_>, decision: &Decision, counts: bool) {
        self.present.observe(reading);
        let wish = self.present.prediction().map_or(reading.load, |wish| wish.point);
        self.policy.begin_step();
        let present = self.policy.allocate(wish);
        if let Some(outcome) = self.ledger.settle(reading) {
            self.totals.bounds += 1;
            self.totals.violations += u64::from(outcome.predicted.is_exceeded_by(outcome.actual));
        }
        if counts {
            decision.prediction.into_iter().for_each(|it| self.ledger.record(reading.index, it));
            let seconds = self.target.step().as_secs_f64();
            self.totals.replica_seconds += seconds * decision.units as f64;
            self.totals.present_replica_seconds += seconds * present.units as f64;
        }
        let bound = decision.prediction.as_ref().map_or(f64::NAN, Prediction::upper);
        self.extend_trail(reading.index, [reading.load, bound, decision.allocation]);
    }

    fn extend_trail(&mut self, index: i64, values: [f64; 3]) {
        let steps = usize::try_from(index - self.newest).unwrap_or(usize::MAX);
        let steps = steps.clamp(1, Self::STEPS);
        self.trail.drain(..steps);
        self.trail.extend(repeat_n(GAP, steps - 1).chain([values.map(|value| value as f32)]));
        self.newest = index;
    }

    /// The series' terms.
    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// The running totals of the series' decisions.
    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// The load, the bound and the allocation at each of the latest steps, to seven digits.
    pub fn trail(&self, name: &str, grid: &Grid) -> Result<[Series; 3]> {
        let first = self.newest + 1 - self.trail.len() as i64;
        let column = |at: usize| {
            let values = self.trail.iter().map(|it| f64::from(it[at]).clamp(-MAX_LOAD, MAX_LOAD));
            Series::new(name, grid.clone(), first, values.collect())
        };
        Ok([column(0)?, column(1)?, column(2)?])
    }
}
