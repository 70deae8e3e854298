use std::ops::Range;

use loadpred_core::rolling::{RunningMean, Volatility};
use loadpred_wavelet::CausalScales;
use serde::{Deserialize, Serialize};

use super::{KINDS, linear::TERMS, record::Record};
use crate::{past::Past, vector::LANES};

/// The equal readings after which a load counts as standing still.
pub(crate) const STILL_READINGS: u32 = 6;

/// What changes with each step's load. It is small, so that it can be put back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Running {
    /// The load as it was read and as it was believed. They are NaN before the first.
    load: f64,
    pub(super) believed: f64,
    pub(super) since_gap: u32,
    pub(crate) still_for: u32,
    pub(super) stillness: RunningMean,
    /// The latest move, and the smallest recent one by which the load left or reached a standstill.
    last_move: f64,
    pub(crate) waking_move: f64,
    pub(super) volatility: Volatility,
    pub(super) moves: [RunningMean; 4],
    pub(super) scales: CausalScales,
    pub(super) similar: [u16; LANES],
    /// What the linear model forecasts the next step from.
    pub(super) terms: [f32; TERMS],
    pub(super) linear_record: Record,
    /// For each kind of analogue: of its level, its change and its smooth change.
    pub(super) records: [[Record; 3]; KINDS.len()],
}

impl Running {
    pub(super) fn new() -> Self {
        Self {
            load: f64::NAN,
            believed: f64::NAN,
            since_gap: u32::MAX,
            still_for: 0,
            stillness: RunningMean::new(64),
            last_move: 0.0,
            waking_move: f64::NAN,
            volatility: Volatility::default(),
            moves: [3, 12, 64, 1024].map(RunningMean::new),
            scales: CausalScales::new(10),
            similar: [1; LANES],
            terms: [0.0; TERMS],
            linear_record: Record::default(),
            records: Default::default(),
        }
    }

    /// The recent size of moves. It is zero until the load moves.
    #[inline(always)]
    pub(crate) fn unit(&self) -> f64 {
        self.volatility.get()
    }

    /// How far the latest load is from the few before it, in units of volatility.
    #[inline(always)]
    pub(super) fn surprise(&self) -> f32 {
        (self.scales.details().take(2).sum::<f64>() / self.volatility.slow()) as f32
    }

    #[inline(always)]
    pub(super) fn push(&mut self, past: &Past, believed: f64) {
        let (change, unit) = (believed - self.believed, self.unit());
        if !change.is_nan() {
            self.since_gap = if past.missing > 0 { 0 } else { self.since_gap.saturating_add(1) };
            self.volatility.push(change);
            let counted = change.abs().min(1000.0 * self.volatility.typical());
            self.moves.iter_mut().for_each(|mean| mean.push(counted));
            if self.since_gap > 0 && unit > 0.0 {
                self.all_records().for_each(|record| record.settle(change as f32, unit as f32));
            }
            self.follow_stillness(past.load - self.load);
        }
        self.stillness.push(f64::from(self.still_for > 0));
        self.scales.push(believed);
        (self.load, self.believed) = (past.load, believed);
    }

    #[inline(always)]
    fn follow_stillness(&mut self, change: f64) {
        let was_still = self.still_for >= STILL_READINGS;
        self.still_for = if change == 0.0 { self.still_for.saturating_add(1) } else { 0 };
        self.last_move = if change == 0.0 { self.last_move } else { change.abs() };
        let has_woken = was_still && change != 0.0;
        let is_first_rest = self.still_for == STILL_READINGS && self.waking_move.is_nan();
        if (has_woken || is_first_rest) && self.last_move > 0.0 {
            self.waking_move = self.last_move.min(1.5 * self.waking_move);
        }
    }

    /// Passes over the stand-ins at these ages, which are too smooth to learn anything from.
    pub(super) fn skip(&mut self, past: &Past, ages: Range<usize>) {
        for &offset in past.recent.loads.by_age().iter().take(ages.end).skip(ages.start).rev() {
            self.believed = past.load_of(offset);
            self.scales.push(self.believed);
        }
        self.withdraw_its_forecasts();
    }

    pub(super) fn withdraw_its_forecasts(&mut self) {
        self.terms = [0.0; TERMS];
        self.all_records().for_each(|record| record.forecast = f32::NAN);
    }

    #[inline(always)]
    fn all_records(&mut self) -> impl Iterator<Item = &mut Record> {
        self.records.iter_mut().flatten().chain([&mut self.linear_record])
    }
}
