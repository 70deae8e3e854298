use loadpred_core::{Result, Risk, Rounded, Span, Target};
use loadpred_correct::rules::Percentile;

use super::{AnyStrategy, Bounding, Builtin, Config, Resource, Rule, StrategyName};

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
    /// | `percentile` for memory | margin | 0 | 999 |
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
            StrategyName::Rule(Rule::Percentile) if self.resource == Resource::Memory => {
                strategy.memory_margin = Some(between(1.0, 1e3) - 1.0);
            }
            StrategyName::Rule(Rule::Percentile) => {
                config.percentile.percentile = 100.0 - between(50.0, 5e-4);
            }
            StrategyName::Rule(Rule::NSigma) => config.n_sigma.sigmas = between(1.0, 1e3) - 1.0,
        }
        Ok((strategy, target.with_risk(risk)))
    }

    /// The same rule with each window that is worth trying, from one step or a few to thousands.
    /// A strategy that is no rule has none.
    pub fn with_each_window(&self) -> Vec<Self> {
        let StrategyName::Rule(rule) = self.name else { return Vec::new() };
        let with_window = |steps: usize| {
            let mut strategy = self.clone();
            let Config { hpa, vpa, percentile, n_sigma, .. } = &mut strategy.config;
            *match rule {
                Rule::Hpa => &mut hpa.stabilisation,
                Rule::Vpa => &mut vpa.half_life,
                Rule::Percentile => &mut percentile.window,
                Rule::NSigma => &mut n_sigma.window,
            } = Span::Steps(steps);
            strategy
        };
        let windows = if rule == Rule::Hpa {
            [0, 3, 11, 47, 287, 1439]
        } else {
            [4, 12, 48, 288, 1440, 4032]
        };
        windows.map(with_window).into()
    }

    /// A rule's knob and window, as a file of settings spells them. Empty for any other strategy.
    pub fn knobs(&self) -> String {
        let Config { hpa, vpa, percentile, n_sigma, .. } = &self.config;
        let StrategyName::Rule(rule) = self.name else { return String::new() };
        let margin = self.memory_margin.unwrap_or(Percentile::MEMORY_MARGIN);
        let (knob, value, window, span) = match rule {
            Rule::Hpa => ("utilisation", hpa.utilisation, "stabilisation", hpa.stabilisation),
            Rule::Vpa => ("margin", vpa.margin, "half_life", vpa.half_life),
            Rule::Percentile if self.resource == Resource::Memory => {
                ("margin", margin, "window", percentile.window)
            }
            Rule::Percentile => ("percentile", percentile.percentile, "window", percentile.window),
            Rule::NSigma => ("sigmas", n_sigma.sigmas, "window", n_sigma.window),
        };
        format!("{knob} = {}, {window} = {span}", Rounded(value))
    }
}
