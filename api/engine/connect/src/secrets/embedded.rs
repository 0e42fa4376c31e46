//! Finds the secrets inside a longer text, such as a URL, a JAAS line, a JSON document or an exception's message.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use weir_model::decoding::MASK;

use super::names::labels_a_secret;

/// In each, the first group is the secret. People write `@` and `/` in a URL's password without escaping them, so a
/// password runs to the last `@`.
const FORMS: [&str; 9] = [
    r#"(?i)[a-z0-9]://(?:\{[^}]*\}|[^\s/:?;{])*:(\S*)@"#,
    r#"(?i)[?&](?:key|code|auth)=([^\s&"']+)"#,
    r#"(?i)(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|webhook\.office\.com/\w+)/([^\s"']+)"#,
    r#"(?i)authorization[ \t]*[=:][ \t]*[a-z][\w-]*[ \t]+([^\s,;|"']+)"#,
    r"\bBearer[ \t]+([\w.~+/=-]{8,})",
    r#"(?i)\bhttps?://([^\s/:@?;]+)@"#,
    r#"(?i)\bjdbc:oracle:\w+:[^\s/@:]+/(\S+)@"#,
    r#"^[\w.-]+:(\S+)@(?:tcp|unix)\("#,
    r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(.*?)(?:-----END|\z)",
];

struct Patterns {
    forms: Vec<Regex>,
    label: Regex,
    port: Regex,
    next_url: Regex,
    next_pair: Regex,
    reference: Regex,
}

/// A test holds that these compile. If they did not, every text would be hidden whole.
static PATTERNS: LazyLock<Result<Patterns, regex::Error>> = LazyLock::new(|| {
    Ok(Patterns {
        forms: FORMS.into_iter().map(Regex::new).collect::<Result<_, _>>()?,
        label: Regex::new(r#"([A-Za-z][\w.-]*)\\?["']?[ \t]*[=:][ \t]*(?:(?i:bearer|basic|token)[ \t]+)?"#)?,
        port: Regex::new(r"^\d{1,5}[/?;,][^@]*[?;,&=]")?,
        next_url: Regex::new(r", *[a-z][a-z0-9+.-]*://")?,
        next_pair: Regex::new(r"[|,][A-Za-z][\w.-]*[:=]")?,
        reference: Regex::new(r"^\$\{[\w.-]+:[^}]+\}$")?,
    })
});

impl Patterns {
    /// Each URL of a list is searched by itself, or the first password would run to the last URL's `@`.
    fn written_in_a_form(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        let mut start = 0;
        for end in self.next_url.find_iter(text).map(|next| next.start()).chain([text.len()]) {
            let found = self.forms.iter().flat_map(|form| form.captures_iter(&text[start..end]));
            // In `host:8080/path?to=a@b`, what looks like a password is a port and a query.
            let secrets =
                found.filter_map(|found| found.get(1)).filter(|it| !self.port.is_match(it.as_str()));
            places.extend(secrets.map(|secret| start + secret.start()..start + secret.end()));
            start = end;
        }
        places
    }
}

/// Whether it is a reference to one of Connect's config providers, which only says where a secret is kept.
pub fn is_reference(value: &str) -> bool {
    PATTERNS.as_ref().is_ok_and(|patterns| patterns.reference.is_match(value.trim()))
}

/// The places of the secrets in order, without overlaps.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let Ok(patterns) = &*PATTERNS else { return Vec::from_iter(Some(0..text.len())) };
    let of_forms = patterns.written_in_a_form(text).into_iter();
    let labelled = patterns.label.captures_iter(text).filter_map(|found| {
        let (whole, label) = (found.get(0)?, found.get(1).filter(|label| labels_a_secret(label.as_str()))?);
        let before_label = text[..label.start()].chars().next_back();
        let mut value = value_at(text, whole.end(), before_label);
        // A mask over the rest of a list would have its other entries deleted when the secret is replaced.
        let is_in_list = whole.as_str().contains(':') || matches!(before_label, Some(',' | '|'));
        if is_in_list && value.start == whole.end() {
            value.end = patterns
                .next_pair
                .find(&text[value.clone()])
                .map_or(value.end, |next| value.start + next.start());
        }
        Some(value)
    });
    let references = references_in(text);
    let is_in_reference = |place: &Range<usize>| {
        references.iter().any(|reference| reference.start < place.start && place.start < reference.end)
    };
    let mut places = Vec::from_iter(of_forms.chain(labelled).filter(|place| {
        let value = &text[place.clone()];
        !matches!(value, "" | MASK | "true" | "false" | "null" | "[hidden]")
            && !is_reference(value)
            && !is_in_reference(place)
    }));
    places.sort_by_key(|place| place.start);
    places.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
        overlaps
    });
    places
}

pub fn hide(text: &str) -> String {
    let mut hidden = text.to_owned();
    find(text).into_iter().rev().for_each(|place| hidden.replace_range(place, MASK));
    hidden
}

pub fn has_reference(text: &str) -> bool {
    !references_in(text).is_empty()
}

fn references_in(text: &str) -> Vec<Range<usize>> {
    let places =
        text.match_indices("${").filter_map(|(start, _)| Some(start..start + text[start..].find('}')? + 1));
    places.filter(|place| is_reference(&text[place.clone()])).collect()
}

