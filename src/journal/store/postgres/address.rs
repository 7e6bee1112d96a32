//! Reading the database's URL. It is a secret, so no error quotes it.

use std::net::IpAddr;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use super::connection::words_of;
use super::tls::Trust;

const FORM: &str = "postgres://USER:PASSWORD@HOST:PORT/DATABASE";
const DEFAULT_PORT: u16 = 5432;

pub(super) struct Address {
    /// One for each host, so that one which hangs can be passed over.
    pub configs: Vec<Config>,
    pub trust: Trust,
}

impl Address {
    pub fn parse(url: &str) -> Result<Self, String> {
        let Some(("postgres" | "postgresql", url)) = url.split_once("://") else {
            return Err(format!("write it as {FORM}"));
        };
        // The rest of such a password would be taken for the host, which messages name.
        if url.matches('@').count() > 1 {
            return Err("it has more than one `@`; write any in the password as %40".into());
        }
        let (login, place) = url.split_at(url.find('@').map_or(0, |at| at + 1));
        if login.split_once('?').is_some_and(|(_, rest)| rest.contains('=')) {
            return Err(
                "write an `@` in a parameter as %40, and a `?` in the password as %3F".into()
            );
        }
        let (place, query) = place.split_once('?').unwrap_or((place, ""));
        let (hosts, database) = place.split_once('/').unwrap_or((place, ""));
        // The client crate knows neither roots nor the modes that check them.
        let (mut mode, mut roots, mut others) = (None, None, Vec::new());
        for pair in query.split('&') {
            match pair.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", value)) => {
                    roots = Some(percent_decode_str(value).decode_utf8_lossy())
                }
                _ => others.push(pair),
            }
        }
        let config_of =
            |host| format!("postgres://{login}{host}/{database}?{}", others.join("&")).parse();
        let mut configs = (hosts.split(',').map(config_of).collect::<Result<Vec<Config>, _>>())
            .map_err(|error| format!("{}; write it as {FORM}", words_of(&error)))?;
        if configs.iter().any(|config| config.get_hosts().is_empty()) {
            return Err(format!("it names no host; write it as {FORM}"));
        }
        let is_local = configs.iter().flat_map(Config::get_hosts).all(is_local) && roots.is_none();
        let checked = match roots.as_deref() {
            None | Some("system") => Trust::System,
            Some(file) => Trust::File(PathBuf::from(file)),
        };
        let (mode, trust) = match mode.unwrap_or(if is_local { "disable" } else { "verify-full" }) {
            "disable" => (SslMode::Disable, Trust::Anybody),
            "allow" | "prefer" => (SslMode::Prefer, Trust::Anybody),
            "require" if roots.is_none() => (SslMode::Require, Trust::Anybody),
            "require" | "verify-ca" | "verify-full" => (SslMode::Require, checked),
            _ => return Err("`sslmode` is disable, prefer, require or verify-full".into()),
        };
        for config in &mut configs {
            config.ssl_mode(mode);
            if config.get_application_name().is_none() {
                config.application_name("runner");
            }
        }
        Ok(Self { configs, trust })
    }
}

/// For messages.
pub(super) fn place_of(config: &Config) -> String {
    let port = config.get_ports().first().unwrap_or(&DEFAULT_PORT);
    match config.get_hosts().first() {
        Some(Host::Tcp(host)) => format!("{host}:{port}"),
        _ => "its local socket".into(),
    }
}

fn is_local(host: &Host) -> bool {
    match host {
        Host::Tcp(host) => {
            host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_machine_must_prove_its_name_unless_the_url_says_otherwise() {
        let file = || Trust::File("my ca.pem".into());
        for (rest, mode, trust) in [
            ("localhost/x", SslMode::Disable, Trust::Anybody),
            ("[::1]:5433/x?application_name=a", SslMode::Disable, Trust::Anybody),
            ("db/x", SslMode::Require, Trust::System),
            ("localhost,db/x", SslMode::Require, Trust::System),
            ("db/x?sslmode=disable", SslMode::Disable, Trust::Anybody),
            ("db/x?sslmode=require", SslMode::Require, Trust::Anybody),
            ("db/x?sslmode=require&sslrootcert=my%20ca.pem", SslMode::Require, file()),
            ("localhost/x?sslrootcert=my%20ca.pem", SslMode::Require, file()),
        ] {
            let address = Address::parse(&format!("postgres://ann:a?b/c@{rest}")).unwrap();
            let config = address.configs.last().unwrap();
            assert_eq!((config.get_ssl_mode(), address.trust), (mode, trust), "{rest}");
            assert_eq!(config.get_password(), Some(&b"a?b/c"[..]));
        }
    }
}
