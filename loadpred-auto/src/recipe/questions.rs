//! From a lesson to examples for each network.

use fearless_simd::{Level, dispatch};
use loadpred_core::Horizon;
use loadpred_nn::Label;
use rand::RngExt;

use super::{Lesson, Rng, log_uniform};
use crate::{
    auto::FEWEST_READINGS,
    far,
    memory::Memory,
    near::{self, LONGEST_LEAD},
    past::{Ages, DAY, mean},
};

/// The most near examples of a series, apart from extra ones.
const NEAR_EXAMPLES: f64 = 4500.0;
/// Of a series longer than this, only the last steps are asked about.
const LONG: usize = 11_100;
pub(super) const ASKED_STEPS: usize = 4000;
/// The steps before those, which fill the tape.
const WARM_UP: usize = 2100;
/// After this many extra examples of a series, further ones grow rare.
const EXTRAS: f64 = 150.0;
/// The readings under which a series is new.
const YOUNG: f64 = 400.0;
const FAR_EXAMPLES: usize = 700;

/// Replays a lesson, and hands `keep` examples of random near horizons.
pub(super) fn ask_near(lesson: &Lesson, rng: &mut Rng, keep: &mut dyn FnMut(&[f32], Label)) {
    let length = lesson.truth().len();
    let first_asked = if length > LONG { length - ASKED_STEPS } else { 0 };
    let asked = &lesson.truth()[first_asked..];
    let moves = asked.array_windows().map(|[before, load]| (load - before).abs() as f32);
    let mean_step = f64::from(mean(&moves.collect::<Vec<_>>()));

    let (mut memory, mut extras) = (Memory::new(lesson.step()), 0.0);
    for reading in lesson.readings() {
        let at = reading.index as usize;
        if at + WARM_UP < first_asked {
            memory.skim(reading);
            continue;
        }
        memory.observe(reading);
        let (readings, unit) = (memory.past.readings, memory.patterns.now.unit());
        if at < first_asked || readings < FEWEST_READINGS || !(unit * mean_step).is_normal() {
            continue;
        }
        // Early steps are rare, and all that a new series has. Later ones are much like their
        // neighbours.
        let usual = (NEAR_EXAMPLES / asked.len() as f64).min(0.7);
        let is_drawn = rng.random_bool((60.0 / f64::from(readings)).clamp(usual, 1.0));
        let horizon = near_horizon(rng);
        let extra = if is_rare(&memory, horizon) { 4.0 * EXTRAS / (EXTRAS + extras) } else { 0.0 };
        let extra = (extra + rng.random::<f64>()) as usize;
        extras += extra as f64;
        if extra == 0 && !is_drawn {
            continue;
        }
        let Some(outcome) = lesson.outcome(at, horizon) else { continue };
        if is_teachable(&memory, outcome, rng) {
            let inputs = near::inputs(&memory, horizon);
            let weight = inputs.unit / mean_step / (horizon.lead() as f64).powf(0.3);
            let label = Label { value: inputs.output(outcome), weight: weight as f32 };
            (0..extra + usize::from(is_drawn)).for_each(|_| keep(&inputs.values, label));
        }
    }
}

fn near_horizon(rng: &mut Rng) -> Horizon {
    match rng.random_range(0..20) {
        0..7 => Horizon::Within(1),
        7..14 => Horizon::Within(rng.random_range(2..=18)),
        14 | 15 => Horizon::Within(rng.random_range(19..=LONGEST_LEAD)),
        16 => Horizon::Within(LONGEST_LEAD),
        _ => Horizon::At(rng.random_range(2..=LONGEST_LEAD)),
    }
}

/// The moments before a daily or weekly event, and those of an odd spell, are few and matter most.
/// Choosing them by the past, and not by what followed, leaves the quantiles unbiased.
fn is_rare(Memory { past, watch, patterns, has_forgotten }: &Memory, horizon: Horizon) -> bool {
    let is_jump = |change: f32| f64::from(change) > 10.0 * patterns.now.unit();
    let seasons = dispatch!(Level::new(), simd => patterns.expect(simd, past, horizon));
    *has_forgotten
        || past.missing > 0
        || watch.spell.is_some()
        || watch.band.excess(past.load).abs() > 20.0 * watch.band.moves.slow()
        || seasons.iter().any(|expected| is_jump(expected.change))
}

