//! Fits the formula for the peak within days.

use std::array;

use loadpred_core::Horizon;
use rand::RngExt;

use super::{Lesson, Rng, log_uniform, questions::ask_in_order};
use crate::{
    far::{
        MOST_OF_A_DAY,
        peaks::{Evidence, Formula, LOADS, TERMS},
    },
    near::LONGEST_LEAD,
    past::DAY,
    quantiles::{LEVELS, ODDS},
};

/// The questions that one series is asked. More would only repeat its few outcomes.
const QUESTIONS: usize = 24;
const STEPS: usize = 1500;
const BATCH: usize = 512;
const RATE: f32 = 0.05;

/// The evidence, and the peak that followed on its scale.
pub(super) type Example = (Evidence, f32);

pub(super) fn ask(lesson: &Lesson, rng: &mut Rng, examples: &mut Vec<Example>) {
    let (length, day) = (lesson.truth().len() as f64, DAY / lesson.step());
    let shortest = (MOST_OF_A_DAY / lesson.step()).max(LONGEST_LEAD as f64);
    let longest = (0.4 * length).min(100.0 * day);
    if longest <= shortest {
        return;
    }
    let question = |_| {
        let lead = log_uniform(rng, shortest, longest);
        let at = (length - lead - 1.0) * rng.random::<f64>().sqrt();
        (at as usize, Horizon::Within(lead as usize))
    };
    ask_in_order(lesson, (0..QUESTIONS).map(question).collect(), |memory, horizon, outcome| {
        let evidence = Evidence::of(memory, horizon.lead());
        examples.extend(evidence.map(|evidence| (evidence, evidence.share(outcome))));
    });
}

/// Adam, on the pinball loss. An example counts for less the wider its bound and the higher its
/// outcome, or the few wildest series would set the margins of all.
pub(super) fn fit(examples: &[Example], rng: &mut Rng) -> Formula {
    let [mut formula, mut means, mut squares] = array::from_fn(|_| Formula::default());
    formula.0[LOADS..].iter_mut().for_each(|margin| margin[0] = -3.0);
    for step in 0..STEPS {
        let mut gradient = Formula::default();
        for _ in 0..BATCH {
            add_slopes(&formula, &examples[rng.random_range(0..examples.len())], &mut gradient);
        }
        let rate = RATE * (1.0 - step as f32 / STEPS as f32);
        let [weights, means, squares] =
            [&mut formula, &mut means, &mut squares].map(|it| it.0.as_flattened_mut());
        for (n, slope) in gradient.0.as_flattened().iter().enumerate() {
            // A weight that nothing supports must not grow with the lead or the level.
            let decay = if n % TERMS == 0 { 0.0 } else { 1e-3 * weights[n] };
            let slope = slope / BATCH as f32 + decay;
            means[n] += 0.1 * (slope - means[n]);
            squares[n] += 0.02 * (slope * slope - squares[n]);
            weights[n] -= rate * means[n] / (squares[n].sqrt() + 1e-6);
        }
    }
    formula
}

fn add_slopes(formula: &Formula, (evidence, outcome): &Example, gradient: &mut Formula) {
    for (level, odds) in LEVELS.into_iter().zip(*ODDS) {
        let terms = evidence.terms(odds);
        let mix = formula.mix(evidence, terms);
        let (quantile, emphasis) = (mix.quantile(), (level * (1.0 - level)).powf(-0.5));
        let wildness =
            (1.0 + 2.5 * quantile.max(0.0)) * (1.0 + outcome.clamp(0.0, 100.0)).powf(0.7);
        let slope = emphasis * (f32::from(quantile > *outcome) - level) / wildness;
        let of_loads = (0..LOADS).map(|n| mix.shares[n] * (evidence.loads[n] - mix.mean));
        for (row, effect) in gradient.0.iter_mut().zip(of_loads.chain(mix.margins)) {
            row.iter_mut().zip(terms).for_each(|(sum, term)| *sum += slope * effect * term);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use loadpred_core::Series;
    use rand::SeedableRng;

    use super::*;

    /// Hourly loads whose days each have a height of their own, with a heavy tail.
    fn examples(rng: &mut Rng) -> Vec<Example> {
        let mut examples = Vec::new();
        for _ in 0..300 {
            let heights: Vec<f64> = (0..60).map(|_| rng.random::<f64>().powf(-0.3)).collect();
            let loads: Vec<f64> = heights.into_iter().flat_map(|height| [height; 24]).collect();
            let series = Series::regular("", Duration::from_hours(1), loads.clone()).unwrap();
            ask(&Lesson::new(series.grid().clone(), loads.clone(), loads), rng, &mut examples);
        }
        examples
    }

    #[test]
    fn its_quantiles_hold_within_a_factor_of_two_on_series_that_it_has_not_seen() {
        let rng = &mut Rng::seed_from_u64(1);
        let (formula, unseen) = (fit(&examples(rng), rng), examples(rng));
        for (level, odds) in LEVELS.into_iter().zip(*ODDS).skip(5).take(7) {
            let is_passed =
                |(seen, peak): &&Example| *peak > formula.mix(seen, seen.terms(odds)).quantile();
            let rate = unseen.iter().filter(is_passed).count() as f32 / unseen.len() as f32;
            assert!((0.5..2.0).contains(&(rate / (1.0 - level))), "{level}: {rate}");
        }
    }
}
