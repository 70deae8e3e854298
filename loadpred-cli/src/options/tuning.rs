use std::{fs, path::PathBuf};

use anyhow::Context;
use loadpred::{
    AnyStrategy, Config, Registry, TimeZone,
    cluster::DemandConfig,
    nn::Device,
    run::{SettingsFile, Setup, Workers},
    strategies::with_toml,
};
use serde::{Serialize, de::DeserializeOwned};

use crate::parallel::workers;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Settings")]
pub(crate) struct Tuning {
    /// A TOML file of settings: each series' own, and the strategies'
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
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
    pub(crate) fn file(&self) -> anyhow::Result<SettingsFile> {
        Ok(self.config.as_ref().map(SettingsFile::open).transpose()?.unwrap_or_default())
    }

    pub(crate) fn registry(&self, file: &SettingsFile) -> anyhow::Result<Registry> {
        let config = self.read(Config::published(), &file.strategies)?;
        Ok(Registry::new(self.seed.into_iter().fold(config, Config::with_seed)))
    }

    pub(crate) fn workers(&self) -> Workers<'static> {
        workers().training_on(self.device)
    }

    pub(crate) fn sites(&self) -> anyhow::Result<DemandConfig> {
        let text = self.config.as_ref().map(|path| fs::read_to_string(path).context(self.place()));
        let mut config =
            self.read(DemandConfig::published(), &text.transpose()?.unwrap_or_default())?;
        config.training.device = self.device;
        if let Some(seed) = self.seed {
            (config.training.seed, config.tiers.seed) = (seed, seed);
        }
        Ok(config)
    }

    pub(crate) fn setup(
        &self,
        strategy: &AnyStrategy,
        zone: &TimeZone,
        file: &SettingsFile,
    ) -> Setup {
        let mut setup = Setup::new(strategy, zone);
        setup.is_published = self.preset == Preset::Published;
        (setup.seed, setup.config) = (self.seed.unwrap_or(0), file.strategies.clone());
        setup
    }

    fn place(&self) -> String {
        self.config.iter().map(|path| path.display().to_string()).collect()
    }

    fn read<T: Default + Serialize + DeserializeOwned>(
        &self,
        published: T,
        text: &str,
    ) -> anyhow::Result<T> {
        let preset = if self.preset == Preset::Published { published } else { T::default() };
        Ok(with_toml(&preset, text, &self.place())?)
    }
}
