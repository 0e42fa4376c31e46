//! Values that read the same from a flag, a variable and weir.yaml.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use weir_engine::Address;

const PERIODS: std::ops::RangeInclusive<Duration> =
    Duration::from_millis(10)..=Duration::from_secs(24 * 3600);

#[derive(Clone)]
pub struct Bootstrap(pub Vec<Address>);

#[derive(Clone)]
pub struct ClusterName(pub String);

#[derive(Clone)]
pub struct Listen(pub String);

#[derive(Clone)]
pub struct BasePath(pub String);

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
        if name.len() <= 64 && is_plain(name) {
            return Ok(Self(name.to_owned()));
        }
        Err(format!(
            "\"{name}\" can't name a cluster: use up to 64 letters, digits, dots, hyphens and underscores, \
             starting with a letter or digit"
        ))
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
        if segments().all(is_plain) {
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
        match humantime::parse_duration(written.trim()) {
            Ok(period) if PERIODS.contains(&period) => Ok(Self(period)),
            Ok(_) => Err(format!("\"{written}\" is out of range: it must be from 10ms to 24h")),
            Err(_) => Err(format!(
                "\"{written}\" is not a duration: write a number with its unit, as in 500ms, 15s or 2m"
            )),
        }
    }
}

fn is_plain(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphanumeric())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

/// Reads a YAML value as the text that would follow a flag: a list becomes its items with commas between.
struct AsWritten;

impl<'de> Visitor<'de> for AsWritten {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("HOST:PORT, or a list of them")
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

impl<'de> Deserialize<'de> for Bootstrap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AsWritten)?.parse().map_err(de::Error::custom)
    }
}

macro_rules! deserialize_from_text {
    ($($value:ty),*) => {$(
        impl<'de> Deserialize<'de> for $value {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    )*};
}

deserialize_from_text!(ClusterName, Listen, BasePath, Period);
