use std::ops::ControlFlow;

use loadpred_core::{Denoiser, Error, Hindsight, Result, Series, Shared, Strategy, Tail, Target};

use super::window::Window;
use crate::{
    Dlstm, DlstmConfig, DlstmInputs, Ending, Examples, Lstm, LstmShape, Network, Pinball, Progress,
    Squared,
};

/// The fewest examples that are worth training on.
const FEWEST_EXAMPLES: usize = 48;
/// See [`Hindsight::new`]. It was measured on the training traces.
const OVERFIT: f64 = 1.3;
/// The same for a bound that a [`Tail`] has steadied, and see [`Tail::new`].
const OVERFIT_WITH_A_TAIL: f64 = 0.55;
const EVEN_AT: f64 = 12.0;
const MAX_TOGETHER: usize = 1024;
/// The inputs of the examples that are held at a time: 4 GiB of them.
const MAX_VALUES_TOGETHER: usize = 1 << 30;

/// An untrained network, and its examples.
type Lesson = (Lstm, Examples);

/// Trains a [`Dlstm`] on a history. [`DlstmConfig::behind`] makes it.
#[derive(Clone, Debug)]
pub struct DlstmStrategy<D> {
    pub(super) config: DlstmConfig,
    pub(super) denoiser: Option<D>,
}

impl<D: Denoiser + Clone> Strategy for DlstmStrategy<D> {
    type Predictor = Dlstm<D>;

    fn fit(&self, target: Target, history: &Series) -> Result<Dlstm<D>> {
        self.fit_observed(target, history, |_| ControlFlow::Continue(()))
    }
}

