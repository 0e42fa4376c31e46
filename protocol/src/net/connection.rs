//! One connection, carrying one request at a time.

use crate::Security;
use crate::security::{sasl, tls};
use std::io;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::client::TlsStream;

use bytes::{BufMut, Bytes, BytesMut};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use kafka_protocol::messages::{ApiVersionsRequest, ApiVersionsResponse};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout, timeout_at};

use super::{Address, Versions};
use crate::memory::{FETCHED, Share};
use crate::wire::{Api, Lane, Malformed, Reader, text};
use crate::{ErrorCode, Fault};

const CLIENT_ID: &str = "weir";
/// As RFC 8305 recommends.
const NEXT_ADDRESS_DELAY: Duration = Duration::from_millis(250);
/// A fetch may exceed its own limit by one whole batch, so this is well above any limit we ask for.
const MAX_REPLY_BYTES: usize = 128 << 20;
const MAX_HANDSHAKE_BYTES: usize = 1 << 20;
/// A fetch that waits for memory may itself hold some, from other brokers, so it soon gives way.
const MEMORY_WAIT_TIMEOUT: Duration = Duration::from_secs(1);

/// After any error, or if a call is dropped half way, the connection must be dropped too.
pub(crate) struct Connection {
    stream: Box<dyn Stream>,
    /// A broker closes a connection whose login has run out, so it is replaced well before that.
    retire_at: Option<Instant>,
    versions: Arc<Versions>,
    correlation_id: i32,
    answers_since_handshake: u64,
}

trait Stream: AsyncRead + AsyncWrite + Send + Sync + Unpin {
    fn socket(&self) -> &TcpStream;
}

impl Stream for TcpStream {
    fn socket(&self) -> &TcpStream {
        self
    }
}

impl Stream for TlsStream<TcpStream> {
    fn socket(&self) -> &TcpStream {
        self.get_ref().0
    }
}

impl Connection {
    pub async fn open(address: &Address, security: &Security, deadline: Instant) -> Result<Self, Fault> {
        if let Some(cause) = &security.unusable {
            return Err(Fault::Unusable(cause.clone()));
        }

        let stream = timeout_at(deadline, dial(address))
            .await
            .map_err(|_| Fault::Connect("no answer in time".into()))?
            .and_then(|stream| stream.set_nodelay(true).map(|()| stream))
            .map_err(|error| Fault::Connect(describe(&error)))?;
        let stream: Box<dyn Stream> = match &security.tls {
            Some(tls) => Box::new(
                timeout_at(deadline, tls.connect(&address.host, stream))
                    .await
                    .map_err(|_| Fault::SilentHandshake)??,
            ),
            None => Box::new(stream),
        };
        let mut connection = Self {
            stream,
            retire_at: None,
            versions: Arc::default(),
            correlation_id: 0,
            answers_since_handshake: 0,
        };
        let offer = timeout_at(deadline, connection.handshake()).await.map_err(|_| Fault::SilentHandshake)?;
        connection.versions = Arc::new(Versions::offered(&offer?));
        if let Some(login) = &security.login {
            let began = Instant::now();
            let lifetime =
                timeout_at(deadline, sasl::log_in(&mut connection, login, &address.host, deadline))
                    .await
                    .map_err(|_| Fault::SlowLogin)??;
            connection.retire_at = lifetime.and_then(|lifetime| began.checked_add(lifetime / 4 * 3));
        }
        Ok(connection)
    }

    pub fn versions(&self) -> &Arc<Versions> {
        &self.versions
    }

    /// An idle connection has nothing to read, unless the broker has closed it.
    pub fn is_usable(&self) -> bool {
        self.retire_at.is_none_or(|at| Instant::now() < at)
            && matches!(self.stream.socket().try_read(&mut [0]), Err(error) if error.kind() == io::ErrorKind::WouldBlock)
    }

    pub async fn call<A: Api>(&mut self, request: A, version: i16) -> Result<A::Response, Fault> {
        self.call_within(request, version, Duration::MAX).await
    }

    /// It leaves most of `time` to the broker, which is not to be blamed for a wait for memory.
    pub async fn call_within<A: Api>(
        &mut self,
        request: A,
        version: i16,
        time: Duration,
    ) -> Result<A::Response, Fault> {
        let closed =
            if self.answers_since_handshake == 0 { Fault::ClosedAfterHandshake } else { Fault::Closed };
        self.send(request, version, &closed).await?;
        let size = self.stream.read_u32().await.map_err(|_| closed)? as usize;
        if size > MAX_REPLY_BYTES {
            return Err(Fault::Malformed(format!("{size} bytes, above the limit of {MAX_REPLY_BYTES}")));
        }
        let share = match A::LANE {
            Lane::Fetch => timeout(MEMORY_WAIT_TIMEOUT.min(time / 3), FETCHED.take(size))
                .await
                .map_err(|_| Fault::NoRoom)?,
            _ => Share::default(),
        };
        let mut reply = Reader(share.attached_to(self.receive(size).await?.0));
        // So that any client can read it, ApiVersions' reply has the oldest header at every version.
        if A::is_flexible(version) && A::KEY != ApiVersionsRequest::KEY {
            reply.structure(|_| Ok(()))?;
        }
        self.answers_since_handshake += u64::from(A::KEY != ApiVersionsRequest::KEY);
        Ok(A::decode(reply.0, version)?)
    }

