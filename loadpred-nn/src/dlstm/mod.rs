mod analogues;
mod config;
mod fit;
mod window;

pub use config::{DlstmConfig, DlstmInputs};
pub use fit::DlstmStrategy;
use loadpred_core::{
    Denoiser, Hindsight, Prediction, Predictor, Reading, Result, Shared, Tail, Target,
    saved::tagged,
};
use serde::{Deserialize, Serialize};
use window::Window;

use crate::{Lstm, Network};

/// Predicts with an [`Lstm`] that was trained on the series' history. [`DlstmConfig`] builds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dlstm<D> {
    /// `None` if the history hardly moved, and so taught nothing.
    network: Option<Shared<Lstm>>,
    hindsight: Hindsight,
    window: Window<D>,
    target: Target,
    prediction: Option<Prediction>,
    #[serde(default, deserialize_with = "tagged::added")]
    tail: Option<Tail>,
}

impl<D: Denoiser> Predictor for Dlstm<D> {
    fn observe(&mut self, reading: Reading<'_>) {
        // A window that the denoiser refuses gets no prediction; `fit` reports the same refusal.
        self.prediction = self.window.observe(reading).ok().and_then(|scale| {
            let Some(network) = &self.network else { return Some(Prediction::point(reading.load)) };
            let outputs = &mut [0.0; 3][..network.outputs()];
            network.predict(self.window.inputs(), outputs).ok()?;
            let risk = self.target.risk();
            let own = scale.prediction(outputs, risk);
            let steadied = self.tail.as_mut().map_or(own, |tail| tail.steady(own, reading, risk));
            Some(self.hindsight.widen(steadied, reading))
        });
    }

    fn prediction(&self) -> Option<Prediction> {
        self.prediction
    }

    /// Its range stays that of the risk it was trained for, which calibration mends.
    fn retarget(&mut self, target: Target) -> Result<()> {
        self.target.ensure_same_lead(target)
    }
}
