use std::{fs, path::PathBuf};

use anyhow::Context;
use loadpred::{
    AnyStrategy, Config, Registry, TimeZone,
    cluster::DemandConfig,
    nn::Device,
    run::{Setup, Workers},
    strategies::with_toml,
};
use serde::{Serialize, de::DeserializeOwned};

use crate::parallel::workers;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Settings")]
pub(crate) struct Tuning {
    /// A TOML file of settings
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The settings to start from
    #[arg(long, default_value = "default")]
    preset: Preset,
    /// Decides everything random [default: 0]
    #[arg(long)]
    pub(crate) seed: Option<u64>,
    /// Where networks train: cpu, cuda, or cuda:N for one of several GPUs
    #[arg(long, default_value_t, value_parser = present)]
    device: Device,
}

/// An absent device is refused before a large source is read.
fn present(name: &str) -> loadpred::Result<Device> {
    let device: Device = name.parse()?;
    device.check().map(|()| device)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Preset {
    /// Our own settings
    Default,
    /// Each method as it was published
    Published,
}

impl Tuning {
    pub(crate) fn registry(&self) -> anyhow::Result<Registry> {
        let config = self.read(Config::published())?;
        Ok(Registry::new(self.seed.into_iter().fold(config, Config::with_seed)))
    }

    pub(crate) fn workers(&self) -> Workers<'static> {
        workers().training_on(self.device)
    }

    pub(crate) fn sites(&self) -> anyhow::Result<DemandConfig> {
        let mut config = self.read(DemandConfig::published())?;
        config.training.device = self.device;
        if let Some(seed) = self.seed {
            (config.training.seed, config.tiers.seed) = (seed, seed);
        }
        Ok(config)
    }

    pub(crate) fn setup(&self, strategy: &AnyStrategy, zone: &TimeZone) -> anyhow::Result<Setup> {
        let mut setup = Setup::new(strategy, zone);
        setup.is_published = self.preset == Preset::Published;
        setup.seed = self.seed.unwrap_or(0);
        setup.config =
            self.config.as_ref().map(fs::read_to_string).transpose()?.unwrap_or_default();
        Ok(setup)
    }

    fn read<T: Default + Serialize + DeserializeOwned>(&self, published: T) -> anyhow::Result<T> {
        let preset = if self.preset == Preset::Published { published } else { T::default() };
        let Some(path) = &self.config else { return Ok(preset) };
        let place = path.display().to_string();
        Ok(with_toml(&preset, &fs::read_to_string(path).context(place.clone())?, &place)?)
    }
}
