//! A fleet's tick takes its readings in batches.

use std::time::{Duration, SystemTime};

use loadpred::*;

const STEP: Duration = Duration::from_mins(5);
const KEYS: u32 = 60;

/// Each kind of member that a batch treats in its own way.
fn fleet() -> Result<Fleet<u32>> {
    let settings = Forecaster::builder(STEP).start_up(2).unit(5.0);
    let mut fleet = Fleet::new(settings.build()?)?;
    for (key, strategy) in (0..).zip(["hpa", "last", "seasonal", "auto+raw", "auto+padded"]) {
        fleet.insert(7 * key, settings.build_with(&strategy.parse::<Builtin>()?)?);
    }
    let own = AnyStrategy::new("own", Calibrate(auto::Weights::shipped()));
    fleet.insert(1, settings.build_with(&own)?);
    fleet.configure(2, &settings.clone().same_step(SameStep::First))?;
    fleet.configure(3, &settings.clone().lead(100))?;
    fleet.configure(4, &settings.lead(12).risk(0.2))?;
    let start = Timestamp::UNIX_EPOCH + STEP * 90;
    let launch = Event::new("launch", start..start + 9 * STEP).factor(3.0);
    fleet.set_calendar(&Calendar::default().with(launch.series("5*".parse()?))?);
    Ok(fleet)
}

/// In no order, with gaps, an outage, bad readings, and keys that come twice.
fn loads(step: u32) -> Vec<(u32, f64)> {
    let load = |key: u32| match (key + step) % 131 {
        0 => f64::NAN,
        100..104 => 0.0,
        _ => f64::from(100 + key + (key + step).pow(2) % 17),
    };
    let keys = (0..KEYS).map(|n| n * 37 % KEYS).filter(|key| !(key + step / 20).is_multiple_of(9));
    keys.map(|key| (key, load(key))).chain([(step % KEYS, 190.0), (5, 90.0)]).collect()
}

#[test]
fn a_tick_gives_the_bits_that_one_reading_at_a_time_does() -> Result<()> {
    let (mut batched, mut alone) = (fleet()?, fleet()?);
    for step in 0..160 {
        let now = SystemTime::UNIX_EPOCH + STEP * step;
        let results = batched.tick(now, loads(step));
        assert_eq!(results.len(), loads(step).len());
        for ((key, load), (ticked, result)) in loads(step).into_iter().zip(results) {
            let expected = alone.observe(key, now, load).map(|_| alone.entry(key).decision(now));
            assert_eq!((ticked, result.ok()), (key, expected.ok()), "at step {step}");
        }
    }
    assert!(batched.to_bytes()? == alone.to_bytes()?);
    Ok(())
}