    async fn handshake(&mut self) -> Result<ApiVersionsResponse, Fault> {
        let mut version = *<ApiVersionsRequest as Api>::VERSIONS.end();
        loop {
            let body = self.ask_for_versions(version).await?;
            let code = ErrorCode(Reader(body.clone()).i16()?);
            if code == ErrorCode(0) {
                return Ok(<ApiVersionsRequest as Api>::decode(body, version)?);
            }
            if code != ErrorCode::UNSUPPORTED_VERSION || version == 0 {
                return Err(Fault::Malformed(format!("{code} to the handshake")));
            }
            // The refusal is a v0 body, which on most brokers lists the versions to try.
            let offer = <ApiVersionsRequest as Api>::decode(body, 0).ok();
            let offered = offer.and_then(|offer| Versions::offered(&offer).best::<ApiVersionsRequest>());
            version = offered.filter(|offered| *offered < version).unwrap_or(0);
        }
    }

    async fn ask_for_versions(&mut self, version: i16) -> Result<Bytes, Fault> {
        self.send(versions_request(), version, &Fault::ClosedInHandshake).await?;
        let mut start = [0; 4];
        self.stream
            .read_exact(&mut start)
            .await
            .map_err(|error| tls::fault_in(&error).unwrap_or(Fault::ClosedInHandshake))?;
        let not_kafka = || Fault::NotKafka(format!("\"{}\"", start.escape_ascii()));
        match (start, u32::from_be_bytes(start) as usize) {
            ([0x15 | 0x16, 0x03, ..], _) => Err(Fault::Tls),
            (_, size @ 6..=MAX_HANDSHAKE_BYTES) => Ok(self.receive(size).await.map_err(|_| not_kafka())?.0),
            _ => Err(not_kafka()),
        }
    }

    async fn send<A: Api>(&mut self, request: A, version: i16, closed: &Fault) -> Result<(), Fault> {
        self.correlation_id = self.correlation_id.wrapping_add(1);
        let mut frame = BytesMut::with_capacity(512);
        frame.put_u32(0);
        frame.put_i16(A::KEY);
        frame.put_i16(version);
        frame.put_i32(self.correlation_id);
        frame.put_i16(CLIENT_ID.len() as i16);
        frame.put_slice(CLIENT_ID.as_bytes());
        if A::is_flexible(version) {
            frame.put_u8(0);
        }
        request.encode(&mut frame, version)?;
        let size = (frame.len() - 4) as u32;
        frame[..4].copy_from_slice(&size.to_be_bytes());
        self.stream.write_all(&frame).await.and(self.stream.flush().await).map_err(|_| closed.clone())
    }

    /// Reads a frame whose size has been read, up to the end of its correlation id.
    async fn receive(&mut self, size: usize) -> Result<Reader, Fault> {
        let mut frame = BytesMut::with_capacity(size);
        while frame.len() < size {
            let missing = size - frame.len();
            if !matches!(self.stream.read_buf(&mut (&mut frame).limit(missing)).await, Ok(1..)) {
                return Err(Fault::Closed);
            }
        }
        let mut reply = Reader(frame.freeze());
        if reply.i32()? != self.correlation_id {
            return Err(Fault::Malformed("the response belongs to another request".into()));
        }
        Ok(reply)
    }
}

/// Each of a name's addresses starts a moment after the one before, so one that drops packets does not hide the rest.
async fn dial(address: &Address) -> io::Result<TcpStream> {
    let mut untried = tokio::net::lookup_host((address.host.as_str(), address.port)).await?;
    let mut dialling = FuturesUnordered::new();
    let mut failure = io::Error::other("its host name does not resolve to an address");
    loop {
        dialling.extend(untried.next().map(TcpStream::connect));
        match timeout(NEXT_ADDRESS_DELAY, dialling.next()).await {
            Ok(Some(Ok(stream))) => return Ok(stream),
            Ok(Some(Err(error))) => failure = error,
            Ok(None) => return Err(failure),
            Err(_) => {}
        }
    }
}

pub(crate) fn versions_request() -> ApiVersionsRequest {
    ApiVersionsRequest::default()
        .with_client_software_name(text(CLIENT_ID))
        .with_client_software_version(text(env!("CARGO_PKG_VERSION")))
}

impl From<Malformed> for Fault {
    fn from(malformed: Malformed) -> Self {
        Self::Malformed(malformed.0)
    }
}

fn describe(error: &io::Error) -> String {
    if error.raw_os_error().is_some() { error.kind().to_string() } else { error.to_string() }
}
