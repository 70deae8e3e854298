//! From readings to the network's inputs. Training and prediction both go through here, one reading
//! at a time, so neither can see the future.

use std::{collections::VecDeque, time::Duration};

use loadpred_core::{
    Denoiser, Error, Prediction, Predictor, Reading, Result, Risk, Seasonal, SeasonalConfig,
    Series, Span, Strategy, Target,
    rolling::{RunningMean, Volatility},
    saved::tagged,
};
use serde::{Deserialize, Serialize};

use super::analogues::{self, Analogues};
use crate::{DlstmConfig, DlstmInputs, asinh_in_place};

const SEASON_HOURS: [u64; 3] = [1, 24, 168];
/// A longer season would take more memory than the network, and repeat too seldom to learn.
const LONGEST_SEASON: usize = 10_080;
/// Of a difference, in its unit. The square of a wrapped counter's would overflow.
const LARGEST: f64 = 1e6;
/// The load, two running means and the seasons' predictions.
const LEVELS: usize = 3 + SEASON_HOURS.len();

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Window<D> {
    kind: DlstmInputs,
    steps: usize,
    denoiser: Option<D>,
    /// The unit of [`DlstmInputs::Differences`].
    pub(super) largest_difference: f64,
    kept: usize,
    recent: VecDeque<[f64; LEVELS]>,
    means: [RunningMean; 2],
    seasons: [Option<Seasonal>; SEASON_HOURS.len()],
    volatility: Volatility,
    #[serde(default, deserialize_with = "tagged::added")]
    analogues: Option<Analogues>,
    #[serde(skip)]
    denoised: Vec<f64>,
    #[serde(skip)]
    inputs: Vec<f32>,
}

/// How the network's numbers relate to loads at one step.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    kind: DlstmInputs,
    anchor: f64,
    unit: f64,
}

impl Scale {
    pub(super) fn label(self, outcome: f64) -> Option<f32> {
        let offset = (outcome - self.anchor) / self.unit;
        let label = match self.kind {
            DlstmInputs::Differences => offset.clamp(-LARGEST, LARGEST),
            DlstmInputs::Scales | DlstmInputs::Analogues => offset.asinh(),
        };
        Some(label as f32).filter(|label| label.is_finite())
    }

    pub(super) fn prediction(self, outputs: &[f32], risk: Risk) -> Prediction {
        let output = |n: usize| f64::from(outputs[n]).clamp(-20.0, 20.0);
        let offsets = match self.kind {
            DlstmInputs::Differences => Prediction::point(output(0)),
            DlstmInputs::Scales | DlstmInputs::Analogues => {
                Prediction::between(output(0), output(1), output(2)).ordered(risk).map(f64::sinh)
            }
        };
        offsets.map(|offset| self.anchor + self.unit * offset)
    }
}

impl<D: Denoiser> Window<D> {
    pub(super) fn new(
        config: &DlstmConfig,
        denoiser: Option<D>,
        target: Target,
        history: &Series,
    ) -> Result<Self> {
        let denoised = Error::unless_in("denoised_window", config.denoised_window, 2..=65_536)?;
        let season = |hours| {
            let period = Span::Time(Duration::from_hours(hours));
            let useful = (2..=LONGEST_SEASON).contains(&period.steps(target.step()));
            useful.then(|| SeasonalConfig { period: Some(period) }.fit(target, history).ok())?
        };
        Ok(Self {
            kind: config.inputs,
            steps: config.window,
            largest_difference: 1.0,
            kept: if denoiser.is_some() { denoised } else { 0 }
                .max(config.window.saturating_add(1)),
            denoiser,
            recent: VecDeque::new(),
            means: [24, 288].map(RunningMean::new),
            seasons: SEASON_HOURS.map(season),
            volatility: Volatility::default(),
            analogues: (config.inputs == DlstmInputs::Analogues).then(|| Analogues::new(target)),
            denoised: Vec::new(),
            inputs: Vec::new(),
        })
    }

    pub(super) fn channels(&self) -> usize {
        match self.kind {
            DlstmInputs::Differences => 1,
            DlstmInputs::Scales => LEVELS + 3,
            DlstmInputs::Analogues => LEVELS + 3 + analogues::LEVELS,
        }
    }

    /// Each load as the last of its own denoised window, so that none has seen a later one.
    pub(super) fn denoised(mut self, history: &Series) -> Result<Series> {
        let (start, mut loads) = (history.indices().start, history.loads().to_vec());
        for reading in history.readings() {
            self.observe(reading)?;
            loads[(reading.index - start) as usize] = self.denoised[self.recent.len() - 1];
        }
        Series::new(history.name(), history.grid().clone(), start, loads)
    }

    pub(super) fn inputs(&self) -> &[f32] {
        &self.inputs
    }

    pub(super) fn observe(&mut self, reading: Reading<'_>) -> Result<Scale> {
        self.remember(reading);
        self.denoised.clear();
        self.denoised.extend(self.recent.iter().map(|levels| levels[0]));
        if let Some(denoiser) = &mut self.denoiser {
            denoiser.denoise(&mut self.denoised)?;
        }

        // A window that reaches back before the first reading repeats it.
        let newest = self.recent.len() - 1;
        let pairs =
            (0..self.steps).rev().map(|age| [age + 1, age].map(|age| newest.saturating_sub(age)));
        self.inputs.clear();
        if self.kind == DlstmInputs::Differences {
            let unit = self.largest_difference;
            let difference =
                |[before, at]: [usize; 2]| (self.denoised[at] - self.denoised[before]) / unit;
            self.inputs.extend(pairs.map(|pair| difference(pair).clamp(-LARGEST, LARGEST) as f32));
            return Ok(Scale { kind: self.kind, anchor: self.denoised[newest], unit });
        }
        let (anchor, unit) = (reading.load, self.volatility.get());
        let per_unit = unit.recip();
        let scaled = |level: f64| ((level - anchor) * per_unit) as f32;
        for [before, at] in pairs {
            let levels = self.recent[at];
            let others = [
                levels[0] - self.recent[before][0],
                self.denoised[at] - anchor,
                self.volatility.slow() - unit,
            ];
            self.inputs.extend(levels.map(scaled));
            self.inputs.extend(others.map(|offset| (offset * per_unit) as f32));
            if let Some(analogues) = &self.analogues {
                self.inputs.extend(analogues.levels(newest - at).map(scaled));
            }
        }
        asinh_in_place(&mut self.inputs);
        Ok(Scale { kind: self.kind, anchor, unit })
    }

    fn remember(&mut self, reading: Reading<'_>) {
        if let Some(before) = self.recent.back() {
            self.volatility.push(reading.load - before[0]);
        }
        let mut levels = [f64::NAN; LEVELS];
        levels[0] = reading.load;
        for (level, mean) in levels[1..].iter_mut().zip(&mut self.means) {
            mean.push(reading.load);
            *level = mean.get();
        }
        for (level, season) in levels[3..].iter_mut().zip(&mut self.seasons) {
            let Some(season) = season else { continue };
            season.observe(reading);
            *level = season.prediction().map_or(f64::NAN, |prediction| prediction.point);
        }
        if let Some(analogues) = &mut self.analogues {
            analogues.observe(reading, self.means[0].get(), self.steps);
        }
        if self.recent.len() == self.kept {
            self.recent.pop_front();
        }
        self.recent.push_back(levels);
    }
}
