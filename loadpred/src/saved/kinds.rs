//! What each saved type calls itself.

use loadpred_correct::{Calibrated, Corrected, rules};
use serde::{Serialize, de::DeserializeOwned};

use crate::{AnyPredictor, Forecaster, Model, Persist};

macro_rules! kinds {
    ($($saved:ty => $kind:literal),* $(,)?) => {$(
        impl Persist for $saved {
            fn kind() -> String {
                $kind.into()
            }
        }
    )*};
}

kinds! {
    AnyPredictor => "any strategy",
    Model => "model",
    loadpred_auto::Auto => "auto",
    loadpred_auto::Weights => "weights of auto",
    loadpred_cloudmodel::CloudMarkov => "cloud-markov",
    loadpred_core::Last => "last",
    loadpred_core::Seasonal => "seasonal",
    loadpred_nn::Lstm => "LSTM",
    loadpred_nn::Mlp => "back-propagation network",
    loadpred_sums::Calibration => "calibration of sums",
    loadpred_sums::Footprint => "footprint",
    rules::Hpa => "hpa",
    rules::NSigma => "n-sigma",
    rules::Percentile => "percentile",
    rules::Vpa => "vpa",
}

#[cfg(feature = "sites")]
kinds! {
    loadpred_cluster::Demand => "site demand",
    loadpred_cluster::KMeans => "k-means",
}

impl<D: Serialize + DeserializeOwned> Persist for loadpred_nn::Dlstm<D> {
    fn kind() -> String {
        "dlstm".into()
    }
}

impl<P: Persist> Persist for Calibrated<P> {
    fn kind() -> String {
        format!("calibrated {}", P::kind())
    }
}

impl<P: Persist, C: Serialize + DeserializeOwned, R: Serialize + DeserializeOwned> Persist
    for Corrected<P, C, R>
{
    fn kind() -> String {
        format!("corrected {}", P::kind())
    }
}

impl<P: Persist> Persist for loadpred_events::Scheduled<P> {
    fn kind() -> String {
        format!("scheduled {}", P::kind())
    }
}

impl<P: Persist> Persist for loadpred_sums::Recorded<P> {
    fn kind() -> String {
        format!("recorded {}", P::kind())
    }
}

impl<P: Persist> Persist for Forecaster<P> {
    fn kind() -> String {
        format!("forecaster of {}", P::kind())
    }
}
