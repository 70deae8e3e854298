//! The training loop, and the `dlstm` predictor that it serves.

use std::{ops::ControlFlow, time::Duration};

use loadpred_core::{
    Denoiser, Error, Horizon, Prediction, Predictor, Result, Risk, Series, Strategy, Target,
};
use loadpred_nn::*;
use loadpred_wavelet::ThresholdDenoiser;

const STEP: Duration = Duration::from_secs(60);

fn point(config: DlstmConfig, horizon: Horizon, loads: Vec<f64>) -> Result<f64> {
    let target = Target::new(STEP, horizon, Risk::default())?;
    let predictor = config
        .behind(None::<ThresholdDenoiser>)
        .fit_and_observe(target, &Series::regular("", STEP, loads)?)?;
    Ok(predictor.prediction().map_or(f64::NAN, |prediction| prediction.point))
}

/// 0, 10, … 60, over and over, ending on 60.
fn saw() -> Vec<f64> {
    (0..2100).map(|step| f64::from(step % 7 * 10)).collect()
}

#[test]
fn dlstm_learns_a_step_ahead_and_a_peak() -> Result<()> {
    assert!((point(DlstmConfig::default(), Horizon::At(3), saw())? - 20.0).abs() < 2.0);
    assert!((point(DlstmConfig::default(), Horizon::Within(5), saw())? - 40.0).abs() < 2.0);
    Ok(())
}

#[test]
fn the_published_preset_learns_through_dropout() -> Result<()> {
    let zigzag = (0..2000).map(|step| f64::from(step % 2 * 10)).collect();
    assert!(point(DlstmConfig::published(), Horizon::At(1), zigzag)?.abs() < 1.0);
    Ok(())
}

/// Takes out every spike.
#[derive(Clone)]
struct Capped;

impl Denoiser for Capped {
    fn denoise(&mut self, window: &mut [f64]) -> Result<()> {
        window.iter_mut().for_each(|load| *load = load.min(10.0));
        Ok(())
    }
}

#[test]
fn the_published_preset_takes_its_scale_and_labels_from_the_denoised_load() -> Result<()> {
    // Denoised, this is a zigzag between 0 and 10, which is about to rise.
    let loads = (0..2001).map(|step| f64::from(step % 2 * 10 + u32::from(step % 6 == 1) * 5000));
    let (history, target) =
        (Series::regular("", STEP, loads.collect())?, Target::peak(STEP, 1, 0.01)?);
    let predictor =
        DlstmConfig::published().behind(Some(Capped)).fit_and_observe(target, &history)?;
    assert!(predictor.prediction().is_some_and(|next| (next.point - 10.0).abs() < 1.0));
    Ok(())
}

#[test]
fn the_seed_decides_every_bit() -> Result<()> {
    let seeded = |seed| {
        let training = Training { seed, epochs: 2, ..Training::default() };
        point(
            DlstmConfig { training, dropout: 0.2, ..DlstmConfig::default() },
            Horizon::At(1),
            saw(),
        )
    };
    assert_eq!(seeded(1)?, seeded(1)?);
    assert_ne!(seeded(1)?, seeded(2)?);
    Ok(())
}

#[test]
fn a_constant_history_predicts_the_constant() -> Result<()> {
    for config in [DlstmConfig::default(), DlstmConfig::published()] {
        assert_eq!(point(config, Horizon::Within(3), vec![42.0; 200])?, 42.0);
    }
    Ok(())
}

#[test]
fn a_flat_history_leaves_the_last_value_and_an_observer_can_stop_training() -> Result<()> {
    let (strategy, target) =
        (DlstmConfig::default().behind(None::<ThresholdDenoiser>), Target::peak(STEP, 1, 0.01)?);
    let (mut untaught, saw) = (
        strategy.fit(target, &Series::regular("", STEP, vec![5.0; 200])?)?,
        Series::regular("", STEP, saw())?,
    );
    saw.readings().for_each(|reading| untaught.observe(reading));
    assert_eq!(untaught.prediction(), Some(Prediction::point(60.0)));
    assert!(matches!(
        strategy.fit_observed(target, &saw, |_| ControlFlow::Break(())),
        Err(Error::Stopped)
    ));
    Ok(())
}