/// Where the value that starts at `start` ends depends on its quotes, or else on what stands before its label.
fn value_at(text: &str, start: usize, before_label: Option<char>) -> Range<usize> {
    let rest = &text[start..];
    for (opening, closing) in [("\\\"", "\\\""), ("\"", "\""), ("'", "'"), ("{", "}")] {
        if let Some(quoted) = rest.strip_prefix(opening) {
            let start = start + opening.len();
            return start..start + length_until(quoted, closing);
        }
    }
    let length = match before_label {
        Some('?' | '&') => rest.find(|letter: char| letter == '&' || letter.is_whitespace()),
        // As in ODBC's connection strings, whose values may have spaces.
        Some(';') => rest.find([';', '\n', '\r']),
        _ => rest.find(|letter: char| letter == ';' || letter.is_whitespace()),
    };
    start..start + length.unwrap_or(rest.len())
}

/// A closing quote does not count if it follows a backslash, or is doubled.
fn length_until(text: &str, closing: &str) -> usize {
    let mut rest = text;
    while !rest.is_empty() {
        let skipped = match rest.strip_prefix(closing) {
            Some(after) if closing != "\"" && after.starts_with(closing) => 2 * closing.chars().count(),
            Some(_) => break,
            None => 1 + usize::from(rest.starts_with('\\')),
        };
        rest = rest.char_indices().nth(skipped).map_or("", |(index, _)| &rest[index..]);
    }
    text.len() - rest.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_wherever_people_put_them() {
        assert!(PATTERNS.is_ok());
        let cases = [
            (
                "mongodb://app:p@ss/w#rd@db1:27017,db2:27017/shop",
                "mongodb://app:•••@db1:27017,db2:27017/shop",
            ),
            ("redis://:1234/ab@cache", "redis://:•••@cache"),
            ("https://ghp_abc@git.example.org/x", "https://•••@git.example.org/x"),
            ("jdbc:oracle:thin:scott/tiger@db:1521/x", "jdbc:oracle:thin:scott/•••@db:1521/x"),
            ("app:hunter2@tcp(db:3306)/shop", "app:•••@tcp(db:3306)/shop"),
            (
                "jdbc:postgresql://db/shop?user=a&password=b;c&ssl=true",
                "jdbc:postgresql://db/shop?user=a&password=•••&ssl=true",
            ),
            (
                "jdbc:sqlserver://db;user=a;Password=two words;x=1",
                "jdbc:sqlserver://db;user=a;Password=•••;x=1",
            ),
            ("jdbc:sqlserver://db;password={a;}}b};x=1", "jdbc:sqlserver://db;password={•••};x=1"),
            (
                "Endpoint=sb://x/;SharedAccessKeyName=a;SharedAccessKey=b+c=",
                "Endpoint=sb://x/;SharedAccessKeyName=a;SharedAccessKey=•••",
            ),
            (
                r#"Module required username="a" password="b \"c\" d";"#,
                r#"Module required username="a" password="•••";"#,
            ),
            ("Module required clientSecret = 'é b';", "Module required clientSecret = '•••';"),
            (r#"{"user":"a","api_key": "b"}"#, r#"{"user":"a","api_key": "•••"}"#),
            (r#"{\"password\":\"b\",\"a\":1}"#, r#"{\"password\":\"•••\",\"a\":1}"#),
            (
                "Accept:text/plain|Authorization: Bearer abc.def",
                "Accept:text/plain|Authorization: Bearer •••",
            ),
            (
                "-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----",
                "-----BEGIN PRIVATE KEY-----•••-----END PRIVATE KEY-----",
            ),
            ("password=\"never closed", "password=\"•••"),
            ("postgresql://admin@srv:S3cret@srv/db", "postgresql://admin@srv:•••@srv/db"),
            ("https://ann@corp.com:S3cret@es:9200", "https://•••@corp.com:•••@es:9200"),
            ("mongodb://${file:/s:user}:S3cret@db", "mongodb://${file:/s:user}:•••@db"),
            ("https://u:p@es1:9200,https://u:q@es2:9200", "https://u:•••@es1:9200,https://u:•••@es2:9200"),
            ("jdbc:mysql://db:3306/x?user=a@b&password=c@d", "jdbc:mysql://db:3306/x?user=a@b&password=•••"),
            ("Authorization: ApiKey S3cret", "Authorization: ••• •••"),
            ("Authorization:Bearer abc|X-Tenant:eu", "Authorization:Bearer •••|X-Tenant:eu"),
            ("X-Auth: Bearer abc.def.ghi", "X-Auth: Bearer •••"),
            ("password=a,b=c", "password=•••"),
            ("https://api.example.org/v1?key=S3cret&a=1", "https://api.example.org/v1?key=•••&a=1"),
            ("https://hooks.slack.com/services/T0/B0/S3cret", "https://hooks.slack.com/services/•••"),
        ];
        for (text, expected) in cases {
            assert_eq!(hide(text), expected);
        }
    }

    #[test]
    fn what_is_no_secret_stays() {
        let texts = [
            "http://hooks:8080/notify?to=ops@example.org",
            "abfss://container@account.example.org/path",
            "jdbc:postgresql://db/shop?password=${file:/etc/secret:password}",
            "${vault:database/secret:password}",
            "mongodb://${file:/s:user}:${file:/s:password}@db",
            "customer_key:int64,amount:float64",
            "SELECT * FROM t JOIN d ON t.customer_key = d.customer_key",
            "org.example.InvalidTokenException: it has expired",
            "Unrecognized token 'not': was expecting a value",
        ];
        for text in texts {
            assert_eq!(hide(text), text);
        }
    }
}
