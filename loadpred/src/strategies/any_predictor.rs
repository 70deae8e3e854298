use std::{any::Any, fmt, sync::Arc};

use loadpred_cloudmodel::CloudMarkov;
use loadpred_core::{
    Predictor, Reading, forward_predictor, observe_inside,
    saved::{is_format_1, refusal},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_bytes::ByteBuf;

use super::{StrategyName, predictor::BuiltinPredictor, registry};
use crate::Persist;

/// The predictor of any strategy, built in or not, in a box.
///
/// It is saved with its type's [`kind`](Persist::kind). To load one of your own, use
/// [`Registry::open`](super::Registry::open).
pub struct AnyPredictor {
    strategy: Arc<str>,
    inner: Box<dyn Boxed>,
    encode: Option<Encode>,
}

/// Gives a predictor's kind and its bytes.
type Encode = fn(&dyn Any) -> postcard::Result<(String, Vec<u8>)>;
/// Takes a strategy's name and its predictor's bytes.
pub(super) type Decode = fn(&str, &[u8]) -> Option<AnyPredictor>;

trait Boxed: Predictor + Any + Send + Sync {
    fn boxed_copy(&self) -> Box<dyn Boxed>;
}

impl<P: Predictor + Clone + Any + Send + Sync> Boxed for P {
    fn boxed_copy(&self) -> Box<dyn Boxed> {
        Box::new(self.clone())
    }
}

impl AnyPredictor {
    /// Boxes a predictor of the strategy that has this name.
    pub fn new<P>(strategy: impl Into<Arc<str>>, predictor: P) -> Self
    where
        P: Predictor + Persist + Clone + Any + Send + Sync,
    {
        let encode: Encode = |any| Ok((P::kind(), postcard::to_stdvec(&any.downcast_ref::<P>())?));
        Self { encode: Some(encode), ..Self::unsaved(strategy, predictor) }
    }

    /// Boxes a predictor that can't be saved. Trying to is an error.
    pub fn unsaved<P>(strategy: impl Into<Arc<str>>, predictor: P) -> Self
    where
        P: Predictor + Clone + Any + Send + Sync,
    {
        Self { strategy: strategy.into(), inner: Box::new(predictor), encode: None }
    }

    pub(super) fn decode<P>(strategy: &str, bytes: &[u8]) -> Option<Self>
    where
        P: Predictor + Persist + Clone + Any + Send + Sync,
    {
        let (predictor, rest) = postcard::take_from_bytes::<Option<P>>(bytes).ok()?;
        Some(Self::new(strategy, predictor.filter(|_| rest.is_empty())?))
    }

    /// The name of the strategy that built it.
    pub fn name(&self) -> &str {
        &self.strategy
    }

    /// The predictor inside, if it is one of your own and has this type.
    pub fn downcast_ref<P: Any>(&self) -> Option<&P> {
        (&*self.inner as &dyn Any).downcast_ref()
    }

    /// The `cloud-markov` model inside, if it is one. It prints as its clouds and transitions.
    pub fn cloud_markov(&self) -> Option<&CloudMarkov> {
        self.downcast_ref::<BuiltinPredictor>()?.cloud_markov()
    }

    /// Tells a rule that counts whole replicas what one can now serve.
    #[cfg(feature = "run")]
    pub(crate) fn set_unit(&mut self, unit: Option<f64>) {
        if let Some(super::predictor::Bounded::Hpa(hpa)) =
            self.builtin_mut().map(|it| &mut it.inner)
        {
            *hpa = hpa.clone().in_units_of(unit);
        }
    }

    fn builtin_mut(&mut self) -> Option<&mut BuiltinPredictor> {
        (&mut *self.inner as &mut dyn Any).downcast_mut()
    }

    pub(super) fn builtin_name(&self) -> Option<StrategyName> {
        self.downcast_ref::<BuiltinPredictor>().map(|builtin| builtin.name)
    }
}

impl From<BuiltinPredictor> for AnyPredictor {
    fn from(predictor: BuiltinPredictor) -> Self {
        Self::new(predictor.name.to_string(), predictor)
    }
}

impl Predictor for AnyPredictor {
    forward_predictor!(this => this.inner);

    fn observe_together(batch: &mut [(&mut Self, Reading<'_>)]) {
        observe_inside(batch, |this, reading| {
            if this.builtin_name().is_none() {
                this.observe(reading);
            }
            Some((this.builtin_mut()?, reading))
        });
    }
}

impl Clone for AnyPredictor {
    fn clone(&self) -> Self {
        let inner = (*self.inner).boxed_copy();
        Self { strategy: self.strategy.clone(), inner, encode: self.encode }
    }
}

impl fmt::Debug for AnyPredictor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnyPredictor")
            .field("strategy", &self.strategy)
            .field("prediction", &self.prediction())
            .finish_non_exhaustive()
    }
}

impl Serialize for AnyPredictor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let unsaved = || refusal(format!("the strategy {:?} was boxed as unsaved", self.strategy));
        let encode = self.encode.ok_or_else(unsaved).map_err(ser::Error::custom)?;
        let (kind, bytes) = encode(&*self.inner).map_err(ser::Error::custom)?;
        (&*self.strategy, kind, ByteBuf::from(bytes)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for AnyPredictor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if is_format_1() {
            return BuiltinPredictor::deserialize(deserializer).map(Self::from);
        }
        let (strategy, kind, bytes) = <(String, String, ByteBuf)>::deserialize(deserializer)?;
        let refused = |problem: &str| {
            de::Error::custom(refusal(format!(
                "its strategy {strategy:?} has a {kind:?}, {problem}"
            )))
        };
        let decode = registry::decoder(&kind)
            .ok_or_else(|| refused("which is not registered; load it through `Registry::open`"))?;
        decode(&strategy, &bytes).ok_or_else(|| refused("with other fields than this program's"))
    }
}
