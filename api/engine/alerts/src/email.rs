//! Sends email by SMTP.

use std::time::Duration;

use lettre::Address;
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Mailbox, Message};
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::ClientId;
use lettre::transport::smtp::{self, SMTP_PORT, SUBMISSION_PORT, SUBMISSIONS_PORT};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use weir_base::wording::{listed, quoted};
use weir_model::alerts::EmailSettings;

use crate::messages::Letter;
use crate::sending::{DeliveryFailure, REQUEST_TIMEOUT};

/// RFC 5321 promises no more.
const MAX_RECIPIENTS: usize = 100;
const MAX_ADDRESS_BYTES: usize = 320;
/// The answers to a message that is too large, or whose content is refused.
const CONTENT_REFUSALS: [u16; 2] = [552, 554];
/// The pauses double from 2 s, and so last for just over an hour in all, which outlasts greylisting.
const RETRIES_FOR_DEFERRED: u32 = 11;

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
            Err("secret: give both a user name (email.username) and its password, or neither. Enter the \
                 password again whenever the address changes."
                .into())
        } else if self.is_unencrypted && (has_password || server.scheme() == "smtps") {
            Err("email.unencrypted: this is allowed only for an smtp:// relay that needs no login.".into())
        } else {
            Ok(())
        }
    }

    fn mailboxes(&self) -> Result<(Mailbox, Vec<Mailbox>), String> {
        let parse = |field: &str, text: &str| {
            let is_plain = text.len() <= MAX_ADDRESS_BYTES && !text.contains(char::is_control);
            let mailbox = Some(text).filter(|_| is_plain).and_then(|text| text.parse::<Mailbox>().ok());
            let mailbox = mailbox.filter(|mailbox| mailbox.email.to_string().is_ascii());
            mailbox.ok_or_else(|| {
                format!("email.{field}: {} is not a single email address in ASCII.", quoted(text))
            })
        };
        let recipients = self.to.iter().map(|address| parse("to", address));
        Ok((parse("from", &self.from)?, recipients.collect::<Result<_, _>>()?))
    }

    /// `id` is the same for the same content, so that a mailbox can drop a second copy. Gives the server's answer.
    pub async fn send(
        &self,
        url: &str,
        password: Option<&str>,
        id: &str,
        letter: Letter,
    ) -> Result<String, DeliveryFailure> {
        let server = server(url).map_err(DeliveryFailure::passing)?;
        let message = self.message(id, letter).map_err(DeliveryFailure::passing)?;
        let accepted = self.submit(&server, password, &message, message.envelope().to()).await?;
        let Some((_, refusal)) = accepted.refused.first() else { return Ok(accepted.answer) };
        let names = listed(accepted.refused.iter().map(|(recipient, _)| recipient));
        let cause = format!(
            "the mail server refused {names}, but the other recipients got the message: {}",
            in_one_line(refusal)
        );
        let password = password.map(str::to_owned);
        tokio::spawn(self.clone().retry_deferred(server, password, message, accepted.deferred()));
        Err(DeliveryFailure { is_permanent: true, ..DeliveryFailure::passing(cause) })
    }

    /// This runs outside the channel's queue, where one full mailbox would delay everyone's later messages.
    async fn retry_deferred(
        self,
        server: Url,
        password: Option<String>,
        message: Message,
        mut deferred: Vec<Address>,
    ) {
        for attempt in 1..=RETRIES_FOR_DEFERRED {
            if deferred.is_empty() {
                return;
            }
            tokio::time::sleep(Duration::from_secs(1 << attempt)).await;
            if let Ok(accepted) = self.submit(&server, password.as_deref(), &message, &deferred).await {
                deferred = accepted.deferred();
            }
        }
        if !deferred.is_empty() {
            tracing::warn!(recipients = listed(&deferred), "an email did not reach some of its recipients");
        }
    }

    async fn submit(
        &self,
        server: &Url,
        password: Option<&str>,
        message: &Message,
        recipients: &[Address],
    ) -> Result<Accepted, DeliveryFailure> {
        let sending = async {
            deliver(self.connect(server, password).await.map_err(passing)?, message, recipients).await
        };
        let sent = tokio::time::timeout(REQUEST_TIMEOUT, sending).await;
        sent.unwrap_or_else(|_| {
            Err(DeliveryFailure::passing("the mail server did not answer in time".into()))
        })
    }

    async fn connect(
        &self,
        server: &Url,
        password: Option<&str>,
    ) -> Result<AsyncSmtpConnection, smtp::Error> {
        let host = server.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let tls = (!self.is_unencrypted).then(|| TlsParameters::new(host.to_owned())).transpose()?;
        let (usual_port, from_start, by_starttls) = match tls {
            None => (SMTP_PORT, None, None),
            tls if server.scheme() == "smtps" => (SUBMISSIONS_PORT, tls, None),
            tls => (SUBMISSION_PORT, None, tls),
        };
        let (address, own_name) = ((host, server.port().unwrap_or(usual_port)), ClientId::default());
        let mut connection =
            AsyncSmtpConnection::connect_tokio1(address, None, &own_name, from_start, None).await?;
        if let Some(tls) = by_starttls {
            connection.starttls(tls, &own_name).await?;
        }
        if let Some((username, password)) = self.username.clone().zip(password) {
            connection.auth(DEFAULT_MECHANISMS, &Credentials::new(username, password.to_owned())).await?;
        }
        Ok(connection)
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

/// A message that the server has taken for at least one recipient.
struct Accepted {
    answer: String,
    refused: Vec<(Address, smtp::Error)>,
}

impl Accepted {
    /// Those for whom the server asked Weir to try later.
    fn deferred(self) -> Vec<Address> {
        let deferred = self.refused.into_iter().filter(|(_, refusal)| refusal.is_transient());
        deferred.map(|(recipient, _)| recipient).collect()
    }
}

/// One mailbox that is gone or full must not keep the message from the others.
async fn deliver(
    mut connection: AsyncSmtpConnection,
    message: &Message,
    recipients: &[Address],
) -> Result<Accepted, DeliveryFailure> {
    connection.command(Mail::new(message.envelope().from().cloned(), Vec::new())).await.map_err(passing)?;
    let mut refused = Vec::new();
    for recipient in recipients {
        match connection.command(Rcpt::new(recipient.clone(), Vec::new())).await {
            Err(refusal) if refusal.status().is_some() => refused.push((recipient.clone(), refusal)),
            answer => drop(answer.map_err(passing)?),
        }
    }
    if refused.len() == recipients.len()
        && let Some((_, refusal)) = refused.pop()
    {
        return Err(passing(refusal));
    }
    connection.command(Data).await.map_err(passing)?;
    let answer = connection.message(&message.formatted()).await.map_err(|error| DeliveryFailure {
        is_permanent: error.status().is_some_and(|code| CONTENT_REFUSALS.contains(&code.into())),
        ..passing(error)
    })?;
    // The message has been taken, whatever becomes of the leave-taking.
    tokio::spawn(async move { tokio::time::timeout(REQUEST_TIMEOUT, connection.quit()).await });
    Ok(Accepted { answer: answer.code().to_string(), refused })
}

/// A wrong password or sender is "permanent" to SMTP, but the message should wait until it has been mended.
fn passing(error: smtp::Error) -> DeliveryFailure {
    let verb = if error.status().is_some() { "refused the message" } else { "could not be reached" };
    DeliveryFailure::passing(format!("the mail server {verb}: {}", in_one_line(&error)))
}

fn in_one_line(error: &smtp::Error) -> String {
    format!("{:.300}", error.to_string().replace(char::is_control, " "))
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
        "url: give smtp://HOST:PORT for STARTTLS or smtps://HOST:PORT. Put the username and the password \
         in their own fields."
            .into()
    })
}
