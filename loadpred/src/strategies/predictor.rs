use std::ops::Range;

use loadpred_auto::Auto;
use loadpred_cloudmodel::CloudMarkov;
use loadpred_core::{
    Last, Prediction, Predictor, Reading, Result, Seasonal, Target, observe_inside, saved::tagged,
};
use loadpred_correct::{
    Calibrated, Corrected, FeatureRange, Merged, Padded, Padding,
    rules::{Hpa, NSigma, Percentile, Vpa},
};
use loadpred_nn::Dlstm;
use loadpred_wavelet::ThresholdDenoiser;
use serde::{Deserialize, Serialize};

use super::StrategyName;
use crate::Persist;

/// Declares an enum of predictors that is a predictor. Saved state holds its variants' names, and
/// format 1 their numbers, so new ones go last. One variant takes its readings in batches.
macro_rules! one_of {
    ($name:ident { $($variant:ident($predictor:ty)),* $(,)? }, $batched:ident($inner:ty)) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[allow(clippy::large_enum_variant, reason = "it lives in a box")]
        pub(super) enum $name {
            $($variant($predictor)),*
        }

        impl Predictor for $name {
            fn observe(&mut self, reading: Reading<'_>) {
                match self { $(Self::$variant(predictor) => predictor.observe(reading)),* }
            }

            fn skim(&mut self, reading: Reading<'_>, to_come: usize) {
                match self { $(Self::$variant(predictor) => predictor.skim(reading, to_come)),* }
            }

            fn observe_together(batch: &mut [(&mut Self, Reading<'_>)]) {
                observe_inside(batch, |this, reading| match this {
                    Self::$batched(predictor) => Some((predictor as &mut $inner, reading)),
                    other => {
                        other.observe(reading);
                        None
                    }
                });
            }

            fn prediction(&self) -> Option<Prediction> {
                match self { $(Self::$variant(predictor) => predictor.prediction()),* }
            }

            fn retarget(&mut self, target: Target) -> Result<()> {
                match self { $(Self::$variant(predictor) => predictor.retarget(target)),* }
            }

            fn answer(&self, target: Target) -> Result<Option<Prediction>> {
                match self { $(Self::$variant(predictor) => predictor.answer(target)),* }
            }

            fn can_revise(&self) -> bool {
                match self { $(Self::$variant(predictor) => predictor.can_revise()),* }
            }

            fn revise(&mut self, reading: Reading<'_>) {
                match self { $(Self::$variant(predictor) => predictor.revise(reading)),* }
            }

            fn forget(&mut self, local_seconds: Range<i64>) {
                match self { $(Self::$variant(predictor) => predictor.forget(local_seconds)),* }
            }
        }
    };
}

one_of!(Base {
    Auto(Box<Auto>),
    Dlstm(Dlstm<ThresholdDenoiser>),
    CloudMarkov(CloudMarkov),
    Seasonal(Seasonal),
    Last(Last),
}, Auto(Auto));

one_of!(Bounded {
    Calibrated(Calibrated<Base>),
    Corrected(Corrected<Box<Base>, Padding, Merged<FeatureRange>>),
    Padded(Padded<Box<Base>, Padding>),
    Hpa(Hpa),
    Vpa(Vpa),
    Percentile(Percentile),
    NSigma(NSigma),
    Raw(Box<Base>),
}, Calibrated(Calibrated<Base>));

/// The predictor of any [`Builtin`](crate::Builtin) strategy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct BuiltinPredictor {
    pub(super) name: StrategyName,
    #[serde(with = "tagged")]
    pub(super) target: Target,
    #[serde(with = "tagged")]
    pub(super) inner: Bounded,
}

impl Persist for BuiltinPredictor {
    fn kind() -> String {
        "built-in strategy".into()
    }
}

impl BuiltinPredictor {
    pub(super) fn cloud_markov(&self) -> Option<&CloudMarkov> {
        let base = match &self.inner {
            Bounded::Calibrated(bound) => bound.inner(),
            Bounded::Corrected(bound) => bound.inner(),
            Bounded::Padded(bound) => bound.inner(),
            Bounded::Raw(base) => base,
            _ => return None,
        };
        if let Base::CloudMarkov(model) = base { Some(model) } else { None }
    }
}

impl Predictor for BuiltinPredictor {
    fn observe(&mut self, reading: Reading<'_>) {
        self.inner.observe(reading);
    }

    fn skim(&mut self, reading: Reading<'_>, to_come: usize) {
        self.inner.skim(reading, to_come);
    }

    fn observe_together(batch: &mut [(&mut Self, Reading<'_>)]) {
        observe_inside(batch, |this, reading| Some((&mut this.inner, reading)));
    }

    fn prediction(&self) -> Option<Prediction> {
        self.inner.prediction()
    }

    fn retarget(&mut self, target: Target) -> Result<()> {
        // Windows were turned into steps when it was built. Only `auto`'s weights serve any step.
        if target.step() != self.target.step() && self.name != StrategyName::AUTO {
            self.target.ensure_same_lead(target)?;
        }
        self.inner.retarget(target)?;
        self.target = target;
        Ok(())
    }

    fn answer(&self, target: Target) -> Result<Option<Prediction>> {
        if target == self.target { Ok(self.prediction()) } else { self.inner.answer(target) }
    }

    fn can_revise(&self) -> bool {
        self.inner.can_revise()
    }

    fn revise(&mut self, reading: Reading<'_>) {
        self.inner.revise(reading);
    }

    fn forget(&mut self, local_seconds: Range<i64>) {
        self.inner.forget(local_seconds);
    }
}
