//! Reading a `postgresql://` URL as libpq does.
//!
//! The client library's own parser lacks the certificate parameters, misreads an `@` in the query,
//! and quotes parts of the URL in its errors. No error here quotes text that may be a password.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use toolvet::escaped;

use crate::ledger::error::Cause;

/// The parameters that a URL may have, each with the environment variable that is its default.
const PARAMETERS: [(&str, Option<&str>); 21] = [
    ("host", Some("PGHOST")),
    ("hostaddr", None),
    ("port", Some("PGPORT")),
    ("dbname", Some("PGDATABASE")),
    ("user", Some("PGUSER")),
    ("password", Some("PGPASSWORD")),
    ("options", Some("PGOPTIONS")),
    ("application_name", Some("PGAPPNAME")),
    ("sslmode", Some("PGSSLMODE")),
    ("sslrootcert", Some("PGSSLROOTCERT")),
    ("sslcert", Some("PGSSLCERT")),
    ("sslkey", Some("PGSSLKEY")),
    ("sslnegotiation", None),
    ("channel_binding", Some("PGCHANNELBINDING")),
    ("target_session_attrs", None),
    ("connect_timeout", Some("PGCONNECT_TIMEOUT")),
    ("tcp_user_timeout", None),
    ("keepalives", None),
    ("keepalives_idle", None),
    ("keepalives_interval", None),
    ("keepalives_count", None),
];
const DEFAULT_HOST: &str =
    if cfg!(target_os = "linux") { "/var/run/postgresql" } else { "localhost" };
const DEFAULT_PORT: u16 = 5432;
const ENCODE: &str = "percent-encode the special characters of the user and the password";

/// What a URL says. It has no `Debug`, because it holds the password.
pub(super) struct Url {
    /// The host and port of each server to try, in order. A host that begins with `/` is the folder
    /// of a Unix socket.
    pub(super) servers: Vec<(String, u16)>,
    /// Every parameter except `host` and `port`.
    pub(super) parameters: BTreeMap<&'static str, String>,
}

impl Url {
    /// Reads the text after `://`.
    pub(super) fn parse(
        text: &str,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, Cause> {
        let (text, query) = text.split_once('?').unwrap_or((text, ""));
        let (authority, database) = text.split_once('/').unwrap_or((text, ""));
        let (login, servers) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        // A raw `/` in a password moves the rest of the password into the path.
        if database.contains('@') {
            return Err(format!("the URL has an `@` in its path: {ENCODE}").into());
        }
        let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(split_port).unzip();
        let (hosts, ports) = (hosts.join(","), ports.join(","));
        let mut pairs = vec![
            ("host", &*hosts),
            ("port", &*ports),
            ("dbname", database),
            ("user", user),
            ("password", password),
        ];
        pairs.extend(read_query(query)?);

        let mut parameters = BTreeMap::new();
        for (key, variable) in PARAMETERS {
            let given = pairs.iter().rfind(|(name, value)| *name == key && !value.is_empty());
            let value = match given {
                Some((_, value)) => Some(decode(key, value)?),
                None => variable.and_then(&environment).filter(|value| !value.is_empty()),
            };
            parameters.extend(value.map(|value| (key, value)));
        }
        let hosts = parameters.remove("host").or_else(|| parameters.get("hostaddr").cloned());
        let ports = parameters.remove("port");
        let servers = pair_servers(&hosts.unwrap_or_default(), &ports.unwrap_or_default())?;
        Ok(Self { servers, parameters })
    }

    /// The URL for messages: in quotes, and with only the user, the servers and the database.
    pub(super) fn name(&self) -> String {
        let user = self.parameters.get("user").map(|user| format!("{user}@")).unwrap_or_default();
        let servers = self.servers.iter().map(|(host, port)| match host.contains(':') {
            true => format!("[{host}]:{port}"),
            false => format!("{}:{port}", host.replace('/', "%2F")),
        });
        let servers = servers.collect::<Vec<_>>().join(",");
        let database = self.parameters.get("dbname").map_or("", String::as_str);
        format!("{:?}", format!("postgresql://{user}{servers}/{database}"))
    }
}

/// Splits `host:port` or `[address]:port`. Either part may be empty.
fn split_port(server: &str) -> (&str, &str) {
    match server.strip_prefix('[').and_then(|server| server.split_once(']')) {
        Some((address, port)) => (address, port.strip_prefix(':').unwrap_or(port)),
        None => server.split_once(':').unwrap_or((server, "")),
    }
}

fn read_query(query: &str) -> Result<Vec<(&str, &str)>, Cause> {
    let mut pairs: Vec<(&str, &str)> = Vec::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        if !(pair.contains('=') && PARAMETERS.iter().any(|(known, _)| *known == key)) {
            // After a raw `?` or `&` in a password, the key is a piece of that password.
            let may_be_secret = query.contains('@')
                || key.contains("password")
                || pairs.iter().any(|(key, _)| *key == "password");
            return Err(Cause::from(match may_be_secret {
                true => format!("the URL has an unknown parameter: remove it, or {ENCODE}"),
                false => {
                    format!("the URL's parameter `{}` is unknown, or has no `=`", escaped(key))
                }
            }));
        }
        pairs.push((key, value));
    }
    Ok(pairs)
}

