use loadpred_core::{Result, Risk, Target};

use super::{AnyStrategy, Bounding, Builtin, Rule, StrategyName};

fn between(bold: f64, cautious: f64, caution: f64) -> f64 {
    bold * (cautious / bold).powf(caution.clamp(0.0, 1.0))
}

fn risk_at(caution: f64) -> Result<Risk> {
    Risk::new(between(0.5, 1e-4, caution))
}

impl AnyStrategy {
    /// Like [`Builtin::with_caution`]. The knob of a model, or of your own strategy, is the risk.
    pub fn with_caution(&self, caution: f64, target: Target) -> Result<(Self, Target)> {
        match self.as_builtin() {
            Some(builtin) => builtin.with_caution(caution, target).map(|(it, to)| (it.into(), to)),
            None => Ok((self.clone(), target.with_risk(risk_at(caution)?))),
        }
    }
}

impl Builtin {
    /// The same strategy with its own knob set from bold, at 0, to cautious, at 1, and the target
    /// to give it. That is how slack is compared at equal violations.
    ///
    /// | Strategy | Knob | From | To |
    /// |---|---|---|---|
    /// | `+calibrated`, `+raw` | risk | 50% | 0.01% |
    /// | `+corrected` | confidence | 0.5 | 0.999 |
    /// | `+padded` | none | | |
    /// | `hpa` | utilisation | 1.2 | 0.001 |
    /// | `vpa` | margin | 0 | 999 |
    /// | `percentile` | percentile | 50 | 99.9995 |
    /// | `n-sigma` | sigmas | 0 | 999 |
    pub fn with_caution(&self, caution: f64, target: Target) -> Result<(Self, Target)> {
        let between = |bold, cautious| between(bold, cautious, caution);
        let (mut strategy, mut risk) = (self.clone(), target.risk());
        let config = &mut strategy.config;
        match self.name {
            StrategyName::Predicted(_, Bounding::Calibrated | Bounding::Raw) => {
                risk = risk_at(caution)?;
            }
            StrategyName::Predicted(_, Bounding::Corrected) => {
                config
                    .correction
                    .ranges
                    .iter_mut()
                    .for_each(|range| range.confidence = 1.0 - between(0.5, 1e-3));
            }
            StrategyName::Predicted(_, Bounding::Padded) => {}
            StrategyName::Rule(Rule::Hpa) => config.hpa.utilisation = between(1.2, 1e-3).max(1e-3),
            StrategyName::Rule(Rule::Vpa) => config.vpa.margin = between(1.0, 1e3) - 1.0,
            StrategyName::Rule(Rule::Percentile) => {
                config.percentile.percentile = 100.0 - between(50.0, 5e-4);
            }
            StrategyName::Rule(Rule::NSigma) => config.n_sigma.sigmas = between(1.0, 1e3) - 1.0,
        }
        Ok((strategy, target.with_risk(risk)))
    }
}
