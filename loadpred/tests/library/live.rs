//! What a forecaster and a fleet do with the readings that production brings.

use std::time::{Duration, SystemTime};

use loadpred::*;

const STEP: Duration = Duration::from_secs(60);
const YEAR: u32 = 365 * 24 * 60;

fn at(step: u32) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000) + STEP * step
}

fn load(step: u32) -> f64 {
    f64::from(100 + step * step % 7)
}

fn settings() -> Settings {
    Forecaster::builder(STEP).lead(3)
}

fn warm(settings: &Settings, steps: u32) -> Result<Forecaster> {
    let mut forecaster = settings.build()?;
    (0..steps).try_for_each(|step| forecaster.observe(at(step), load(step)).map(drop))?;
    Ok(forecaster)
}

fn last(forecaster: &Forecaster) -> Decision {
    forecaster.last_decision().expect("a decision")
}

#[test]
fn it_predicts_what_its_predictor_does() -> Result<()> {
    let history = Series::new(
        "",
        Grid::new(at(0).try_into().unwrap(), STEP, TimeZone::UTC)?,
        0,
        (0..300).map(load).collect(),
    )?;
    let expected = Builtin::default().fit_and_observe(settings().target()?, &history)?.prediction();
    assert_eq!(last(&warm(&settings(), 300)?).prediction, expected);
    assert_eq!(last(&warm(&settings().same_step(SameStep::First), 300)?).prediction, expected);
    assert_eq!(
        last(&settings().fit(&Builtin::default(), &history)?),
        last(&warm(&settings(), 300)?)
    );
    Ok(())
}

#[test]
fn jitter_repeats_and_late_or_lower_readings_change_no_forecast() -> Result<()> {
    let mut messy = warm(&settings(), 5)?;
    for step in 5..300 {
        let time = at(step) + Duration::from_secs(u64::from(step % 50)) - Duration::from_secs(25);
        assert_eq!(messy.observe(time, load(step) - 40.0)?, Taken::NewStep);
        assert_eq!(messy.observe(time, load(step))?, Taken::SameStep);
        assert_eq!(messy.observe(time, load(step))?, Taken::Ignored);
        for late in step - 5..step {
            assert_eq!(messy.observe(at(late), 900.0)?, Taken::Ignored);
        }
    }
    assert_eq!(last(&messy).prediction, last(&warm(&settings(), 300)?).prediction);
    Ok(())
}

#[test]
fn a_step_can_take_the_mean_or_the_first_instead() -> Result<()> {
    for (rule, expected) in
        [(SameStep::Highest, 30.0), (SameStep::Mean, 20.0), (SameStep::First, 10.0)]
    {
        let mut forecaster = settings().same_step(rule).build()?;
        [10.0, 30.0, 30.0, 20.0]
            .into_iter()
            .try_for_each(|load| forecaster.observe(at(0), load).map(drop))?;
        assert_eq!(last(&forecaster).load, expected);
    }
    Ok(())
}

#[test]
fn a_bad_reading_is_an_error_that_changes_nothing() -> Result<()> {
    let mut forecaster = warm(&settings(), 50)?;
    let before = forecaster.to_bytes()?;
    let milliseconds = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000_000);
    for (time, load) in [
        (at(50), f64::NAN),
        (at(50), f64::INFINITY),
        (milliseconds, 1.0),
        (SystemTime::UNIX_EPOCH - STEP, 1.0),
    ] {
        assert!(forecaster.observe(time, load).is_err());
    }
    assert_eq!(forecaster.to_bytes()?, before);
    Ok(())
}

#[test]
fn one_reading_from_the_far_future_leaves_no_trace() -> Result<()> {
    for before in [0, 100] {
        let mut forecaster = warm(&settings().hold(150), before)?;
        forecaster.observe(at(YEAR), 5000.0)?;
        assert_eq!(forecaster.decision(at(before)), None);
        (before..200).try_for_each(|step| forecaster.observe(at(step), load(step)).map(drop))?;
        assert_eq!(last(&forecaster), last(&warm(&settings().hold(150), 200)?));
    }
    Ok(())
}

#[test]
fn a_clock_that_was_wrong_for_a_while_is_recovered_from() -> Result<()> {
    for same_step in [SameStep::Highest, SameStep::First] {
        let mut forecaster = warm(&settings().same_step(same_step), 100)?;
        for step in (YEAR..YEAR + 30).chain(2 * YEAR..2 * YEAR + 5).chain(135..138) {
            forecaster.observe(at(step), 103.0)?;
        }
        assert!(
            forecaster
                .decision(at(137))
                .is_some_and(|decision| (103.0..125.0).contains(&decision.allocation))
        );
    }
    Ok(())
}

