//! Ten million steps of a load that changes its ways, with every fault that production brings.

use std::time::{Duration, SystemTime};

use loadpred::{Forecaster, Persist, Result, Sample};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const STEP: Duration = Duration::from_secs(15);
const RISK: f64 = 0.01;

struct Soak {
    forecaster: Forecaster,
    rng: Xoshiro256PlusPlus,
    now: SystemTime,
    level: f64,
}

impl Soak {
    /// Returns the share of steps on which the load exceeded the bound before it.
    fn run(&mut self, steps: u32) -> Result<f64> {
        let (mut violations, mut bounds) = (0.0, 0.0);
        for step in 0..steps {
            let fault = self.rng.random_range(0..100_000);
            self.now += match fault {
                0 if step % 4 == 0 => Duration::from_hours(365 * 24),
                1..50 => STEP * self.rng.random_range(2..500),
                _ => STEP,
            };
            if (50..55).contains(&fault) {
                self.level = 10f64.powi(self.rng.random_range(-3..12));
            }
            let load = self.level
                * (3.0
                    + (f64::from(step) / 40.0).sin()
                    + self.rng.sample::<f64, _>(rand_distr::Exp1) / 5.0);
            if let Some(prediction) =
                self.forecaster.decision(self.now).and_then(|decision| decision.prediction)
            {
                (violations, bounds) =
                    (violations + f64::from(load > prediction.upper()), bounds + 1.0);
            }

            let time = self.now + Duration::from_secs(self.rng.random_range(0..4));
            let stray = match fault {
                100..200 => Some((time, f64::NAN)),
                200..300 => Some((time - 2 * STEP, load)),
                300..400 => Some((time, load / 2.0)),
                400..420 => Some((time + Duration::from_hours(90_000), load)),
                420..422 => Some((time, 1.8e19)),
                _ => None,
            };
            if let Some((time, load)) = stray {
                assert_eq!(self.forecaster.observe(time, load).is_err(), load.is_nan());
            }
            if (422..430).contains(&fault) {
                self.forecaster = Forecaster::from_bytes(&self.forecaster.to_bytes()?)?;
            }
            self.forecaster.observe_sample(Sample {
                saturated: (500..600).contains(&fault),
                ..(time, load).into()
            })?;
            let decision = self.forecaster.decision(time).expect("a fresh decision");
            assert!(
                decision.allocation.is_finite()
                    && decision.prediction.is_none_or(|next| next.is_finite())
            );
            assert!(step < 10 || decision.prediction.is_some());
        }
        Ok(violations / bounds)
    }
}

fn soak(steps: u32) -> Result<()> {
    let mut soak = Soak {
        forecaster: Forecaster::builder(STEP).risk(RISK).hold(20).build()?,
        rng: Xoshiro256PlusPlus::seed_from_u64(11),
        now: SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000),
        level: 100.0,
    };
    soak.run(steps / 10)?;
    let mut violations = Ok(0.0);
    let memory = allocation_counter::measure(|| {
        violations = soak.run(steps * 8 / 10).and_then(|_| soak.run(steps / 10));
    });
    let violations = violations?;
    assert!(memory.bytes_current < 1024, "it grew by {} bytes", memory.bytes_current);
    assert!((0.5 * RISK..1.2 * RISK).contains(&violations), "{violations}");
    Ok(())
}

#[test]
fn a_short_soak_holds_its_risk_and_its_memory() -> Result<()> {
    soak(300_000)
}

#[test]
#[ignore = "it takes two minutes"]
fn ten_million_steps_hold_their_risk_and_their_memory() -> Result<()> {
    soak(10_000_000)
}
