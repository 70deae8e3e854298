use std::{any::Any, fmt, sync::Arc};

use loadpred_core::{Result, Series, Strategy, Target};

use super::{AnyPredictor, Builtin, Model, StrategyName};
use crate::Persist;

/// A strategy with a name: a [`Builtin`], a trained [`Model`] or one of your own. Copies are cheap.
#[derive(Clone)]
pub struct AnyStrategy {
    name: Arc<str>,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Builtin(Arc<Builtin>),
    Model(Arc<Model>),
    Own(Arc<dyn Strategy<Predictor = AnyPredictor> + Send + Sync>),
}

impl AnyStrategy {
    /// Boxes a strategy of your own.
    pub fn new<S>(name: &str, strategy: S) -> Self
    where
        S: Strategy<Predictor: Persist + Clone + Any + Send + Sync> + Send + Sync + 'static,
    {
        Self::boxing(name, strategy, AnyPredictor::new)
    }

    /// Boxes a strategy whose predictor can't be saved.
    pub fn unsaved<S>(name: &str, strategy: S) -> Self
    where
        S: Strategy<Predictor: Clone + Any + Send + Sync> + Send + Sync + 'static,
    {
        Self::boxing(name, strategy, AnyPredictor::unsaved)
    }

    fn boxing<S: Strategy + Send + Sync + 'static>(
        name: &str,
        strategy: S,
        boxed: fn(Arc<str>, S::Predictor) -> AnyPredictor,
    ) -> Self {
        let name = Arc::<str>::from(name);
        let label = name.clone();
        let fit = move |target, history: &Series| {
            strategy.fit(target, history).map(|predictor| boxed(label.clone(), predictor))
        };
        Self { name, source: Source::Own(Arc::new(fit)) }
    }

    /// What results call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same strategy, which results call by another name.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The built-in strategy that it is.
    pub fn as_builtin(&self) -> Option<&Builtin> {
        if let Source::Builtin(builtin) = &self.source { Some(builtin) } else { None }
    }

    /// The trained model that it is.
    pub fn as_model(&self) -> Option<&Model> {
        if let Source::Model(model) = &self.source { Some(model) } else { None }
    }

    /// The built-in strategy that it is, or is a model of.
    pub fn builtin_name(&self) -> Option<StrategyName> {
        self.as_builtin().map(|builtin| builtin.name).or_else(|| self.as_model()?.builtin_name())
    }
}

impl Strategy for AnyStrategy {
    type Predictor = AnyPredictor;

    fn fit(&self, target: Target, history: &Series) -> Result<AnyPredictor> {
        match &self.source {
            Source::Builtin(builtin) => builtin.fit(target, history),
            Source::Model(model) => model.fit(target, history),
            Source::Own(own) => own.fit(target, history),
        }
    }
}

impl From<Builtin> for AnyStrategy {
    fn from(builtin: Builtin) -> Self {
        Self { name: builtin.name.to_string().into(), source: Source::Builtin(builtin.into()) }
    }
}

/// It is named like `trained auto`.
impl From<Model> for AnyStrategy {
    fn from(model: Model) -> Self {
        let name = format!("trained {}", model.name()).into();
        Self { name, source: Source::Model(model.into()) }
    }
}

impl fmt::Debug for AnyStrategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AnyStrategy").field(&self.name).finish()
    }
}