/// Any new series may hide a job or a burst that dwarfs all it has shown. Nobody wants each new
/// service sized for that, so such outcomes are left out at first and come in as it grows older.
fn is_teachable(Memory { past, patterns, .. }: &Memory, outcome: f64, rng: &mut Rng) -> bool {
    let age = f64::from(past.readings) / YOUNG;
    age >= 1.0 || {
        let shown = Ages::ending(0.0, YOUNG);
        let (peak, range) = (past.peak(shown), past.peak(shown) - past.trough(shown));
        let reach = past.load_of(peak + range) + 5.0 * patterns.now.unit();
        outcome <= reach || rng.random_bool(age.powi(3))
    }
}

/// Replays a lesson, and hands `keep` examples of random far horizons.
pub(super) fn ask_far(lesson: &Lesson, rng: &mut Rng, keep: &mut dyn FnMut(&[f32], Label)) {
    let (length, day) = (lesson.truth().len(), DAY / lesson.step());
    let (shortest, most_of_a_day) = (LONGEST_LEAD as f64, far::MOST_OF_A_DAY / lesson.step());
    let longest = (0.8 * length as f64).min((200.0 * day).max(600.0));
    if longest <= shortest {
        return;
    }
    let question = |_| {
        let mut lead = |low: f64, high: f64| {
            log_uniform(rng, low.clamp(shortest, longest), high.clamp(shortest, longest)) as usize
        };
        let [any, hours, path] = [lead(0.0, longest), lead(0.0, most_of_a_day), lead(0.0, 400.0)];
        let horizon = match rng.random_range(0..20) {
            0..6 if most_of_a_day > shortest => Horizon::Within(hours),
            0..16 => Horizon::At(path),
            _ => Horizon::At(any),
        };
        let last = (length - horizon.lead() - 1) as f64;
        let at = if rng.random_bool(0.07) {
            log_uniform(rng, 8.0, last)
        } else {
            last * rng.random::<f64>().powf(0.7)
        };
        (at as usize, horizon)
    };
    let questions = (0..FAR_EXAMPLES.min(length / 4)).map(question).collect();
    ask_in_order(lesson, questions, |memory, horizon, outcome| {
        let inputs = far::inputs(memory, horizon);
        let (past, all) = (&memory.past, Ages::ending(0.0, memory.past.age() + 1.0));
        let weight = 8.0 * inputs.unit as f32 / (past.peak(all) - past.trough(all));
        let label =
            Label { value: inputs.output(outcome), weight: weight.clamp(0.0, 8.0).max(0.0) };
        // How often a steady load jumps to a record is for real series to say.
        let is_teachable = !lesson.is_made_up || label.value <= inputs.values[far::RECORD].sinh();
        if inputs.unit > 0.0 && is_teachable {
            keep(&inputs.values, label);
        }
    });
}

/// Replays a lesson, and hands `answer` the memory at each question's step, with what followed.
pub(super) fn ask_in_order(
    lesson: &Lesson,
    mut questions: Vec<(usize, Horizon)>,
    mut answer: impl FnMut(&Memory, Horizon, f64),
) {
    questions.sort_unstable_by_key(|&(at, _)| std::cmp::Reverse(at));
    let mut memory = Memory::new(lesson.step());
    for reading in lesson.readings() {
        let at = reading.index as usize;
        memory.skim(reading);
        while let Some((_, horizon)) = questions.pop_if(|(asked, _)| *asked <= at) {
            if memory.past.readings >= FEWEST_READINGS
                && let Some(outcome) = lesson.outcome(at, horizon)
            {
                answer(&memory, horizon, outcome);
            }
        }
        if questions.is_empty() {
            break;
        }
    }
}
