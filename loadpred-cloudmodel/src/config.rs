use loadpred_core::{Span, saved::tagged};
use serde::{Deserialize, Serialize};

/// What the clouds are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The load itself. A state forgets where in it the load was.
    Levels,
    /// The change from the reading before.
    Changes,
    /// The distance from a running mean, as slow a one as predicts the history best. For a load that
    /// moves in steps that is the change, and for a noisy one it leaves the noise behind.
    Deviations,
}

/// Where a cloud's `Ex` is put.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Centre {
    /// As published: at its peak of the histogram.
    Peak,
    /// At the mean of its values.
    #[default]
    Mean,
}

/// How the next clouds' weights become one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Estimator {
    /// As published: the weighted mean of one seeded draw from each cloud's `N(Ex, He²)`.
    Draw,
    /// That draw's expectation.
    Expectation,
    /// The median of the mixture of clouds.
    Median,
}

/// How it looks more than one step ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ahead {
    /// As published: it multiplies by the transition matrix once for each step. A peak is the
    /// highest of the steps' estimates, and there is no range.
    Powers,
    /// It counts which cloud of outcomes follows each state, so any lead costs one multiplication.
    Counted,
}

/// The settings of [`CloudMarkov`](crate::CloudMarkov).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CloudMarkovConfig {
    /// What the clouds are made of.
    pub basis: Basis,
    /// How their weights become the point.
    pub estimate: Estimator,
    /// How it looks more than one step ahead.
    pub ahead: Ahead,
    /// The most of the histogram's width that one peak takes with it.
    pub widest: f64,
    /// Clouds that overlap by more than this are merged.
    pub overlap: f64,
    /// Whether the counts keep up with the readings after the history.
    pub learn: bool,
    /// Whether they forget.
    pub forget: bool,
    /// The age at which a transition then counts half.
    pub half_life: Span,
    /// Whether each reading's `others` are further metrics of the same machine.
    pub joint: bool,
    /// Decides [`Estimator::Draw`].
    pub seed: u64,
    /// Where a cloud's `Ex` is put.
    #[serde(deserialize_with = "tagged::added")]
    pub centre: Centre,
    /// Whether the bound is steadied by a [`Tail`](loadpred_core::Tail).
    #[serde(deserialize_with = "tagged::added")]
    pub pooled_tail: bool,
}

impl Default for CloudMarkovConfig {
    fn default() -> Self {
        Self {
            basis: Basis::Deviations,
            estimate: Estimator::Median,
            ahead: Ahead::Counted,
            widest: 0.05,
            overlap: 1.0,
            learn: true,
            forget: true,
            half_life: Span::Steps(1000),
            joint: true,
            seed: 0,
            centre: Centre::Mean,
            pooled_tail: true,
        }
    }
}

impl CloudMarkovConfig {
    /// The published method: clouds of changes at the histogram's peaks, fitted once, and the
    /// seeded draw. Its description gives no widths, so they are its best on the training traces.
    pub fn published() -> Self {
        Self {
            basis: Basis::Changes,
            centre: Centre::Peak,
            estimate: Estimator::Draw,
            ahead: Ahead::Powers,
            widest: 0.04,
            overlap: 1.0,
            learn: false,
            forget: false,
            pooled_tail: false,
            ..Self::default()
        }
    }
}
