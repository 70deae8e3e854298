//! What the far network sees. It reads each stretch of the past at the resolution that suits it.
//! Loads are offsets from the usual outcome, in units of the spread of earlier outcomes.

use std::array;

use arrayvec::ArrayVec;
use loadpred_core::Horizon;

use super::{
    analogues::{Analogues, spread},
    parts::{Parts, brought_to_now},
};
use crate::{
    inputs::{self, Inputs, record},
    memory::Memory,
    past::{Ages, DAY, HOUR, Past, WEEK, mean},
    sorted::Sorted,
    vector::LANES,
};

pub(crate) const WIDTH: usize = 185;
/// The place of the input that says what load would be a clear record.
#[cfg(feature = "train")]
pub(crate) const RECORD: usize = 184;

/// Loads are offsets from the past's anchor.
type Groups = inputs::Groups<90, 48>;

pub(crate) fn inputs(Memory { past, watch, .. }: &Memory, horizon: Horizon) -> Inputs<WIDTH> {
    let (lead, age) = (horizon.lead() as f64, past.age());
    let latest = Analogues::latest(past, horizon);
    let [hourly, daily, weekly] =
        [HOUR, DAY, WEEK].map(|seconds| Analogues::seasonal(past, horizon, seconds));

    let everything = Ages::ending(0.0, age + 1.0);
    let (highest, lowest) = (past.peak(everything), past.trough(everything));
    let days = Sorted::of_known(daily.outcomes);
    let anchor = match horizon {
        Horizon::Within(_) => past.peak(Ages::ending(0.0, lead.max(DAY / past.step))),
        Horizon::At(_) if days.count() >= 3 => days.median(),
        Horizon::At(_) => past.mean(Ages::ending(0.0, lead)),
    };
    let anchor = if anchor.is_nan() { past.latest() } else { anchor };
    let of_days = if days.count() >= 3 { spread(daily.outcomes) } else { f32::NAN };
    let of_outcomes = spread(latest.outcomes).min(of_days).max(0.0);
    let unit =
        f64::from(of_outcomes + 0.01 * (highest - lowest).max(0.0)) + 0.3 * watch.band.moves.slow();

    let mut groups = Groups::default();
    add_trailing(&mut groups, past, lead);
    add_overshoots(&mut groups, past, lead, age);
    groups.high.push(highest);
    groups.loads.push(lowest);
    for kind in [&latest, &hourly, &daily, &weekly] {
        add_analogues(&mut groups, kind, unit as f32);
    }
    let usual = Sorted::of_known(daily.moved).median();
    let mut rise = 0.0_f32;
    for steps in [(2.0 * lead).max(4.0 * DAY / past.step), (8.0 * lead).max(4.0 * WEEK / past.step)]
    {
        let usual = if usual.is_nan() { anchor } else { usual };
        rise = rise.max(add_trend(&mut groups, past, steps.min(age), lead, usual));
    }
    for seconds in [HOUR, DAY, WEEK] {
        add_repetition(&mut groups, past, seconds / past.step);
    }
    groups.sizes.extend([watch.band.moves.slow(), watch.band.moves.get()].map(|size| size as f32));
    groups.sizes.extend([watch.band.usual_rise, watch.band.usual_fall].map(|size| size as f32));

    let mut values = ArrayVec::new();
    groups.scale_into(&mut values, anchor, unit);
    let (load, days) = (past.load_of(anchor), age * past.step / DAY);
    let in_logs = |ratio: f64| ratio.max(1e-6).ln();
    let plain = [
        in_logs(lead / 256.0),
        f64::from(horizon.width() > 1) * 2.0 - 1.0,
        in_logs(lead * past.step / DAY),
        lead * past.step / WEEK,
        in_logs(past.step / 300.0),
        in_logs(age / lead),
        in_logs(days / 7.0),
        100.0 / f64::from(past.readings.min(5000)),
        (load / unit).clamp(-3000.0, 3000.0) * 0.3,
        3.0 * load / past.load_of(highest),
        3.0 * past.load_of(lowest) / past.load_of(highest),
        4.0 * (1.0 - f64::from(past.readings) / age).max(0.0),
        watch.spell.map_or(0.0, |spell| (2.0 + spell.steps as f64).copysign(spell.size)),
        f64::from(past.load == 0.0),
    ];
    values.extend(plain.map(|value| value as f32));
    let record = record(lowest, highest) + 1.5 * rise + 6.0 * watch.band.moves.slow() as f32;
    values.push((record - anchor) / unit as f32);
    Inputs::new(&values, load, unit)
}

