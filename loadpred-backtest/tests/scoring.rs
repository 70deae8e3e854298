//! Replays, scores, rankings and sweeps, on numbers that can be checked on paper.

use std::time::Duration;

use loadpred_backtest::*;
use loadpred_core::*;

const STEP: Duration = Duration::from_hours(12);
const GAP: f64 = f64::NAN;

fn last(_: Target, _: &Series) -> Result<Last> {
    Ok(Last::default())
}

fn setup(loads: &[f64], history: &str) -> Result<(Backtest, Series)> {
    let series = Series::regular("cpu", STEP, loads.to_vec())?;
    let trace = Trace::new(vec![series.clone()])?;
    Ok((
        Backtest::new(&trace, Target::peak(STEP, 1, 0.25)?, history.parse()?, Policy::default())?,
        series,
    ))
}

#[test]
fn scores_match_a_worked_example() -> Result<()> {
    // The scored forecasts are 2, 6, 4 and 0, and their outcomes 6, 6, 0 and 4.
    let (backtest, series) = setup(&[2.0, 6.0, 6.0, GAP, 4.0, 0.0, 4.0], "0")?;
    let scores = backtest.score(&series, &[&backtest.replay(&last, &series)?])[0];
    let expected = Scores {
        steps: 4,
        mae: 3.0,
        rmse: 12.0_f64.sqrt(),
        rmspe: ((4.0_f64 / 6.0).powi(2) / 3.0 + 1.0 / 3.0).sqrt(),
        zero_loads: 1,
        pinball: (3.0 + 1.0 + 3.0) / 4.0,
        violations: 0.5,
        shortages: 0.5,
        unserved: 2.0,
        slack: 1.0,
        resizes_per_day: 1.5,
        load: 4.0,
        last_value_mae: 3.0,
        mean_step: 3.0,
        step_micros: scores.step_micros,
    };
    assert_eq!(scores, expected);
    Ok(())
}

#[test]
fn each_form_of_history_cuts_where_it_says() -> Result<()> {
    for history in ["0.5", "50%", "2d", "1970-01-02T12:00:01Z"] {
        let (backtest, series) = setup(&[1.0; 8], history)?;
        let strategy = |target, history: &Series| {
            assert_eq!(history.indices(), 0..4);
            last(target, history)
        };
        assert_eq!(backtest.replay(&strategy, &series)?.rows[0].index, 4);
    }
    assert!(setup(&[1.0; 8], "7").is_err());
    Ok(())
}

#[test]
fn strategies_are_scored_on_the_steps_that_all_of_them_forecast() -> Result<()> {
    let (backtest, series) = setup(&[1.0, 100.0, 101.0, 102.0], "0")?;
    let late = backtest.adopt(&series, |index| (index > 0).then(|| Prediction::point(101.0)));
    let scores = backtest.score(&series, &[&backtest.replay(&last, &series)?, &late]);
    assert_eq!([scores[0].mae, scores[1].mae], [1.0, 0.5]);
    Ok(())
}

#[test]
fn the_ranking_weighs_series_equally_and_counts_those_left_out() {
    let scores =
        |pinball, mean_step| Some(Scores { steps: 9, pinball, mean_step, ..Scores::default() });
    let table = [
        vec![scores(3.0, 1.0), scores(1.0, 1.0), None],
        vec![scores(1000.0, 1000.0), scores(2000.0, 1000.0), None],
        vec![scores(1.0, 1.0), None, None],
    ];
    let ranking = Ranking::new(&table, 0);
    let costs: Vec<_> = ranking
        .standings
        .iter()
        .map(|standing| (standing.strategy, standing.figures.cost))
        .collect();
    let estimate = |value, interval| Estimate { value, interval: Some(interval) };
    assert_eq!(costs, [(1, estimate(1.5, [1.0, 2.0])), (0, estimate(2.0, [1.0, 3.0]))]);
    assert_eq!(ranking.left_out, 1);
}

#[test]
fn the_bootstrap_interval_is_that_of_a_mean() {
    let series =
        |n| vec![Some(Scores { steps: 1, violations: f64::from(n % 2), ..Scores::default() })];
    let table: Vec<_> = (0..400).map(series).collect();
    let [low, high] = Ranking::new(&table, 1).standings[0].figures.violations.interval.unwrap();
    // 0.5 ± 1.96 × 0.5 / √400
    assert!((low - 0.451).abs() < 0.007 && (high - 0.549).abs() < 0.007, "{low} {high}");
}

#[test]
fn a_sweep_finds_the_slack_at_the_wanted_rate() -> Result<()> {
    let run = |caution: f64| {
        Ok(Figures {
            shortages: 0.2 - 0.15 * caution,
            slack: caution * caution,
            ..Figures::of(&[])
        })
    };
    assert!((Sweep::run(0.1, run)?.slack.unwrap() - 4.0 / 9.0).abs() < 1e-4);
    assert_eq!(Sweep::run(0.01, run)?.slack, None);
    assert_eq!(Sweep::run(0.3, run)?.slack, Some(0.0));
    Ok(())
}

