//! Where requests go, first and after a redirect.

use ureq::http::Uri;

const RANGE: [&str; 4] = ["query=", "start=", "end=", "step="];

/// The address of `query_range`, with the parameters of `url`, and a name that shows no secret.
pub(super) fn endpoint(url: &str) -> Option<(Uri, String)> {
    let uri: Uri = url.trim().parse().ok()?;
    let scheme = uri.scheme_str().filter(|&scheme| matches!(scheme, "http" | "https"))?;
    let (authority, path) = (uri.authority()?.as_str(), uri.path().trim_end_matches('/'));
    let path = path.trim_end_matches("/query_range").trim_end_matches("/api/v1");
    // A pasted address may have a range of its own, and the server would follow that.
    let is_ours = |pair: &str| RANGE.iter().any(|name| pair.starts_with(name)) || pair.is_empty();
    let own: Vec<_> = uri.query().unwrap_or("").split('&').filter(|pair| !is_ours(pair)).collect();
    let endpoint = format!("{scheme}://{authority}{path}/api/v1/query_range?{}", own.join("&"));
    Some((endpoint.parse().ok()?, format!("{scheme}://{}{path}", authority.rsplit('@').next()?)))
}

/// Where a redirect leads, and whether that is still the same server. Only then may it see secrets.
pub(super) fn redirect(from: &Uri, location: &str) -> Option<(Uri, bool)> {
    let (scheme, authority) = (from.scheme_str()?, from.authority()?);
    let to = match location.split('/').take(2).collect::<Vec<_>>()[..] {
        ["", ""] if location.len() > 1 => format!("{scheme}:{location}"),
        ["", ..] => format!("{scheme}://{authority}{location}"),
        [first, ""] if first.ends_with(':') => location.to_owned(),
        _ => format!("{scheme}://{authority}{}/{location}", from.path().rsplit_once('/')?.0),
    };
    let to: Uri = to.parse().ok()?;
    let port = |uri: &Uri| {
        let is_secure = uri.scheme_str() == Some("https");
        (is_secure, uri.port_u16().unwrap_or(if is_secure { 443 } else { 80 }))
    };
    let is_upgrade = (port(from), port(&to)) == ((false, 80), (true, 443));
    if !to.host()?.eq_ignore_ascii_case(from.host()?) || port(from) != port(&to) && !is_upgrade {
        return Some((to, false));
    }
    let user = authority.as_str().rfind('@').map_or("", |at| &authority.as_str()[..=at]);
    let host = to.authority()?.as_str().rsplit('@').next()?;
    Some((format!("{}://{user}{host}{}", to.scheme()?, to.path_and_query()?).parse().ok()?, true))
}
