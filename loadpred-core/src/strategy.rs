use crate::{Predictor, Result, Series, Target};

/// Builds a [`Predictor`]. Configs and closures are strategies.
pub trait Strategy {
    /// What it builds.
    type Predictor: Predictor;

    /// Builds a predictor, learning from the history if it needs to.
    ///
    /// The predictor has observed nothing yet. So a wrapper can be put around it and see the same
    /// readings, and a copy of it is a trained model that can follow any series.
    fn fit(&self, target: Target, history: &Series) -> Result<Self::Predictor>;

    /// Fits a predictor and shows it the history, so that it predicts what comes next.
    fn fit_and_observe(&self, target: Target, history: &Series) -> Result<Self::Predictor> {
        let mut predictor = self.fit(target, history)?;
        history.readings().for_each(|reading| predictor.observe(reading));
        Ok(predictor)
    }
}

impl<P: Predictor, F: Fn(Target, &Series) -> Result<P>> Strategy for F {
    type Predictor = P;

    fn fit(&self, target: Target, history: &Series) -> Result<P> {
        self(target, history)
    }
}
