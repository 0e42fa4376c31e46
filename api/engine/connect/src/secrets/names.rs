//! What a setting's name says about its value.

const SECRET_WORDS: [&str; 18] = [
    "password",
    "passwords",
    "passwd",
    "pwd",
    "pass",
    "passphrase",
    "secret",
    "secrets",
    "token",
    "credential",
    "credentials",
    "creds",
    "apikey",
    "authorization",
    "jaas",
    "license",
    "sig",
    "signature",
];
/// Names are sometimes written without separators, as in `sslpassword`.
const SECRET_ENDINGS: [&str; 8] =
    ["password", "passwd", "secret", "token", "accesskey", "secretkey", "privatekey", "accountkey"];
/// After a secret word, these show that the setting is only about a secret, as in `credentials.provider.class`.
const DESCRIPTIVE_ENDINGS: [&str; 24] = [
    "class",
    "provider",
    "source",
    "type",
    "mode",
    "method",
    "url",
    "uri",
    "endpoint",
    "location",
    "path",
    "file",
    "name",
    "field",
    "prefix",
    "ms",
    "seconds",
    "timeout",
    "interval",
    "enable",
    "enabled",
    "algorithm",
    "arn",
    "property",
];
/// Before `key`, these show that it is a secret, whatever follows.
const SECRET_KEY_WORDS: [&str; 18] = [
    "access",
    "account",
    "admin",
    "api",
    "app",
    "application",
    "auth",
    "client",
    "encryption",
    "functions",
    "license",
    "master",
    "private",
    "secret",
    "shared",
    "signing",
    "storage",
    "subscription",
];
/// Before `key`, these show that it is a record's key or a table's.
const DATA_KEY_WORDS: [&str; 19] = [
    "primary",
    "partition",
    "message",
    "record",
    "routing",
    "document",
    "row",
    "hash",
    "range",
    "sort",
    "ignore",
    "include",
    "kafka",
    "extract",
    "unique",
    "foreign",
    "format",
    "schema",
    "event",
];
/// Words for the place that a secret is sent to, the way there, and the code that sends it.
const DESTINATION_WORDS: [&str; 55] = [
    "url",
    "urls",
    "uri",
    "uris",
    "host",
    "hosts",
    "hostname",
    "hostnames",
    "server",
    "servers",
    "endpoint",
    "endpoints",
    "address",
    "addresses",
    "addr",
    "ip",
    "port",
    "ports",
    "proxy",
    "bootstrap",
    "broker",
    "brokers",
    "contact",
    "node",
    "nodes",
    "seeds",
    "domain",
    "subdomain",
    "site",
    "namespace",
    "instance",
    "account",
    "tenant",
    "region",
    "cloud",
    "dsn",
    "connection",
    "jdbc",
    "driver",
    "class",
    "factory",
    "plugin",
    "provider",
    "handler",
    "ssl",
    "sslmode",
    "tls",
    "truststore",
    "security",
    "sasl",
    "protocol",
    "auth",
    "authentication",
    "user",
    "username",
];
/// These tune a connection, and do not redirect it.
const TUNING_ENDINGS: [&str; 10] =
    ["ms", "seconds", "timeout", "attempts", "retries", "size", "interval", "backoff", "bytes", "count"];

/// Splits at punctuation, and where a capital follows a small letter.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_small_letter = false;
    for letter in name.chars() {
        spaced.extend((follows_small_letter && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        follows_small_letter = letter.is_lowercase();
    }
    spaced
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

fn is_secret_word(word: &str) -> bool {
    SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
}

fn ends_like_a_secret(words: &[String]) -> bool {
    match words {
        [.., before, last] if last == "key" => !DATA_KEY_WORDS.contains(&before.as_str()),
        [.., before, last] if before == "user" && last == "info" => true,
        [.., last] => is_secret_word(last),
        [] => false,
    }
}

fn is_secret_key(pair: &[String]) -> bool {
    matches!(pair, [before, key] if key == "key" && SECRET_KEY_WORDS.contains(&before.as_str()))
}

/// For the name of a setting. In doubt, it is a secret's.
pub fn names_a_secret(name: &str) -> bool {
    let words = words_of(name);
    let is_descriptive = words.last().is_some_and(|last| DESCRIPTIVE_ENDINGS.contains(&last.as_str()));
    let is_about_a_key = words
        .last()
        .is_some_and(|last| matches!(last.as_str(), "id" | "converter" | "serializer" | "deserializer"));
    // A webhook's URL is its password, and Google's `keyfile` is often the key itself.
    ends_like_a_secret(&words)
        || words.iter().any(|word| word == "webhook" || word == "keyfile")
        || (!is_descriptive && words.iter().any(|word| is_secret_word(word)))
        || (!is_descriptive && !is_about_a_key && words.windows(2).any(is_secret_key))
}

/// For a name inside a text, where only its last word counts, so that `InvalidTokenException:` is none. Most
/// keys there are columns, as in a query.
pub fn labels_a_secret(name: &str) -> bool {
    match words_of(name).as_slice() {
        words @ [.., _, last] if last == "key" => is_secret_key(&words[words.len() - 2..]),
        words => ends_like_a_secret(words),
    }
}

pub fn names_a_destination(name: &str) -> bool {
    let words = words_of(name);
    let is_tuning = words.last().is_some_and(|last| TUNING_ENDINGS.contains(&last.as_str()));
    !is_tuning && !ends_like_a_secret(&words) && words.iter().any(|word| is_destination_word(word))
}

fn is_destination_word(word: &str) -> bool {
    DESTINATION_WORDS.contains(&word)
        || ["host", "url", "ssl", "cert", "verif", "trust"].iter().any(|part| word.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_told_from_settings_about_them() {
        let secrets = "database.password aws.secret.access.key sasl.jaas.config basic.auth.user.info apiKey \
            ssl.keystore.key snowflake.private.key splunk.hec.token slack.webhook.url DB_PASSWORD2 \
            gcs.credentials.json azblob.account.key sslpassword keyfile vault.secret.id \
            http.authorization.header IotHub.AccessKeyValue private.key.base64";
        for name in secrets.split_whitespace() {
            assert!(names_a_secret(name), "{name}");
        }
        let others = "key.converter topics basic.auth.credentials.source oauth.token.endpoint.url primary.key \
            message.key.columns ssl.keystore.location passthrough s3.credentials.provider.class database.user \
            output.format.key transforms.outbox.table.field.event.key aws.access.key.id oauth2.token.property";
        for name in others.split_whitespace() {
            assert!(!names_a_secret(name), "{name}");
        }
    }

    #[test]
    fn destinations_are_told_from_tuning() {
        let destinations = "connection.url database.hostname database.port contactPoints database.sslmode \
            connector.class http.proxy.host source.cluster.bootstrap.servers driver.socketFactory database.user \
            datadog.site";
        for name in destinations.split_whitespace() {
            assert!(names_a_destination(name), "{name}");
        }
        for name in
            "tasks.max topics connection.attempts table.include.list connection.password file".split(' ')
        {
            assert!(!names_a_destination(name), "{name}");
        }
    }
}
