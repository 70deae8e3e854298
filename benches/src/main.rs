//! The Rust side of `benches/compare` and `benches/scale`. It reads one job as JSON from standard
//! input, and writes each contender's time and result.

mod methods;
mod networks;
mod predictors;
mod timing;

use std::{env, fs, io, path::PathBuf};

use loadpred::nn::Device;
use serde::Deserialize;

#[derive(Deserialize)]
struct Job {
    name: String,
    /// The job's own sizes.
    shape: Vec<usize>,
    /// Little-endian `f64` values, or the file to read.
    path: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let Job { name, shape, path } = serde_json::from_reader(io::stdin())?;
    let values = || {
        anyhow::Ok(
            fs::read(&path)?
                .as_chunks()
                .0
                .iter()
                .map(|bytes| f64::from_le_bytes(*bytes))
                .collect::<Vec<_>>(),
        )
    };
    let timings = match name.as_str() {
        "lstm-predict" => networks::predict(&networks::lstm(&shape)?, &values()?)?,
        "lstm-train" => networks::train(networks::lstm(&shape)?, 1, Device::Cpu, &values()?)?,
        "lstm-train-many" => {
            let device = env::var("DEVICE").map_or(Ok(Device::Cpu), |name| name.parse())?;
            networks::train(networks::lstm(&shape)?, shape[3], device, &values()?)?
        }
        "multiply-adds" => networks::multiply_adds()?,
        "bp-train" => networks::train(networks::mlp(&shape)?, 1, Device::Cpu, &values()?)?,
        "wavelet-denoise" => methods::denoise(&values()?)?,
        "kmeans" => methods::kmeans(values()?, shape[0], shape[1])?,
        "csv-read" => methods::read(&path)?,
        "sliding-quantile" => methods::sliding_quantile(&values()?, shape[0])?,
        "correction" => predictors::correction(values()?)?,
        "auto" => predictors::auto(values()?, shape[0])?,
        "cloud-markov" => predictors::cloud_markov(values()?, shape[0])?,
        _ => anyhow::bail!("there is no job named {name}"),
    };
    Ok(serde_json::to_writer(io::stdout(), &timings)?)
}
