//! A live fleet with a calendar, and with replicas that take time to start.

use std::{
    f64::consts::TAU,
    ops::Range,
    time::{Duration, SystemTime},
};

use loadpred::{
    backtest::{Backtest, History},
    run::*,
    *,
};

const STEP: Duration = Duration::from_mins(15);
const DAY: u32 = 96;

fn at(step: u32) -> SystemTime {
    SystemTime::UNIX_EPOCH + STEP * step
}

fn event(name: &str, steps: Range<u32>) -> Event {
    let time = |step| Timestamp::UNIX_EPOCH + STEP * step;
    Event::new(name, time(steps.start)..time(steps.end))
}

fn wave(step: u32) -> f64 {
    (600.0 - 400.0 * (TAU * f64::from(step) / f64::from(DAY)).cos()) + f64::from(step * step % 23)
}

fn settings() -> Settings {
    Forecaster::builder(STEP).lead(2)
}

fn feed(
    fleet: &mut Fleet<String>,
    key: &str,
    steps: Range<u32>,
    load: impl Fn(u32) -> f64,
) -> Result<Decision> {
    steps
        .into_iter()
        .try_for_each(|step| fleet.observe(key.into(), at(step), load(step)).map(drop))?;
    Ok(fleet.get(key).and_then(Forecaster::last_decision).expect("a decision"))
}

#[test]
fn an_event_can_be_added_to_a_live_fleet_saved_with_it_and_withdrawn() -> Result<()> {
    let mut fleet = Fleet::new(settings().build()?)?;
    let usual = feed(&mut fleet, "web-1", 0..5 * DAY, wave)?;
    let launch = event("launch", 5 * DAY..6 * DAY).factor(3.0).series("web-*".parse()?);
    fleet.set_calendar(&fleet.calendar().with(launch)?);

    let mut fleet = Fleet::<String>::from_bytes(&fleet.to_bytes()?)?;
    let decision = feed(&mut fleet, "web-1", 0..0, wave)?;
    assert!((2.9..3.5).contains(&(decision.allocation / usual.allocation)), "{decision}");
    assert!(decision.to_string().contains("set by event launch"), "{decision}");
    for (key, event) in [("web-2", Some("launch")), ("db", None)] {
        assert_eq!(feed(&mut fleet, key, 4 * DAY..5 * DAY, wave)?.event.as_deref(), event);
    }

    fleet.set_calendar(&fleet.calendar().without(|event| event.name == "launch"));
    let decision = feed(&mut fleet, "web-1", 0..0, wave)?;
    assert_eq!((decision.prediction, decision.event), (usual.prediction, None));
    Ok(())
}

#[test]
fn a_past_span_that_is_marked_as_ignored_is_unlearned() -> Result<()> {
    let tests = [3, 4, 5].map(|day| day * DAY + 40..day * DAY + 46);
    let tested =
        |step| wave(step) * if tests.iter().any(|it| it.contains(&step)) { 7.0 } else { 1.0 };
    let mut fleet = Fleet::new(settings().build()?)?;
    for (key, load) in [("clean", &wave as &dyn Fn(u32) -> f64), ("tested", &tested)] {
        feed(&mut fleet, key, 0..6 * DAY + 20, load)?;
    }
    let shares = |mut fleet: Fleet<String>| -> Result<[f64; 2]> {
        let mut bounds = |key| -> Result<[f64; 2]> {
            let soon = feed(&mut fleet, key, 6 * DAY + 20..6 * DAY + 40, wave)?.allocation;
            Ok([
                soon,
                fleet
                    .entry(key.into())
                    .peak(7 * DAY as usize, 0.01)?
                    .map_or(f64::NAN, |it| it.upper()),
            ])
        };
        let (tested, clean) = (bounds("tested")?, bounds("clean")?);
        Ok([tested[0] / clean[0], tested[1] / clean[1]])
    };
    let before = shares(fleet.clone())?;
    fleet.set_calendar(&Calendar::new(
        tests.clone().map(|steps| event("test", steps).ignored().series("tested".parse().unwrap())),
    )?);
    let after = shares(fleet)?;
    assert!(before.iter().all(|share| *share > 4.0), "{before:?}");
    assert!(after.iter().all(|share| (0.85..1.15).contains(share)), "{after:?}");
    Ok(())
}

#[test]
fn a_new_member_borrows_what_the_fleet_has_learned() -> Result<()> {
    let sales = [8 * DAY + 40..8 * DAY + 48, 10 * DAY + 40..10 * DAY + 48];
    let mut fleet = Fleet::new(settings().build()?)?;
    fleet.set_calendar(&Calendar::new(sales.clone().map(|steps| event("sale", steps)))?);
    feed(&mut fleet, "old", 0..9 * DAY, |step| {
        wave(step) * if sales[0].contains(&step) { 3.0 } else { 1.0 }
    })?;
    let decision = feed(&mut fleet, "new", 9 * DAY..sales[1].start, |_| 50.0)?;
    assert!(decision.prediction.is_some_and(|it| (135.0..165.0).contains(&it.point)), "{decision}");
    Ok(())
}

#[test]
fn a_floor_holds_before_there_is_a_forecast() -> Result<()> {
    let mut forecaster = settings().unit(100.0).build()?;
    forecaster.set_calendar(&Calendar::new([event("drill", 1..9).floor(950.0)])?, "");
    forecaster.observe(at(0), 10.0)?;
    assert_eq!(forecaster.last_decision().map(|it| (it.units, it.cause)), Some((10, Cause::Event)));
    Ok(())
}

#[test]
fn a_live_forecaster_allocates_what_its_backtest_did() -> Result<()> {
    let load = |step| wave(step) * if (300..320).contains(&step) { 2.0 } else { 1.0 };
    let trace = Trace::new(vec![Series::regular("web", STEP, (0..4 * DAY).map(load).collect())?])?;
    let mut services = Services::default();
    (services.common.start_up, services.common.unit) = (Some(2.into()), Some(10.0));
    services.calendar = Calendar::new([event("launch", 300..320).factor(3.0)])?;

    for strategy in Registry::default().select(["auto", "seasonal"])? {
        let backtest = Backtest::new(
            &trace,
            Target::peak(STEP, 1, 0.01)?,
            History::Share(0.0),
            Policy::default(),
        )?;
        let comparison = Comparison::new(&trace, backtest, [strategy.clone()], Workers::default())?;
        let replay = comparison.serving(services.clone())?.replay(0, &trace.series()[0])?;

        let mut live = services.forecaster(&strategy, &trace.series()[0].before(0))?;
        let mut causes = Vec::new();
        for (step, row) in (0..).zip(replay.rows) {
            live.observe(at(step), load(step))?;
            let decision = live.last_decision().expect("a decision");
            assert_eq!(decision.allocation, row.ordered, "{} at {step}", strategy.name());
            causes.push(decision.cause);
        }
        assert!(causes.contains(&Cause::LookAhead) && causes.contains(&Cause::Event));
    }
    Ok(())
}
