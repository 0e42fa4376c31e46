//! Reads Java's stack traces. Their messages can hold a connector's secrets, and the content of records.

use weir_base::wording::prefix;

use super::Secrets;

const CAUSED_BY: &str = "Caused by: ";
const MAX_CAUSE_BYTES: usize = 500;
const MAX_TRACE_BYTES: usize = 32 << 10;

/// A stack trace without secrets.
pub struct Trace(String);

/// The innermost exception of a trace.
#[derive(Clone, PartialEq)]
pub struct Cause {
    /// The simple name of its class.
    pub exception: String,
    message: String,
}

impl Trace {
    pub fn new(text: &str, secrets: &Secrets) -> Self {
        let lines = Vec::from_iter(text.lines());
        // A secret can span several lines of a message.
        let runs = lines.chunk_by(|one, other| is_frame(one) == is_frame(other)).map(|run| match run {
            [first, ..] if is_frame(first) => run.join("\n"),
            _ => secrets.scrub(&run.join("\n")),
        });
        Self(Vec::from_iter(runs).join("\n"))
    }

    /// Keeps the exceptions' classes and frames.
    pub fn without_messages(text: &str) -> Self {
        let lines = text.lines().enumerate().filter_map(|(index, line)| match line.strip_prefix(CAUSED_BY) {
            _ if is_frame(line) => Some(line.to_owned()),
            Some(heading) => Some(format!("{CAUSED_BY}{}", split_heading(heading)?.0)),
            None => Some(split_heading(line).filter(|_| index == 0)?.0.to_owned()),
        });
        Self(Vec::from_iter(lines).join("\n"))
    }

    /// The causes of suppressed exceptions are indented, and so are passed over.
    pub fn cause(&self) -> Option<Cause> {
        let innermost =
            self.0.rsplit_once(&format!("\n{CAUSED_BY}")).map_or(&*self.0, |(_, innermost)| innermost);
        let heading =
            Vec::from_iter(innermost.lines().take_while(|line| !is_frame(line)).map(str::trim)).join(" ");
        let (class, message) = split_heading(&heading).unwrap_or(("An error", &heading));
        let shown = prefix(message, MAX_CAUSE_BYTES);
        (!heading.is_empty()).then(|| Cause {
            exception: class.rsplit('.').next().unwrap_or(class).to_owned(),
            message: format!("{shown}{}", if shown.len() < message.len() { "…" } else { "" }),
        })
    }

    /// A long one keeps its end, which has the root cause.
    pub fn into_text(self) -> String {
        match self.0.len().checked_sub(MAX_TRACE_BYTES) {
            Some(excess @ 1..) => format!("…{}", &self.0[self.0.ceil_char_boundary(excess)..]),
            _ => self.0,
        }
    }
}

impl Cause {
    pub fn in_words(&self, with_message: bool) -> String {
        match with_message && !self.message.is_empty() {
            true => format!("{}: {}", self.exception, self.message),
            false => self.exception.clone(),
        }
    }
}

fn is_frame(line: &str) -> bool {
    let Some(line) = line.strip_prefix('\t').map(str::trim_start) else { return false };
    let is_call = line
        .strip_prefix("at ")
        .and_then(|call| call.split_once('('))
        .is_some_and(|(method, _)| !method.contains(' '));
    is_call || (line.starts_with("... ") && line.ends_with(" more"))
}

/// Splits `org.example.Failure: message` into the class and the message.
fn split_heading(heading: &str) -> Option<(&str, &str)> {
    let (class, message) = heading.split_once(':').unwrap_or((heading, ""));
    let is_class =
        class.contains('.') && class.chars().all(|letter| letter.is_alphanumeric() || "._$".contains(letter));
    is_class.then_some((class, message.trim()))
}

#[cfg(test)]
mod tests {
    use super::super::PasswordSettings;
    use super::*;
    use crate::configuration::config_of;

    const TRACE: &str = "org.apache.kafka.connect.errors.ConnectException: Tolerance exceeded
\tat org.example.Password.check(Password.java:12)
Caused by: org.example.LoginFailure: hunter2 was refused
 for the card 4111
\tat org.example.Login.run(Login.java:3)
\tSuppressed: java.io.IOException: closed
\tCaused by: java.io.EOFException
\t... 3 more";

    #[test]
    fn the_cause_is_the_innermost_exception_without_secrets() {
        let secrets = PasswordSettings::Unknown.secrets_in(&config_of(&[("phrase", "hunter2")]));
        let trace = Trace::new(TRACE, &secrets);
        assert_eq!(trace.cause().unwrap().in_words(true), "LoginFailure: ••• was refused for the card 4111");
        assert_eq!(trace.into_text(), TRACE.replace("hunter2", "•••"));
    }

    #[test]
    fn without_messages_only_classes_and_frames_are_left() {
        let trace = Trace::without_messages(TRACE);
        assert_eq!(trace.cause().unwrap().in_words(true), "LoginFailure");
        let text = trace.into_text();
        assert!(
            text.contains("Login.java:3") && !text.contains("4111") && !text.contains("hunter2"),
            "{text}"
        );
    }
}
