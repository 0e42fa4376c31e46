//! Logging in on a new connection.

use std::collections::BTreeMap;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use kafka_protocol::messages::{SaslAuthenticateRequest, SaslAuthenticateResponse, SaslHandshakeRequest};
use tokio::time::{Instant, timeout_at};
use weir_kerberos::Session;

use super::{Login, Scram, TokenSource};
use crate::net::Connection;
use crate::wire::{Api, text};
use crate::{Error, ErrorCode, Fault};

const UNSUPPORTED_MECHANISM: i16 = 33;
const ILLEGAL_SASL_STATE: i16 = 34;
const NO_SECURITY_LAYER: u8 = 1;

/// Gives how long the login lasts, if the broker limits that.
pub(crate) async fn log_in(
    connection: &mut Connection,
    login: &Login,
    host: &str,
    deadline: Instant,
) -> Result<Option<Duration>, Fault> {
    let answer = match login {
        Login::Plain { username, password } => {
            choose(connection, "PLAIN").await?;
            exchange(connection, format!("\0{username}\0{password}")).await?
        }
        Login::Scram(scram) => {
            choose(connection, scram.mechanism()).await?;
            prove(connection, scram).await?
        }
        Login::Bearer { tokens, extensions } => {
            choose(connection, "OAUTHBEARER").await?;
            let token = credentials(tokens.clone().token(host), deadline).await?;
            forgetting_if_refused(&**tokens, &token, present_token(connection, &token, extensions).await)?
        }
        Login::AwsMskIam(tokens) => {
            choose(connection, "AWS_MSK_IAM").await?;
            let token = credentials(tokens.clone().token(host), deadline).await?;
            forgetting_if_refused(&**tokens, &token, exchange(connection, token.clone()).await)?
        }
        Login::Kerberos(kerberos) => {
            choose(connection, "GSSAPI").await?;
            let (session, first) = credentials(kerberos.begin(host), deadline).await?;
            present_ticket(connection, session, first).await?
        }
    };
    Ok(u64::try_from(answer.session_lifetime_ms).ok().filter(|ms| *ms > 0).map(Duration::from_millis))
}

/// These come from a third party, so the broker is not to be blamed for them.
async fn credentials<T>(
    getting: impl Future<Output = Result<T, String>>,
    deadline: Instant,
) -> Result<T, Fault> {
    timeout_at(deadline, getting).await.map_err(|_| Fault::SlowCredentials)?.map_err(Fault::Credentials)
}

fn forgetting_if_refused<T>(
    tokens: &dyn TokenSource,
    token: &str,
    answer: Result<T, Fault>,
) -> Result<T, Fault> {
    if matches!(answer, Err(Fault::Login(_))) {
        tokens.forget(token);
    }
    answer
}

async fn present_token(
    connection: &mut Connection,
    token: &str,
    extensions: &BTreeMap<String, String>,
) -> Result<SaslAuthenticateResponse, Fault> {
    let extensions: String = extensions.iter().map(|(name, value)| format!("{name}={value}\x01")).collect();
    let answer = exchange(connection, format!("n,,\x01auth=Bearer {token}\x01{extensions}\x01")).await?;
    // A refusal comes as one more challenge.
    match &answer.auth_bytes[..] {
        [] => Ok(answer),
        refusal => {
            Err(Fault::Login(format!("it refused the token: {:.200}", String::from_utf8_lossy(refusal))))
        }
    }
}

/// RFC 4752. Kafka leaves encryption to TLS, so the client chooses no security layer.
async fn present_ticket(
    connection: &mut Connection,
    mut session: Session,
    mut message: Vec<u8>,
) -> Result<SaslAuthenticateResponse, Fault> {
    let unsound = |cause| Fault::Login(format!("its Kerberos answer is invalid ({cause})"));
    while !session.is_established() {
        message = session.answer(&exchange(connection, message).await?.auth_bytes).map_err(unsound)?;
    }
    let offer = session.verify(&exchange(connection, message).await?.auth_bytes).map_err(unsound)?;
    if offer.first().is_none_or(|layers| layers & NO_SECURITY_LAYER == 0) {
        return Err(Fault::Login("it insists on a SASL security layer, which Kafka does not use".into()));
    }
    exchange(connection, session.sign(&[NO_SECURITY_LAYER, 0, 0, 0]).map_err(unsound)?).await
}

async fn choose(connection: &mut Connection, mechanism: &str) -> Result<(), Fault> {
    let answer = call(connection, SaslHandshakeRequest::default().with_mechanism(text(mechanism))).await?;
    let offered: Vec<_> = answer.mechanisms.iter().map(|offered| offered.as_str()).collect();
    Err(Fault::Mechanism(match answer.error_code {
        0 => return Ok(()),
        UNSUPPORTED_MECHANISM => format!("it does not accept {mechanism}, only {:.200}", offered.join(", ")),
        ILLEGAL_SASL_STATE => "this listener does not accept a SASL login".into(),
        code => Error::from(ErrorCode(code)).to_string(),
    }))
}

async fn prove(connection: &mut Connection, scram: &Scram) -> Result<SaslAuthenticateResponse, Fault> {
    let random = aws_lc_rs::rand::generate::<[u8; 24]>(&aws_lc_rs::rand::SystemRandom::new());
    let nonce = BASE64_STANDARD.encode(
        random
            .map_err(|_| Fault::Login("the operating system could not provide random numbers".into()))?
            .expose(),
    );
    let challenge = exchange(connection, format!("n,,{}", scram.first_message(&nonce))).await?.auth_bytes;
    let messages = scram.final_message(&nonce, &String::from_utf8_lossy(&challenge));
    let (proof, expected) = messages.ok_or_else(|| Fault::Login("its SCRAM challenge is invalid".into()))?;
    let answer = exchange(connection, proof).await?;
    if answer.auth_bytes.split(|byte| *byte == b',').next() != Some(expected.as_bytes()) {
        return Err(Fault::Login("it could not prove that it knows the password".into()));
    }
    Ok(answer)
}

async fn exchange(
    connection: &mut Connection,
    message: impl Into<Bytes>,
) -> Result<SaslAuthenticateResponse, Fault> {
    let answer = call(connection, SaslAuthenticateRequest::default().with_auth_bytes(message.into())).await?;
    Error::check(answer.error_code, answer.error_message.as_deref())
        .map_err(|refusal| Fault::Login(refusal.to_string()))?;
    Ok(answer)
}

/// No request of the caller's has been sent yet, so no fault here may look as if one had gone unanswered.
async fn call<A: Api>(connection: &mut Connection, request: A) -> Result<A::Response, Fault> {
    let version = connection
        .versions()
        .best::<A>()
        .ok_or_else(|| Fault::Login(format!("it does not support {}", A::NAME)))?;
    connection.call(request, version).await.map_err(|_| Fault::ClosedInLogin)
}
