//! The recipe that trains the weights.

mod incidents;
mod lesson;
mod loss;
mod made_up;
mod peaks;
mod questions;
mod shapes;
mod source;
mod variation;

use std::ops::ControlFlow;

use lesson::Lesson;
use loadpred_core::{Error, Result, Trace};
use loadpred_nn::{Activation, Device, Examples, Label, Mlp, Network, Progress, Trainer, Training};
use loss::QuantileLoss;
use rand::{RngExt, SeedableRng};
use serde::Serialize;
use source::Source;

use crate::{Weights, far, head::OUTPUTS, near};

type Rng = rand::rngs::Xoshiro256PlusPlus;

/// The examples that batches are drawn from: up to two gigabytes, of hundreds of series.
const POOL: usize = 1_600_000;
const BATCH: usize = 2048;
/// The batches between two reports of progress.
const ROUND: usize = 200;
/// How often an example is drawn, on average. Making one takes longer than learning from it.
const DRAWS: usize = 2;
const PEAK_LESSONS: usize = 4000;

/// Replays a lesson, and hands each example's inputs and label to its last argument.
type Ask = fn(&Lesson, &mut Rng, &mut dyn FnMut(&[f32], Label));

/// How [`Weights`] are trained. The same traces and seed give the same bits on one CPU.
///
/// Each round draws series afresh, varies them, and asks each a random question at each step.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The weights to start from, or `None` for random ones.
    pub start: Option<Weights>,
    /// The examples to learn from in all: at least 409,600, and rounded up to a multiple of that.
    pub examples: usize,
    /// The highest learning rate.
    pub rate: f32,
    /// The share of series that are made up, to teach the steps and shapes that traces lack.
    pub made_up: f64,
    /// Decides every draw.
    pub seed: u64,
    /// Where the network trains. The examples are always made on the caller's thread.
    pub device: Device,
}

impl Recipe {
    /// The recipe of the shipped weights.
    pub fn from_scratch() -> Self {
        Self {
            start: None,
            examples: 130_000_000,
            rate: 0.003,
            made_up: 0.38,
            seed: 0,
            device: Device::Cpu,
        }
    }

    /// Adapts the shipped weights to a fleet: briefly and gently, so that they forget little.
    pub fn adapting() -> Self {
        Self {
            start: Some(Weights::shipped()),
            examples: 4_000_000,
            rate: 1e-4,
            made_up: 0.2,
            ..Self::from_scratch()
        }
    }

    /// Trains the network for near leads on `traces`, whose steps may differ. `observer` hears of
    /// each round and can stop it.
    pub fn train(
        &self,
        traces: &[Trace],
        observer: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Weights> {
        let network = match &self.start {
            Some(weights) => weights.network().clone(),
            None => Mlp::new(&[near::WIDTH, 192, 128, 96, OUTPUTS], Activation::Relu, self.seed)?,
        };
        let loss = QuantileLoss { record: near::RECORD, price: 3.0, least_price: 0.1 };
        self.run(network, questions::ask_near, &loss, traces, observer).map(Weights::trained)
    }

    /// Trains the network for far leads, which ships beside the other. It starts from random
    /// weights, whatever [`Self::start`] is.
    pub fn train_far(
        &self,
        traces: &[Trace],
        observer: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Mlp> {
        let network = Mlp::new(&[far::WIDTH, 160, 112, 64, OUTPUTS], Activation::Relu, self.seed)?;
        let loss = QuantileLoss { record: far::RECORD, price: 3.0, least_price: 0.0 };
        self.run(network, questions::ask_far, &loss, traces, observer)
    }

    /// Fits the formula for the peak within days to real series alone, and gives its weights as
    /// they are shipped.
    pub fn fit_peaks(&self, traces: &[Trace]) -> Result<impl Serialize + use<>> {
        let (source, mut rng) = (Source::new(traces, 0.0)?, Rng::seed_from_u64(self.seed));
        let mut examples = Vec::new();
        for _ in 0..PEAK_LESSONS {
            peaks::ask(&source.draw(&mut rng)?, &mut rng, &mut examples);
        }
        if examples.is_empty() {
            return Err(Error::input("the traces", "no series spans a few days"));
        }
        Ok(peaks::fit(&examples, &mut rng))
    }

    fn run(
        &self,
        network: Mlp,
        ask: Ask,
        loss: &QuantileLoss,
        traces: &[Trace],
        mut observer: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Mlp> {
        let Self { rate, seed, device, .. } = *self;
        let schedule = Training { rate, weight_decay: 0.05, seed, device, ..Training::default() };
        let source = Source::new(traces, self.made_up)?;
        let examples = Error::unless_in("examples", self.examples, ROUND * BATCH..=1 << 40)?;
        let (size, rounds) = (POOL.min(examples.div_ceil(4)), examples.div_ceil(ROUND * BATCH));
        let mut pool = Examples::new(network.inputs());
        let mut batch = [pool.clone()];
        let mut trainer = Trainer::new(vec![network], &schedule)?;
        let (mut rng, mut made, mut fruitless) = (Rng::seed_from_u64(seed), 0, 0);

        for round in 0..rounds {
            while made < size + round * ROUND * BATCH / DRAWS {
                let before = made;
                ask(&source.draw(&mut rng)?, &mut rng, &mut |inputs, label| {
                    pool.put(made % size, inputs, label);
                    made += 1;
                });
                fruitless = if made == before { fruitless + 1 } else { 0 };
                if fruitless > 1000 {
                    let problem = "hardly any reading is followed by another";
                    return Err(Error::input("the traces", problem));
                }
            }
            let mut mean_loss = 0.0;
            for step in round * ROUND..(round + 1) * ROUND {
                batch[0].pick(&pool, &[(); BATCH].map(|()| rng.random_range(0..size)));
                let rate = schedule.rate_at(step as f32 / (rounds * ROUND) as f32);
                mean_loss += trainer.muon_step(&batch, &[rate], loss)?.remove(0)? / ROUND as f32;
            }
            if observer(Progress {
                epoch: round + 1,
                epochs: rounds,
                loss: mean_loss,
                validation_loss: None,
            })
            .is_break()
            {
                return Err(Error::Stopped);
            }
        }
        Ok(trainer.networks()?[0].clone())
    }
}

fn log_uniform(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low * (high / low).powf(rng.random())
}
