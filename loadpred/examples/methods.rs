//! Each of the four methods alone, through its own crate's interface.
//!
//! ```text
//! cargo run --release -p loadpred --features io,sites --example methods -- samples/shop.csv
//! ```
#![expect(clippy::print_stdout, reason = "it prints its result")]

use loadpred::{
    Predictor, Result, Series, Strategy, Target,
    cloudmodel::CloudMarkovConfig,
    cluster::{DemandConfig, Site},
    correct::CorrectionConfig,
    io::ReadOptions,
    nn::DlstmConfig,
    parts::Last,
    wavelet::DenoiserConfig,
};

fn main() -> Result<()> {
    let trace = ReadOptions::default().read(&std::env::args().skip(1).collect::<Vec<_>>())?;
    let (history, target) = (&trace.series()[0], Target::peak(trace.grid().step(), 1, 0.05)?);

    let dlstm = DlstmConfig::default().behind(Some(DenoiserConfig::default().build()?));
    println!(
        "Wavelet denoising and a deep LSTM: {:.0?}\n",
        dlstm.fit_and_observe(target, history)?.prediction()
    );

    let corrected = |target, history: &Series| {
        CorrectionConfig::default().corrected(Last::default(), target, history)
    };
    println!("Error correction: {:.0?}\n", corrected.fit_and_observe(target, history)?.stages());

    println!("{}", CloudMarkovConfig::published().fit_and_observe(target, history)?);

    let sites: Vec<_> = trace.series().iter().cloned().map(Site::new).collect::<Result<_>>()?;
    let tomorrow = sites[0].series().indices().end;
    for plan in DemandConfig::default().fit(&sites, tomorrow)?.plan(&sites, tomorrow - 1, 1)? {
        println!(
            "{} tomorrow: {:.0}, tier {}",
            sites[plan.site].series().name(),
            plan.forecast,
            plan.tier
        );
    }
    Ok(())
}
