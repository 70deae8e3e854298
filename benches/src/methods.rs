use std::path::Path;

use anyhow::Result;
use linfa::traits::Fit;
use loadpred::{
    cluster::KMeansConfig,
    io::ReadOptions,
    parts::rolling::SlidingRank,
    wavelet::{DenoiserConfig, Wavelet},
};
use osclet::{BorderMode, DaubechiesFamily, DwtRef, Osclet};

use crate::timing::{Timing, time};

/// About a hundred of the values, which is enough to compare.
fn sample(values: &[f64]) -> Vec<f64> {
    values.iter().step_by(values.len().div_ceil(100)).copied().collect()
}

pub(crate) fn denoise(signal: &[f64]) -> Result<Vec<Timing>> {
    let (mut denoiser, mut window) = (DenoiserConfig::default().build()?, signal.to_vec());
    let ours = || {
        window.copy_from_slice(signal);
        denoiser.apply(&mut window)?;
        Ok(sample(&window))
    };

    // Its mirrored edges don't reconstruct the signal, so it gets wrapped ones.
    let transform = Osclet::make_daubechies_f64(DaubechiesFamily::Db8, BorderMode::Wrap);
    let theirs = || {
        let mut levels =
            transform.multi_dwt(signal, Wavelet::default().useful_levels(signal.len()))?.levels;
        let mut sizes: Vec<u64> =
            levels[0].details.iter().map(|detail| detail.abs().to_bits()).collect();
        let (lower, upper) = ((sizes.len() - 1) / 2, sizes.len() / 2);
        let (below, &mut middle, _) = sizes.select_nth_unstable(upper);
        let other =
            if lower < upper { below.iter().copied().max().unwrap_or(middle) } else { middle };
        let threshold = f64::from_bits(middle).midpoint(f64::from_bits(other)) / 0.6745
            * (2.0 * (signal.len() as f64).ln()).sqrt();
        let mut smooth = levels
            .last_mut()
            .map(|level| std::mem::take(&mut level.approximations))
            .unwrap_or_default();
        for level in levels.iter_mut().rev() {
            level
                .details
                .iter_mut()
                .for_each(|detail| *detail = (detail.abs() - threshold).max(0.0).copysign(*detail));
            smooth = transform.idwt(&DwtRef {
                approximations: &smooth[..level.details.len()],
                details: &level.details,
            })?;
        }
        Ok(sample(&smooth[..signal.len()]))
    };
    Ok(vec![time("ours", ours)?, time("osclet", theirs)?])
}

/// The result is the inertia.
pub(crate) fn kmeans(values: Vec<f64>, features: usize, k: usize) -> Result<Vec<Timing>> {
    let shape = (values.len() / features, features);
    let dataset =
        linfa::DatasetBase::from(linfa_ndarray::Array2::from_shape_vec(shape, values.clone())?);
    let points = ndarray::Array2::from_shape_vec(shape, values)?;
    let ours = || Ok(KMeansConfig { k, ..Default::default() }.fit(&points)?.inertia());
    // linfa's tolerance is a distance, and ours a share of the variance. This is ours in its terms.
    let tolerance = (1e-4 * points.var_axis(ndarray::Axis(0), 0.0).mean().unwrap_or(1.0)).sqrt();
    let theirs = || {
        Ok(linfa_clustering::KMeans::params(k)
            .n_runs(10)
            .tolerance(tolerance)
            .fit(&dataset)?
            .inertia()
            * shape.0 as f64)
    };
    Ok(vec![time("ours", ours)?, time("linfa", theirs)?])
}

/// The result is the number of readings, and the first series' sum.
pub(crate) fn read(path: &Path) -> Result<Vec<Timing>> {
    let read = || {
        let trace = ReadOptions::default().read(&[path])?;
        let steps: usize = trace.series().iter().map(|series| series.loads().len()).sum();
        Ok((steps, trace.series()[0].loads().iter().sum::<f64>()))
    };
    Ok(vec![time("ours", read)?])
}

pub(crate) fn sliding_quantile(values: &[f64], window: usize) -> Result<Vec<Timing>> {
    let run = || {
        let mut ranks = SlidingRank::new(window);
        let step = |(index, &value)| {
            ranks.push(index, value);
            ranks.quantile(0.95)
        };
        Ok((0..).zip(values).filter_map(step).sum::<f64>())
    };
    Ok(vec![time("ours", run)?])
}
