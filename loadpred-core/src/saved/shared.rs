use std::{ops::Deref, sync::Arc};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeOwned},
    ser,
};

use super::{SharedBytes, context::with_current, refusal};

/// Weights or tables that the copies of a predictor share.
///
/// Cloning it is cheap, and a file stores it once however many predictors hold it.
#[derive(Debug, Default, PartialEq)]
pub struct Shared<T>(Arc<T>);

impl<T> Shared<T> {
    /// Shares a value.
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Stored as an id within a file's [`Context`](super::Context), and in place otherwise.
impl<T: Serialize> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let numbered = with_current(|context| {
            let next = context.ids_by_address.len();
            let id = *context.ids_by_address.entry(Arc::as_ptr(&self.0).addr()).or_insert(next);
            (id, id == next)
        });
        let Some((id, is_first)) = numbered else {
            return (0_usize, Some(&*self.0)).serialize(serializer);
        };
        if is_first {
            let bytes = postcard::to_stdvec(&*self.0).map_err(ser::Error::custom)?;
            with_current(|context| context.unwritten.push(SharedBytes { id, bytes }));
        }
        (id, None::<&T>).serialize(serializer)
    }
}

impl<'de, T: DeserializeOwned + Send + Sync + 'static> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (id, in_place) = <(usize, Option<T>)>::deserialize(deserializer)?;
        let supplied = with_current(|context| context.undecoded.remove(&id)).flatten();
        let supplied = supplied.map(|bytes| postcard::from_bytes(&bytes)).transpose();
        if let Some(value) = in_place.or(supplied.map_err(de::Error::custom)?).map(Arc::new) {
            with_current(|context| context.values_by_id.insert(id, value.clone()));
            return Ok(Self(value));
        }
        let known = with_current(|context| context.values_by_id.get(&id).cloned()).flatten();
        let known = known.and_then(|value| value.downcast().ok());
        known.map(Self).ok_or_else(|| de::Error::custom(refusal("its weights are missing")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::saved::Context;

    #[test]
    fn copies_are_saved_once_and_are_shared_again_when_loaded() {
        let (weights, other) = (Shared::new(vec![7u8; 1000]), Shared::new(vec![1u8]));
        let holders = vec![weights.clone(), other, weights];
        let (mut writing, mut reading) = (Context::default(), Context::default());
        let bytes = writing.run(|| postcard::to_stdvec(&holders)).unwrap();
        let apart = writing.take_unwritten();
        assert!(bytes.len() + apart.iter().map(|shared| shared.bytes.len()).sum::<usize>() < 1100);

        apart.into_iter().for_each(|shared| reading.supply(shared));
        let loaded: Vec<Shared<Vec<u8>>> = reading.run(|| postcard::from_bytes(&bytes)).unwrap();
        assert_eq!(loaded, holders);
        assert!(Arc::ptr_eq(&loaded[0].0, &loaded[2].0));
    }
}
