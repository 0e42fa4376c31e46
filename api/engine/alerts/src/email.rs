//! Sends email by SMTP.

use std::time::Duration;

use lettre::address::Envelope;
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Mailbox, Message};
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::{self, AsyncSmtpTransport};
use lettre::{AsyncTransport, Tokio1Executor};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use weir_base::web::with_causes;
use weir_base::wording::{listed, quoted};
use weir_model::alerts::EmailSettings;

use crate::messages::Letter;
use crate::sending::{DeliveryFailure, REQUEST_TIMEOUT};

/// RFC 5321 promises no more.
const MAX_RECIPIENTS: usize = 100;
const MAX_ADDRESS_BYTES: usize = 320;
const NO_SUCH_MAILBOX: [u16; 3] = [550, 551, 553];
/// The message is too large, or its content is refused.
const MESSAGE_REFUSED: u16 = 552;

type Transport = AsyncSmtpTransport<Tokio1Executor>;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct EmailConfig {
    from: String,
    pub to: Vec<String>,
    pub username: Option<String>,
    is_unencrypted: bool,
}

impl From<EmailSettings> for EmailConfig {
    fn from(EmailSettings { from, to, username, unencrypted }: EmailSettings) -> Self {
        Self {
            from: from.trim().to_owned(),
            to: to.iter().map(|address| address.trim().to_owned()).collect(),
            username: username.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()),
            is_unencrypted: unencrypted.unwrap_or_default(),
        }
    }
}

impl From<EmailConfig> for EmailSettings {
    fn from(EmailConfig { from, to, username, is_unencrypted }: EmailConfig) -> Self {
        Self { from, to, username, unencrypted: Some(is_unencrypted) }
    }
}

impl EmailConfig {
    /// The error is a sentence that starts with the field's name.
    pub fn check(&self, url: &str, has_password: bool) -> Result<(), String> {
        let server = server(url)?;
        self.mailboxes()?;
        if !(1..=MAX_RECIPIENTS).contains(&self.to.len()) {
            Err(format!("email.to: give from 1 to {MAX_RECIPIENTS} addresses."))
        } else if self.username.is_some() != has_password {
            Err("secret: give it as the password of email.username, or neither. A new address needs it again.".into())
        } else if self.is_unencrypted && (has_password || server.scheme() == "smtps") {
            Err("email.unencrypted: it is only for an smtp:// relay that takes no login.".into())
        } else {
            Ok(())
        }
    }

    fn mailboxes(&self) -> Result<(Mailbox, Vec<Mailbox>), String> {
        let parse = |field: &str, text: &str| {
            let is_plain = text.len() <= MAX_ADDRESS_BYTES && !text.contains(char::is_control);
            let mailbox = Some(text).filter(|_| is_plain).and_then(|text| text.parse::<Mailbox>().ok());
            mailbox.ok_or_else(|| format!("email.{field}: {} is not one email address.", quoted(text)))
        };
        let recipients = self.to.iter().map(|address| parse("to", address));
        Ok((parse("from", &self.from)?, recipients.collect::<Result<_, _>>()?))
    }

    /// `id` is the same at each attempt, so that a mailbox can drop a second copy. Gives the server's answer.
    pub async fn send(
        &self,
        url: &str,
        password: Option<&str>,
        id: &str,
        letter: Letter,
    ) -> Result<String, DeliveryFailure> {
        let transport = self.transport(url, password).map_err(DeliveryFailure::passing)?;
        let message = self.message(id, letter).map_err(DeliveryFailure::passing)?;
        let sending = tokio::time::timeout(REQUEST_TIMEOUT, deliver(&transport, &message));
        sending.await.unwrap_or_else(|_| Err(DeliveryFailure::passing("it did not answer in time".into())))
    }

    fn transport(&self, url: &str, password: Option<&str>) -> Result<Transport, String> {
        let server = server(url)?;
        let host = server.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let mut builder = match server.scheme() {
            "smtps" => Transport::relay(host),
            _ if self.is_unencrypted => Ok(Transport::builder_dangerous(host)),
            _ => Transport::starttls_relay(host),
        }
        .map_err(|error| with_causes(&error))?;
        if let Some(port) = server.port() {
            builder = builder.port(port);
        }
        if let Some((username, password)) = self.username.clone().zip(password) {
            builder = builder.credentials(Credentials::new(username, password.to_owned()));
        }
        Ok(builder.build())
    }

    fn message(&self, id: &str, Letter { subject, text }: Letter) -> Result<Message, String> {
        let (sender, recipients) = self.mailboxes()?;
        // It keeps notices of absence from answering.
        let automatic =
            HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into());
        let message = Message::builder()
            .message_id(Some(format!("<{id}@{}>", sender.email.domain())))
            .from(sender)
            .subject(subject)
            .raw_header(automatic)
            .header(ContentType::TEXT_PLAIN);
        recipients
            .into_iter()
            .fold(message, |message, to| message.to(to))
            .body(text)
            .map_err(|error| error.to_string())
    }
}

/// One mailbox that is gone must not keep the message from the others, so after such a refusal each is tried alone.
async fn deliver(transport: &Transport, message: &Message) -> Result<String, DeliveryFailure> {
    let error = match transport.send(message.clone()).await {
        Ok(answer) => return Ok(answer.code().to_string()),
        Err(error) => error,
    };
    let recipients = message.envelope().to();
    if recipients.len() == 1 || !code_of(&error).is_some_and(|code| NO_SUCH_MAILBOX.contains(&code)) {
        return Err(failure(&error));
    }
    let mut refused = Vec::new();
    for recipient in recipients {
        let envelope = Envelope::new(message.envelope().from().cloned(), vec![recipient.clone()]);
        let envelope = envelope.map_err(|error| DeliveryFailure::passing(error.to_string()))?;
        match transport.send_raw(&envelope, &message.formatted()).await {
            Err(error) if error.is_permanent() => refused.push(recipient),
            sent => drop(sent.map_err(|error| failure(&error))?),
        }
    }
    match refused.len() {
        0 => Ok("250".into()),
        all if all == recipients.len() => Err(failure(&error)),
        _ => Err(DeliveryFailure {
            cause: format!("it refused {}, and the others got the message", listed(refused)),
            is_permanent: true,
            retry_after: Duration::ZERO,
        }),
    }
}

fn code_of(error: &smtp::Error) -> Option<u16> {
    error.status().map(u16::from)
}

/// A wrong password or sender is "permanent" to SMTP, but the message should wait until it has been mended.
fn failure(error: &smtp::Error) -> DeliveryFailure {
    let verb = if error.status().is_some() { "refused the message" } else { "could not be reached" };
    let cause = format!("it {verb}: {:.300}", error.to_string().replace(char::is_control, " "));
    DeliveryFailure {
        is_permanent: code_of(error) == Some(MESSAGE_REFUSED),
        ..DeliveryFailure::passing(cause)
    }
}

fn server(url: &str) -> Result<Url, String> {
    let is_bare = |parsed: &Url| {
        ["smtp", "smtps"].contains(&parsed.scheme())
            && parsed.host_str().is_some_and(|host| !host.is_empty())
            && ["", "/"].contains(&parsed.path())
            && url.len() <= MAX_ADDRESS_BYTES
            && !url.contains(|letter: char| "@?#".contains(letter) || letter.is_whitespace())
    };
    Url::parse(url).ok().filter(is_bare).ok_or_else(|| {
        "url: give smtp://HOST:PORT for STARTTLS or smtps://HOST:PORT, with the username and the password apart.".into()
    })
}
