use fearless_simd::dispatch;
use loadpred_core::{Error, Result};
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use crate::{
    Activation, NamedWeights, Network, Rng,
    dense::Dense,
    kernel::{Aligned, Columns, Rows, Start},
    network::{Architecture, Propagate, pack, unpack, zero_weights},
    workspace::Workspace,
};

/// A back-propagation network: linear layers with an activation between them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Mlp {
    layers: Vec<Dense>,
    activation: Activation,
    weights: Aligned,
}

impl Mlp {
    /// A network with random weights. `widths` are its inputs, its hidden layers and its outputs.
    pub fn new(widths: &[usize], activation: Activation, seed: u64) -> Result<Self> {
        Error::unless_in("layers", widths.len(), 2..=256)?;
        for &width in widths {
            Error::unless_in("layer width", width, 1..=1 << 16)?;
        }
        let mut length = 0;
        let claim =
            |&sizes: &[usize; 2]| Dense::claim(&mut length, sizes, Columns::new(sizes[1]), true);
        let layers: Vec<Dense> = widths.array_windows().map(claim).collect();
        let (mut weights, mut rng) = (zero_weights(length)?, Rng::seed_from_u64(seed));
        layers.iter().for_each(|layer| layer.randomise(&mut weights, layer.inputs, &mut rng));
        Ok(Self { layers, activation, weights })
    }

    /// The same network with more inputs at the end. They have zero weights, so it predicts what
    /// it did.
    pub fn widened(&self, inputs: usize) -> Result<Self> {
        let (mut saved, first) = (Saved::from(self.clone()), self.layers[0]);
        saved.widths[0] = Error::unless_in("inputs", inputs, first.inputs..=1 << 16)?;
        let end = first.inputs * first.units;
        saved.weights.splice(end..end, vec![0.0; (inputs - first.inputs) * first.units]);
        saved.try_into()
    }

    fn widths(&self) -> Vec<usize> {
        self.layers.iter().map(|layer| layer.inputs).chain([self.outputs()]).collect()
    }
}

impl Network for Mlp {
    fn inputs(&self) -> usize {
        self.layers[0].inputs
    }

    fn outputs(&self) -> usize {
        self.layers[self.layers.len() - 1].units
    }
}

impl Propagate for Mlp {
    fn weights(&self) -> &[f32] {
        &self.weights
    }

    fn weights_mut(&mut self) -> &mut [f32] {
        &mut self.weights
    }

    fn architecture(&self) -> Architecture {
        Architecture::Mlp(self.activation, self.widths())
    }

    fn maps(&self) -> impl Iterator<Item = Dense> {
        self.layers.iter().copied()
    }

    fn export(&self, flat: &[f32]) -> Vec<NamedWeights> {
        let export = |(n, layer): (usize, &Dense)| {
            layer.export(flat, format!("{n}.weight"), format!("{n}.bias"))
        };
        self.layers.iter().enumerate().flat_map(export).collect()
    }

    fn chunk(&self) -> usize {
        96
    }

    fn forward(&self, inputs: &[f32], _: Option<&mut Rng>, workspace: &mut Workspace) {
        let (hidden, last) = self.layers.split_at(self.layers.len() - 1);
        workspace.reserve(hidden.len());
        dispatch!(workspace.level, simd => {
            let mut below = Rows::packed(inputs, self.inputs());
            for (layer, kept) in hidden.iter().zip(&mut workspace.layers) {
                let outputs = layer.forward(simd, &self.weights, below, &mut kept.hidden);
                self.activation.apply(simd, outputs);
                below = layer.outputs(outputs);
            }
            last[0].forward(simd, &self.weights, below, &mut workspace.outputs);
        });
    }

    fn transpose(&self, workspace: &mut Workspace) {
        workspace.reserve(self.layers.len() - 1);
        for (layer, below) in self.layers[1..].iter().zip(&mut workspace.layers) {
            below.back[0].fill(layer, &self.weights, layer.inputs);
        }
    }

    fn backward(&self, inputs: &[f32], workspace: &mut Workspace, gradient: &mut [f32]) {
        let Workspace { level, layers, outputs, slopes: [slopes, carried], .. } = workspace;
        slopes.reuse(outputs.len()).copy_from_slice(outputs);
        dispatch!(*level, simd => {
            for ([below, layer], kept) in self.layers.array_windows().zip(layers.iter()).rev() {
                layer.learn(simd, 0, below.outputs(&kept.hidden), slopes, gradient);
                let into = carried.reuse(kept.hidden.len());
                kept.back[0].carry(simd, Start::Zero, layer.outputs(slopes), into);
                self.activation.unwind(simd, &kept.hidden, into);
                std::mem::swap(slopes, carried);
            }
            self.layers[0].learn(simd, 0, Rows::packed(inputs, self.inputs()), slopes, gradient);
        });
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    widths: Vec<usize>,
    activation: Activation,
    weights: Vec<f32>,
}

impl From<Mlp> for Saved {
    fn from(mlp: Mlp) -> Self {
        Self { widths: mlp.widths(), activation: mlp.activation, weights: pack(&mlp) }
    }
}

impl TryFrom<Saved> for Mlp {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        let mut mlp = Self::new(&saved.widths, saved.activation, 0)?;
        unpack(&mut mlp, &saved.weights)?;
        Ok(mlp)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_widened_network_ignores_its_new_inputs() {
        let narrow = Mlp::new(&[3, 5, 2], Activation::Relu, 1).unwrap();
        let (mut before, mut after) = ([0.0; 2], [0.0; 2]);
        narrow.predict(&[0.3, -1.0, 2.0], &mut before).unwrap();
        narrow.widened(5).unwrap().predict(&[0.3, -1.0, 2.0, 9.0, -9.0], &mut after).unwrap();
        assert_eq!(before, after);
    }
}
