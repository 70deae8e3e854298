//! Deep LSTM and back-propagation networks on vector kernels, and the `dlstm` load predictor.
//!
//! # Forecasting a load
//!
//! [`DlstmConfig`] trains a small [`Lstm`] on one series' history, behind any denoiser or none.
//!
//! ```
//! use loadpred_core::{Predictor, Series, Strategy, Target};
//! use loadpred_nn::DlstmConfig;
//! use loadpred_wavelet::DenoiserConfig;
//! use std::time::Duration;
//!
//! let minute = Duration::from_secs(60);
//! let saw = (0..2000).map(|step| f64::from(100 + step % 10)).collect();
//! let history = Series::regular("cpu", minute, saw)?;
//!
//! let strategy = DlstmConfig::default().behind(Some(DenoiserConfig::default().build()?));
//! let predictor = strategy.fit_and_observe(Target::peak(minute, 1, 0.05)?, &history)?;
//! let next = predictor.prediction().expect("it has seen enough");
//! assert!((next.point - 100.0).abs() < 1.0); // the saw is about to drop
//! # Ok::<(), loadpred_core::Error>(())
//! ```
//!
//! # Training a network
//!
//! [`Lstm`] and [`Mlp`] share one [`Training`] loop. It runs on the caller's thread, and the same
//! seed gives the same bits on one machine.
//!
//! ```
//! use loadpred_nn::{Activation, Examples, Mlp, Network, Squared, Training};
//! use std::ops::ControlFlow;
//!
//! let mut examples = Examples::new(1);
//! for x in (0..1000).map(|i| (i * 37 % 200) as f32 / 100.0 - 1.0) {
//!     examples.push(&[x], (x * x).into());
//! }
//! let mut network = Mlp::new(&[1, 16, 1], Activation::Relu, 7)?;
//! let training = Training { epochs: 40, ..Training::default() };
//! training.run(&mut network, &examples, &Squared, |_| ControlFlow::Continue(()))?;
//!
//! let mut square = [0.0];
//! network.predict(&[0.5], &mut square)?;
//! assert!((square[0] - 0.25).abs() < 0.05);
//! # Ok::<(), loadpred_core::Error>(())
//! ```
//!
//! # On a GPU
//!
//! With the `cuda` feature, [`Training::device`] moves the work to a GPU. One small network can't
//! fill one, so [`Training::run_together`] and [`DlstmStrategy::fit_together`] train many at once.
//!
//! ```no_run
//! # use loadpred_core::{Series, Target};
//! # use loadpred_nn::{Device, DlstmConfig};
//! # use loadpred_wavelet::ThresholdDenoiser;
//! # use std::ops::ControlFlow;
//! # fn train(target: Target, histories: &[&Series]) -> loadpred_core::Result<()> {
//! let mut config = DlstmConfig::default();
//! config.training.device = Device::Cuda(0);
//! let strategy = config.behind(None::<ThresholdDenoiser>);
//! let predictors = strategy.fit_together(target, histories, |_| ControlFlow::Continue(()))?;
//! # Ok(()) }
//! ```

mod dense;
mod device;
mod dlstm;
mod dropout;
mod kernel;
mod lstm;
mod mlp;
mod network;
mod train;
mod workspace;

pub use dense::NamedWeights;
pub use device::Device;
pub use dlstm::{Dlstm, DlstmConfig, DlstmInputs, DlstmStrategy};
pub use kernel::{Activation, asinh_in_place};
pub use lstm::{Lstm, LstmShape};
pub use mlp::Mlp;
pub use network::Network;
pub use train::{Ending, Examples, Label, Loss, Pinball, Progress, Squared, Trainer, Training};

type Rng = rand::rngs::Xoshiro256PlusPlus;
