use std::sync::LazyLock;

use loadpred_core::{Error, Result, Series, Shared, Strategy, Target, saved::refusal};
use loadpred_nn::{Mlp, Network};
use serde::{Deserialize, Serialize};

use crate::{Auto, far::peaks::Formula, head::OUTPUTS, near};

static NEAR: LazyLock<NearNetwork> = LazyLock::new(|| {
    postcard::from_bytes(include_bytes!("../near.bin")).expect("the shipped weights are tested")
});
static FAR: LazyLock<Mlp> = LazyLock::new(|| {
    postcard::from_bytes(include_bytes!("../far.bin")).expect("the shipped weights are tested")
});
static PEAKS: LazyLock<Formula> = LazyLock::new(|| {
    postcard::from_bytes(include_bytes!("../peaks.bin")).expect("the shipped weights are tested")
});

/// The formula for the peak within days, which is never adapted.
pub(crate) fn peak_formula() -> &'static Formula {
    &PEAKS
}

/// The network for far leads, which is never adapted.
pub(crate) fn far_network() -> &'static Mlp {
    &FAR
}

/// The network behind [`Auto`]'s near leads, and the strategy that builds an `Auto`.
///
/// A saved file refers to the shipped weights and does not contain them, so it takes up those of
/// a later release.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Weights(Option<Shared<NearNetwork>>);

/// Inputs are only ever added, so their number is their version.
#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Mlp")]
struct NearNetwork(Mlp);

impl TryFrom<Mlp> for NearNetwork {
    type Error = String;

    fn try_from(network: Mlp) -> Result<Self, String> {
        let widened = network.widened(near::WIDTH).ok().filter(|it| it.outputs() == OUTPUTS);
        let problem = "they are for inputs that this release lacks; upgrade loadpred";
        widened.map(Self).ok_or_else(|| refusal(Error::input("the weights", problem)))
    }
}

impl Weights {
    /// The weights in this crate.
    pub fn shipped() -> Self {
        Self(None)
    }

    #[cfg(feature = "train")]
    pub(crate) fn trained(network: Mlp) -> Self {
        Self(Some(Shared::new(NearNetwork(network))))
    }

    /// The network.
    pub fn network(&self) -> &Mlp {
        &self.0.as_deref().unwrap_or_else(|| &NEAR).0
    }
}

impl Strategy for Weights {
    type Predictor = Auto;

    fn fit(&self, target: Target, _: &Series) -> Result<Auto> {
        Ok(Auto::new(self.clone(), target))
    }
}
