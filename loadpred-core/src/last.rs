use serde::{Deserialize, Serialize};

use crate::{Prediction, Predictor, Reading, Result, Target};

/// Predicts that the load stays as it is. Errors are stated as a share of this one's.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Last(Option<f64>);

impl Predictor for Last {
    fn observe(&mut self, reading: Reading<'_>) {
        self.0 = Some(reading.load);
    }

    fn prediction(&self) -> Option<Prediction> {
        self.0.map(Prediction::point)
    }

    fn answer(&self, _: Target) -> Result<Option<Prediction>> {
        Ok(self.prediction())
    }

    fn retarget(&mut self, _: Target) -> Result<()> {
        Ok(())
    }

    fn can_revise(&self) -> bool {
        true
    }

    fn revise(&mut self, reading: Reading<'_>) {
        self.observe(reading);
    }
}
