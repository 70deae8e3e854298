//! The four methods in one chain, joined only by the five traits.
//!
//! A `Denoiser` feeds a deep LSTM, which is the `Predictor`. A `Compensator` pads its point, the
//! cloud model limits that as a `RangeEstimator`, and k-means is the `Classifier` of the results.
//!
//! ```text
//! cargo run --release -p loadpred --features io,sites --example methods -- samples/shop.csv
//! ```
#![expect(clippy::print_stdout, reason = "it prints its result")]

use loadpred::{
    Prediction, Predictor, Reading, Result, Series, Strategy, Target,
    cloudmodel::CloudMarkovConfig,
    cluster::{KMeansConfig, Tier},
    correct::{BurstPadding, Corrected, CorrectionRule},
    io::ReadOptions,
    nn::DlstmConfig,
    parts::{Classifier, Outcome, Range, RangeEstimator},
    wavelet::DenoiserConfig,
};
use ndarray::{Array1, Axis};

/// Limits one predictor by the range of another.
struct SecondOpinion<P>(P);

impl<P: Predictor> RangeEstimator for SecondOpinion<P> {
    fn observe(&mut self, reading: Reading<'_>, _: Option<Outcome>) {
        self.0.observe(reading);
    }

    fn range(&self, _: &Prediction) -> Option<Range> {
        self.0.prediction()?.range
    }
}

/// A function like this is a `Strategy`, so the whole chain can be backtested or run live.
fn chain(target: Target, history: &Series) -> Result<impl Predictor + use<>> {
    let denoiser = DenoiserConfig::default().build()?;
    let network = DlstmConfig::default().behind(Some(denoiser)).fit(target, history)?;
    let clouds = SecondOpinion(CloudMarkovConfig::default().fit(target, history)?);
    Ok(Corrected::new(network, BurstPadding::new(100)?, clouds, CorrectionRule::default(), target))
}

fn main() -> Result<()> {
    let trace = ReadOptions::default().read(&std::env::args().skip(1).collect::<Vec<_>>())?;
    let target = Target::peak(trace.grid().step(), 1, 0.05)?;
    let bound = |history| {
        let next = chain.fit_and_observe(target, history)?.prediction();
        Ok(next.map_or(f64::NAN, |next| next.upper()))
    };
    let bounds = trace.series().iter().map(bound).collect::<Result<Array1<_>>>()?;

    let tiers = KMeansConfig::default().fit(&bounds.view().insert_axis(Axis(1)))?;
    for (series, bound) in trace.series().iter().zip(bounds) {
        let tier = Tier { rank: tiers.classify(&[bound])?.0, of: tiers.centres().nrows() };
        println!("{}: allocate {bound:.0}, tier {tier}", series.name());
    }
    Ok(())
}