#[test]
fn a_short_history_is_refused_with_what_it_needs() {
    let refusal = point(DlstmConfig::default(), Horizon::Within(12), vec![1.0; 20]);
    assert!(matches!(refusal, Err(Error::TooShort { needed: 60, found: 20 })));
}

#[test]
fn training_stops_early_and_keeps_the_best_pass() -> Result<()> {
    // The later examples contradict the earlier ones, so learning only makes them worse.
    let mut examples = Examples::new(1);
    (0..100).for_each(|n| examples.push(&[1.0], if n < 90 { 5.0 } else { -5.0 }.into()));
    let mut network = Mlp::new(&[1, 1], Activation::Identity, 0)?;
    let mut losses = Vec::new();
    let ending = Training { epochs: 50, patience: 3, ..Training::default() }.run(
        &mut network,
        &examples,
        &Squared,
        |progress| {
            losses.push(progress.validation_loss);
            ControlFlow::Continue(())
        },
    )?;
    assert_eq!((ending, losses.len()), (Ending::Converged, 4));
    let mut output = [0.0];
    network.predict(&[1.0], &mut output)?;
    assert_eq!(Some((output[0] + 5.0).powi(2)), losses[0]);
    Ok(())
}

#[test]
fn pinball_loss_learns_the_quantiles() -> Result<()> {
    let mut examples = Examples::new(1);
    (0..5000).for_each(|n| examples.push(&[0.0], ((n * 37 % 100) as f32 / 100.0).into()));
    let mut network = Mlp::new(&[1, 2], Activation::Identity, 0)?;
    Training::default()
        .run(&mut network, &examples, &Pinball::new([0.5, 0.9]), |_| ControlFlow::Continue(()))?;
    let mut quantiles = [0.0; 2];
    network.predict(&[0.0], &mut quantiles)?;
    assert!(
        (quantiles[0] - 0.5).abs() < 0.02 && (quantiles[1] - 0.9).abs() < 0.02,
        "{quantiles:?}"
    );
    Ok(())
}

#[test]
fn a_saved_network_has_the_same_weights() -> Result<(), Box<dyn std::error::Error>> {
    let network = Mlp::new(&[3, 17, 2], Activation::Relu, 9)?;
    let loaded: Mlp = postcard::from_bytes(&postcard::to_stdvec(&network)?)?;
    assert_eq!(loaded.named_weights(), network.named_weights());
    Ok(())
}

#[test]
fn a_bad_example_is_refused_even_if_it_is_held_out() -> Result<()> {
    let run = |last: &[(&[f32], f32)]| {
        let mut examples = Examples::new(2);
        (0..100).for_each(|_| examples.push(&[1.0, 2.0], 3.0.into()));
        last.iter().for_each(|&(inputs, label)| examples.push(inputs, label.into()));
        let mut network = Mlp::new(&[2, 1], Activation::Identity, 0)?;
        Training::default().run(&mut network, &examples, &Squared, |_| ControlFlow::Continue(()))
    };
    run(&[])?;
    assert!(
        run(&[(&[1.0, 2.0], f32::NAN)])
            .is_err_and(|error| error.to_string().contains("not finite"))
    );
    assert!(
        run(&[(&[1.0], 0.0), (&[1.0; 3], 0.0)])
            .is_err_and(|error| error.to_string().contains("needs 2"))
    );
    Ok(())
}

#[test]
fn the_published_preset_trains_through_a_wrapped_counter() -> Result<()> {
    let mut loads = saw();
    loads[1895] = 1.8e19;
    assert!(point(DlstmConfig::published(), Horizon::Within(30), loads)?.is_finite());
    Ok(())
}
