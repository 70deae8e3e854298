//! A pickled forecaster as format 1 has it.

use loadpred::{AnyPredictor, Calibrated, Forecaster, Persist, Result};
use serde::{Deserialize, Serialize};

use crate::strategy::Foreign;

#[derive(Serialize, Deserialize)]
enum Pickled {
    Builtin(AnyPredictor),
    Python(Box<Calibrated<Foreign>>),
}

impl Persist for Pickled {
    fn kind() -> String {
        "Python strategy".into()
    }
}

pub(crate) fn forecaster(bytes: &[u8]) -> Result<Forecaster> {
    Ok(Forecaster::from_bytes(bytes)?.map_predictor(|pickled| match pickled {
        Pickled::Builtin(predictor) => predictor,
        Pickled::Python(predictor) => AnyPredictor::new("Python object", *predictor),
    }))
}
