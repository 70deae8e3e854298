//! One request to `query_range`, repeated while its failure may pass.

use std::io::ErrorKind::{self, *};
use std::{io::Read, thread, time::Duration};

use loadpred_core::{Error, Result, Span};
use ureq::Agent;
use ureq::http::{Response, Uri, header};
use ureq::tls::{RootCerts, TlsConfig};

use super::{Header, Prometheus, address};
use crate::limits::MAX_REPLY_BYTES;
use crate::{Batch, Millis, Origin, json::Reply, millis::timestamp, quoted};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 10;
const PASSING: [ErrorKind; 5] =
    [ConnectionRefused, ConnectionReset, ConnectionAborted, BrokenPipe, UnexpectedEof];

pub(super) struct Client<'a> {
    settings: &'a Prometheus,
    agent: Agent,
    endpoint: Uri,
    pub(super) origin: Origin,
}

/// A problem, and the least seconds to wait if asking again can succeed.
type Failure = (String, Option<u64>);

impl<'a> Client<'a> {
    pub(super) fn new(settings: &'a Prometheus) -> Result<Self> {
        let refusal = || Error::setting("url", "give an address such as http://localhost:9090");
        let (endpoint, name) = address::endpoint(&settings.url).ok_or_else(refusal)?;
        // With one timeout for the whole call, ureq would start a thread to look up the host.
        let timeout = Some(settings.timeout);
        let config = Agent::config_builder()
            .http_status_as_error(false)
            // ureq would pass most headers on to any other server.
            .max_redirects(0)
            .timeout_connect(timeout)
            .timeout_send_request(timeout)
            .timeout_recv_response(timeout)
            .timeout_recv_body(timeout)
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        Ok(Self { settings, agent: config.build().into(), endpoint, origin: Origin::new(&name) })
    }

    /// The readings from `first` to `last`.
    pub(super) fn range(&self, first: Millis, last: Millis, step: Millis) -> Result<Batch> {
        let parameters = [
            ("query", self.settings.query.clone()),
            ("start", timestamp(first).to_string()),
            ("end", timestamp(last).to_string()),
            ("step", format!("{step}ms")),
        ];
        let (mut retries, mut pause) = (self.settings.retries, FIRST_PAUSE);
        loop {
            let response = self.send(&parameters).map_err(|cause| self.unreachable(&cause));
            match response.and_then(|response| self.interpret(&response)) {
                Ok(batch) => return Ok(batch),
                Err((_, Some(asked))) if retries > 0 => {
                    thread::sleep(pause.max(Duration::from_secs(asked)).min(LONGEST_PAUSE));
                    (retries, pause) = (retries - 1, pause.saturating_mul(2));
                }
                Err((problem, _)) => return Err(self.origin.error(0, self.redact(&problem))),
            }
        }
    }

    fn headers(&self) -> impl Iterator<Item = &Header> {
        let Prometheus { token, headers, .. } = self.settings;
        let is_needed = headers.iter().all(|given| given.0 != header::AUTHORIZATION);
        headers.iter().chain(token.iter().map(|token| &token.0).filter(move |_| is_needed))
    }

    fn send(&self, parameters: &[(&str, String)]) -> Result<Response<Vec<u8>>, ureq::Error> {
        let (mut uri, mut is_trusted) = (self.endpoint.clone(), true);
        for hop in 0..=MOST_REDIRECTS {
            let mut request = self.agent.get(&uri);
            if hop == 0 {
                request = request.query_pairs(parameters.iter().cloned());
            }
            for Header(name, value) in self.headers().filter(|_| is_trusted) {
                request = request.header(name, value);
            }
            let (head, body) = request.call()?.into_parts();
            if let (300..400, Some(to)) = (head.status.as_u16(), head.headers.get("location")) {
                let next = to.to_str().ok().and_then(|to| address::redirect(&uri, to));
                let (next, is_same) = next.ok_or(ureq::Error::RedirectFailed)?;
                (uri, is_trusted) = (next, is_trusted && is_same);
                continue;
            }
            // ureq's own limit counts the bytes before they are unpacked.
            let mut bytes = Vec::new();
            body.into_reader().take(MAX_REPLY_BYTES + 1).read_to_end(&mut bytes)?;
            if bytes.len() as u64 > MAX_REPLY_BYTES {
                return Err(ureq::Error::BodyExceedsLimit(MAX_REPLY_BYTES));
            }
            return Ok(Response::from_parts(head, bytes));
        }
        Err(ureq::Error::TooManyRedirects)
    }

    fn unreachable(&self, cause: &ureq::Error) -> Failure {
        use ureq::Error::{BodyExceedsLimit, Io, Timeout};
        let lighten = "try a longer `step`, or a `query` with fewer series";
        let (timeout, limit) = (Span::Time(self.settings.timeout), MAX_REPLY_BYTES >> 20);
        let problem = match cause {
            Timeout(_) => format!("timed out after {timeout}; {lighten}"),
            BodyExceedsLimit(_) => format!("the reply is past the limit of {limit} MiB; {lighten}"),
            _ => format!("can't reach the server ({cause}); check `url`"),
        };
        (problem, matches!(cause, Io(cause) if PASSING.contains(&cause.kind())).then_some(0))
    }

    fn interpret(&self, response: &Response<Vec<u8>>) -> Result<Batch, Failure> {
        let (status, mut text) = (response.status(), String::from_utf8_lossy(response.body()));
        // Only a failure is redacted, as a short secret could match part of a reading.
        if !status.is_success() {
            text = self.redact(&text).into();
        }
        let asked = response.headers().get(header::RETRY_AFTER);
        let asked = asked.and_then(|seconds| seconds.to_str().ok()?.parse().ok()).unwrap_or(0);
        let mut may_pass = matches!(status.as_u16(), 429 | 502..=504);
        let reply = serde_json::from_str::<Reply>(&text).ok();
        let problem = match reply.filter(|reply| reply.status.is_some()) {
            Some(reply) => {
                if let (Err(problem), false) = (reply.check_whole(), self.settings.allow_partial) {
                    return Err((problem + ", or pass `allow_partial`", Some(asked)));
                }
                // A query that ran out of time would load the server and do so again.
                may_pass &= reply.error_type.as_deref() != Some("timeout");
                let mut batch = Batch::default();
                match reply.add_to(&mut batch, &self.settings.missing) {
                    Ok(()) if status.is_success() => return Ok(batch),
                    added => added.err().unwrap_or(format!("the server answered {status}")),
                }
            }
            None if status.is_success() => "the reply is not from Prometheus; check `url`".into(),
            None => {
                let is_denied = matches!(status.as_u16(), 401 | 403);
                let advice = if is_denied { "; check the bearer token and `headers`" } else { "" };
                format!("the server answered {status}: {}{advice}", quoted(text.trim()))
            }
        };
        Err((problem, may_pass.then_some(asked)))
    }

    /// Takes secrets out of `text`, since a proxy's error page may repeat the request.
    pub(super) fn redact(&self, text: &str) -> String {
        let sent = self.headers().filter_map(|header| header.1.to_str().ok()?.rsplit(' ').next());
        let own = self.endpoint.query().unwrap_or("").split(['&', '=']);
        // ureq encodes the address's password, so it is known only by what stands before it.
        let after = text.split("Basic ").skip(1);
        let basic = after.filter_map(|rest| rest.split(['"', '<', ' ', '\n']).next());
        // Short values, such as `true`, are everywhere.
        let secrets = sent.filter(|s| s.len() > 3).chain(own.chain(basic).filter(|s| s.len() > 7));
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
    }
}
