//! What is known of a site on one day. Nothing here reads a later day.

use loadpred_nn::asinh_in_place;

use crate::{Fluctuation, Site, SiteInputs};

/// The spread that a site starts with, as a share of its level.
const NEW_SITE_SPREAD: f64 = 0.2;

/// One site's window, ending on one day.
pub(super) struct View {
    /// Oldest first, NaN at a hole.
    loads: Vec<f64>,
    weekday: i64,
    pub(super) fluctuation: Fluctuation,
    /// The mean size of the last seven readings.
    pub(super) level: f64,
}

impl View {
    /// `None` if the window has no reading.
    pub(super) fn new(site: &Site, today: i64, window: usize) -> Option<Self> {
        let loads: Vec<f64> = site.loads(today + 1 - window as i64..today + 1).collect();
        let week = loads.iter().rev().filter(|load| !load.is_nan()).take(7);
        let level = Some(week.clone().map(|load| load.abs()).sum::<f64>() / week.count() as f64)
            .filter(|level| !level.is_nan())?;
        let weekday = site
            .series()
            .grid()
            .reading(today, 0.0)
            .local_seconds
            .saturating_add(3600)
            .div_euclid(86_400);
        Some(Self { fluctuation: Fluctuation::of(&loads), loads, weekday, level })
    }

    fn readings(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.loads.iter().copied().filter(|load| !load.is_nan())
    }

    pub(super) fn suits_the_network(&self) -> bool {
        2 * self.readings().count() >= self.loads.len() && self.level > 0.0
    }

    pub(super) fn lowest(&self) -> f64 {
        self.readings().fold(f64::MAX, f64::min)
    }

    /// The loads of a day's weekday, from that day back. `ahead` counts from today.
    fn same_weekday(&self, ahead: i64) -> impl Iterator<Item = f64> {
        let age = if ahead > 0 { (-ahead).rem_euclid(7) } else { -ahead };
        self.loads.iter().rev().skip(age as usize).step_by(7).copied()
    }

    /// The unit of a bound's margin: how far days have been from the week before, and more with
    /// each day ahead.
    pub(super) fn spread(&self, ahead: i64) -> f64 {
        let misses = self
            .loads
            .iter()
            .zip(&self.loads[7..])
            .map(|(before, load)| (load - before).abs())
            .filter(|miss| !miss.is_nan());
        let spread = (misses.clone().sum::<f64>() + NEW_SITE_SPREAD * self.level)
            / (misses.count() + 1) as f64;
        spread * (ahead as f64).powf(0.3)
    }

    /// The latest load of that weekday, or else of any day.
    pub(super) fn plain(&self, ahead: i64) -> f64 {
        self.same_weekday(ahead)
            .chain(self.readings().rev())
            .find(|load| !load.is_nan())
            .unwrap_or(self.level)
    }

    /// The mean step of the last two weeks, so that a calm site and a lively one look alike.
    pub(super) fn unit(&self) -> f64 {
        let steps = self
            .readings()
            .rev()
            .zip(self.readings().rev().skip(1))
            .take(14)
            .map(|(load, before)| (load - before).abs());
        let (sum, count) =
            steps.fold((0.0, 0.0), |(sum, count), step| (sum + step, count + 1.0_f64));
        sum / count.max(1.0) + 1e-3 * self.level
    }

    /// The load that a network's output of zero stands for, and the size of an output of one.
    ///
    /// In one unit for all sites, a network's own roughness would exceed a small site's whole load.
    pub(super) fn frame(&self, kind: SiteInputs) -> (f64, f64) {
        match kind {
            SiteInputs::Features => (self.mean(), self.mean().abs().max(self.level)),
            SiteInputs::Days => (self.plain(0), self.unit()),
        }
    }

    fn mean(&self) -> f64 {
        self.readings().sum::<f64>() / self.readings().count() as f64
    }

    /// `largest` is the highest load of all that the network was fitted on.
    pub(super) fn inputs(&self, kind: SiteInputs, ahead: i64, largest: f64) -> Vec<f32> {
        let Fluctuation { deviation, skewness, kurtosis, trend } = self.fluctuation;
        let mut inputs = vec![deviation, skewness / 5.0, kurtosis / 20.0, trend * 10.0];
        if kind == SiteInputs::Features {
            inputs.push(self.mean() / largest);
            return inputs.into_iter().map(|input| input as f32).collect();
        }
        let (anchor, unit) = self.frame(kind);
        let days = (1 - self.loads.len() as i64..0).chain([ahead]);
        inputs.extend(days.map(|day| (self.plain(day) - anchor) / unit));
        inputs.push((ahead as f64).ln());
        inputs.extend(
            (0..7).map(|weekday| f64::from((self.weekday + ahead).rem_euclid(7) == weekday)),
        );
        // Linear for the usual moves, and logarithmic for a jump.
        let mut inputs: Vec<f32> = inputs.into_iter().map(|input| (input / 3.0) as f32).collect();
        asinh_in_place(&mut inputs);
        inputs.iter_mut().for_each(|input| *input *= 3.0);
        inputs
    }
}
