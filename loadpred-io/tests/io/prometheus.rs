use std::{
    io::{self, Read},
    net::TcpListener,
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use loadpred_core::Timestamp;
use loadpred_io::{Prometheus, limits::MAX_REPLY_BYTES};
use tiny_http::{Header, Response, Server};

use crate::reading::{assert_says, show};

/// A request's path and query, and its headers as lines of `name: value`.
type Asked = (String, String);

pub(crate) fn hour_of(url: String) -> Prometheus {
    Prometheus {
        since: Duration::from_hours(1),
        until: Timestamp::from_second(3_600_030).ok(),
        step: Duration::from_mins(1),
        ..Prometheus::new(url, "up")
    }
}

/// A query to a server on loopback that gives these answers in turn, and what the server is asked.
/// A redirect leads to its body.
pub(crate) fn mock(answers: &[(u16, &str)]) -> (Prometheus, Receiver<Asked>) {
    let server = Server::http("127.0.0.1:0").expect("a free port");
    let address = server.server_addr().to_string();
    let answer = |&(status, body): &(u16, &str)| {
        let mut answer = Response::from_string(body).with_status_code(status);
        if status / 100 == 3 {
            let location = Header::from_bytes("Location", body.replace("SELF", &address));
            answer.add_header(location.expect("a header"));
        }
        answer
    };
    let answers: Vec<_> = answers.iter().map(answer).collect();
    let (sender, asked) = mpsc::channel();
    thread::spawn(move || {
        for (answer, request) in answers.into_iter().zip(server.incoming_requests()) {
            let headers = request.headers().iter().map(|header| format!("{header}\n")).collect();
            let _ = sender.send((request.url().replace("%3A", ":"), headers));
            let _ = request.respond(answer);
        }
    });
    (hour_of(format!("http://{address}/")), asked)
}

pub(crate) fn matrix(values: &str) -> String {
    let result = format!(r#"[{{"metric": {{"__name__": "up"}}, "values": [{values}]}}]"#);
    format!(
        r#"{{"status": "success", "warnings": ["PromQL info"], "data": {{"result": {result}}}}}"#
    )
}

const EMPTY: &str = r#"{"status": "success", "data": {"resultType": "matrix", "result": []}}"#;

#[test]
fn a_long_range_is_asked_for_in_pages_that_neither_overlap_nor_skip() {
    let pages = [matrix(r#"[2280000, "1"]"#), matrix(r#"[3600000, "2"]"#)];
    let (query, asked) = mock(&[(200, &pages[0]), (200, EMPTY), (200, &pages[1])]);
    let mut warnings = Vec::new();
    let query = Prometheus { since: Duration::from_mins(22_000), ..query };
    let trace = query.fetch_with(|warning| warnings.push(warning.to_owned())).unwrap();
    assert_eq!((trace.indices(), trace.series()[0].count()), (0..22_001, 2));
    assert_eq!(warnings, ["PromQL info"; 2]);

    let expected =
        [(2_280_000, 2_939_940), (2_940_000, 3_599_940), (3_600_000, 3_600_000)].map(|ends| {
            let [start, end] =
                [ends.0, ends.1].map(|second| Timestamp::from_second(second).unwrap());
            format!("/api/v1/query_range?query=up&start={start}&end={end}&step=60000ms")
        });
    assert_eq!(asked.try_iter().map(|(url, _)| url).collect::<Vec<_>>(), expected);
}

#[test]
fn an_overloaded_server_is_asked_again_but_not_for_ever() {
    let (query, _) = mock(&[(503, "starting"), (429, ""), (200, &matrix(r#"[3600000, "7"]"#))]);
    assert_says(&show(query.fetch()), &["up: 7"]);

    let (query, asked) = mock(&[(502, "<html>Bad Gateway</html>"); 3]);
    assert_says(&show(Prometheus { retries: 1, ..query }.fetch()), &["502", "<html>Bad Gateway"]);
    assert_eq!(asked.try_iter().count(), 2);
}

#[test]
fn what_cannot_succeed_is_reported_and_not_asked_again() {
    for (status, body, cause) in [
        (
            400,
            r#"{"status": "error", "errorType": "bad_data", "error": "parse error"}"#,
            "parse error",
        ),
        (503, r#"{"status": "error", "errorType": "timeout", "error": "too slow"}"#, "too slow"),
        (404, "page not found", "404 Not Found"),
        (200, "<html>Sign in</html>", "not from Prometheus"),
        (200, EMPTY, "\"up\" has no readings in 1h"),
    ] {
        let (query, asked) = mock(&[(status, body); 2]);
        assert_says(&show(query.fetch()), &[cause]);
        assert_eq!(asked.try_iter().count(), 1, "{body}");
    }
}

#[test]
fn the_token_is_sent_and_never_shown() {
    let (query, asked) = mock(&[(401, "Bearer s3cret has expired")]);
    let query = Prometheus { token: Some("s3cret\n".parse().unwrap()), ..query };
    let refusal = show(query.fetch());
    assert_says(&asked.recv().unwrap().1, &["authorization: Bearer s3cret\n"]);
    assert_says(&refusal, &["401", "check the bearer token"]);
    assert!(!format!("{refusal} {query:?}").contains("s3cret"));
}

#[test]
fn a_password_in_the_address_stays_out_of_errors() {
    let (query, _) = mock(&[(403, "")]);
    let refusal = show(hour_of(query.url.replace("//", "//me:s3cret@")).fetch());
    assert!(refusal.contains("403") && !refusal.contains("s3cret"), "{refusal}");
}

#[test]
fn a_silent_server_times_out() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let query = hour_of(format!("http://{}", silent.local_addr().unwrap()));
    let query = Prometheus { timeout: Duration::from_millis(100), ..query };
    assert_says(&show(query.fetch()), &["timed out after 100ms"]);
}

#[test]
fn bad_settings_are_refused_before_any_request() {
    assert_says(&show(hour_of("no address".to_owned()).fetch()), &["url: "]);
    let (query, asked) = mock(&[(200, EMPTY)]);
    assert_says(&show(Prometheus { step: Duration::ZERO, ..query.clone() }.fetch()), &["step"]);
    assert_says(&show(Prometheus { since: Duration::MAX, ..query }.fetch()), &["since: "]);
    assert_eq!(asked.try_iter().count(), 0);
}

#[test]
fn a_page_past_the_limit_is_refused() {
    let server = Server::http("127.0.0.1:0").unwrap();
    let query = hour_of(format!("http://{}/", server.server_addr()));
    thread::spawn(move || {
        let spaces = io::repeat(b' ').take(2 * MAX_REPLY_BYTES);
        let _ = server.recv().unwrap().respond(Response::empty(200).with_data(spaces, None));
    });
    assert_says(&show(query.fetch()), &["limit of 400 MiB"]);
}

#[test]
fn a_partial_reply_is_asked_for_again_and_then_refused() {
    let whole = matrix(r#"[3600000, "7"]"#);
    let flagged = whole.replacen('{', r#"{"isPartial": true, "#, 1).replace('7', "2");
    let warned = whole.replace("PromQL info", "store is down").replace('7', "2");
    for partial in [&flagged, &warned] {
        assert_says(&show(mock(&[(200, partial), (200, &whole)]).0.fetch()), &["up: 7"]);
        let query = Prometheus { retries: 0, ..mock(&[(200, partial.as_str()); 2]).0 };
        assert_says(&show(query.fetch()), &["partial", "`allow_partial`"]);
        assert_says(&show(Prometheus { allow_partial: true, ..query }.fetch()), &["up: 2"]);
    }
}

#[test]
fn the_present_is_the_end_of_the_range() {
    let trace = mock(&[(200, &matrix(r#"[3597000, "7"]"#))]).0.fetch().unwrap();
    assert_eq!((trace.indices(), trace.now()), (0..1, 50));
}

#[test]
fn a_series_that_is_partly_histograms_is_refused() {
    let mixed = matrix(r#"[3600000, "7"]], "histograms": [[3599940, {"count": "1"}]"#);
    assert_says(&show(mock(&[(200, &mixed)]).0.fetch()), &["histogram_sum"]);
}
