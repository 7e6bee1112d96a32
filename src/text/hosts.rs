//! Which hosts a `fetch` may reach, and which addresses are public.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use url::Url;

use super::names::has_an_extension;

/// From IANA's registries of addresses for special purposes.
const SPECIAL: [&str; 19] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    // Azure's own services, which only its machines reach.
    "168.63.129.16/32",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",
    "2001::/23",
    "2001:db8::/32",
    "2002::/16",
    "3fff::/20",
];

/// One entry of `hosts`.
pub(crate) enum HostPattern {
    /// `*`
    AnyPublic,
    Named {
        host: String,
        port: Option<u16>,
        is_for_subdomains: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Refused,
    IfPublic,
    /// The author has named it, so any address will do.
    Named,
}

impl HostPattern {
    pub fn parse(written: &str) -> Result<Self, String> {
        if written == "*" {
            return Ok(Self::AnyPublic);
        }
        let bare = written.strip_prefix("*.").unwrap_or(written);
        let url = Url::parse(&format!("http://{bare}")).ok();
        let host = url.as_ref().and_then(Url::host_str);
        let host = host.filter(|_| !bare.contains(['/', '\\', '*', '@', '?', '#']));
        Ok(Self::Named {
            host: host.ok_or_else(|| format!("`{written}` is not a host"))?.into(),
            port: bare.rsplit_once(':').and_then(|(_, port)| port.parse().ok()),
            is_for_subdomains: bare != written,
        })
    }

    fn reach(&self, url: &Url) -> Reach {
        let Self::Named { host, port, is_for_subdomains } = self else { return Reach::IfPublic };
        let before = url.host_str().and_then(|own| own.strip_suffix(host));
        let is_meant = before.is_some_and(|before| match is_for_subdomains {
            true => before.ends_with('.'),
            false => before.is_empty(),
        });
        let has_port = port.is_none() || *port == url.port_or_known_default();
        if is_meant && has_port { Reach::Named } else { Reach::Refused }
    }
}

pub(crate) fn reach(patterns: &[HostPattern], url: &Url) -> Reach {
    patterns.iter().map(|pattern| pattern.reach(url)).max().unwrap_or(Reach::Refused)
}

/// The words that start with `http://` or `https://`, without the punctuation after them.
pub(crate) fn urls_in(text: &str) -> impl Iterator<Item = &str> {
    let urls = text.split_whitespace().filter_map(|word| {
        let start = ["http://", "https://"].iter().filter_map(|scheme| word.find(scheme)).min()?;
        Some(&word[start..])
    });
    urls.map(|url| url.trim_end_matches(|c| ".,;:!?)>\"'。".contains(c)))
}

/// Without its scheme and its last slash.
pub(crate) fn bare(url: &str) -> &str {
    let bare = url.strip_prefix("https://").or(url.strip_prefix("http://")).unwrap_or(url);
    bare.strip_suffix('/').unwrap_or(bare)
}

/// Whether what is offered as a URL is a file's path. `notes.md` would be a host in Moldova.
pub(crate) fn is_a_file(url: &str) -> bool {
    match url.split_once('/').map_or(url, |(host, _)| host) {
        host if host.contains(':') || host == "localhost" => false,
        host => !host.trim_matches('.').contains('.') || (host == url && has_an_extension(url)),
    }
}

pub(crate) fn is_public(address: IpAddr) -> bool {
    let address = match address.to_canonical() {
        IpAddr::V6(address) => match address.segments() {
            [0x64, 0xff9b, 0, 0, 0, 0, ..] => IpAddr::V4(behind_nat64(address)),
            [0x2000..0x4000, ..] => address.into(),
            _ => return false,
        },
        address => address,
    };
    !SPECIAL.iter().any(|net| net.parse::<IpNet>().is_ok_and(|net| net.contains(&address)))
}

fn behind_nat64(address: Ipv6Addr) -> Ipv4Addr {
    let [.., a, b, c, d] = address.octets();
    Ipv4Addr::new(a, b, c, d)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_told_from_a_url_without_a_scheme() {
        for path in ["notes.md", "minutes/may.md", "./a.b", "../a", "/etc/hosts"] {
            assert!(is_a_file(path), "{path}");
        }
        for url in ["https://docs.rs", "docs.rs/url", "a.example", "box:80/a.md", "localhost/a"] {
            assert!(!is_a_file(url), "{url}");
        }
    }

    #[test]
    fn only_addresses_of_the_open_internet_are_public() {
        for net in SPECIAL.map(|net| net.parse::<IpNet>().unwrap()) {
            assert!(!is_public(net.network()) && !is_public(net.broadcast()), "{net}");
        }
        let private = "127.0.0.1 10.1.2.3 172.31.0.1 169.254.1.1 100.100.1.1 255.255.255.255 :: ::1 \
                       fe80::1 fd00::1 ff02::1 ::ffff:192.168.0.1 64:ff9b::10.0.0.1 2002:7f00:1::";
        let public = "1.1.1.1 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::1.1.1.1";
        for (addresses, expected) in [(private, false), (public, true)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn a_pattern_covers_its_own_host_and_no_lookalike() {
        for (pattern, url, expected) in [
            ("Docs.example", "https://docs.example:8443/a", Reach::Named),
            ("docs.example", "https://mydocs.example", Reach::Refused),
            ("docs.example", "https://docs.example@other.example", Reach::Refused),
            ("*.a.example", "https://x.y.a.example", Reach::Named),
            ("*.a.example", "https://a.example", Reach::Refused),
            ("localhost:80", "http://localhost", Reach::Named),
            ("localhost:80", "http://localhost:81", Reach::Refused),
            ("[::1]", "http://[::1]:81", Reach::Named),
            ("*", "http://localhost", Reach::IfPublic),
        ] {
            let patterns = [HostPattern::parse(pattern).unwrap()];
            assert_eq!(reach(&patterns, &url.parse().unwrap()), expected, "{pattern} {url}");
        }
        for wrong in ["", "https://a.example", "a.example/docs", "a.*.example", "a b"] {
            assert!(HostPattern::parse(wrong).is_err(), "{wrong}");
        }
    }
}
