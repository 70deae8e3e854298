//! Footprints of made-up loads whose true bounds are known.

use std::time::{Duration, SystemTime};

use loadpred_core::{Prediction, Predictor, Reading, Result, Risk, Series, Target};
use loadpred_sums::{Calibration, Footprint, Peak, Recorded};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::StandardNormal;

const STEP: Duration = Duration::from_mins(5);
const NOW: SystemTime = SystemTime::UNIX_EPOCH;
const REQUEST: f64 = 500.0;

/// Expects a logistic peak, whose bound at a risk is `median + scale·ln((1 − risk)/risk)`.
#[derive(Clone, Copy)]
struct Logistic {
    median: f64,
    scale: f64,
}

impl Predictor for Logistic {
    fn observe(&mut self, _: Reading<'_>) {}

    fn prediction(&self) -> Option<Prediction> {
        Some(Prediction::point(self.median))
    }

    fn answer(&self, target: Target) -> Result<Option<Prediction>> {
        let risk = target.risk().get();
        let upper = self.median + self.scale * ((1.0 - risk) / risk).ln();
        Ok(Some(Prediction::between(self.median, self.median, upper)))
    }
}

/// About the next load of [`noise`].
const NOISE: Logistic = Logistic { median: 100.0, scale: 5.3 };

fn noise(seed: u64, steps: usize) -> Vec<f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..steps).map(|_| 100.0 + 10.0 * rng.sample::<f64, _>(StandardNormal)).collect()
}

fn target(lead: usize) -> Target {
    Target::peak(STEP, lead, 0.01).expect("a lead")
}

fn recorded(predictor: Logistic, lead: usize, loads: Vec<f64>) -> Recorded<Logistic> {
    let mut recorded = Recorded::new(predictor, target(lead));
    let series = Series::regular("", STEP, loads).expect("finite loads");
    series.readings().for_each(|reading| recorded.observe(reading));
    recorded
}

fn footprint(predictor: Logistic, lead: usize, loads: Vec<f64>) -> Footprint {
    recorded(predictor, lead, loads).footprint(NOW, 0, REQUEST).expect("a footprint")
}

fn bound(peak: Peak) -> f64 {
    peak.bound(Risk::default())
}

#[track_caller]
fn assert_near(got: f64, expected: f64, share: f64) {
    assert!((got - expected).abs() <= share * expected.abs(), "{got} is not {expected}");
}

#[test]
fn one_workload_has_its_predictors_own_bounds_and_chances() -> Result<()> {
    for lead in [1, 7, 12, 100, 288, 1440] {
        let peak = footprint(NOISE, lead, noise(1, 6000)).peak();
        for risk in [0.9, 0.5, 0.1, 0.01, 1e-5_f64] {
            let expected = 100.0 + 5.3 * ((1.0 - risk) / risk).ln();
            assert_near(peak.bound(Risk::new(risk)?), expected, 1e-6);
            assert_near(peak.chance_above(expected), risk, 1e-4);
        }
    }
    Ok(())
}

#[test]
fn replicas_peak_together_whether_added_or_scaled() -> Result<()> {
    let one = footprint(NOISE, 12, noise(1, 2000));
    let (mut added, mut scaled) = (Footprint::empty(target(12), NOW)?, one.clone());
    (0..20).try_for_each(|_| added.add(&one))?;
    scaled.scale(20.0)?;
    assert_near(bound(added.peak()), 20.0 * bound(one.peak()), 1e-5);
    assert_near(bound(scaled.peak()), 20.0 * bound(one.peak()), 1e-5);
    Ok(())
}

#[test]
fn independent_noise_has_about_the_margin_of_its_sum() -> Result<()> {
    let mut sum = Footprint::empty(target(1), NOW)?;
    (0..25).try_for_each(|seed| sum.add(&footprint(NOISE, 1, noise(seed, 500))))?;
    // The sum is normal with a deviation of 50. The members' margins add up to 609.
    assert_near(bound(sum.peak()) - 2500.0, 2.326 * 50.0, 0.25);
    Ok(())
}

#[test]
fn a_day_service_and_a_night_job_share_a_machine() -> Result<()> {
    for day in [24, 288, 1440] {
        let busy = |from: usize| {
            let is_busy = |step: usize| (from..from + 6).contains(&(24 * (step % day) / day));
            let loads = (0..60 * day).map(|step| if is_busy(step) { 100.0 } else { 10.0 });
            footprint(Logistic { median: 100.0, scale: 0.5 }, day, loads.collect())
        };
        // Their true peaks are 110 and 200.
        let (apart, together) = (busy(1).peak_with(&busy(9))?, busy(9).peak_with(&busy(12))?);
        assert!((110.0..140.0).contains(&bound(apart)), "{apart:?}");
        assert!((200.0..206.0).contains(&bound(together)), "{together:?}");
    }
    Ok(())
}

#[test]
fn a_candidate_is_one_addition_and_allocates_nothing() -> Result<()> {
    let [a, b, c] = [1, 2, 3].map(|seed| footprint(NOISE, 12, noise(seed, 2000)));
    let mut machine = a;
    machine.add(&b)?;
    let (before, mut with) = (machine.peak(), None);
    let allocations = allocation_counter::measure(|| with = machine.peak_with(&c).ok());
    assert_eq!(allocations.count_total, 0);

    machine.add(&c)?;
    assert_eq!(with, Some(machine.peak()));
    assert_near(bound(machine.peak_without(&c)?), bound(before), 1e-6);
    machine.subtract(&c)?;
    assert_near(bound(machine.peak()), bound(before), 1e-6);
    Ok(())
}

