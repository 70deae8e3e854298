mod member;
mod sum;

use std::{array, time::SystemTime};

use loadpred_core::{Error, MAX_LOAD, Result, Target, saved::tagged};
use serde::{Deserialize, Serialize};

use crate::{
    Peak,
    layout::{Stretch, WINDOWS},
    odds::Ladder,
};

/// With a larger factor, the largest loads would overflow an `f32`.
const LARGEST_FACTOR: f64 = 1e6;

/// The coming load of a workload, or of several together, in a form that adds.
///
/// It takes 5 KiB however many workloads it holds. It is about one moment, so ask all workloads
/// for the same `now`, and build a machine's sum afresh when time has moved on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint(#[serde(with = "tagged")] Parts);

/// All but the stretch is the sum of what each member gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    stretch: Stretch,
    totals: Totals,
    /// The past loads less the median peak. The slots at one place in every window lie together,
    /// so that the windows' peaks are found side by side.
    course: Vec<f32>,
    /// How a member's peaks have moved, as a vector as long as its spread. The length of a sum of
    /// these is the spread of the summed load.
    pattern: Vec<f32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Totals {
    /// The peak that is exceeded at each risk.
    peaks: Ladder,
    /// The latest load, or the median peak if that is lower.
    floor: f64,
    /// The mean peak of a member's past windows, less its median peak.
    past_peak: f64,
    /// The spread that has no pattern yet. It is taken to move with all other loads.
    unexplained: f64,
}

impl Totals {
    fn plus(self, factor: f64, other: Self) -> Self {
        Self {
            peaks: array::from_fn(|n| self.peaks[n] + factor * other.peaks[n]),
            floor: self.floor + factor * other.floor,
            past_peak: self.past_peak + factor * other.past_peak,
            unexplained: self.unexplained + factor * other.unexplained,
        }
    }

    /// The mean of the margins at 5% and at 1%.
    fn spread(&self) -> f64 {
        let [median, _, at_five, at_one, _] = self.peaks;
        (at_five + at_one) / 2.0 - median
    }
}

impl Footprint {
    /// The footprint of a machine with nothing on it. The target's risk plays no part.
    pub fn empty(target: Target, now: SystemTime) -> Result<Self> {
        Self::fixed(target, now, 0.0)
    }

    /// The footprint of a load that stays at `amount`, such as a request, a reservation or a
    /// machine's own overhead.
    pub fn fixed(target: Target, now: SystemTime, amount: f64) -> Result<Self> {
        let amount = Error::unless_in("amount", amount, 0.0..=MAX_LOAD)?;
        let stretch = Stretch::new(target, now)?;
        Ok(Self(Parts {
            stretch,
            totals: Totals { peaks: [amount; _], floor: amount, ..Totals::default() },
            course: vec![0.0; stretch.layout().slots()],
            pattern: vec![0.0; WINDOWS],
        }))
    }

    /// Adds a workload, or several. One for another step, lead or moment is refused.
    pub fn add(&mut self, other: &Self) -> Result<()> {
        self.add_times(1.0, other)
    }

    /// Takes out what was added.
    pub fn subtract(&mut self, other: &Self) -> Result<()> {
        self.add_times(-1.0, other)
    }

    /// Multiplies the load, as for so many replicas that peak together, or for a slower processor.
    pub fn scale(&mut self, factor: f64) -> Result<()> {
        let factor = Error::unless_in("factor", factor, 0.0..=LARGEST_FACTOR)?;
        let Parts { totals, course, pattern, .. } = &mut self.0;
        *totals = Totals::default().plus(factor, *totals);
        course.iter_mut().chain(pattern).for_each(|value| *value *= factor as f32);
        Ok(())
    }

    /// The peak of its load within the lead.
    pub fn peak(&self) -> Peak {
        sum::peak(&self.0, 0.0, &self.0)
    }

    /// The peak that it would have with a candidate added. Nothing changes or is allocated.
    pub fn peak_with(&self, candidate: &Self) -> Result<Peak> {
        self.ensure_same_stretch(candidate).map(|()| sum::peak(&self.0, 1.0, &candidate.0))
    }

    /// The peak that it would have with a member taken out. Nothing changes or is allocated.
    pub fn peak_without(&self, member: &Self) -> Result<Peak> {
        self.ensure_same_stretch(member).map(|()| sum::peak(&self.0, -1.0, &member.0))
    }

    fn add_times(&mut self, factor: f32, other: &Self) -> Result<()> {
        self.ensure_same_stretch(other)?;
        let (own, other) = (&mut self.0, &other.0);
        own.totals = own.totals.plus(factor.into(), other.totals);
        for (own, other) in [(&mut own.course, &other.course), (&mut own.pattern, &other.pattern)] {
            own.iter_mut().zip(other).for_each(|(own, other)| *own += factor * other);
        }
        Ok(())
    }

    fn ensure_same_stretch(&self, other: &Self) -> Result<()> {
        let (own, other) = (self.0.stretch, other.0.stretch);
        if own == other {
            return Ok(());
        }
        let problem = format!(
            "it is for {other}, and the sum is for {own}; give every workload the same step and \
             lead, and ask them all for the same time"
        );
        Err(Error::input("the footprint", problem))
    }
}