#[test]
fn readings_sent_again_from_between_two_outages_are_ignored() -> Result<()> {
    let mut forecaster = settings().build()?;
    forecaster
        .backfill((0..50).chain(500..550).chain(900..910).map(|step| (at(step), load(step))))?;
    for step in 500..550 {
        assert_eq!(forecaster.observe(at(step), load(step))?, Taken::Ignored);
    }
    Ok(())
}

#[test]
fn a_decision_expires_with_its_lead_and_returns_after_a_year() -> Result<()> {
    let mut forecaster = warm(&settings(), 100)?;
    assert!(forecaster.decision(at(102)).is_some());
    assert_eq!(forecaster.decision(at(103)), None);
    forecaster.observe(at(YEAR), 103.0)?;
    assert!(
        forecaster
            .decision(at(YEAR))
            .is_some_and(|decision| (103.0..125.0).contains(&decision.allocation))
    );
    Ok(())
}

#[test]
fn a_decision_says_why_in_one_line() -> Result<()> {
    let mut forecaster =
        Forecaster::builder(STEP).unit(50.0).build_with(&"hpa".parse::<Builtin>()?)?;
    forecaster.backfill([(at(0), 80.0), (at(1), 160.0), (at(2), 150.0)])?;
    let line = "allocate 200 (4 units), set by bound: load 150 at 2027-01-15T08:02:00Z, \
                bound 200 at no stated risk, 1 of the last 2 bounds exceeded";
    assert_eq!(last(&forecaster).to_string(), line);
    let line = last(&warm(&settings(), 50)?).to_string();
    assert!(
        line.contains(", expected peak ") && line.contains(" risk, ") && line.contains('%'),
        "{line}"
    );
    assert_eq!(last(&warm(&settings(), 2)?).cause, Cause::WarmUp);
    Ok(())
}

#[test]
fn it_climbs_out_of_saturation_and_does_not_run_away_at_the_maximum() -> Result<()> {
    let mut forecaster = warm(&settings().unit(10.0).max(2000.0), 200)?;
    let mut serve = |step, demand: f64| -> Result<Decision> {
        let allocation = last(&forecaster).allocation;
        forecaster.observe_sample(Sample {
            saturated: demand > allocation,
            ..(at(step), demand.min(allocation)).into()
        })?;
        Ok(last(&forecaster))
    };
    let climb: Vec<_> = (200..205).map(|step| serve(step, 1500.0)).collect::<Result<_>>()?;
    assert!(climb[0].cause == Cause::Saturation && climb[3].allocation >= 1500.0, "{climb:?}");
    let pinned = (205..5000).map(|step| serve(step, 9000.0)).last().unwrap()?;
    assert!(pinned.cause == Cause::Max && pinned.prediction.unwrap().upper() < 2500.0, "{pinned}");
    let after = (5000..5200).map(|step| serve(step, load(step))).last().unwrap()?;
    assert!(after.allocation < 300.0, "{after}");
    Ok(())
}

#[test]
fn a_new_steady_service_is_not_scaled_far_up() -> Result<()> {
    let mut forecaster = Forecaster::builder(STEP).lead(5).build()?;
    for step in 0..200 {
        forecaster.observe(at(step), f64::from(4000 + step * step * 37 % 199))?;
        // That is the warm-up's own headroom over the highest load.
        assert!(last(&forecaster).allocation < 1.25 * 4200.0, "{}", last(&forecaster));
    }
    Ok(())
}

#[test]
fn an_idle_service_reaches_zero_units() -> Result<()> {
    let mut forecaster = warm(&settings().unit(10.0).hold(10), 300)?;
    forecaster.backfill((300..3000).map(|step| (at(step), 0.0)))?;
    assert_eq!(last(&forecaster).units, 0);
    Ok(())
}

#[test]
fn after_a_failover_nothing_scales_down_before_the_hold_has_passed() -> Result<()> {
    for (old_state, assumes_first) in [(0, true), (0, false), (40, true), (40, false)] {
        let mut forecaster = warm(&settings().hold(10), old_state)?;
        for assumes in [assumes_first, !assumes_first] {
            match assumes {
                true => forecaster.assume_allocation(at(100), 900.0)?,
                false => drop(forecaster.backfill((0..=100).map(|step| (at(step), load(step))))?),
            }
        }
        for step in 100..115 {
            forecaster.observe(at(step), load(step))?;
            assert_eq!(last(&forecaster).allocation == 900.0, step <= 110, "{step}");
        }
    }
    Ok(())
}

