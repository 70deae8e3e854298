//! What the near network sees. Each load is an offset from the series' own linear forecast, in
//! units of recent volatility, through `asinh`. So one network fits every unit and level, and
//! spikes are tamed.
//!
//! A new input goes last, where weights that were saved without it give it a weight of zero.

use arrayvec::ArrayVec;
use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use loadpred_core::Horizon;

use super::{Expected, KINDS, analogues::Summary, kinds::Kind};
use crate::{
    inputs::{Groups, Inputs, record},
    memory::Memory,
    past::{DAY, HOUR, WEEK},
    sorted::Table,
    vector::{LANES, peak, trough},
};

pub(crate) const WIDTH: usize = 305;
/// The place of the input that says what load would be a clear record.
#[cfg(feature = "train")]
pub(crate) const RECORD: usize = 304;

/// Loads are offsets from the latest one.
type First = Groups<114, 105>;
type Further = Groups<18, 7>;

pub(crate) fn inputs(memory: &Memory, horizon: Horizon) -> Inputs<WIDTH> {
    let (now, past) = (&memory.patterns.now, &memory.past);
    let linear = now.linear_record;
    let shift = if linear.forecast.is_nan() { 0.0 } else { linear.forecast };
    let unit = 0.3 * now.unit() + 0.35 * f64::from(linear.misses[0] + linear.misses[1]);
    let (mut first, mut further) = (First::default(), Further::default());
    let mut values = ArrayVec::new();
    dispatch!(Level::new(), simd => {
        let seasons = memory.patterns.expect(simd, past, horizon);
        first.central.extend([shift, 0.0]);
        first.high.extend([shift, 0.0]);
        add_recent(&mut first, memory);
        let [lowest, highest] = add_extremes(simd, &mut first, memory);
        for kind in KINDS {
            let summary = memory.patterns.summary(simd, past, kind, horizon, &seasons);
            add_analogues(&mut first, memory, kind, &summary);
            further.loads.push(summary.repeated_high);
        }
        for expected in &seasons {
            first.central.push(expected.unbiased_mean);
            first.high.push(expected.peak);
            first.loads.extend([expected.change, expected.mean]);
            first.sizes.extend(expected.fit);
            further.loads.extend(expected.dissent);
        }
        add_levels(&mut further, memory);

        first.scale_into(&mut values, shift, unit);
        values.extend(circumstances(memory, horizon, unit));
        further.scale_into(&mut values, shift, unit);
        values.extend(oddness(memory, &seasons));
        let highest = highest.max((memory.patterns.levels.loads[4] - now.believed) as f32);
        let moves = memory.watch.band.moves.slow() as f32 * (4.0 + 3.0 * (horizon.lead() as f32).sqrt());
        values.push((record(lowest, highest) + moves - shift) / unit as f32);
    });
    Inputs::new(&values, past.load + f64::from(shift), unit)
}

/// The last readings, the wavelet scales, and the size of moves and of the linear forecast's misses.
#[inline(always)]
fn add_recent(groups: &mut First, Memory { past, patterns, .. }: &Memory) {
    let (loads, now) = (past.recent.loads.by_age(), &patterns.now);
    let linear = now.linear_record;
    groups.loads.extend(loads[1..=14].iter().map(|load| load - loads[0]));
    groups.loads.extend(now.scales.smooths().map(|smooth| (smooth - now.believed) as f32));
    groups.sizes.extend(now.moves.iter().map(|moves| moves.get() as f32));
    groups.sizes.extend([now.volatility.typical() as f32, linear.last_miss]);
    groups.sizes.extend(linear.misses);
    groups.sizes.push(linear.earlier_miss);
}

/// The spread of the peaks and troughs of sixteen short and sixteen long blocks of the tape. It
/// returns the lowest and the highest load.
#[simd]
fn add_extremes<S: Simd>(simd: S, groups: &mut First, memory: &Memory) -> [f32; 2] {
    let (loads, known) =
        (memory.past.recent.loads.by_age(), memory.patterns.relevant(&memory.past));
    let (mut rows, mut counts) = (Table::EMPTY, [0; 4]);
    for (column, length) in [(0, 16), (2, 128)] {
        let blocks = known.div_ceil(length).min(LANES);
        for (block, row) in rows.iter_mut().enumerate().take(blocks) {
            let (start, count) = (block * length, length.min(known - block * length));
            row[column] = peak(simd, &loads[start..], count) - loads[0];
            row[column + 1] = trough(simd, &loads[start..], count) - loads[0];
        }
        counts[column..][..2].fill(blocks);
    }
    let (newest, table) = ([rows[0], rows[1], rows[2]], Table::sorted(simd, rows, counts[0]));
    let columns = table.columns(counts);
    for column in [0, 2] {
        let (peaks, troughs) = (columns[column], columns[column + 1]);
        let peak = |block: usize| if block < peaks.count() { newest[block][column] } else { 0.0 };
        groups.loads.extend([peak(0), peak(0).max(peak(1)).max(peak(2)), newest[0][column + 1]]);
        groups.high.extend([peaks.eighth(4), peaks.eighth(8)]);
        groups.loads.extend([peaks.eighth(1), peaks.eighth(6), peaks.eighth(7)]);
        groups.loads.extend([troughs.eighth(0), troughs.eighth(4)]);
    }
    [columns[3].eighth(0), columns[2].eighth(8)]
}

