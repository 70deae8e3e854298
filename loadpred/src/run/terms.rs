use loadpred_backtest::{Backtest, ClosedLoop};
use loadpred_core::{Policy, Result, Risk, Span};
use serde::{Deserialize, Deserializer, de};

use super::Present;
use crate::{AnyStrategy, Forecaster, Settings, strategies::Resource};

/// How one series is allocated for, and what that costs. What is not given is left as it was.
///
/// In a file, an amount may be written as Kubernetes does, such as `"250m"` or `"64Mi"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Terms {
    /// See [`Settings::lead`].
    pub lead: Option<Span>,
    /// See [`Settings::risk`].
    #[serde(deserialize_with = "risk")]
    pub risk: Option<Risk>,
    /// See [`Settings::start_up`]. It closes a backtest's loop.
    pub start_up: Option<Span>,
    /// See [`Policy::unit`].
    #[serde(deserialize_with = "amount")]
    pub unit: Option<f64>,
    /// See [`Policy::min`].
    #[serde(deserialize_with = "amount")]
    pub min: Option<f64>,
    /// See [`Policy::max`].
    #[serde(deserialize_with = "amount")]
    pub max: Option<f64>,
    /// See [`Policy::hold`].
    pub hold: Option<Span>,
    /// See [`ClosedLoop::price`].
    pub price: Option<f64>,
    /// See [`ClosedLoop::start_price`].
    pub start_price: Option<f64>,
    /// See [`ClosedLoop::penalty`].
    pub penalty: Option<f64>,
    /// See [`ClosedLoop::is_capped`].
    pub capped: Option<bool>,
    /// What the load measures.
    pub resource: Option<Resource>,
    /// How the series is scaled today, which its bill is compared with.
    pub present: Option<Present>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, or text such as \"250m\" or \"1%\"")]
enum Written {
    Number(f64),
    Text(String),
}

pub(super) fn number<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    match Written::deserialize(from)? {
        Written::Number(number) => Ok(number),
        Written::Text(text) => loadpred_io::parse_amount(&text).map_err(de::Error::custom),
    }
}

fn amount<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    #[derive(Deserialize)]
    struct Amount(#[serde(deserialize_with = "number")] f64);
    Ok(Option::deserialize(from)?.map(|Amount(amount)| amount))
}

fn risk<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Risk>, D::Error> {
    let risk = |written| match written {
        Written::Number(chance) => Risk::new(chance),
        Written::Text(text) => text.parse(),
    };
    Option::deserialize(from)?.map(risk).transpose().map_err(de::Error::custom)
}

impl Terms {
    /// These terms, with `other`'s where they give none.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            lead: self.lead.or(other.lead),
            risk: self.risk.or(other.risk),
            start_up: self.start_up.or(other.start_up),
            unit: self.unit.or(other.unit),
            min: self.min.or(other.min),
            max: self.max.or(other.max),
            hold: self.hold.or(other.hold),
            price: self.price.or(other.price),
            start_price: self.start_price.or(other.start_price),
            penalty: self.penalty.or(other.penalty),
            capped: self.capped.or(other.capped),
            resource: self.resource.or(other.resource),
            present: self.present.or(other.present),
        }
    }

    fn policy(&self, Policy { unit, min, max, hold }: Policy) -> Policy {
        Policy {
            unit: self.unit.or(unit),
            min: self.min.or(min),
            max: self.max.or(max),
            hold: self.hold.or(hold),
        }
    }

    /// A forecaster's settings, with these in their place.
    pub fn applied_to(&self, settings: Settings) -> Settings {
        let settings = self.lead.into_iter().fold(settings, Settings::lead);
        let settings = self.start_up.into_iter().fold(settings, Settings::start_up);
        let settings = self.risk.map(Risk::get).into_iter().fold(settings, Settings::risk);
        let policy = self.policy(settings.policy);
        settings.policy(policy)
    }

    /// Gives a running forecaster of `strategy` these terms, and the settings where they have none.
    pub(super) fn impose(
        &self,
        forecaster: &mut Forecaster,
        strategy: &AnyStrategy,
        settings: Settings,
    ) -> Result<()> {
        // This comes first, since a change of settings makes a decision.
        let unit = self.suited(strategy).as_builtin().and_then(|rule| rule.unit);
        forecaster.predictor.inner_mut().set_unit(unit);
        forecaster.reconfigure(&self.applied_to(settings))
    }

    /// A backtest's terms, with these in their place.
    pub(super) fn backtest(&self, base: &Backtest, is_billed: bool) -> Result<Backtest> {
        let target = base.target();
        let settings = Settings::new(target.step()).risk(target.risk().get());
        let settings =
            if self.start_up.is_none() { settings.lead(target.lead()) } else { settings };
        let is_same_question = self.lead.or(self.start_up).is_none() && self.risk.is_none();
        let target = if is_same_question { target } else { self.applied_to(settings).target()? };
        let backtest = base.with_target(target).with_policy(self.policy(base.policy()))?;
        let start_up = self.start_up.or(is_billed.then_some(Span::Steps(0)));
        let Some(mut terms) = start_up.map(ClosedLoop::new) else { return Ok(backtest) };
        (terms.start_price, terms.penalty) = (self.start_price, self.penalty);
        (terms.price, terms.is_capped) =
            (self.price.unwrap_or(terms.price), self.capped == Some(true));
        backtest.in_closed_loop(terms)
    }

    /// Adapts a rule to these terms: `hpa` counts whole units, and `vpa` and `percentile` follow
    /// their rule for the resource. Any other strategy stays as it is.
    pub fn suited(&self, strategy: &AnyStrategy) -> AnyStrategy {
        let Some(rule) = strategy.as_builtin().filter(|it| it.name.is_rule()) else {
            return strategy.clone();
        };
        let mut rule = rule.clone();
        (rule.resource, rule.unit) =
            (self.resource.unwrap_or(rule.resource), self.unit.or(rule.unit));
        AnyStrategy::from(rule).named(strategy.name())
    }
}
