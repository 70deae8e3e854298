use std::{any::Any, cell::RefCell, collections::BTreeMap};

use loadpred_core::{Error, Predictor, Result, Strategy};

use super::{
    AnyPredictor, AnyStrategy, Bounding, Builtin, Config, StrategyName, any_predictor::Decode,
    predictor::BuiltinPredictor,
};
use crate::Persist;

type Decoders = BTreeMap<String, Decode>;

// Serde passes no context to nested values, so the registry has to travel beside the call.
thread_local!(static OPENING: RefCell<Decoders> = const { RefCell::new(BTreeMap::new()) });

/// Strategies by name: every built-in one, and those that you register.
///
/// ```
/// use loadpred::{Calibrate, Fleet, Forecaster, Persist, Registry, SeasonalConfig};
/// use std::time::Duration;
///
/// let mut registry = Registry::default();
/// registry.register("weekly", Calibrate(SeasonalConfig { period: Some("7d".parse()?) }))?;
///
/// let settings = Forecaster::builder(Duration::from_secs(3600));
/// let mut fleet = Fleet::new(settings.build()?)?;
/// fleet.insert("batch".to_owned(), settings.build_with(&registry.get("weekly")?)?);
///
/// let bytes = fleet.to_bytes()?;
/// let restored = registry.open(|| Fleet::<String>::from_bytes(&bytes))?;
/// assert_eq!(restored.get("batch").map(|it| it.predictor().name()), Some("weekly"));
/// # Ok::<(), loadpred::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Registry {
    config: Config,
    own: Vec<AnyStrategy>,
    decoders: Decoders,
}

impl Registry {
    /// The built-in strategies, with these settings.
    pub fn new(config: Config) -> Self {
        Self { config, ..Self::default() }
    }

    /// Adds a strategy of your own. A name that is taken is refused, in any letter case.
    pub fn register<S>(&mut self, name: &str, strategy: S) -> Result<()>
    where
        S: Strategy<Predictor: Persist + Clone + Any + Send + Sync> + Send + Sync + 'static,
    {
        if self.select([name]).is_ok() {
            return Err(Error::setting("strategy", format!("the name {name:?} is taken")));
        }
        self.accept::<S::Predictor>();
        self.own.push(AnyStrategy::new(name, strategy));
        Ok(())
    }

    /// Lets [`Self::open`] load predictors of this type, without a strategy that builds them.
    pub fn accept<P: Predictor + Persist + Clone + Any + Send + Sync>(&mut self) {
        self.decoders.insert(P::kind(), AnyPredictor::decode::<P>);
    }

    /// The strategy of this name.
    pub fn get(&self, name: &str) -> Result<AnyStrategy> {
        if let Some(own) = self.own.iter().find(|own| own.name().eq_ignore_ascii_case(name.trim()))
        {
            return Ok(own.clone());
        }
        name.parse().map(|name| self.builtin(name)).map_err(|error| match error {
            Error::Setting { name, problem } if !self.own.is_empty() => {
                let own: Vec<_> = self.own.iter().map(AnyStrategy::name).collect();
                Error::setting(name, format!("{problem}; the others are {}", own.join(", ")))
            }
            error => error,
        })
    }

    /// The strategies of these names, each once. The name `rules` stands for every rule, and `all`
    /// for every strategy except the `+raw` ones.
    pub fn select(&self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Vec<AnyStrategy>> {
        let mut chosen: Vec<AnyStrategy> = Vec::new();
        for name in names {
            let builtins = |is_wanted: fn(StrategyName) -> bool| {
                StrategyName::all().filter(move |&name| is_wanted(name)).map(|it| self.builtin(it))
            };
            let has_a_bound = |name| !matches!(name, StrategyName::Predicted(_, Bounding::Raw));
            let named: Vec<_> = match name.as_ref().trim().to_lowercase().as_str() {
                "all" => builtins(has_a_bound).chain(self.own.iter().cloned()).collect(),
                "rules" => builtins(StrategyName::is_rule).collect(),
                _ => vec![self.get(name.as_ref())?],
            };
            for strategy in named {
                if chosen.iter().all(|other| other.name() != strategy.name()) {
                    chosen.push(strategy);
                }
            }
        }
        Ok(chosen)
    }

    /// Runs `load`, which may then restore the predictors of the registered strategies.
    pub fn open<T>(&self, load: impl FnOnce() -> T) -> T {
        struct Outer(Decoders);

        impl Drop for Outer {
            fn drop(&mut self) {
                OPENING.set(std::mem::take(&mut self.0));
            }
        }

        let _outer = Outer(OPENING.replace(self.decoders.clone()));
        load()
    }

    fn builtin(&self, name: StrategyName) -> AnyStrategy {
        Builtin::new(name, self.config.clone()).into()
    }
}

pub(super) fn decoder(kind: &str) -> Option<Decode> {
    if kind == BuiltinPredictor::kind() {
        return Some(AnyPredictor::decode::<BuiltinPredictor>);
    }
    OPENING.with_borrow(|decoders| decoders.get(kind).copied())
}
