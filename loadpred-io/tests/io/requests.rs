//! What is sent to a Prometheus server, and to whom.

use loadpred_io::{Header, Prometheus};

use crate::{
    prometheus::{matrix, mock},
    reading::{assert_says, show},
};

fn with_secrets(query: Prometheus) -> Prometheus {
    let headers = vec!["X-Scope-OrgID: shop".parse().expect("a header")];
    Prometheus { token: "s3cret".parse().ok(), headers, ..query }
}

#[test]
fn secrets_follow_a_redirect_only_to_the_same_origin() {
    let reply = matrix(r#"[3600000, "7"]"#);
    let (other, asked_of_other) = mock(&[(302, "/again"), (200, &reply)]);
    let hops = [(307, "http://SELF/a/b?q=1"), (301, "c"), (302, "//SELF/d"), (302, &other.url)];
    let (query, asked) = mock(&hops);
    assert_says(&show(with_secrets(query).fetch()), &["up: 7"]);

    let (paths, headers): (Vec<_>, Vec<_>) = asked.try_iter().unzip();
    assert_eq!(paths[1..], ["/a/b?q=1", "/a/c", "/d"]);
    headers.iter().for_each(|sent| assert_says(sent, &["Bearer s3cret", "x-scope-orgid: shop"]));
    let leaks =
        asked_of_other.try_iter().map(|(_, sent)| sent.contains("s3cret") || sent.contains("shop"));
    assert_eq!(leaks.collect::<Vec<_>>(), [false; 2]);
}

#[test]
fn a_password_is_sent_over_a_redirect_and_never_shown() {
    let (query, asked) = mock(&[(302, "http://SELF/next"), (403, "Basic bWU6czNjcmV0 is barred")]);
    let query = Prometheus { url: query.url.replace("//", "//me:s3cret@"), ..query };
    let shown = format!("{} {query:?}", show(query.fetch()));
    assert!(shown.contains("is barred") && !shown.contains("bWU6") && !shown.contains("s3cret"));
    assert_eq!(asked.try_iter().filter(|(_, sent)| sent.contains("Basic bWU6czNjcmV0")).count(), 2);
}

#[test]
fn redirects_without_end_are_refused() {
    assert_says(&show(mock(&[(302, "/"); 11]).0.fetch()), &["too many redirects"]);
}

#[test]
fn an_address_keeps_its_own_parameters_but_not_its_range() {
    let (query, asked) = mock(&[(404, "no key=0123456789")]);
    let url = format!("{}p/api/v1/query_range?step=1&key=0123456789&match[]=a%20b", query.url);
    let refusal = show(Prometheus { url, ..query }.fetch());
    assert!(refusal.contains("404") && !refusal.contains("0123456789"), "{refusal}");
    let path = asked.recv().unwrap().0;
    assert!(
        path.starts_with("/p/api/v1/query_range?key=0123456789&match[]=a%20b&query=up&"),
        "{path}"
    );
}

#[test]
fn a_header_is_one_line_and_hides_its_value() {
    for text in ["X-Key s3cret", "X Key: s3cret", "X-Key: s3cret\r\nHost: other", ": s3cret"] {
        assert!(!text.parse::<Header>().unwrap_err().to_string().contains("s3cret"));
    }
    assert!(!format!("{:?}", "X-Key: s3cret".parse::<Header>().unwrap()).contains("s3cret"));
}