fn decode(key: &str, value: &str) -> Result<String, Cause> {
    if key != "password" && value.contains("password=") {
        return Err(format!("the URL's `{key}` contains a password: check its `?` and `&`").into());
    }
    let decoded = percent_decode_str(value).decode_utf8().ok().filter(|text| !text.contains('\0'));
    Ok(decoded.ok_or_else(|| format!("the URL's `{key}` is not UTF-8, or has a NUL"))?.into())
}

/// Pairs two comma-separated lists. A single port serves every host.
fn pair_servers(hosts: &str, ports: &str) -> Result<Vec<(String, u16)>, Cause> {
    if ports.contains(',') && ports.split(',').count() != hosts.split(',').count() {
        return Err("the URL must have one port, or one for each host".into());
    }
    let servers = hosts.split(',').zip(ports.split(',').cycle()).map(|(host, port)| {
        let port = if port.is_empty() { Ok(DEFAULT_PORT) } else { port.parse() };
        let port =
            port.map_err(|_| format!("the URL's port is not valid: correct it, or {ENCODE}"))?;
        Ok((if host.is_empty() { DEFAULT_HOST } else { host }.into(), port))
    });
    servers.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Url, Cause> {
        Url::parse(text, |variable| (variable == "PGPASSWORD").then(|| "from PGPASSWORD".into()))
    }

    #[test]
    fn a_url_is_read_as_libpq_reads_it() {
        for (text, name, password) in [
            ("db/app", "db:5432/app", "from PGPASSWORD"),
            ("u:a%2Fb%40c+d#@db:6/my%20app", "u@db:6/my app", "a/b@c+d#"),
            ("u:a@b:c@db", "u@db:5432/", "a@b:c"),
            ("db/app?user=u@corp&password=a@b=c", "u@corp@db:5432/app", "a@b=c"),
            ("u:a@db?password=b&host=other&port=7&dbname=app", "u@other:7/app", "b"),
            ("u:a@[::1]:6,db/app", "u@[::1]:6,db:5432/app", "a"),
            ("u:a@%2Frun%2Fpg/app", "u@%2Frun%2Fpg:5432/app", "a"),
            ("u:a@:6/app?host=/run/pg", "u@%2Frun%2Fpg:6/app", "a"),
            ("u:a@/app?host=a,b&port=6", "u@a:6,b:6/app", "a"),
            ("u:a@db/%1B%22", r#"u@db:5432/\u{1b}\""#, "a"),
        ] {
            let url = parse(text).unwrap();
            assert_eq!(url.name(), format!("\"postgresql://{name}\""));
            assert_eq!(url.parameters["password"], password);
        }
    }

    #[test]
    fn a_bad_url_is_refused_without_its_password() {
        for (text, cause) in [
            ("u:12/secret@db/app", "`@` in its path"),
            ("u:12?secret@db/app", "unknown parameter"),
            ("u:12?secret=1@db/app", "unknown parameter"),
            ("u:secret/app", "port is not valid"),
            ("db?password=a&secret=b", "unknown parameter"),
            ("db?password:secret", "unknown parameter"),
            ("db/app&password=secret", "`dbname` contains a password"),
            ("db?user=u;password=secret", "`user` contains a password"),
            ("u:secret%FF@db", "`password` is not UTF-8"),
            ("u:secret@db?ssl_mode=require", "`ssl_mode` is unknown"),
            ("u:secret@db?sslmode", "has no `=`"),
            ("u:secret@db?port=1,2", "one for each host"),
        ] {
            let message = parse(text).err().unwrap().message;
            assert!(message.contains(cause) && !message.contains("secret"), "{text}: {message}");
        }
    }
}
