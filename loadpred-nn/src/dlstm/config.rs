use serde::{Deserialize, Serialize};

use crate::{Activation, DlstmStrategy, Training};

/// What the network sees and learns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DlstmInputs {
    /// As published: the denoised differences, over the largest of the training part. It learns the
    /// mean of the next one, so it gives a point and no range.
    Differences,
    /// The raw loads beside their denoised form, running means and seasons, in units of recent
    /// volatility. It learns the median and both ends of the range.
    Scales,
    /// The same, and what usually followed the latest moments and the same time of earlier hours,
    /// days and weeks. Its bound is steadied by a [`Tail`](loadpred_core::Tail).
    Analogues,
}

/// The settings of [`Dlstm`](crate::Dlstm).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DlstmConfig {
    /// What the network sees and learns.
    pub inputs: DlstmInputs,
    /// The readings that the network sees.
    pub window: usize,
    /// The trailing readings that the denoiser sees.
    pub denoised_window: usize,
    /// The stacked layers.
    pub layers: usize,
    /// The units in each layer.
    pub hidden: usize,
    /// The share of each layer's outputs that training drops.
    pub dropout: f32,
    /// What the last layer's output passes through.
    pub activation: Activation,
    /// Whether every layer also receives the inputs.
    pub inputs_to_every_layer: bool,
    /// It learns from at most this many of the history's latest steps.
    pub history: usize,
    /// How it is trained.
    pub training: Training,
}

impl Default for DlstmConfig {
    fn default() -> Self {
        Self {
            inputs: DlstmInputs::Analogues,
            window: 4,
            denoised_window: 64,
            layers: 1,
            hidden: 32,
            dropout: 0.0,
            activation: Activation::Identity,
            inputs_to_every_layer: true,
            history: 50_000,
            training: Training { validation: 0.0, ..Training::default() },
        }
    }
}

impl DlstmConfig {
    /// The published settings: two differences, which every layer receives, and a dropout of 0.3.
    /// Put it behind a db8 denoiser.
    pub fn published() -> Self {
        Self {
            inputs: DlstmInputs::Differences,
            window: 2,
            dropout: 0.3,
            activation: Activation::Tanh,
            inputs_to_every_layer: true,
            layers: 2,
            hidden: 16,
            training: Training::default(),
            ..Self::default()
        }
    }

    /// The strategy that trains this network behind a denoiser, or behind none.
    pub fn behind<D>(self, denoiser: Option<D>) -> DlstmStrategy<D> {
        DlstmStrategy { config: self, denoiser }
    }
}