/// The peak and the mean of stretches that end now, as long as the lead or as the calendar's.
fn add_trailing(groups: &mut Groups, past: &Past, lead: f64) {
    let trailing = |steps: f64| Ages::ending(0.0, steps);
    let by_lead = [1.0 / 16.0, 0.25, 1.0, 4.0].map(|leads| trailing(leads * lead));
    let by_days = [1.0, 3.0, 7.0, 14.0, 28.0, 90.0].map(|days| trailing(days * DAY / past.step));
    let [moment, part, one, four] = by_lead.map(|ages| past.peak(ages));
    let [day, three, week, fortnight, month, quarter] = by_days.map(|ages| past.peak(ages));
    groups.central.extend([one, past.mean(by_lead[0]), past.mean(by_lead[2])]);
    groups.high.extend([one, four, day, week]);
    groups.loads.extend([past.latest(), moment, part, three, fortnight, month, quarter]);
    groups.loads.extend(
        [by_lead[1], by_lead[3], by_days[0], by_days[2], by_days[4]].map(|ages| past.mean(ages)),
    );
    groups.loads.extend([by_lead[2], by_days[2]].map(|ages| past.trough(ages)));
}

/// How far the peak of each earlier stretch rose above the peaks of the few before it. That is the
/// margin that the highest recent load would have needed.
fn add_overshoots(groups: &mut Groups, past: &Past, lead: f64, age: f64) {
    let length = lead.min(age / 6.0).max(1.0);
    let peaks: [f32; LANES + 1] = array::from_fn(|n| match n as f64 * length {
        newest if newest < age => past.peak(Ages::ending(newest, length)),
        _ => f32::NAN,
    });
    let highest = |peaks: &[f32]| peaks.iter().copied().fold(f32::NAN, f32::max);
    for before in [2, 6] {
        let overshoots: [f32; LANES] =
            array::from_fn(|n| peaks[n] - highest(&peaks[n + 1..peaks.len().min(n + 1 + before)]));
        let sorted = Sorted::of_known(overshoots);
        groups.sizes.extend([sorted.eighth(8), sorted.repeated_high(), overshoots[0]]);
        let needed = highest(&peaks[..before]) + sorted.eighth(8);
        if before == 2 { groups.loads.push(needed) } else { groups.high.push(needed) }
    }
}

fn add_analogues(groups: &mut Groups, kind: &Analogues, unit: f32) {
    let [outcomes, moved, scaled, carried_on, surroundings] =
        [kind.outcomes, kind.moved, kind.scaled, kind.carried_on, kind.surroundings]
            .map(Sorted::of_known);
    let changes = Sorted::of_known(kind.changes);
    groups.central.extend([
        outcomes.median(),
        moved.median(),
        surroundings.median() + changes.median() / 2.0,
    ]);
    groups.high.extend([outcomes.repeated_high(), scaled.repeated_high()]);
    groups.loads.extend([0, 2, 6, 8].map(|eighths| outcomes.eighth(eighths)));
    groups.loads.extend([kind.outcomes[0], kind.outcomes[1], mean(&kind.outcomes), kind.moved[0]]);
    groups.loads.extend([mean(&kind.moved), moved.eighth(8), scaled.median(), kind.scaled[0]]);
    groups.loads.extend([carried_on.median(), mean(&kind.carried_on), mean(&kind.surroundings)]);
    groups.sizes.extend([kind.outcomes, kind.moved, kind.carried_on].map(spread));
    groups.sizes.extend([changes.median(), kind.changes[0], unit * outcomes.count() as f32 / 3.0]);
}

/// The peaks of sixteen equal parts of the last `steps`, and a robust line through their means. It
/// returns the line's rise over the lead.
fn add_trend(groups: &mut Groups, past: &Past, steps: f64, lead: f64, usual: f32) -> f32 {
    let parts @ Parts { means, peaks, length, slopes } = Parts::of_the_last(steps, past);
    let slope = parts.slope();
    let brought_to_now = |values| brought_to_now(values, slope);
    let (rise, sorted) = (slope * (lead / length) as f32, Sorted::of_known(peaks));
    if !groups.central.is_full() {
        groups.central.push(usual + rise);
    }
    groups.high.push(Sorted::of_known(brought_to_now(peaks)).repeated_high() + rise);
    groups.loads.extend([2, 4, 6].map(|eighths| sorted.eighth(eighths)));
    groups.loads.extend([sorted.repeated_high(), sorted.eighth(0), usual + rise]);
    groups.loads.push(Sorted::of_known(brought_to_now(means)).median() + rise);
    groups.sizes.extend([rise, spread(slopes) * (lead / length) as f32]);
    groups.sizes.extend([brought_to_now(means), peaks].map(spread));
    rise
}

/// How closely the load has lately repeated itself after a period, and after half as long again.
fn add_repetition(groups: &mut Groups, past: &Past, period: f64) {
    let strip = past.reaching(2.0 * period);
    for lag in [period, 1.5 * period] {
        let earlier = strip.means.get((lag / strip.steps).round() as usize..).unwrap_or_default();
        let mut distances = [f32::NAN; 256];
        let pairs = strip.means.iter().zip(earlier);
        distances.iter_mut().zip(pairs).for_each(|(distance, (a, b))| *distance = (a - b).abs());
        groups.sizes.push(if period < 2.0 { f32::NAN } else { mean(&distances) });
    }
}
