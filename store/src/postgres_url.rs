//! A PostgreSQL URL: what Weir adds to it, and what must not be repeated of it.

use std::net::IpAddr;

/// Without these, a connection to a server that has vanished is waited on for hours.
const TIMEOUTS: [(&str, &str); 3] =
    [("connect_timeout", "5"), ("keepalives_idle", "10"), ("tcp_user_timeout", "15000")];
const NO_TLS: &str = "To connect in plain text all the same, add sslmode=disable to the URL";

/// What follows the user and the password: the hosts, and the query.
fn parts(url: &str) -> (&str, Option<&str>) {
    let rest = url.rsplit_once('@').or(url.split_once("//")).map_or(url, |(_, rest)| rest);
    let (place, query) = rest.split_once('?').map_or((rest, None), |(place, query)| (place, Some(query)));
    (place.split('/').next().unwrap_or_default(), query)
}

/// The hosts and the database's name.
pub(crate) fn place(url: &str) -> [Option<&str>; 4] {
    let rest = url.rsplit_once('@').or(url.split_once("//")).map_or(url, |(_, rest)| rest);
    [rest.split('?').next(), parameter(url, "host"), parameter(url, "port"), parameter(url, "dbname")]
}

fn parameter<'a>(url: &'a str, name: &str) -> Option<&'a str> {
    parts(url).1?.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}

/// The hosts without their ports. A Unix socket's directory does not count as a host.
fn network_hosts(url: &str) -> Vec<String> {
    let given = parameter(url, "hostaddr")
        .or(parameter(url, "host"))
        .or(Some(parts(url).0))
        .filter(|it| !it.is_empty());
    let hosts = given.map(str::to_owned).or(std::env::var("PGHOST").ok()).unwrap_or_default();
    let bare = hosts.split(',').map(|host| match host.strip_prefix('[') {
        Some(address) => address.split(']').next().unwrap_or_default(),
        None => host.split(':').next().unwrap_or_default(),
    });
    let is_socket =
        |host: &&str| host.is_empty() || host.starts_with('/') || host.to_lowercase().starts_with("%2f");
    bare.filter(|host| !is_socket(host)).map(str::to_owned).collect()
}

/// libpq by itself falls back to plain text. Weir allows that only on this machine.
fn ssl_mode(url: &str) -> String {
    let is_local =
        |host: &String| host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
    let chosen = parameter(url, "sslmode").map(str::to_owned).or(std::env::var("PGSSLMODE").ok());
    chosen.unwrap_or_else(|| match parameter(url, "sslrootcert") {
        Some(_) => "verify-full".into(),
        None if network_hosts(url).iter().all(is_local) => "prefer".into(),
        None => "require".into(),
    })
}

pub(crate) fn with_defaults(url: &str) -> String {
    let mode = ssl_mode(url);
    let unset =
        TIMEOUTS.into_iter().chain([("sslmode", &*mode)]).filter(|(name, _)| parameter(url, name).is_none());
    unset.fold(url.to_owned(), |url, (name, value)| {
        let joint = match parts(&url).1 {
            _ if url.ends_with(['?', '&']) => "",
            Some(_) => "&",
            None => "?",
        };
        format!("{url}{joint}{name}={value}")
    })
}

pub(crate) fn weakness(url: &str) -> Option<&'static str> {
    match &*ssl_mode(url) {
        _ if network_hosts(url).is_empty() => None,
        "verify-full" | "verify-ca" => None,
        "require" => Some(
            "PostgreSQL's certificate is not checked, so anyone on the way could pose as it. Set \
             sslmode=verify-full and sslrootcert in the database URL.",
        ),
        _ => Some(
            "The connection to PostgreSQL is in plain text, unless the server offers TLS and sslmode allows it. \
             To insist on TLS, set sslmode=verify-full and sslrootcert in the database URL.",
        ),
    }
}

/// libpq's message about a failed connection, without the password, and with advice if the server has no TLS.
pub(crate) fn explain_failure(message: &str, url: &str) -> String {
    let cause = without_password(message, url);
    if cause.contains("does not support SSL") { format!("{cause}. {NO_TLS}") } else { cause }
}

/// libpq quotes the parts of a URL that it can't use, and those may hold the password.
fn without_password(message: &str, url: &str) -> String {
    let after_user = url.match_indices(':').nth(1).map(|(at, _)| at + 1).zip(url.rfind('@'));
    let in_query = url.find("password=").map(|at| (at, url.len()));
    let overlaps = |at: usize, end: usize| {
        after_user.into_iter().chain(in_query).any(|secret| at < secret.1 && secret.0 < end)
    };
    let is_secret = |quoted: &str| url.match_indices(quoted).any(|(at, _)| overlaps(at, at + quoted.len()));
    let parts = message
        .split('"')
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 && is_secret(part) { "…" } else { part });
    parts.collect::<Vec<_>>().join("\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_keeps_its_own_timeouts() {
        let rest = "keepalives_idle=10&tcp_user_timeout=15000&sslmode=require";
        assert_eq!(
            with_defaults("postgres://me:a?b@db/weir"),
            format!("postgres://me:a?b@db/weir?connect_timeout=5&{rest}")
        );
        assert_eq!(
            with_defaults("postgres://db?connect_timeout=9"),
            format!("postgres://db?connect_timeout=9&{rest}")
        );
    }

    #[test]
    fn only_this_machine_is_reached_in_plain_text_unasked() {
        for (url, mode) in [
            ("postgres://weir@127.0.0.1:5432/weir", "prefer"),
            ("postgres://[::1]:5432,localhost/weir", "prefer"),
            ("postgres:///weir?host=/run/postgresql", "prefer"),
            ("postgres://localhost,db/weir", "require"),
            ("postgres://localhost/weir?host=db", "require"),
            ("postgres://db/weir?sslrootcert=ca.pem", "verify-full"),
            ("postgres://db/weir?sslmode=disable", "disable"),
        ] {
            assert_eq!(ssl_mode(url), mode, "{url}");
        }
    }
}
