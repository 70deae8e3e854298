use loadpred_cloudmodel::CloudMarkovConfig;
use loadpred_core::SeasonalConfig;
use loadpred_correct::{
    CorrectionConfig,
    rules::{HpaConfig, NSigmaConfig, PercentileConfig, VpaConfig},
};
use loadpred_nn::DlstmConfig;
use loadpred_wavelet::DenoiserConfig;
use serde::{Deserialize, Serialize};

/// The settings of every built-in strategy. Each uses its own part, and `auto` needs none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// Whether `dlstm` has a denoiser.
    pub denoise: bool,
    /// That denoiser.
    pub denoiser: DenoiserConfig,
    /// The `dlstm` predictor.
    pub dlstm: DlstmConfig,
    /// The `cloud-markov` predictor.
    pub cloud_markov: CloudMarkovConfig,
    /// The `seasonal` predictor.
    pub seasonal: SeasonalConfig,
    /// The `corrected` and `padded` bounds.
    pub correction: CorrectionConfig,
    /// The `hpa` rule.
    pub hpa: HpaConfig,
    /// The `vpa` rule.
    pub vpa: VpaConfig,
    /// The `percentile` rule.
    pub percentile: PercentileConfig,
    /// The `n-sigma` rule.
    pub n_sigma: NSigmaConfig,
}

impl Default for Config {
    fn default() -> Self {
        let (denoiser, dlstm, cloud_markov, seasonal, correction, hpa, vpa, percentile, n_sigma) =
            Default::default();
        Self {
            denoise: true,
            denoiser,
            dlstm,
            cloud_markov,
            seasonal,
            correction,
            hpa,
            vpa,
            percentile,
            n_sigma,
        }
    }
}

impl Config {
    /// The same settings, with this seed for everything random.
    pub fn with_seed(mut self, seed: u64) -> Self {
        (self.dlstm.training.seed, self.cloud_markov.seed) = (seed, seed);
        self
    }

    /// Each method as it was published.
    pub fn published() -> Self {
        Self {
            denoise: true,
            dlstm: DlstmConfig::published(),
            cloud_markov: CloudMarkovConfig::published(),
            ..Self::default()
        }
    }
}
