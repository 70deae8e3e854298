use std::collections::BTreeSet;

use loadpred_core::{Result, Timestamp, Trace};
use loadpred_io::TraceBuilder;
use proptest::{collection, proptest};

use crate::reading::{assert_says, options, show};

fn second(second: i64) -> Timestamp {
    Timestamp::from_second(second).expect("a time in range")
}

/// A series that counts from 1 at these seconds.
fn build(seconds: impl IntoIterator<Item = i64>, spelled: &str) -> Result<Trace> {
    let mut builder = TraceBuilder::new(&options(spelled));
    for (at, load) in seconds.into_iter().zip(1..) {
        builder.push("x", second(at), f64::from(load))?;
    }
    builder.build()
}

#[test]
fn the_step_divides_the_gaps_that_dropped_rows_leave() {
    assert_says(&show(build([0, 600, 1200, 1500, 2100], "")), &["5m | x: 1 _ 2 _ 3 4 _ 5"]);
    assert_says(&show(build([0, 600, 1500], "")), &["5m | x: 1 _ 2 _ _ 3"]);
    assert_eq!(build([0, 60, 120, 31_536_000], "").unwrap().grid().step().as_secs(), 60);
}

#[test]
fn a_restart_between_steps_leaves_the_step_as_it_was() {
    let seconds = (0..40).map(|row| row * 300 + if row < 20 { 0 } else { 120 });
    assert_eq!(build(seconds, "").unwrap().indices(), 0..40);
}

#[test]
fn times_with_no_rhythm_need_a_step() {
    assert_says(&show(build([0, 7, 107, 118, 161, 340, 357], "")), &["`step`"]);
    assert_says(&show(build([0], "")), &["`step`"]);
}

#[test]
fn two_readings_in_a_step_need_an_aggregate() {
    let seconds = [0, 60, 240, 300, 480, 540];
    assert_says(&show(build(seconds, "step=5m")), &["\"x\" has two values", "`aggregate`"]);
    for (aggregate, loads) in [("max", "x: 3 6"), ("mean", "x: 2 5"), ("sum", "x: 6 15")] {
        assert_says(&show(build(seconds, &format!("step=5m aggregate={aggregate}"))), &[loads]);
    }
}

#[test]
fn columns_share_their_times_and_step_0_is_the_first_reading() {
    let mut builder = TraceBuilder::new(&options(""));
    let columns = [("a", vec![f64::NAN, 1.0, 2.0]), ("b", vec![f64::INFINITY, f64::NAN, 3.0])];
    builder.push_columns([0, 60, 120].map(second), columns).unwrap();
    builder.push("a", second(180), 4.0).unwrap();
    assert_eq!(show(builder.build()), "1970-01-01T00:01:00Z 1m | a: 1 2 4 | b: _ 3");
}

#[test]
fn a_column_of_the_wrong_length_is_refused() {
    let refusal =
        TraceBuilder::new(&options("")).push_columns([second(0)], [("a", vec![1.0, 2.0])]);
    assert_says(&refusal.unwrap_err().to_string(), &["2 loads for 1 times"]);
}

proptest! {
    #[test]
    fn jitter_moves_no_reading(jitter in collection::vec(-20..=20_i64, 30..300)) {
        let seconds = jitter.iter().zip(0..).map(|(jitter, row)| 300 * row + jitter);
        let trace = build(seconds, "").unwrap();
        assert_eq!(trace.grid().step().as_secs(), 300);
        assert_eq!(trace.indices(), 0..jitter.len() as i64);
    }

    #[test]
    // With fewer than a tenth left, the step may be unclear, and then it is asked for.
    fn dropping_rows_moves_no_reading(kept in collection::btree_set(0..3000_i64, 300..2000)) {
        let trace = build(kept.iter().map(|row| 300 * row), "").unwrap();
        let times = trace.series()[0].readings().map(|reading| reading.local_seconds);
        assert_eq!(times.collect::<BTreeSet<_>>(), kept.iter().map(|row| 300 * row).collect());
        assert_eq!(trace.grid().step().as_secs(), 300);
    }
}
