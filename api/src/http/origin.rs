//! Where a request comes from, and where its sender takes Weir to be.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use actix_web::HttpRequest;
use actix_web::cookie::{Cookie, SameSite};

use super::Site;

impl Site {
    /// Anyone can write `X-Forwarded-For`, so only what a trusted proxy has added to it counts.
    pub fn sender(&self, request: &HttpRequest) -> IpAddr {
        let mut sender =
            request.peer_addr().map_or(IpAddr::V4(Ipv4Addr::UNSPECIFIED), |peer| peer.ip().to_canonical());
        let lists: Vec<_> = request
            .headers()
            .get_all("x-forwarded-for")
            .map(|list| list.to_str().unwrap_or_default())
            .collect();
        for earlier in lists.iter().flat_map(|list| list.split(',')).rev() {
            let is_trusted =
                sender.is_loopback() || self.trusted_proxies.iter().any(|proxies| proxies.contains(&sender));
            let Some(earlier) = forwarded_address(earlier.trim()).filter(|_| is_trusted) else { break };
            sender = earlier;
        }
        sender
    }

    /// Without a slash at the end.
    pub fn url(&self, request: &HttpRequest) -> String {
        let seen = request.connection_info();
        self.public_url
            .clone()
            .unwrap_or_else(|| format!("{}://{}{}", seen.scheme(), seen.host(), self.base_path))
    }

    pub fn cookie(
        &self,
        request: &HttpRequest,
        name: &'static str,
        value: String,
        lifetime: std::time::Duration,
    ) -> Cookie<'static> {
        Cookie::build(name, value)
            .path(format!("{}/", self.base_path))
            .http_only(true)
            // A link from another site still opens signed in: the page is public, and its own requests carry it.
            .same_site(SameSite::Strict)
            .secure(self.url(request).starts_with("https:"))
            .max_age(lifetime.try_into().unwrap_or_default())
            .finish()
    }
}

/// Azure's Application Gateway adds the port, and some proxies put brackets around an IPv6 address without one.
fn forwarded_address(text: &str) -> Option<IpAddr> {
    let with_port = text.parse::<SocketAddr>().map(|address| address.ip());
    with_port
        .or_else(|_| text.trim_matches(['[', ']']).parse())
        .ok()
        .map(|address: IpAddr| address.to_canonical())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forwarded_address_may_have_a_port() {
        for (written, address) in [
            ("203.0.113.7", "203.0.113.7"),
            ("203.0.113.7:51234", "203.0.113.7"),
            ("::ffff:203.0.113.7", "203.0.113.7"),
            ("2001:db8::1", "2001:db8::1"),
            ("[2001:db8::1]", "2001:db8::1"),
            ("[2001:db8::1]:443", "2001:db8::1"),
        ] {
            assert_eq!(forwarded_address(written), Some(address.parse().unwrap()), "{written}");
        }
        assert_eq!(forwarded_address("unknown"), None);
    }
}