impl<D: Denoiser + Clone> DlstmStrategy<D> {
    /// Like [`Strategy::fit`], with an observer that hears of each pass and can stop it.
    pub fn fit_observed(
        &self,
        target: Target,
        history: &Series,
        observer: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Dlstm<D>> {
        self.fit_together(target, &[history], observer)?.remove(0)
    }

    /// Fits a predictor to each history, and trains up to 1,024 of their networks at a time, which
    /// is what makes a GPU worth using. A history that can't be learned from fails alone.
    pub fn fit_together(
        &self,
        target: Target,
        histories: &[&Series],
        mut observer: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Vec<Result<Dlstm<D>>>> {
        self.config.training.check()?;
        let (mut histories, mut fitted) = (histories.iter(), Vec::new());
        while histories.len() > 0 {
            let (mut lessons, mut values) = (Vec::new(), 0);
            while lessons.len() < MAX_TOGETHER
                && values < MAX_VALUES_TOGETHER
                && let Some(history) = histories.next()
            {
                let at = fitted.len();
                fitted.push(self.prepare(target, history).map(|(dlstm, lesson)| {
                    if let Some((network, examples)) = lesson {
                        values += examples.inputs.len();
                        lessons.push((at, network, examples));
                    }
                    dlstm
                }));
            }
            self.train(target, lessons, &mut fitted, &mut observer)?;
        }
        Ok(fitted)
    }

    /// A predictor with no network yet, and what to train one on, unless the history hardly moved.
    fn prepare(&self, target: Target, history: &Series) -> Result<(Dlstm<D>, Option<Lesson>)> {
        let config = &self.config;
        let mut window = Window::new(config, self.denoiser.clone(), target, history)?;
        let network = Lstm::new(self.shape(window.channels()), config.training.seed)?;

        let latest = Error::unless_in("history", config.history, FEWEST_EXAMPLES..=100_000_000)?;
        let end = history.indices().end;
        let history = history.slice(end - (latest + target.lead()) as i64..end);
        let needed = FEWEST_EXAMPLES + target.lead();
        if history.count() < needed {
            return Err(Error::TooShort { needed, found: history.count() });
        }
        let taught = match config.inputs {
            DlstmInputs::Differences => &window.clone().denoised(&history)?,
            DlstmInputs::Scales | DlstmInputs::Analogues => &history,
        };
        window.largest_difference = largest_difference(taught, config.training.validation);
        let outcomes = taught.outcomes(target.horizon());
        let examples = examples(window.clone(), &history, &outcomes, network.inputs())?;

        let (tail, overfit) = match config.inputs {
            DlstmInputs::Analogues => {
                (Some(Tail::new(target, &history, EVEN_AT)), OVERFIT_WITH_A_TAIL)
            }
            DlstmInputs::Differences | DlstmInputs::Scales => (None, OVERFIT),
        };
        let hindsight = Hindsight::new(target, &history, overfit);
        let dlstm = Dlstm { network: None, hindsight, window, target, prediction: None, tail };
        Ok((dlstm, (examples.count() >= FEWEST_EXAMPLES).then_some((network, examples))))
    }

    /// Gives each lesson's trained network, or its failure, to its place in `fitted`.
    fn train(
        &self,
        target: Target,
        lessons: Vec<(usize, Lstm, Examples)>,
        fitted: &mut [Result<Dlstm<D>>],
        observer: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<()> {
        let (places, mut networks, examples): (Vec<_>, Vec<_>, Vec<_>) =
            lessons.into_iter().collect();
        let (risk, training) = (target.risk().get() as f32, &self.config.training);
        let endings = match self.config.inputs {
            _ if places.is_empty() => Vec::new(),
            DlstmInputs::Differences => {
                training.run_together(&mut networks, &examples, &Squared, observer)?
            }
            DlstmInputs::Scales | DlstmInputs::Analogues => {
                let loss = Pinball::new([risk, 0.5, 1.0 - risk]);
                training.run_together(&mut networks, &examples, &loss, observer)?
            }
        };
        for ((at, network), ending) in places.into_iter().zip(networks).zip(endings) {
            match (&mut fitted[at], ending) {
                (_, Ok(Ending::Interrupted)) => return Err(Error::Stopped),
                (Ok(dlstm), Ok(_)) => dlstm.network = Some(Shared::new(network)),
                (result, Err(error)) => *result = Err(error),
                (Err(_), Ok(_)) => {}
            }
        }
        Ok(())
    }

    fn shape(&self, channels: usize) -> LstmShape {
        let DlstmConfig {
            window, layers, hidden, dropout, activation, inputs_to_every_layer, ..
        } = self.config;
        let outputs = if self.config.inputs == DlstmInputs::Differences { 1 } else { 3 };
        LstmShape {
            window,
            channels,
            layers,
            hidden,
            outputs,
            dropout,
            activation,
            inputs_to_every_layer,
        }
    }
}

/// The largest step of the part that is trained on, and never quite zero.
fn largest_difference(history: &Series, validation: f32) -> f64 {
    let trained = (history.loads().len() as f32 * (1.0 - validation)) as usize;
    let steps =
        history.loads().array_windows().take(trained).map(|[before, load]| (load - before).abs());
    steps.fold(f64::MIN_POSITIVE, f64::max)
}

/// There is an outcome for each of the history's steps.
fn examples<D: Denoiser>(
    mut window: Window<D>,
    history: &Series,
    outcomes: &[f64],
    width: usize,
) -> Result<Examples> {
    let mut examples = Examples::new(width);
    let mut complete = 0;
    for reading in history.readings() {
        let scale = window.observe(reading)?;
        let outcome = outcomes[(reading.index - history.indices().start) as usize];
        complete += usize::from(!outcome.is_nan());
        if let Some(label) = scale.label(outcome) {
            examples.push(window.inputs(), label.into());
        }
    }
    if complete < FEWEST_EXAMPLES {
        let problem = format!(
            "only {complete} readings are followed by a whole lead without a gap, and training \
             needs {FEWEST_EXAMPLES}; use a shorter lead or a longer step"
        );
        return Err(Error::input("the history", problem));
    }
    Ok(examples)
}