#[test]
fn neither_a_constant_series_nor_a_silent_strategy_changes_the_ranking() -> Result<()> {
    let step = Duration::from_secs(60);
    let moving =
        Series::regular("moving", step, (0..200).map(|n| f64::from(n * n % 17)).collect())?;
    let trace = Trace::new(vec![moving, Series::regular("constant", step, vec![3.0; 200])?])?;
    let backtest =
        Backtest::new(&trace, Target::peak(step, 1, 0.05)?, History::default(), Policy::default())?;
    let score = |series: &Series| {
        let last = backtest.adopt(series, |index| series.get(index).map(Prediction::point));
        let broken = backtest.adopt(series, |_| Some(Prediction::point(f64::NAN)));
        backtest.score_attempts::<()>(series, &[Ok(last), Ok(broken)])
    };
    let scores: Vec<_> = trace.series().iter().map(score).collect();
    let (both, alone) = (Ranking::new(&scores, 0), Ranking::new(&scores[..1], 0));
    assert_eq!((both.standings.len(), both.steps, both.left_out), (1, 59, 1));
    assert_eq!(both.standings, alone.standings);
    assert_eq!(Ranking::new(&scores[1..], 0).ranked, [0]);
    Ok(())
}

/// Replicas of 10 that cost 2 an hour, take one hour to start, and cost 3 more to start. Unserved
/// load costs five times its price.
fn hourly_market(loads: &[f64], is_capped: bool) -> Result<(Series, Backtest)> {
    let hour = Duration::from_hours(1);
    let trace = Trace::new(vec![Series::regular("", hour, loads.to_vec())?])?;
    let policy = Policy { unit: Some(10.0), ..Policy::default() };
    let backtest = Backtest::new(&trace, Target::peak(hour, 2, 0.1)?, History::Share(0.0), policy)?;
    let mut terms = ClosedLoop::new(1);
    (terms.price, terms.start_price, terms.penalty) = (2.0, Some(3.0), Some(5.0));
    terms.is_capped = is_capped;
    Ok((trace.series()[0].clone(), backtest.in_closed_loop(terms)?))
}

fn orders(replay: &Replay) -> Vec<f64> {
    replay.rows.iter().map(|row| row.ordered).collect()
}

#[test]
fn a_bill_is_the_one_worked_by_hand() -> Result<()> {
    let (series, backtest) = hourly_market(&[10.0, 25.0, 30.0, 30.0, f64::NAN, 5.0, 20.0], false)?;
    let replay = backtest.replay(&|_: Target, _: &Series| Ok(Last::default()), &series)?;
    assert_eq!(orders(&replay), [10.0, 30.0, 30.0, 30.0, 10.0, 20.0]);
    // The hours are 1 + 3 + 3 + 3 + 3 + 1, with the gap. The second step lacks 15, the third 20
    // since the two new replicas are still starting, and the last 10.
    let bill = backtest.bill(&series, &replay).expect("the loop is closed");
    assert_eq!([bill.replica_hours, bill.starts, bill.money], [14.0, 3.0, 37.0]);
    assert_eq!([bill.unserved_hours, bill.demand_hours, bill.total], [4.5, 11.0, 82.0]);
    Ok(())
}

#[test]
fn a_capped_strategy_sees_only_what_was_served_and_is_billed_for_the_demand() -> Result<()> {
    let (series, backtest) = hourly_market(&[10.0, 80.0, 80.0, 80.0, 80.0], true)?;
    let replay = backtest.replay(&|_: Target, _: &Series| Ok(Last::default()), &series)?;
    let seen = replay.rows.iter().filter_map(|row| Some(row.forecast?.prediction.point));
    assert_eq!(seen.collect::<Vec<_>>(), [10.0, 10.0, 10.0, 20.0, 20.0]);
    assert_eq!(backtest.bill(&series, &replay).map(|bill| bill.unserved_hours), Some(26.0));
    Ok(())
}

#[test]
fn no_allocation_that_serves_all_is_cheaper_than_foresight() -> Result<()> {
    let loads = [10.0, 10.0, 30.0, 10.0, 10.0, 20.0, 10.0, 10.0, 10.0, 30.0];
    let (series, backtest) = hourly_market(&loads, false)?;
    let total = |replay: &Replay| {
        backtest.bill(&series, replay).filter(|bill| bill.unserved_hours == 0.0).map(|it| it.total)
    };
    let every_way = (0..3_u32.pow(9)).filter_map(|way| {
        let order = |index| 10 * (1 + way / 3_u32.pow(index as u32) % 3);
        total(&backtest.adopt(&series, |index| Some(Prediction::point(order(index).into()))))
    });
    let foresight = backtest.foresight(&series).expect("the loop is closed");
    assert_eq!(total(&foresight), every_way.min_by(f64::total_cmp));
    Ok(())
}
