use std::collections::BTreeMap;

use loadpred_core::{
    Error, Predictor, Result, Series, Strategy, Target, Timestamp, saved::is_format_1,
};
use serde::{Deserialize, Deserializer, Serialize};

use super::{AnyPredictor, Method, StrategyName};
use crate::saved::Model1;

/// Predictors that have been fitted and have observed nothing, to save and to use later.
///
/// It is a [`Strategy`] that hands out copies of them.
#[derive(Clone, Debug, Serialize)]
pub struct Model {
    pub(crate) predictors: BTreeMap<String, AnyPredictor>,
    pub(crate) trained_until: Timestamp,
}

impl Model {
    /// A model with a predictor for each named series. An `auto` model serves a series of any name.
    /// A model that has only one predictor also serves a series with no name, which is what
    /// `Settings::build_with` asks for.
    pub fn new(
        predictors: impl IntoIterator<Item = (String, AnyPredictor)>,
        trained_until: Timestamp,
    ) -> Result<Self> {
        let model = Self { predictors: predictors.into_iter().collect(), trained_until };
        let is_mixed = model.predictors().any(|(_, predictor)| predictor.name() != model.name());
        if model.predictors.is_empty() || is_mixed {
            return Err(Error::input(
                "the model",
                "it needs one or more predictors of one strategy",
            ));
        }
        Ok(model)
    }

    /// The name of the strategy that was trained.
    pub fn name(&self) -> &str {
        self.predictors.values().next().map_or("", AnyPredictor::name)
    }

    /// The time of the last reading that it learned from. Only later ones can test it.
    pub fn trained_until(&self) -> Timestamp {
        self.trained_until
    }

    /// Each series' name and predictor, in order of name.
    pub fn predictors(&self) -> impl Iterator<Item = (&str, &AnyPredictor)> {
        self.predictors.iter().map(|(series, predictor)| (series.as_str(), predictor))
    }

    pub(super) fn builtin_name(&self) -> Option<StrategyName> {
        self.predictors.values().next()?.builtin_name()
    }
}

impl Strategy for Model {
    type Predictor = AnyPredictor;

    /// Of the history it reads only the name.
    fn fit(&self, target: Target, history: &Series) -> Result<AnyPredictor> {
        let is_general = self.builtin_name().and_then(StrategyName::method) == Some(Method::Auto)
            || (history.name().is_empty() && self.predictors.len() == 1);
        let general = self.predictors.values().next().filter(|_| is_general);
        let found = self.predictors.get(history.name()).or(general);
        let mut predictor = found
            .ok_or_else(|| Error::input("the model", "it was not trained on this series"))?
            .clone();
        predictor.retarget(target)?;
        Ok(predictor)
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if is_format_1() {
            return Model1::deserialize(deserializer).map(Self::from);
        }
        let (predictors, trained_until) = Deserialize::deserialize(deserializer)?;
        Ok(Self { predictors, trained_until })
    }
}
