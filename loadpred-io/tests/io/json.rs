use loadpred_io::Warning;

use crate::reading::{assert_says, options, read, save, show};

#[test]
fn a_prometheus_reply_has_gaps_for_what_is_omitted_or_not_finite() {
    let reply = r#"{"status": "success", "data": {"resultType": "matrix", "result": [
        {"metric": {"job": "a", "__name__": "up"},
         "values": [[60, "1"], [120, "NaN"], [240, "-Inf"], [300.0, "2.5"]]},
        {"metric": {}, "values": [[120, "0"]]}]}}"#;
    assert_eq!(read(reply, ""), r#"1970-01-01T00:01:00Z 1m | up{job="a"}: 1 _ _ _ 2.5 | {}: _ 0"#);
}

#[test]
fn pages_of_cloudwatch_join_and_a_shared_label_gets_the_id() {
    let result = |id, minute, load| {
        let status = if minute == 0 { "Complete" } else { "PartialData" };
        format!(
            r#"{{"Id": "{id}", "Label": "CPU", "StatusCode": "{status}",
                "Timestamps": ["2026-05-20T10:0{minute}:00+02:00"], "Values": [{load}]}}"#
        )
    };
    let page = |minute| {
        format!(
            r#"{{"MetricDataResults": [{}, {}]}}"#,
            result("a", minute, minute),
            result("b", minute, 9)
        )
    };
    assert_eq!(read(page(5) + &page(0), ""), "2026-05-20T08:00:00Z 5m | a/CPU: 0 5 | b/CPU: 9 9");
}

#[test]
fn each_cloudwatch_statistic_is_a_series() {
    let reply = r#"{"Label": "CPU", "Datapoints": [
        {"Timestamp": "2026-05-20T08:05:00Z", "Maximum": 4, "Average": 2, "Unit": "Percent"},
        {"Timestamp": "2026-05-20T08:00:00Z", "Maximum": 3, "Average": 1, "Unit": "Percent"}]}"#;
    assert_says(&read(reply, ""), &["| CPU/Average: 1 2 | CPU/Maximum: 3 4"]);
}

#[test]
fn a_reply_without_readings_is_refused_with_its_cause() {
    for (reply, cause) in [
        (r#"{"status": "error", "errorType": "execution", "error": "too many"}"#, "too many"),
        (r#"{"status": "success", "data": {"resultType": "matrix", "result": []}}"#, "no readings"),
        (r#"{"status": "success", "data": {"result": [{"histograms": []}]}}"#, "histogram_sum"),
        (r#"{"MetricDataResults": [{"Timestamps": [1], "Values": []}]}"#, "unequal"),
        (
            r#"{"MetricDataResults": [{"Timestamps": [], "Values": [], "StatusCode": "Forbidden"}]}"#,
            "Forbidden",
        ),
        ("{\"data\":\n{\"result\": [", "line 2"),
        (r#"{"rows": []}"#, "no reply of Prometheus or CloudWatch"),
    ] {
        assert_says(&read(reply, ""), &[cause]);
    }
}

fn reply(fields: &str, readings: &str) -> String {
    let values = r#""values": [[60, "1"], [120, "2"]]"#;
    format!(r#"{{"status": "success", {fields} "data": {{"result": [{{{readings} {values}}}]}}}}"#)
}

#[test]
fn a_partial_reply_is_refused() {
    for fields in [
        r#""isPartial": true,"#,
        r#""warnings": ["receive series from Addr: 10.0.0.7:10901: rpc error"],"#,
        r#""warnings": ["PromQL info: fine", "results truncated due to limit"],"#,
        r#""warnings": ["PromQL warning: encountered a mix of histograms and floats"],"#,
    ] {
        assert_says(&read(reply(fields, ""), ""), &["partial"]);
    }
    assert_says(&read(reply(r#""isPartial": false, "warnings": null,"#, ""), ""), &["{}: 1 2"]);
}

#[test]
fn a_saved_reply_keeps_its_warnings() {
    let warning = "PromQL info: metric might not be a counter";
    let (_folder, paths) =
        save(&[("r.json", &reply(&format!(r#""warnings": ["{warning}"],"#), ""))]);
    assert_eq!(options("").examine(&paths).unwrap().warnings, [Warning::Server(warning.into())]);
}

#[test]
fn a_series_that_is_partly_histograms_is_refused() {
    let mixed = reply("", r#""histograms": [[180, {"count": "3", "sum": "9"}]],"#);
    assert_says(&read(mixed, ""), &["histogram_sum"]);
}

#[test]
fn cloudwatch_needs_its_last_page_in_some_file() {
    let page = |second: u32, status: &str, more: &str| {
        let result = format!(r#""Id": "a", "Timestamps": [{second}], "Values": [1]"#);
        format!(r#"{{{more} "MetricDataResults": [{{{result}, "StatusCode": "{status}"}}]}}"#)
    };
    let token = r#""NextToken": "abc","#;
    for first in
        [page(0, "PartialData", token), page(0, "PartialData", ""), page(0, "Complete", token)]
    {
        assert_says(&read(&first, "step=1m"), &["last page is missing"]);
        let (_folder, paths) = save(&[("10.json", &page(60, "Complete", "")), ("9.json", &first)]);
        assert_says(&show(options("").read(&paths)), &["| a: 1 1"]);
    }
    let cut = r#""Messages": [{"Code": "MaxMetricsExceeded", "Value": "Too many metrics"}],"#;
    assert_says(&read(page(0, "Complete", cut), "step=1m"), &["partial", "Too many metrics"]);
}