#[test]
fn with_no_hold_an_assumed_allocation_lasts_until_there_is_a_forecast() -> Result<()> {
    let mut forecaster = settings().unit(10.0).build()?;
    assert!(forecaster.assume_allocation(at(0), 3.0).is_err());
    forecaster.assume_allocation(at(0), 900.0)?;
    for step in 0..20 {
        forecaster.observe(at(step), load(step))?;
        let decision = last(&forecaster);
        assert_eq!(decision.allocation == 900.0, decision.prediction.is_none(), "{decision}");
    }
    Ok(())
}

#[test]
fn a_backfill_keeps_a_first_live_reading_and_counts_what_it_takes() -> Result<()> {
    let earlier = || (0..200).map(|step| (at(step), load(step)));
    let mut forecaster = settings().build()?;
    forecaster.observe(at(200), load(200))?;
    assert_eq!(forecaster.backfill(earlier())?, 200);
    assert_eq!(last(&forecaster), last(&warm(&settings(), 201)?));
    assert_eq!(forecaster.backfill(earlier())?, 0);
    Ok(())
}

#[test]
fn a_calibrated_predictor_of_ones_own_takes_another_risk_but_not_another_lead() -> Result<()> {
    #[derive(Clone)]
    struct Fixed;

    impl Predictor for Fixed {
        fn observe(&mut self, _: Reading<'_>) {}

        fn prediction(&self) -> Option<Prediction> {
            Some(Prediction::point(100.0))
        }
    }

    let mut forecaster = settings().build_with(&Calibrate(|_: Target, _: &Series| Ok(Fixed)))?;
    forecaster.reconfigure(&settings().risk(0.2))?;
    assert!(forecaster.reconfigure(&settings().lead(77)).is_err());
    Ok(())
}

#[test]
fn new_settings_keep_what_was_learned() -> Result<()> {
    let job =
        |step: u32| (at(step), load(step) + if step.is_multiple_of(60) { 400.0 } else { 0.0 });
    let mut forecaster = Forecaster::builder(STEP).risk(0.05).build()?;
    forecaster.backfill((0..1195).map(job))?;
    assert!(last(&forecaster).allocation < 150.0);
    forecaster.reconfigure(&forecaster.settings().lead(10).unit(100.0))?;
    assert!(last(&forecaster).units >= 5);
    assert!(forecaster.reconfigure(&Forecaster::builder(2 * STEP)).is_err());
    Ok(())
}

#[test]
fn a_fleet_equals_separate_forecasters_and_drops_idle_keys() -> Result<()> {
    let mut fleet = Fleet::new(settings().build()?)?;
    fleet.configure("careful", &settings().risk(0.001))?;
    for step in 0..100 {
        let gone = (step < 50).then_some(("gone", 1.0));
        let results = fleet.tick(
            at(step),
            [("plain", load(step)), ("bad", f64::NAN), ("careful", load(step))]
                .into_iter()
                .chain(gone),
        );
        assert!(results.iter().all(|(key, result)| result.is_err() == (*key == "bad")));
    }
    assert_eq!(last(fleet.get("plain").unwrap()), last(&warm(&settings(), 100)?));
    assert_eq!(last(fleet.get("careful").unwrap()), last(&warm(&settings().risk(0.001), 100)?));
    assert_eq!(fleet.drop_idle(at(100), 30 * STEP), ["gone"]);
    assert_eq!(fleet.iter().len(), 2);

    fleet.configure_template(&settings().risk(0.2))?;
    let results = fleet.tick(at(100), [("new", 1.0), ("plain", 1.0)]);
    let risks: Vec<_> =
        results.into_iter().map(|(_, result)| Some(result.ok()??.risk.get())).collect();
    assert_eq!(risks, [Some(0.2), Some(settings().target()?.risk().get())]);
    Ok(())
}

#[test]
fn a_reading_allocates_nothing_and_the_state_is_under_64_kib() -> Result<()> {
    for (step, lead) in [(300, 12), (1, 90 * 86_400), (86_400, 1)] {
        let time = |n: u32| at(0) + Duration::from_secs(step) * n;
        let mut forecaster = Forecaster::builder(Duration::from_secs(step)).lead(lead).build()?;
        forecaster.backfill((0..20).map(|n| (time(n), load(n))))?;
        let readings = allocation_counter::measure(|| {
            (20..3000).for_each(|n| assert!(forecaster.observe(time(n), load(n)).is_ok()));
        });
        assert_eq!(readings.count_total, 0);
        let heap = allocation_counter::measure(|| drop(std::hint::black_box(forecaster.clone())))
            .bytes_total;
        assert!(
            size_of::<Forecaster>() + (heap as usize) < 64 << 10,
            "{} + {heap}",
            size_of::<Forecaster>()
        );
    }
    Ok(())
}

#[test]
fn a_fleets_members_share_the_clocks_steps() -> Result<()> {
    let (mut fleet, seconds) = (Fleet::new(settings().build()?)?, Duration::from_secs);
    let mut elsewhere = settings().build()?;
    elsewhere.observe(at(0) + seconds(25), 1.0)?;
    fleet.insert("inserted", elsewhere);
    fleet.observe("early", at(0) - seconds(20), 1.0)?;
    fleet.observe("late", at(0) + seconds(20), 1.0)?;
    for (_, member) in fleet.iter_mut() {
        assert_eq!(member.observe(at(0) + seconds(28), 2.0)?, Taken::SameStep);
        assert_eq!(member.observe(at(0) + seconds(33), 2.0)?, Taken::NewStep);
        assert_eq!(member.newest_step(), Some(at(1)));
    }
    Ok(())
}

#[test]
fn ticks_that_jitter_around_half_past_each_get_a_step() -> Result<()> {
    let mut fleet = Fleet::new(settings().build()?)?;
    for step in 0..100 {
        let time = at(step) + Duration::from_millis(29_000 + u64::from(step * step * 37 % 2000));
        assert_eq!(fleet.observe("web", time, 1.0)?, Taken::NewStep);
        assert_eq!(fleet.entry("web").newest_step(), Some(at(step)));
    }
    Ok(())
}

#[test]
fn it_answers_other_questions_and_stays_as_it_was() -> Result<()> {
    let job =
        |step: u32| (at(step), load(step) + if step.is_multiple_of(60) { 400.0 } else { 0.0 });
    let mut forecaster = settings().risk(0.05).build()?;
    forecaster.backfill((0..1190).map(job))?;
    let before = forecaster.to_bytes()?;
    let upper = |lead: usize, risk| forecaster.peak(lead, risk).map(|it| it.unwrap().upper());
    assert_eq!(forecaster.peak(3, 0.05)?, last(&forecaster).prediction);
    assert!(upper(3, 0.2)? < upper(3, 0.05)? && upper(3, 0.05)? < upper(3, 0.01)?);
    assert!(upper(5, 0.05)? < 150.0 && upper(20, 0.05)? > 490.0 && upper(600, 0.05)? > 490.0);
    let points = forecaster.path(30, 0.1)?.into_iter().map(|it| it.unwrap().point);
    assert_eq!(
        points.enumerate().filter(|&(_, point)| point > 450.0).map(|it| it.0).collect::<Vec<_>>(),
        [10]
    );
    assert_eq!(forecaster.to_bytes()?, before);

    let history = Series::regular("", STEP, (0..900).map(|n| f64::from(n * n % 1009)).collect())?;
    let markov = settings().fit(&"cloud-markov".parse::<Builtin>()?, &history)?;
    assert!(markov.peak(3, 0.3)?.unwrap().upper() < last(&markov).prediction.unwrap().upper());
    assert!(markov.peak(4, 0.01).is_err());
    Ok(())
}

#[test]
fn a_backtest_allocates_what_a_live_forecaster_would() -> Result<()> {
    // The first reading's wish in warm-up is the highest, so only a shared planner holds it.
    let loads = (0..200).map(|step| if step == 0 { 900.0 } else { load(step) }).collect();
    let trace = Trace::new(vec![Series::regular("", STEP, loads)?])?;
    let policy = Policy { unit: Some(10.0), hold: Some(30.into()), ..Policy::default() };
    let backtest = backtest::Backtest::new(&trace, settings().target()?, "0".parse()?, policy)?;
    let rows = backtest.replay(&Builtin::default(), &trace.series()[0])?.rows;
    let mut live = settings().policy(policy).build()?;
    for (row, &load) in rows.iter().zip(trace.series()[0].loads()) {
        live.observe(SystemTime::UNIX_EPOCH + STEP * row.index as u32, load)?;
        let decided = last(&live).prediction.map(|it| (it, last(&live).allocation));
        assert_eq!(row.forecast.map(|it| (it.prediction, it.allocation)), decided, "{}", row.index);
    }
    assert_eq!(rows[20].forecast.map(|it| it.allocation >= 1125.0), Some(true));
    Ok(())
}