/// What followed one kind of analogue, and how well that kind has forecast.
#[inline(always)]
fn add_analogues(groups: &mut First, memory: &Memory, kind: Kind, summary: &Summary) {
    let Summary { level, change, smooth_change, trusted, first, highest, high, spread, .. } =
        *summary;
    let mut mixed = |central: &[f32], high: &[f32], neither: &[f32]| {
        groups.central.extend(central.iter().copied());
        groups.high.extend(high.iter().copied());
        groups.loads.extend(neither.iter().copied());
    };
    match kind {
        Kind::Latest | Kind::Hourly => mixed(&[level], &[highest], &[change, trusted, first, high]),
        Kind::Weekly => mixed(&[level, change], &[highest], &[trusted, first, high]),
        Kind::Daily => mixed(&[level, change], &[highest, high], &[trusted, first]),
        Kind::Periodic => mixed(&[level, change, trusted, first], &[highest, high], &[]),
        Kind::Similar => mixed(&[level, trusted], &[highest], &[change, first, high]),
    }
    groups.loads.push(smooth_change);
    groups.loads.extend(spread);
    groups.sizes.extend([spread[2] - spread[1], spread[4] - spread[3]]);
    let [now, drift, distance, count] = summary.fit;
    groups.sizes.extend([summary.first_now, now, summary.before, drift, distance, count]);
    let [level, change, smooth] = memory.patterns.now.records[kind as usize];
    groups.sizes.extend([level.last_miss, level.misses[0], level.misses[1], change.misses[1]]);
    groups.sizes.extend(smooth.misses);
}

/// The level of whole days, and how far the load is from its ordinary band.
#[inline(always)]
fn add_levels(groups: &mut Further, Memory { past, patterns, watch, .. }: &Memory) {
    let (levels, latest) = (&patterns.levels, patterns.now.believed);
    groups.loads.extend(levels.loads.map(|load| (load - latest) as f32));
    groups.loads.push((watch.band.baseline.get() - latest) as f32);
    groups.sizes.extend(levels.earlier.map(|earlier| (levels.loads[0] - earlier) as f32));
    let spell = watch.spell.map_or(0.0, |spell| spell.size);
    let (excess, waking) = (watch.band.excess(past.load), patterns.now.waking_move);
    groups.sizes.extend(
        [watch.band.usual_rise, watch.band.usual_fall, spell, excess, waking]
            .map(|size| size as f32),
    );
}

/// What has no unit: the question, the series' age, and how strongly it repeats.
#[inline(always)]
fn circumstances(Memory { past, patterns, .. }: &Memory, horizon: Horizon, unit: f64) -> [f32; 20] {
    let (lead, step) = (horizon.lead() as f32, past.step as f32);
    let (now, periods) = (&patterns.now, &patterns.periods);
    let strength = |lag: f32| 4.0 * periods.strength(lag as usize);
    [
        lead - 1.0,
        horizon.width() as f32 - 1.0,
        lead * step / HOUR as f32,
        (step / 300.0).ln(),
        100.0 / past.readings.min(5000) as f32,
        past.recent.known as f32 / 1024.0,
        (past.readings as f32 * step / WEEK as f32).min(6.0),
        4.0 / (now.since_gap as f32 + 1.0),
        now.still_for.min(2000) as f32,
        2.0 * now.stillness.get() as f32,
        // Its distance from zero says how far the load can fall.
        0.3 * (past.load / unit).clamp(-3000.0, 3000.0) as f32,
        f32::from(periods.best[0]) / 100.0,
        strength(periods.best[0].into()),
        strength(periods.best[3].into()),
        strength(periods.best[LANES - 1].into()),
        strength(1.0),
        strength(2.0),
        strength(HOUR as f32 / step),
        strength(DAY as f32 / step),
        strength(WEEK as f32 / step),
    ]
}

/// Signs that the past is a poor guide: an odd spell, a change of level, or a long standstill.
#[inline(always)]
fn oddness(Memory { past, patterns, watch, .. }: &Memory, seasons: &[Expected; 2]) -> [f32; 8] {
    let (spell, levels) = (watch.spell.as_ref(), &patterns.levels);
    let in_logs = |ratio: f64| 2.0 * ratio.clamp(0.02, 50.0).ln() as f32;
    [
        spell.map_or(0.0, |spell| (2.0 + spell.steps as f32).copysign(spell.size as f32)),
        spell.map_or(0.0, |spell| spell.calm_for as f32),
        f32::from(past.load != patterns.now.believed) * 3.0,
        in_logs(levels.growth[0].into()),
        in_logs(levels.loads[0] / levels.earlier[1]),
        (f64::from(patterns.now.still_for) * past.step / DAY * 3.0).min(30.0) as f32,
        seasons[0].periods as f32 / 2.0,
        seasons[1].periods as f32 / 2.0,
    ]
}
