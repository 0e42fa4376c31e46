use std::fmt;
use std::str::FromStr;

/// A host and port. An IPv6 host is held without its brackets.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl Address {
    pub(crate) fn advertised(host: &str, port: i32) -> Self {
        Self { host: host.to_owned(), port: u16::try_from(port).unwrap_or(0) }
    }
}

impl FromStr for Address {
    type Err = String;

    /// Reads `host:port`, `[::1]:port`, and the `PLAINTEXT://host:port` of a broker's settings.
    fn from_str(written: &str) -> Result<Self, String> {
        let written = written.trim();
        let wrong = |why: &str| format!("\"{written}\" is not a broker address: {why}");
        let bare = match written.split_once("://") {
            Some((scheme, bare)) if scheme.eq_ignore_ascii_case("plaintext") => bare,
            Some((scheme, _)) => return Err(wrong(&format!("write HOST:PORT, without {scheme}://"))),
            None => written,
        };
        let (host, port) =
            bare.rsplit_once(':').ok_or_else(|| wrong("write HOST:PORT, as in kafka-1:9092"))?;
        let port = port.parse().ok().filter(|port| *port > 0);
        let port = port.ok_or_else(|| wrong("the port must be a number from 1 to 65535"))?;
        let host = match host.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')) {
            Some(inner) => inner,
            None if host.contains(':') => {
                return Err(wrong("put commas between addresses, and an IPv6 host in brackets"));
            }
            None => host,
        };
        if host.is_empty() || host.contains(|letter: char| letter.is_whitespace() || letter == '/') {
            return Err(wrong("the host is not a name or an IP address"));
        }
        Ok(Self { host: host.to_owned(), port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.host.contains(':') {
            write!(f, "[{}]:{}", self.host, self.port)
        } else {
            write!(f, "{}:{}", self.host, self.port)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_addresses_as_people_write_them() {
        for (written, read) in
            [(" kafka:9092 ", "kafka:9092"), ("[::1]:9092", "[::1]:9092"), ("PLAINTEXT://k:1", "k:1")]
        {
            assert_eq!(written.parse::<Address>().unwrap().to_string(), read);
        }
    }

    #[test]
    fn names_what_is_wrong() {
        for (written, cause) in [
            ("kafka", "HOST:PORT"),
            ("kafka:99999", "port"),
            (":9092", "host"),
            ("a:1 b:2", "commas"),
            ("SSL://kafka:9093", "without SSL://"),
        ] {
            assert!(written.parse::<Address>().unwrap_err().contains(cause), "{written}");
        }
    }
}
