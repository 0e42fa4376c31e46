//! A cluster that can't be reached gets a message that says why.

use std::net::TcpListener;

use weir_tests::{Weir, eventually};

use crate::{KAFKA, assert_mentions, said};

pub fn closed_port() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

fn odd_listener(name: &str) -> &'static str {
    KAFKA.cluster.ready["odd"][name].as_str().unwrap()
}

#[test]
fn each_wrong_port_is_named_for_what_it_is() {
    let web_server = Weir::start(&[]);
    for (address, words) in [
        (&*closed_port(), "connection refused"),
        (web_server.admin.url.trim_start_matches("http://"), "not a Kafka broker"),
        (odd_listener("tls"), "is a TLS port"),
        (odd_listener("sasl"), "SASL login"),
    ] {
        let weir = Weir::start(&["--bootstrap", address, "--live-deadline", "20s"]);
        assert_mentions(weir.get("/groups").problem(503, "not_sampled"), &[address, words]);
        assert_eq!(weir.json("")["health"]["status"], "unknown");
        assert_mentions(said(&weir.json("")["health"]["reasons"], "not_sampled"), &[words]);
        eventually(|| weir.log(), |log| log.contains(words));
        assert_eq!(
            ["/healthz", "/readyz?probe=1"].map(|path| weir.anonymous.send("HEAD", path, "").status),
            [200, 200]
        );
    }
}

#[test]
fn an_advertised_address_that_cannot_be_reached_is_named() {
    let weir = Weir::watching(odd_listener("misadvertised"));
    let broker = &weir.items("/brokers")[0];
    assert_eq!(broker["reachable"], false);
    assert_mentions(&broker["reason"], &["Broker 1", "advertised.listeners", &broker["port"].to_string()]);
    assert_eq!(weir.json("")["health"]["status"], "critical");
    let groups = weir.json("/groups");
    assert_mentions(said(&groups["notices"], "groups_incomplete"), &["advertised address"]);
    assert!(groups["total"].is_null());
}

#[test]
fn one_good_bootstrap_address_is_enough() {
    // It accepts connections and never answers, as a frozen broker does.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let weir =
        Weir::watching(&format!("{},{},{}", silent.local_addr().unwrap(), closed_port(), KAFKA.bootstrap));
    assert_eq!(weir.items("/brokers")[0]["reachable"], true);
}
