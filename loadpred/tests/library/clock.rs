//! A forecaster's clock, on random sequences of the times that production brings.

use std::{
    collections::BTreeMap,
    time::{Duration, SystemTime},
};

use loadpred::*;
use proptest::prelude::{ProptestConfig, Strategy as Generator, any, prop, prop_oneof, proptest};

const STEP: Duration = Duration::from_secs(60);
const YEAR: u32 = 365 * 24 * 60;

/// Keeps every reading that it is shown.
#[derive(Clone)]
struct Recorder {
    can_revise: bool,
    seen: Vec<(i64, f64)>,
}

impl Predictor for Recorder {
    fn observe(&mut self, reading: Reading<'_>) {
        assert!(
            self.seen.last().is_none_or(|&(last, _)| last < reading.index),
            "indices must rise"
        );
        self.seen.push((reading.index, reading.load));
    }

    fn prediction(&self) -> Option<Prediction> {
        self.seen.last().map(|&(_, load)| Prediction::point(load))
    }

    fn can_revise(&self) -> bool {
        self.can_revise
    }

    fn revise(&mut self, reading: Reading<'_>) {
        assert_eq!(self.seen.pop().map(|(index, _)| index), Some(reading.index));
        self.seen.push((reading.index, reading.load));
    }
}

#[derive(Clone, Debug)]
enum Event {
    /// A true reading some steps on, or in the same step, and its jitter in seconds.
    True { steps: u32, jitter: u64 },
    /// An earlier true reading is sent again.
    Again(prop::sample::Index),
    /// This many readings are dated this many steps too late.
    Misdated { count: u32, by: u32 },
}

fn true_event() -> impl Generator<Value = Event> {
    let steps = prop_oneof![2 => 0..=0_u32, 8 => 1..=1_u32, 1 => 2..20_u32, 1 => 20..5000_u32];
    let on_time = (steps, 0..40_u64).prop_map(|(steps, jitter)| Event::True { steps, jitter });
    prop_oneof![6 => on_time, 1 => any::<prop::sample::Index>().prop_map(Event::Again)]
}

fn misdated() -> impl Generator<Value = Event> {
    (1..6_u32, YEAR..20 * YEAR).prop_map(|(count, by)| Event::Misdated { count, by })
}

fn at(step: u32, jitter: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000 - 20 + jitter) + STEP * step
}

/// A forecaster that has had its first reading, at step 0.
fn started(can_revise: bool) -> Forecaster<Recorder> {
    let recorder = |_: Target, _: &Series| Ok(Recorder { can_revise, seen: Vec::new() });
    let mut forecaster = Forecaster::builder(STEP).build_with(&recorder).expect("valid settings");
    forecaster.observe(at(0, 20), 0.0).expect("a valid reading");
    forecaster
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_step_gets_the_highest_of_its_true_readings(
        events in prop::collection::vec((true_event(), 0..1000_u16), 1..200),
        can_revise: bool,
    ) {
        let mut forecaster = started(can_revise);
        let (mut now, mut sent, mut steps) = (0, vec![(at(0, 20), 0.0)], BTreeMap::from([(0, 0.0_f64)]));
        for (event, load) in events {
            let (time, load) = match event {
                Event::True { steps: ahead, jitter } => {
                    now += ahead;
                    let highest = steps.entry(i64::from(now)).or_insert(0.0);
                    *highest = highest.max(load.into());
                    sent.push((at(now, jitter), load.into()));
                    sent[sent.len() - 1]
                }
                Event::Again(which) => *which.get(&sent),
                Event::Misdated { .. } => unreachable!(),
            };
            forecaster.observe(time, load).unwrap();
            let decision = forecaster.decision(at(now, 40)).expect("a fresh decision");
            assert_eq!(decision.prediction, Some(Prediction::point(steps[&i64::from(now)])));
        }
        // A later step closes the last one.
        forecaster.observe(at(now + YEAR, 20), 0.0).unwrap();
        assert_eq!(forecaster.predictor().seen, Vec::from_iter(steps));
    }

    #[test]
    fn three_true_readings_undo_any_wrong_dates(
        events in prop::collection::vec(prop_oneof![8 => true_event(), 1 => misdated()], 1..100),
        can_revise: bool,
    ) {
        let (mut forecaster, mut now) = (started(can_revise), 0);
        for event in events {
            match event {
                Event::True { steps, jitter } => {
                    now += steps;
                    forecaster.observe(at(now, jitter), 1.0).unwrap();
                }
                Event::Again(_) => drop(forecaster.observe(at(now, 20), 1.0).unwrap()),
                Event::Misdated { count, by } => {
                    for _ in 0..count {
                        now += 1;
                        forecaster.observe(at(now + by, 20), 900.0).unwrap();
                    }
                    for _ in 0..3 {
                        now += 1;
                        forecaster.observe(at(now, 20), 1.0).unwrap();
                    }
                    assert_eq!(forecaster.decision(at(now, 20)).map(|it| it.allocation), Some(1.0));
                }
            }
            assert_eq!(forecaster.newest_step(), Some(at(now, 20)));
        }
    }
}
