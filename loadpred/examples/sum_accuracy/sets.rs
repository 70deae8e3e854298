//! The sets of series whose sums are measured.

use std::fmt;

use loadpred::{Footprint, Result, Risk};
use rand::{Rng, seq::SliceRandom};

/// The series on one machine, by their places in the trace. One may stand several times.
pub(crate) type Set = Vec<usize>;

/// The packer is given this many workloads, and machines that hold this share of their bounds.
const PACKED: usize = 50;
const MACHINE_SHARE: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Random(usize),
    Identical,
    PackedDaily,
    PackedAfresh,
}

impl Kind {
    pub(crate) const ALL: [Self; 6] = [
        Self::Random(2),
        Self::Random(10),
        Self::Random(50),
        Self::Identical,
        Self::PackedDaily,
        Self::PackedAfresh,
    ];

    /// Sets of this kind. `empty` and `footprints` are of the present moment.
    pub(crate) fn choose(
        self,
        empty: &Footprint,
        footprints: &[Footprint],
        rng: &mut impl Rng,
    ) -> Result<Vec<Set>> {
        let series = footprints.len();
        Ok(match self {
            Self::Random(size) => (0..2 + 30 / size).map(|_| draw(series, size, rng)).collect(),
            Self::Identical => {
                draw(series, series.min(12), rng).into_iter().map(|one| vec![one; 10]).collect()
            }
            Self::PackedDaily | Self::PackedAfresh => {
                pack(&draw(series, PACKED, rng), empty, footprints)?
            }
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random(size) => write!(f, "{size} at random"),
            Self::Identical => f.write_str("10 identical"),
            Self::PackedDaily => f.write_str("packed daily"),
            Self::PackedAfresh => f.write_str("packed afresh"),
        }
    }
}

/// Different series, as far as the trace has enough. After that they repeat.
fn draw(series: usize, size: usize, rng: &mut impl Rng) -> Set {
    let mut all: Set = (0..series).collect();
    all.shuffle(rng);
    let mut set: Set = all.into_iter().cycle().take(size).collect();
    set.sort_unstable();
    set
}

/// Puts each workload, largest first, where it raises a bound least. That is the choice that gains
/// most from bounds that happen to be too low.
fn pack(workloads: &[usize], empty: &Footprint, footprints: &[Footprint]) -> Result<Vec<Set>> {
    let risk = Risk::default();
    let mut sized: Vec<_> =
        workloads.iter().map(|&n| (footprints[n].peak().bound(risk), n)).collect();
    sized.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let capacity = MACHINE_SHARE * sized.iter().map(|(bound, _)| bound).sum::<f64>();

    let mut machines: Vec<(Set, Footprint)> = Vec::new();
    for (_, workload) in sized {
        let mut best = (f64::INFINITY, machines.len());
        for (place, (_, sum)) in machines.iter().enumerate() {
            let bound = sum.peak_with(&footprints[workload])?.bound(risk);
            let rise = bound - sum.peak().bound(risk);
            if bound <= capacity && rise < best.0 {
                best = (rise, place);
            }
        }
        if best.1 == machines.len() {
            machines.push((Set::new(), empty.clone()));
        }
        let (set, sum) = &mut machines[best.1];
        set.push(workload);
        sum.add(&footprints[workload])?;
    }
    Ok(machines.into_iter().map(|(set, _)| set).filter(|set| set.len() > 1).collect())
}
