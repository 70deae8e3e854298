use std::f64::consts::PI;

use fearless_simd::{Level, dispatch};
use loadpred_core::{Compensator, Error, Outcome, Reading, Result, Shared};
use serde::{Deserialize, Serialize};

use super::ranks;

/// A step costs time in proportion to the window.
pub(super) const LONGEST_WINDOW: usize = 100_000;

/// Pads by the recent bursts: what is left of a window without its lowest 20% of frequencies.
///
/// If more than half of that is positive the padding is its maximum, and otherwise its 80th
/// percentile. The first reading stands in for those before it.
///
/// It needs no FFT. The filter is a circular convolution, so when one reading replaces another in a
/// ring, the result changes by their difference times the filter's impulse response.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BurstPadding {
    /// The impulse response twice over, so that each rotation of it is a slice.
    response: Shared<Vec<f64>>,
    ring: Vec<f64>,
    next: usize,
    bursts: Vec<f64>,
    /// The bursts of this lap's readings alone. They replace `bursts` after each lap, so rounding
    /// errors don't pile up.
    fresh: Vec<f64>,
    compensation: f64,
    #[serde(skip)]
    keys: Vec<i64>,
    /// Where the percentile last was. It changes only the speed.
    #[serde(skip)]
    guess: i64,
}

impl BurstPadding {
    /// Looks at this many readings.
    pub fn new(window: usize) -> Result<Self> {
        let window = Error::unless_in("burst_window", window, 1..=LONGEST_WINDOW)?;
        // The removed frequencies on both sides of zero, whose response is a Dirichlet kernel.
        let removed = (2 * (window / 2 + 1).div_ceil(5) - 1) as f64;
        let response =
            (0..2 * window).map(|lag| match (lag % window) as f64 * PI / window as f64 {
                0.0 => 1.0 - removed / window as f64,
                angle => -(removed * angle).sin() / (window as f64 * angle.sin()),
            });
        Ok(Self {
            response: Shared::new(response.collect()),
            ring: Vec::new(),
            next: 0,
            bursts: vec![0.0; window],
            fresh: vec![0.0; window],
            compensation: 0.0,
            keys: Vec::new(),
            guess: 0,
        })
    }

    #[inline(always)]
    fn slide(&mut self, load: f64) {
        let window = self.bursts.len();
        self.ring.resize(window, load);
        let change = load - std::mem::replace(&mut self.ring[self.next], load);
        // The filter ignores a constant, and taking one out keeps a large level's small changes.
        let offset = load - self.ring[0];
        let response = &self.response[window - self.next..];
        for ((burst, fresh), response) in self.bursts.iter_mut().zip(&mut self.fresh).zip(response)
        {
            *burst += change * response;
            *fresh += offset * response;
        }
        self.next += 1;
        if self.next == window {
            std::mem::swap(&mut self.bursts, &mut self.fresh);
            self.fresh.fill(0.0);
            self.next = 0;
        }
    }

    #[inline(always)]
    fn padding(&mut self) -> f64 {
        let window = self.bursts.len();
        self.keys.resize(window, 0);
        let (mut positive, mut highest) = (0, 0);
        for (key, &burst) in self.keys.iter_mut().zip(&self.bursts) {
            *key = ranks::key(burst);
            positive += usize::from(*key > 0);
            highest = highest.max(*key);
        }
        if 2 * positive > window || positive == 0 {
            return ranks::value(highest);
        }
        let position = 0.8 * (window - 1) as f64;
        let rank = position as usize;
        let [below, above] =
            ranks::neighbours(&mut self.keys, rank + 1, self.guess).map(ranks::value);
        self.guess = ranks::key(below.midpoint(above));
        (below + (position - rank as f64) * (above - below)).max(0.0)
    }
}

impl Compensator for BurstPadding {
    fn observe(&mut self, reading: Reading<'_>, _: Option<Outcome>) {
        self.compensation = dispatch!(Level::new(), _ => {
            self.slide(reading.load);
            self.padding()
        });
    }

    fn compensation(&self) -> f64 {
        self.compensation
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
    use rustfft::{FftPlanner, num_complex::Complex};

    use super::*;

    /// The padding as it is defined, by transforming the whole window.
    fn by_definition(window: &[f64], planner: &mut FftPlanner<f64>) -> f64 {
        let length = window.len();
        let mut spectrum: Vec<_> = window.iter().map(Complex::from).collect();
        planner.plan_fft_forward(length).process(&mut spectrum);
        for frequency in 0..(0.2 * (length / 2 + 1) as f64).ceil() as usize {
            spectrum[frequency] = Complex::ZERO;
            spectrum[(length - frequency) % length] = Complex::ZERO;
        }
        planner.plan_fft_inverse(length).process(&mut spectrum);

        let mut bursts: Vec<_> = spectrum.iter().map(|burst| burst.re / length as f64).collect();
        bursts.sort_by(f64::total_cmp);
        let is_dense = 2 * bursts.iter().filter(|&&burst| burst > 0.0).count() > length;
        let position = if is_dense { 1.0 } else { 0.8 } * (length - 1) as f64;
        let [below, above] = [position.floor(), position.ceil()].map(|rank| bursts[rank as usize]);
        (below + position.fract() * (above - below)).max(0.0)
    }

    #[test]
    fn sliding_gives_what_an_fft_of_each_window_gives() {
        let (mut rng, mut planner) = (Xoshiro256PlusPlus::seed_from_u64(3), FftPlanner::new());
        for window in [2, 3, 10, 31, 64, 100, 257] {
            let loads: Vec<f64> =
                (0..1000).map(|_| 50.0 + rng.random::<f64>().powf(-0.5)).collect();
            let mut padding = BurstPadding::new(window).unwrap();
            for (index, &load) in loads.iter().enumerate() {
                let reading = Reading {
                    index: index as i64,
                    local_seconds: 0,
                    load,
                    saturated: false,
                    others: &[],
                };
                padding.observe(reading, None);
                if let Some(first) = (index + 1).checked_sub(window) {
                    let expected = by_definition(&loads[first..=index], &mut planner);
                    assert!(
                        (padding.compensation() - expected).abs() < 1e-9,
                        "{window} at {index}"
                    );
                }
            }
        }
    }
}
