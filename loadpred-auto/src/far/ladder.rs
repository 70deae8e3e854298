use loadpred_core::Horizon;
use serde::{Deserialize, Serialize};

use crate::{
    memory::Memory,
    near::LONGEST_LEAD,
    past::{Ages, DAY, Past, WEEK},
    quantiles::Quantiles,
    sorted::Sorted,
};

/// How many times a rung is worked out again within its own lead.
const REFRESHES: usize = 16;

/// The answers for the peak within leads that double, up to a predictor's own.
///
/// A far peak takes the highest of the rungs below it, so it never falls as the lead grows. A rung
/// changes slowly, and is worked out again only now and then.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ladder(Vec<Option<Rung>>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Rung {
    peak: Quantiles,
    /// The count of readings that it was worked out from.
    readings: u32,
}

fn lead_of(rung: usize) -> usize {
    LONGEST_LEAD << (rung + 1)
}

/// The rungs up to the first that reaches `lead`.
fn rungs_for(lead: usize) -> usize {
    lead.div_ceil(LONGEST_LEAD).next_power_of_two().ilog2() as usize
}

fn work_out(memory: &Memory, rung: usize) -> Option<Quantiles> {
    // It must still cover the lead just before it is next worked out.
    super::ask(memory, Horizon::Within(lead_of(rung) + lead_of(rung) / REFRESHES))
}

impl Ladder {
    pub(crate) fn resize_for(&mut self, horizon: Horizon) {
        self.0.resize(rungs_for(horizon.width()), None);
    }

    /// Works out the rungs whose turn it is.
    pub(crate) fn refresh(&mut self, memory: &Memory) {
        let (past, readings) = (&memory.past, memory.past.readings as usize);
        for (rung, answer) in self.0.iter_mut().enumerate() {
            // A young series' past changes quickly.
            let period = (lead_of(rung).min(readings.next_power_of_two()) / REFRESHES).max(1);
            let is_due = readings.is_multiple_of(period) || past.missing >= period;
            // One that was worked out from the latest reading must follow a revision of it.
            if is_due
                || memory.has_forgotten
                || answer.is_none_or(|it| it.readings == past.readings)
            {
                *answer = work_out(memory, rung).map(|peak| Rung { peak, readings: past.readings });
            }
        }
    }

    /// The peak within a far `lead`, given that within the longest near one.
    pub(crate) fn peak(&self, memory: &Memory, near: Quantiles, lead: usize) -> Option<Quantiles> {
        let (mut below, mut above, rungs) = (near, near, rungs_for(lead));
        for rung in 0..rungs {
            let kept = self.0.get(rung).copied().flatten().map(|rung| rung.peak);
            let answer = kept.or_else(|| work_out(memory, rung))?;
            (below, above) = (above, above.highest(&answer));
        }
        // Between two rungs, the answer rises where the seasons' peak does.
        let (start, end) = (LONGEST_LEAD << (rungs - 1), LONGEST_LEAD << rungs);
        let [at_start, here, at_end] =
            [start, lead, end].map(|lead| seasonal_peak(&memory.past, lead));
        let rise = |peak: f32| f64::from(peak - at_start).max(0.0);
        // The rest of the rise is spread evenly, in a step's moves, which no lead changes.
        let even = memory.watch.band.moves.slow().max(f64::MIN_POSITIVE);
        let along = (lead as f64 / start as f64).log2();
        Some(below.towards(&above, ((rise(here) + even * along) / (rise(at_end) + even)).min(1.0)))
    }
}

/// The highest load that has recurred in the coming `lead` steps of the day or of the week.
fn seasonal_peak(past: &Past, lead: usize) -> f32 {
    let of_season = |seconds: f64| {
        let period = seconds / past.step;
        let (strip, steps) = (past.reaching(3.0 * period), period.min(lead as f64));
        let peak = |n| strip.peak(Ages::ending(f64::from(n) * period - steps, steps));
        // A period that was not seen must not change the rank as the lead grows.
        let seen = |n| f64::from(n) * period <= strip.means.len() as f64 * strip.steps;
        Sorted::of_known([1, 2, 3].map(|n| if seen(n) { peak(n).max(f32::MIN) } else { f32::NAN }))
            .repeated_high()
    };
    of_season(DAY).max(of_season(WEEK)).max(past.latest())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lead_gets_the_rungs_up_to_the_first_that_reaches_it() {
        assert_eq!([1, 64, 65, 128, 129, 1000].map(rungs_for), [0, 0, 1, 1, 2, 4]);
        assert_eq!([0, 3].map(lead_of), [128, 1024]);
    }
}
