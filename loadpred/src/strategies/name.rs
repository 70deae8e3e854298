use std::{fmt, str::FromStr};

use loadpred_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// The method of a built-in predictor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// `auto`: the shipped network, which needs no training.
    #[default]
    Auto,
    /// `dlstm`: wavelet denoising and a deep LSTM, trained on the series' history.
    Dlstm,
    /// `cloud-markov`: a Markov chain over clouds, fitted to the series' history.
    CloudMarkov,
    /// `seasonal`: what the load did one period ago.
    Seasonal,
    /// `last`: the last value.
    Last,
}

/// How a predictor's point becomes a bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bounding {
    /// `calibrated`: it holds the stated risk.
    #[default]
    Calibrated,
    /// `corrected`: a compensation, brought into an estimated range.
    Corrected,
    /// `padded`: a compensation alone.
    Padded,
    /// `raw`: the predictor's own point and range, as they are.
    Raw,
}

/// A rule that clusters run today.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    /// `hpa`: the last load over a target utilisation.
    Hpa,
    /// `vpa`: a margin over a percentile of a decaying histogram.
    Vpa,
    /// `percentile`: a percentile of a trailing window.
    Percentile,
    /// `n-sigma`: the mean of a trailing window plus some standard deviations.
    NSigma,
}

const METHODS: [(Method, &str); 5] = [
    (Method::Auto, "auto"),
    (Method::Dlstm, "dlstm"),
    (Method::CloudMarkov, "cloud-markov"),
    (Method::Seasonal, "seasonal"),
    (Method::Last, "last"),
];
const BOUNDS: [(Bounding, &str); 4] = [
    (Bounding::Calibrated, "calibrated"),
    (Bounding::Corrected, "corrected"),
    (Bounding::Padded, "padded"),
    (Bounding::Raw, "raw"),
];
const RULES: [(Rule, &str); 4] = [
    (Rule::Hpa, "hpa"),
    (Rule::Vpa, "vpa"),
    (Rule::Percentile, "percentile"),
    (Rule::NSigma, "n-sigma"),
];

/// A built-in strategy: a rule, or `PREDICTOR[+BOUND]` such as `dlstm+padded`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StrategyName {
    /// A predictor with a bound.
    Predicted(Method, Bounding),
    /// A rule.
    Rule(Rule),
}

impl StrategyName {
    /// `auto` with its calibrated bound: the one strategy whose state serves any lead and risk.
    pub const AUTO: Self = Self::Predicted(Method::Auto, Bounding::Calibrated);

    /// Its predictor, unless it is a rule.
    pub fn method(self) -> Option<Method> {
        if let Self::Predicted(method, _) = self { Some(method) } else { None }
    }

    /// Whether it is a rule, which ignores the lead and the risk.
    pub fn is_rule(self) -> bool {
        self.method().is_none()
    }

    /// Every predictor with every bound, and every rule.
    pub fn all() -> impl Iterator<Item = Self> {
        let predicted = |(bound, _)| METHODS.map(|(method, _)| Self::Predicted(method, bound));
        BOUNDS.into_iter().flat_map(predicted).chain(RULES.map(|(rule, _)| Self::Rule(rule)))
    }
}

/// `auto`
impl Default for StrategyName {
    fn default() -> Self {
        Self::AUTO
    }
}

impl fmt::Display for StrategyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Predicted(method, Bounding::Calibrated) => f.pad(METHODS[method as usize].1),
            Self::Predicted(method, bound) => {
                f.pad(&[METHODS[method as usize].1, BOUNDS[bound as usize].1].join("+"))
            }
            Self::Rule(rule) => f.pad(RULES[rule as usize].1),
        }
    }
}

impl FromStr for StrategyName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        let plain = lower
            .strip_suffix("+calibrated")
            .filter(|method| METHODS.iter().any(|(_, name)| name == method));
        let wanted = plain.unwrap_or(&lower);
        let distances =
            Self::all().map(|name| (strsim::damerau_levenshtein(wanted, &name.to_string()), name));
        let advice = match distances.min_by_key(|&(distance, _)| distance) {
            Some((0, name)) => return Ok(name),
            Some((1..=3, name)) => format!("did you mean {name}? "),
            _ => String::new(),
        };
        let (methods, bounds, rules) =
            (METHODS.map(|m| m.1), BOUNDS.map(|b| b.1), RULES.map(|r| r.1));
        let [methods, bounds, rules] = [methods.join(", "), bounds.join(", +"), rules.join(", ")];
        let problem = format!(
            "{text:?} is unknown; {advice}the predictors are {methods}, each with +{bounds}; the \
             rules are {rules}"
        );
        Err(Error::setting("strategy", problem))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_reads_back() {
        assert!(
            StrategyName::all()
                .all(|name| name.to_string().parse::<StrategyName>().unwrap() == name)
        );
        assert_eq!("Auto+Calibrated".parse::<StrategyName>().unwrap(), StrategyName::default());
    }

    #[test]
    fn a_mistyped_name_gets_a_suggestion() {
        let refusal = "cloud_makrov".parse::<StrategyName>().unwrap_err();
        assert!(refusal.to_string().contains("did you mean cloud-markov?"), "{refusal}");
    }
}
