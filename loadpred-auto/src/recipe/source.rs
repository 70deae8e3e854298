use std::time::Duration;

use loadpred_core::{Error, Grid, Result, Series, TimeZone, Timestamp, Trace};
use rand::RngExt;
use rand_distr::weighted::WeightedIndex;

use super::{Lesson, Rng, incidents, made_up, variation};
use crate::past::WEEK;

/// A shorter series has too little to learn from.
const SHORTEST_SERIES: usize = 48;

/// Where lessons come from: real series, by trace, and made-up ones.
pub(super) struct Source<'a> {
    traces: Vec<Vec<&'a Series>>,
    shares: WeightedIndex<f64>,
    made_up: f64,
}

impl<'a> Source<'a> {
    pub(super) fn new(traces: &'a [Trace], made_up: f64) -> Result<Self> {
        let made_up = Error::unless_in("made_up", made_up, 0.0..=1.0)?;
        let usable =
            |series: &&Series| series.count() >= SHORTEST_SERIES && series.mean_step() > 0.0;
        let traces: Vec<Vec<_>> =
            traces.iter().map(|trace| trace.series().iter().filter(usable).collect()).collect();
        // A large trace counts for more, but not in proportion, or it would drown the other kinds.
        let share = |trace: &Vec<&Series>| {
            (trace.iter().map(|series| series.count()).sum::<usize>() as f64).powf(0.3)
        };
        let shares = WeightedIndex::new(traces.iter().map(share)).map_err(|_| {
            let problem = format!("no series has {SHORTEST_SERIES} readings and a load that moves");
            Error::input("the traces", problem)
        })?;
        Ok(Self { traces, shares, made_up })
    }

    pub(super) fn draw(&self, rng: &mut Rng) -> Result<Lesson> {
        let is_made_up = rng.random_bool(self.made_up);
        let (mut truth, step) = if is_made_up {
            let step = made_up::step(rng);
            (made_up::loads(step as f64, rng), Duration::from_secs(step))
        } else {
            variation::of(&self.traces[rng.sample(&self.shares)], rng)
        };
        // Real series have incidents of their own.
        let has_incidents = rng.random_bool(if is_made_up { 0.6 } else { 0.04 });
        let onsets = match has_incidents {
            true => incidents::add_to_the_load(&mut truth, step.as_secs_f64(), rng),
            false => Vec::new(),
        };
        truth.iter_mut().for_each(|load| *load = load.clamp(-1e29, 1e29));
        let shown = match is_made_up || has_incidents {
            true => incidents::misread(&truth, step.as_secs_f64(), rng),
            false => truth.clone(),
        };
        // Blocks follow the clock, so a series starts at any whole step of the week.
        let steps =
            if rng.random() { rng.random_range(0.0..WEEK / step.as_secs_f64()) } else { 0.0 };
        let origin = Grid::new(Timestamp::UNIX_EPOCH, step, TimeZone::UTC)?.time(steps as i64);
        let mut lesson = Lesson::new(Grid::new(origin, step, TimeZone::UTC)?, shown, truth);
        (lesson.onsets, lesson.is_made_up) = (onsets, is_made_up);
        Ok(lesson)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::{
        far, near,
        recipe::{Ask, questions},
    };

    #[test]
    fn lessons_give_finite_examples_and_the_same_ones_for_a_seed() -> Result<()> {
        let loads = (0..3000).map(|step| f64::from(step * step % 31)).collect();
        let traces = [Trace::new(vec![Series::regular("", Duration::from_mins(5), loads)?])?];
        let source = Source::new(&traces, 0.8)?;
        for (ask, width) in
            [(questions::ask_near as Ask, near::WIDTH), (questions::ask_far, far::WIDTH)]
        {
            let labels = || -> Result<Vec<f32>> {
                let (mut rng, mut labels) = (Rng::seed_from_u64(3), Vec::new());
                for _ in 0..20 {
                    ask(&source.draw(&mut rng)?, &mut rng, &mut |inputs, label| {
                        assert!(inputs.len() == width && inputs.iter().all(|it| it.is_finite()));
                        assert!(label.value.is_finite() && label.weight >= 0.0, "{label:?}");
                        labels.push(label.value);
                    });
                }
                Ok(labels)
            };
            let first = labels()?;
            assert!(first.len() > 3000 && first == labels()?);
        }
        Ok(())
    }
}