#[test]
fn a_new_young_or_silent_workload_counts_as_its_request() -> Result<()> {
    let at = |loads: Vec<f64>, steps_since, request| {
        recorded(NOISE, 12, loads).footprint(NOW, steps_since, request).map(|one| bound(one.peak()))
    };
    assert_eq!(at(Vec::new(), 0, REQUEST)?, REQUEST);
    assert_near(at(noise(1, 12), 0, REQUEST)?, REQUEST, 1e-9);
    assert!(at(noise(1, 13), 0, REQUEST)? < 130.0);
    assert!(at(noise(1, 500), 12, REQUEST)? < 130.0);
    assert_eq!(at(noise(1, 500), 13, REQUEST)?, REQUEST);
    assert_eq!(at(vec![900.0; 500], usize::MAX, REQUEST)?, 900.0);
    for request in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(at(Vec::new(), 0, request).unwrap_err().to_string().starts_with("request:"));
    }
    Ok(())
}

#[test]
fn a_young_or_gappy_replica_still_peaks_with_the_old_one() -> Result<()> {
    let (loads, predictor) = (noise(1, 2000), Logistic { median: 116.0, scale: 3.0 });
    let old = footprint(predictor, 12, loads.clone());
    let gappy =
        loads.iter().zip(1..).map(|(&load, n)| if n / 70 % 3 == 0 { f64::NAN } else { load });
    for replica in [loads[1970..].to_vec(), loads[1800..].to_vec(), gappy.collect()] {
        let both = old.peak_with(&footprint(predictor, 12, replica))?;
        assert_near(bound(both), 2.0 * bound(old.peak()), 0.03);
    }
    Ok(())
}

#[test]
fn a_fixed_load_shifts_the_bound_and_is_certain() -> Result<()> {
    let (fixed, other) =
        (Footprint::fixed(target(12), NOW, 40.0)?, footprint(NOISE, 12, noise(1, 999)));
    assert_near(bound(other.peak_with(&fixed)?), bound(other.peak()) + 40.0, 1e-6);
    let chances = [39.9, 40.0, 40.1, f64::NAN].map(|capacity| fixed.peak().chance_above(capacity));
    assert_eq!(chances, [1.0, 0.0, 0.0, 1.0]);
    Ok(())
}

#[test]
fn several_resources_share_the_risk() -> Result<()> {
    let cpu = footprint(NOISE, 12, noise(1, 500)).peak();
    let memory = footprint(Logistic { median: 8e9, scale: 1e8 }, 12, vec![8e9; 500]).peak();
    let [cores, bytes] = Peak::bounds_of_all([cpu, memory], Risk::new(0.02)?)?;
    assert_near(bytes, 8e9 + 1e8 * 99_f64.ln(), 1e-9);
    assert_near(Peak::chance_of_any([(cpu, cores), (memory, bytes)]), 0.02, 1e-6);
    assert_eq!(Peak::chance_of_any([(cpu, 0.0), (memory, 0.0)]), 1.0);
    Ok(())
}

#[test]
fn another_moment_or_lead_is_refused_with_both() -> Result<()> {
    let mut machine = Footprint::empty(target(12), NOW)?;
    machine.add(&Footprint::empty(target(12), NOW + STEP / 3)?)?;
    assert!(machine.peak_with(&Footprint::empty(target(6), NOW)?).is_err());
    let refusal = machine.add(&Footprint::empty(target(12), NOW + STEP)?).unwrap_err().to_string();
    assert!(refusal.contains("12 steps of 5m from 1970-01-01T00:05:00Z"), "{refusal}");
    assert!(machine.scale(-1.0).is_err() && machine.scale(f64::NAN).is_err());
    Ok(())
}

#[test]
fn a_footprint_travels_as_a_few_kilobytes() {
    let sent = footprint(NOISE, 288, noise(1, 2000));
    let bytes = postcard::to_stdvec(&sent).unwrap();
    assert!(bytes.len() < 6600, "{}", bytes.len());
    assert_eq!(postcard::from_bytes::<Footprint>(&bytes).unwrap(), sent);
}

/// The share of the last 20,000 outcomes above the calibrated bound at 5%, on ten machines whose
/// peaks have this scale where 5.3 is expected.
fn violations(true_scale: f64) -> Result<f64> {
    let (workload, risk) = (recorded(NOISE, 1, noise(1, 200)), Risk::new(0.05)?);
    let (mut rng, mut calibration) = (Xoshiro256PlusPlus::seed_from_u64(2), Calibration::default());
    let mut violations = 0;
    for round in 0..2200 {
        let peak = calibration.apply(workload.footprint(NOW + STEP * round, 0, REQUEST)?.peak());
        for _ in 0..10 {
            let actual = 100.0 + true_scale * (rng.random::<f64>().recip() - 1.0).ln();
            violations += u32::from(round >= 200 && actual > peak.bound(risk));
            calibration.learn(&peak, actual)?;
        }
    }
    Ok(f64::from(violations) / 20_000.0)
}

#[test]
fn calibration_widens_bounds_that_fail_and_narrows_them_only_a_little() -> Result<()> {
    // Uncalibrated, peaks that are twice as wide would pass the bound 18.7% of the time.
    assert_near(violations(10.6)?, 0.05, 0.2);
    assert_near(violations(5.3)?, 0.05, 0.1);
    assert!(violations(2.0)? < 0.005);
    Ok(())
}

#[test]
fn one_vast_incident_widens_a_bound_only_so_far() -> Result<()> {
    let (peak, mut calibration) =
        (footprint(NOISE, 1, noise(1, 200)).peak(), Calibration::default());
    (0..500).try_for_each(|_| calibration.learn(&peak, 1e9))?;
    assert_near(bound(calibration.apply(peak)), bound(peak) + 3.0 * 5.3, 1e-6);
    assert!(calibration.learn(&peak, f64::NAN).is_err());
    Ok(())
}
