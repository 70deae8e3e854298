use std::{ops::ControlFlow, str::FromStr};

use loadpred_auto::Weights;
use loadpred_core::{Error, Last, Result, Series, Strategy, Target};
use loadpred_correct::{Calibrated, rules::Percentile};
use loadpred_nn::{DlstmStrategy, Progress};
use loadpred_wavelet::ThresholdDenoiser;

use super::{
    AnyPredictor, Bounding, Config, Method, Resource, Rule, StrategyName,
    predictor::{Base, Bounded, BuiltinPredictor},
};

/// On the training traces this takes a quarter off the worst excess of violations, and adds half a
/// percent to the cost.
const PACE_OF_AUTO: f64 = 1.7;

/// A built-in strategy with its settings. The default is `auto`.
///
/// ```
/// use loadpred::{Builtin, Forecaster};
/// use std::time::Duration;
///
/// let mut hpa: Builtin = "hpa".parse()?;
/// hpa.config.hpa.utilisation = 0.6;
/// let forecaster = Forecaster::builder(Duration::from_secs(15)).build_with(&hpa)?;
/// # Ok::<(), loadpred::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Builtin {
    /// Which strategy it is.
    pub name: StrategyName,
    /// Its settings.
    pub config: Config,
    /// The network of `auto`.
    pub weights: Weights,
    /// What the load measures, which decides the rule of `vpa` and of `percentile`.
    pub resource: Resource,
    /// What one replica can serve, if `hpa` is to count whole ones.
    pub unit: Option<f64>,
    /// The knob of `percentile` for memory, if it is not KRR's.
    pub(super) memory_margin: Option<f64>,
}

impl Builtin {
    /// A strategy with these settings.
    pub fn new(name: StrategyName, config: Config) -> Self {
        Self { name, config, ..Self::default() }
    }

    /// Fits the strategy to each history. One fit may fail without stopping the others. `dlstm`
    /// trains all its networks together, which is what makes a GPU in
    /// `config.dlstm.training.device` worth using. `observer` is called after each pass over the
    /// examples.
    pub fn fit_together(
        &self,
        target: Target,
        histories: &[&Series],
        observer: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Vec<Result<AnyPredictor>>> {
        let StrategyName::Predicted(Method::Dlstm, bound) = self.name else {
            return Ok(histories.iter().map(|history| self.fit(target, history)).collect());
        };
        let trained = self.dlstm()?.fit_together(target, histories, observer)?;
        let bounded = |(dlstm, history): (Result<_>, &&Series)| {
            let inner = self.bounded(Base::Dlstm(dlstm?), bound, target, history)?;
            Ok(BuiltinPredictor { name: self.name, target, inner }.into())
        };
        Ok(trained.into_iter().zip(histories).map(bounded).collect())
    }

    fn dlstm(&self) -> Result<DlstmStrategy<ThresholdDenoiser>> {
        let config = &self.config;
        Ok(config.dlstm.behind(config.denoise.then(|| config.denoiser.build()).transpose()?))
    }

    fn base(&self, method: Method, target: Target, history: &Series) -> Result<Base> {
        Ok(match method {
            Method::Auto => Base::Auto(self.weights.fit(target, history)?.into()),
            Method::Dlstm => Base::Dlstm(self.dlstm()?.fit(target, history)?),
            Method::CloudMarkov => {
                Base::CloudMarkov(self.config.cloud_markov.fit(target, history)?)
            }
            Method::Seasonal => Base::Seasonal(self.config.seasonal.fit(target, history)?),
            Method::Last => Base::Last(Last::default()),
        })
    }

    fn bounded(
        &self,
        base: Base,
        bound: Bounding,
        target: Target,
        history: &Series,
    ) -> Result<Bounded> {
        let correction = &self.config.correction;
        Ok(match bound {
            Bounding::Calibrated if matches!(base, Base::Auto(_)) => {
                Bounded::Calibrated(Calibrated::new(base, target).at_pace(PACE_OF_AUTO))
            }
            Bounding::Calibrated => Bounded::Calibrated(Calibrated::new(base, target)),
            Bounding::Corrected => {
                Bounded::Corrected(correction.corrected(base.into(), target, history)?)
            }
            Bounding::Padded => Bounded::Padded(correction.padded(base.into(), target)?),
            Bounding::Raw => Bounded::Raw(base.into()),
        })
    }

    fn rule(&self, rule: Rule, target: Target, history: &Series) -> Result<Bounded> {
        let Config { hpa, vpa, percentile, n_sigma, .. } = &self.config;
        let is_memory = self.resource == Resource::Memory;
        Ok(match rule {
            Rule::Hpa => Bounded::Hpa(hpa.fit(target, history)?.in_units_of(self.unit)),
            Rule::Vpa if is_memory => {
                Bounded::Vpa(vpa.fit(target, history)?.for_memory(target.step()))
            }
            Rule::Percentile if is_memory => {
                let margin = self.memory_margin.unwrap_or(Percentile::MEMORY_MARGIN);
                Bounded::Percentile(percentile.fit(target, history)?.for_memory(margin)?)
            }
            Rule::Vpa => Bounded::Vpa(vpa.fit(target, history)?),
            Rule::Percentile => Bounded::Percentile(percentile.fit(target, history)?),
            Rule::NSigma => Bounded::NSigma(n_sigma.fit(target, history)?),
        })
    }
}

impl Strategy for Builtin {
    type Predictor = AnyPredictor;

    fn fit(&self, target: Target, history: &Series) -> Result<AnyPredictor> {
        let inner = match self.name {
            StrategyName::Predicted(method, bound) => {
                self.bounded(self.base(method, target, history)?, bound, target, history)?
            }
            StrategyName::Rule(rule) => self.rule(rule, target, history)?,
        };
        Ok(BuiltinPredictor { name: self.name, target, inner }.into())
    }
}

impl FromStr for Builtin {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(Self::new(name.parse()?, Config::default()))
    }
}
