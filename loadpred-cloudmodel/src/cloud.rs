use std::f64::consts::{FRAC_PI_2, SQRT_2};

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

/// A cloud reaches this many `En` from its centre.
pub(crate) const REACH: f64 = 3.0;

/// The sides of its centre that a cloud has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    /// A normal cloud.
    Both,
    /// A half cloud at the bottom of a range.
    Above,
    /// A half cloud at the top of a range.
    Below,
}

/// A fuzzy value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cloud {
    /// The expectation: its centre.
    pub ex: f64,
    /// The entropy: its spread.
    pub en: f64,
    /// The hyper-entropy: the spread of that spread.
    pub he: f64,
    /// Whether it is whole or half.
    pub side: Side,
}

/// One value drawn from a [`Cloud`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CloudDrop {
    /// The value.
    pub value: f64,
    /// How much it belongs to the cloud, from 0 to 1.
    pub membership: f64,
}

impl Cloud {
    /// The backward generator: the cloud that these values are drops of. A half cloud is centred
    /// on their end. A variance below `En²` gives an `He` of zero. `None` if there are no values.
    pub fn backward(values: &[f64], side: Side) -> Option<Self> {
        let first = *values.first()?;
        let ex = match side {
            Side::Both => first + mean(values, |value| value - first),
            Side::Above => values.iter().copied().fold(first, f64::min),
            Side::Below => values.iter().copied().fold(first, f64::max),
        };
        Some(Self::around(ex, values, side))
    }

    /// The cloud with this centre that the values are drops of. There is at least one.
    pub(crate) fn around(ex: f64, values: &[f64], side: Side) -> Self {
        let en = FRAC_PI_2.sqrt() * mean(values, |value| (value - ex).abs());
        let he = (mean(values, |value| (value - ex).powi(2)) - en * en).max(0.0).sqrt();
        Self { ex, en, he, side }
    }

    /// The forward generator: draws a spread from `N(En, He²)`, and a value with that spread.
    pub fn forward(&self, rng: &mut impl Rng) -> CloudDrop {
        let spread = self.en + self.he * rng.sample::<f64, _>(StandardNormal);
        let spreads: f64 = rng.sample(StandardNormal);
        let offset = match self.side {
            Side::Both => spread * spreads,
            Side::Above => (spread * spreads).abs(),
            Side::Below => -(spread * spreads).abs(),
        };
        CloudDrop { value: self.ex + offset, membership: (-spreads * spreads / 2.0).exp() }
    }

    /// How much `value` belongs to it, from 0 to 1.
    pub fn membership(&self, value: f64) -> f64 {
        (-self.distance(value).powi(2) / 2.0).exp()
    }

    /// The length that two clouds' `Ex ± 3·En` share, as a share of the shorter.
    pub fn overlap(&self, other: &Self) -> f64 {
        let ([a, b], [c, d]) = (self.ends(), other.ends());
        let (shared, shorter) = (b.min(d) - a.max(c), (b - a).min(d - c));
        // A cloud of equal values is a state of its own, even within another.
        if shorter > 0.0 { (shared / shorter).max(0.0) } else { f64::from(self.ex == other.ex) }
    }

    /// How many `En` from its centre `value` is. Infinite on a half cloud's missing side.
    #[inline]
    pub(crate) fn distance(&self, value: f64) -> f64 {
        match (value - self.ex, self.side) {
            (0.0, _) => 0.0,
            (..0.0, Side::Above) | (0.0.., Side::Below) => f64::INFINITY,
            (offset, _) => offset.abs() / self.en,
        }
    }

    pub(crate) fn ends(&self) -> [f64; 2] {
        let reach = |missing| if self.side == missing { 0.0 } else { REACH * self.en };
        [self.ex - reach(Side::Above), self.ex + reach(Side::Below)]
    }

    /// The share of its drops below `value`, as if they were normal with their true variance.
    pub(crate) fn share_below(&self, value: f64) -> f64 {
        let signed =
            libm::erf((value - self.ex) / (SQRT_2 * self.en.hypot(self.he)).max(f64::MIN_POSITIVE));
        match self.side {
            Side::Both => (1.0 + signed) / 2.0,
            Side::Above => signed.max(0.0),
            Side::Below => 1.0 + signed.min(0.0),
        }
    }
}

fn mean(values: &[f64], of: impl Fn(f64) -> f64) -> f64 {
    values.iter().map(|&value| of(value)).sum::<f64>() / values.len() as f64
}
