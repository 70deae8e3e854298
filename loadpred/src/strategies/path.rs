use loadpred_core::{
    Error, Horizon, Prediction, Predictor, Result, Risk, Series, Strategy, Target,
};

use super::{AnyStrategy, Builtin, Method, StrategyName};

/// Each of the steps that `dlstm` is trained for is this much further than the last.
const TRAINED_SPACING: f64 = 1.5;

impl AnyStrategy {
    /// The load at each of the next `steps` steps after `history`, with its band at `risk`. It is
    /// `None` where the history is too short to learn that far ahead.
    ///
    /// `auto` and models replay the history once. Any other strategy is fitted again for each step,
    /// except that `dlstm` is trained for a few and draws straight lines between them.
    pub fn path(
        &self,
        history: &Series,
        steps: usize,
        risk: Risk,
    ) -> Result<Vec<Option<Prediction>>> {
        let at = |ahead| Target::new(history.grid().step(), Horizon::At(ahead), risk);
        let fitted = |ahead| match self.fit_and_observe(at(ahead)?, history) {
            Err(Error::TooShort { .. }) => Ok(None),
            predictor => Ok(predictor?.prediction()),
        };
        at(steps)?;
        if !self.refits_for_a_path() {
            let predictor = self.fit_and_observe(at(1)?, history)?;
            (1..=steps).map(|ahead| predictor.answer(at(ahead)?)).collect()
        } else if self.builtin_name().and_then(StrategyName::method) == Some(Method::Dlstm) {
            interpolated(steps, fitted)
        } else {
            (1..=steps).map(fitted).collect()
        }
    }

    pub(crate) fn refits_for_a_path(&self) -> bool {
        self.as_model().is_none() && self.builtin_name() != Some(StrategyName::AUTO)
    }
}

impl Builtin {
    /// The same as [`AnyStrategy::path`].
    pub fn path(
        &self,
        history: &Series,
        steps: usize,
        risk: Risk,
    ) -> Result<Vec<Option<Prediction>>> {
        AnyStrategy::from(self.clone()).path(history, steps, risk)
    }
}

fn interpolated(
    steps: usize,
    fitted: impl Fn(usize) -> Result<Option<Prediction>>,
) -> Result<Vec<Option<Prediction>>> {
    let mut path = vec![fitted(1)?];
    while path.len() < steps {
        let (from, to) =
            (path.len(), steps.min((path.len() as f64 * TRAINED_SPACING).ceil() as usize));
        let ends = path[from - 1].zip(fitted(to)?);
        path.extend((from + 1..=to).map(|ahead| {
            let ((a, b), share) = (ends?, (ahead - from) as f64 / (to - from) as f64);
            let between = |of: fn(&Prediction) -> f64| of(&a) + share * (of(&b) - of(&a));
            Some(Prediction::between(
                between(Prediction::lower),
                between(|next| next.point),
                between(Prediction::upper),
            ))
        }));
    }
    Ok(path)
}
