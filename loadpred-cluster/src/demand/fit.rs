use std::ops::ControlFlow;

use loadpred_core::{Error, Result, Risk};
use loadpred_nn::{Examples, Label, Mlp, Pinball, Squared, Training};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::view::View;
use crate::{Demand, DemandConfig, Site, SiteInputs};

/// With fewer site-days, every site gets a plain forecast.
const FEWEST_EXAMPLES: usize = 200;
const AMPLE_EXAMPLES: usize = 15_000;
/// The spreads between a forecast and its bound, until there are errors to measure them by.
const UNMEASURED_MARGIN: f64 = 4.0;

/// A site's window, and its load some days later.
struct Example {
    view: View,
    ahead: i64,
    load: f64,
}

impl DemandConfig {
    /// Trains one network on all the sites' days before `end`. The sites share one grid.
    pub fn fit(&self, sites: &[Site], end: i64) -> Result<Demand> {
        Error::unless_in("window", self.window, 7..=366)?;
        Error::unless_in("days", self.days, 1..=366)?;
        Error::unless_in("examples", self.examples, FEWEST_EXAMPLES..=100_000_000)?;
        self.training.check()?;
        if sites.iter().any(|site| site.series().grid() != sites[0].series().grid()) {
            return Err(Error::input("the sites", "they are not on one grid"));
        }
        let days =
            |site: &Site| site.series().indices().start..site.series().indices().end.min(end);
        let largest = sites
            .iter()
            .flat_map(|site| site.loads(days(site)))
            .fold(f64::MIN_POSITIVE, |most, load| most.max(load.abs()));
        let all_days = sites
            .iter()
            .map(days)
            .filter(|days| !days.is_empty())
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
            .unwrap_or(0..0);
        let share = self.examples as f64
            / sites.iter().map(|site| days(site).count()).sum::<usize>().max(self.examples) as f64;

        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.training.seed);
        let mut examples = Vec::new();
        // In order of time, so that any days that training holds out are the latest.
        for (today, site) in all_days.flat_map(|today| sites.iter().map(move |site| (today, site)))
        {
            if days(site).contains(&today) && rng.random_bool(share) {
                let ahead = rng.random_range(1..=self.days as i64);
                let load = site.series().get(today + ahead).filter(|_| today + ahead < end);
                examples.extend(
                    load.zip(View::new(site, today, self.window)).map(|(load, view)| Example {
                        view,
                        ahead,
                        load,
                    }),
                );
            }
        }
        let fit = |examples: &[Example], margin| -> Result<Demand> {
            let suited: Vec<_> =
                examples.iter().filter(|example| example.view.suits_the_network()).collect();
            let network = (suited.len() >= FEWEST_EXAMPLES)
                .then(|| self.train(&suited, largest))
                .transpose()?;
            Ok(Demand {
                config: self.clone(),
                network,
                margin,
                largest,
                is_in_each_sites_unit: true,
            })
        };
        // A network's errors on its own examples are too small, so a trial one is asked about later
        // days.
        let (earlier, later) = examples.split_at(examples.len() * 2 / 3);
        let trial = fit(earlier, 0.0)?;
        let forecasts = trial.forecasts(later.iter().map(|later| (&later.view, later.ahead)))?;
        let error = |(Example { view, ahead, load }, (forecast, _)): (&Example, (f64, bool))| {
            (load - forecast) / view.spread(*ahead)
        };
        let errors = later.iter().zip(forecasts).map(error).collect();
        fit(&examples, exceeded_at(self.risk, errors).unwrap_or(UNMEASURED_MARGIN))
    }

    fn train(&self, suited: &[&Example], largest: f64) -> Result<Mlp> {
        let importance = |Example { view, .. }: &Example| match self.inputs {
            // So that the loss is the squared error of the load itself.
            SiteInputs::Features => view.frame(self.inputs).1.powi(2),
            // A large site's error matters more, but in full proportion a few sites would be all it
            // learns from.
            SiteInputs::Days => view.level.powf(0.75) * (view.unit() / view.level).min(0.2),
        };
        let usual =
            suited.iter().map(|example| importance(example)).sum::<f64>() / suited.len() as f64;
        let inputs = |example: &Example| example.view.inputs(self.inputs, example.ahead, largest);
        let width = inputs(suited[0]).len();
        let mut examples = Examples::new(width);
        for example in suited {
            let (anchor, unit) = example.view.frame(self.inputs);
            let value = ((example.load - anchor) / unit).clamp(-1e4, 1e4) as f32;
            examples.push(
                &inputs(example),
                Label { value, weight: (importance(example) / usual) as f32 },
            );
        }

        // A few sites make few batches, and need more passes to take as many steps.
        let training = Training {
            epochs: self.training.epochs * (AMPLE_EXAMPLES / suited.len()).max(1),
            ..self.training
        };
        let mut network =
            Mlp::new(&[&[width], &self.hidden[..], &[1]].concat(), self.activation, training.seed)?;
        let carry_on = |_| ControlFlow::Continue(());
        match self.inputs {
            SiteInputs::Features => training.run(&mut network, &examples, &Squared, carry_on)?,
            SiteInputs::Days => {
                training.run(&mut network, &examples, &Pinball::new([0.5]), carry_on)?
            }
        };
        Ok(network)
    }
}

/// The value that errors exceed with a chance of at most `risk`.
fn exceeded_at(risk: Risk, mut errors: Vec<f64>) -> Option<f64> {
    errors.retain(|error| error.is_finite());
    errors.sort_unstable_by(f64::total_cmp);
    let rank = ((1.0 - risk.get()) * (errors.len() + 1) as f64).ceil() as usize;
    errors.get(rank.min(errors.len()).checked_sub(1)?).copied().filter(|_| errors.len() >= 20)
}
