//! Retrains the shipped weights of each part, or of one, from a folder of traces.
//!
//! ```text
//! cargo run --release -p loadpred-auto --features train --example retrain -- FOLDER [near|far|peaks]
//! ```
#![expect(clippy::print_stderr, reason = "it reports its progress")]

use std::{env, error::Error, fs, ops::ControlFlow};

use loadpred_auto::Recipe;
use loadpred_io::ReadOptions;
use loadpred_nn::Progress;

/// Few far outcomes are independent of each other, so longer training only learns them by heart.
const FAR_EXAMPLES: usize = 24_000_000;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let folder = arguments.next().ok_or("name a folder of traces")?;
    let only = arguments.next();

    let mut paths: Vec<_> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    paths.sort();
    let traces: Vec<_> =
        paths.iter().map(|path| ReadOptions::default().read(&[path])).collect::<Result<_, _>>()?;

    let report = |progress: Progress| {
        eprintln!("round {} of {}: loss {:.4}", progress.epoch, progress.epochs, progress.loss);
        ControlFlow::Continue(())
    };
    let (recipe, home) = (Recipe::from_scratch(), env!("CARGO_MANIFEST_DIR"));
    let far = Recipe { examples: FAR_EXAMPLES, ..recipe.clone() };
    for name in only.as_deref().map_or(vec!["near", "far", "peaks"], |name| vec![name]) {
        let bytes = match name {
            "near" => postcard::to_stdvec(recipe.train(&traces, report)?.network())?,
            "far" => postcard::to_stdvec(&far.train_far(&traces, report)?)?,
            "peaks" => postcard::to_stdvec(&recipe.fit_peaks(&traces)?)?,
            _ => return Err("the parts are near, far and peaks".into()),
        };
        fs::write(format!("{home}/{name}.bin"), bytes)?;
    }
    Ok(())
}
