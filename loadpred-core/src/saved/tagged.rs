//! Stores a field with the names of its own fields, as `#[serde(with = "tagged")]`.
//!
//! The value becomes a string of MessagePack bytes. So a reader skips the fields that it doesn't
//! know, and a new field needs only a default, whatever format holds the bytes.

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeOwned},
    ser,
};
use serde_bytes::ByteBuf;

use super::{is_format_1, refusal};

/// Writes the value with its fields' names.
pub fn serialize<T: Serialize, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    write(rmp_serde::to_vec_named(value), serializer)
}

fn write<S: Serializer>(
    bytes: Result<Vec<u8>, rmp_serde::encode::Error>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(&bytes.map_err(refusal).map_err(ser::Error::custom)?)
}

/// Reads the value by its fields' names, or by their order from a file of format 1.
pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    if is_format_1() {
        return T::deserialize(deserializer);
    }
    let bytes = ByteBuf::deserialize(deserializer)?;
    rmp_serde::from_slice(&bytes).map_err(refusal).map_err(de::Error::custom)
}

/// Reads a field that format 1 lacks, as `#[serde(default, deserialize_with = "tagged::added")]`.
pub fn added<'de, T: Default + Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    if is_format_1() { Ok(T::default()) } else { T::deserialize(deserializer) }
}

/// Stores a list of like values without repeating their fields' names, as
/// `#[serde(with = "tagged::rows")]`. New fields go last, and need a default.
pub mod rows {
    use serde::{Serialize, Serializer};

    pub use super::deserialize;

    /// Writes each row's fields in order.
    pub fn serialize<T: Serialize, S: Serializer>(rows: &T, to: S) -> Result<S::Ok, S::Error> {
        super::write(rmp_serde::to_vec(rows), to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::saved::{Context, tagged};

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(bound = "T: Serialize + DeserializeOwned")]
    struct Holder<T>(#[serde(with = "tagged")] T, u8);

    #[derive(Serialize)]
    struct Earlier {
        dropped: &'static str,
        kept: u32,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Later {
        #[serde(default, deserialize_with = "added")]
        new: Option<f64>,
        kept: u32,
    }

    const EXPECTED: Holder<Later> = Holder(Later { new: None, kept: 300 }, 7);

    #[test]
    fn fields_may_come_and_go() {
        let earlier = rmp_serde::to_vec_named(&Earlier { dropped: "gone", kept: 300 }).unwrap();
        let bytes = postcard::to_stdvec(&(earlier, 7_u8)).unwrap();
        assert_eq!(postcard::from_bytes::<Holder<Later>>(&bytes).unwrap(), EXPECTED);
    }

    #[test]
    fn format_1_is_read_in_order_and_without_the_added_fields() {
        let bytes = postcard::to_stdvec(&(300_u32, 7_u8)).unwrap();
        assert_eq!(Context::of_format_1().run(|| postcard::from_bytes(&bytes)), Ok(EXPECTED));
    }
}
