//! Values that read the same from a flag, a variable and weir.yaml.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use actix_web::http::Uri;
use ipnet::IpNet;
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use weir_engine::Address;
use weir_model::{amounts, names};

use super::references;

const PERIODS: std::ops::RangeInclusive<Duration> = Duration::from_millis(10)..=Duration::from_hours(24);

#[derive(Clone)]
pub struct Bootstrap(pub Vec<Address>);

#[derive(Clone)]
pub struct ClusterName(pub String);

#[derive(Clone)]
pub struct Listen(pub String);

#[derive(Clone)]
pub struct BasePath(pub String);

/// Without a slash at its end.
#[derive(Clone)]
pub struct PublicUrl(pub String);

#[derive(Clone)]
pub struct Proxies(pub Vec<IpNet>);

#[derive(Clone, Copy)]
pub struct Period(pub Duration);

impl FromStr for Bootstrap {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let addresses = written.split(',').filter(|address| !address.trim().is_empty());
        let addresses = addresses.map(str::parse).collect::<Result<Vec<_>, _>>()?;
        if addresses.is_empty() {
            Err("give at least one broker, as HOST:PORT".into())
        } else {
            Ok(Self(addresses))
        }
    }
}

impl FromStr for ClusterName {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let name = written.trim();
        names::check_slug(name)
            .map(|()| Self(name.to_owned()))
            .map_err(|cause| format!("\"{name}\" can't name a cluster: {cause}"))
    }
}

impl FromStr for PublicUrl {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let url = written.trim().trim_end_matches('/');
        let is_valid = |uri: Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.query().is_none()
                && !url.contains(['@', '#'])
        };
        let invalid = || {
            format!("\"{written}\" is not a valid public URL: write it as in https://ops.example.org/weir")
        };
        url.parse().is_ok_and(is_valid).then(|| Self(url.to_owned())).ok_or_else(invalid)
    }
}

impl FromStr for Proxies {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let ranges = written.split(',').map(str::trim).filter(|range| !range.is_empty()).map(|range| {
            let parsed = range.parse().or_else(|_| range.parse::<IpAddr>().map(IpNet::from));
            parsed.map_err(|_| format!("\"{range}\" is not an IP address, or a range such as 10.0.0.0/8"))
        });
        ranges.collect::<Result<_, _>>().map(Self)
    }
}

impl FromStr for Listen {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        match written.trim().rsplit_once(':') {
            Some((host, port)) if !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok() => {
                Ok(Self(written.trim().to_owned()))
            }
            _ => Err(format!(
                "\"{written}\" is not an address to listen on: write HOST:PORT, as in 127.0.0.1:8080 or \
                 0.0.0.0:8080"
            )),
        }
    }
}

impl FromStr for BasePath {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let segments = || written.trim().split('/').filter(|segment| !segment.is_empty());
        if segments().all(|segment| names::check_slug(segment).is_ok()) {
            return Ok(Self(segments().flat_map(|segment| ["/", segment]).collect()));
        }
        Err(format!(
            "\"{written}\" is not a base path: use letters, digits, dots, hyphens and underscores, as in \
             /tools/weir"
        ))
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        match amounts::duration(written) {
            Ok(period) if PERIODS.contains(&period) => Ok(Self(period)),
            Ok(_) => Err(format!("\"{written}\" is out of range: it must be from 10ms to 24h")),
            Err(error) => Err(format!("\"{written}\" is not {error}")),
        }
    }
}

/// Reads a YAML value as the text that would follow a flag: a list becomes its items with commas between.
struct AsWritten;

impl<'de> Visitor<'de> for AsWritten {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an address, or a list of them")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<String, E> {
        Ok(text.to_owned())
    }

    fn visit_unit<E: de::Error>(self) -> Result<String, E> {
        Ok(String::new())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<String, A::Error> {
        let items: Result<Vec<String>, _> = std::iter::from_fn(|| items.next_element().transpose()).collect();
        Ok(items?.join(","))
    }
}

macro_rules! deserialize_from_text {
    ($($value:ty: $read:expr;)*) => {$(
        impl<'de> Deserialize<'de> for $value {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                references::expand(&$read(deserializer)?).and_then(|text| text.parse()).map_err(de::Error::custom)
            }
        }
    )*};
}

fn as_written<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    deserializer.deserialize_any(AsWritten)
}

deserialize_from_text! {
    Bootstrap: as_written;
    Proxies: as_written;
    ClusterName: String::deserialize;
    Listen: String::deserialize;
    BasePath: String::deserialize;
    PublicUrl: String::deserialize;
    Period: String::deserialize;
}
