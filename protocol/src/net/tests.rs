//! Faults that a real broker can't be made to show, played by a scripted listener.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use kafka_protocol::messages::ListGroupsRequest;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio::sync::Notify;

use super::Node;
use crate::{Address, Budget, Error, Fault, Peer, Result};

const API_VERSIONS: i16 = 18;

enum Reply {
    Body(Vec<u8>),
    RawThenClose(Vec<u8>),
    Silence,
}

struct Scripted {
    node: Node,
    connections: Arc<AtomicUsize>,
}

/// Serves `script(key, version)` to every request.
async fn serve(script: impl Fn(i16, i16) -> Reply + Send + Sync + 'static) -> Scripted {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = Address { host: "127.0.0.1".into(), port: listener.local_addr().unwrap().port() };
    let script = Arc::new(script);
    let connections = Arc::new(AtomicUsize::new(0));
    let counter = connections.clone();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            counter.fetch_add(1, Ordering::SeqCst);
            let script = script.clone();
            tokio::spawn(async move {
                while let Ok(size) = stream.read_u32().await {
                    let mut request = vec![0; size as usize];
                    stream.read_exact(&mut request).await.unwrap();
                    let field = |at: usize| i16::from_be_bytes([request[at], request[at + 1]]);
                    match script(field(0), field(2)) {
                        Reply::Body(body) => {
                            let size = (body.len() as u32 + 4).to_be_bytes();
                            stream.write_all(&[&size, &request[4..8], &body].concat()).await.unwrap();
                        }
                        Reply::RawThenClose(bytes) => return stream.write_all(&bytes).await.unwrap(),
                        Reply::Silence => {}
                    }
                }
            });
        }
    });
    Scripted {
        node: Node::new(
            Peer { id: None, address },
            Arc::new(super::Dialer::new(crate::Security::default().fixed())),
            Arc::new(|_, _, _| {}),
        ),
        connections,
    }
}

/// An old broker: it speaks only ApiVersions v0 and ListGroups v0 to v2.
async fn old_broker(list_groups: impl Fn() -> Reply + Send + Sync + 'static) -> Scripted {
    serve(move |key, version| match (key, version) {
        (API_VERSIONS, _) => {
            let code = if version == 0 { 0 } else { 35 };
            Reply::Body(vec![0, code, 0, 0, 0, 2, 0, 18, 0, 0, 0, 0, 0, 16, 0, 0, 0, 2])
        }
        (16, 2) => list_groups(),
        other => panic!("unexpected request {other:?}"),
    })
    .await
}

fn no_groups(throttle_ms: i32) -> Reply {
    Reply::Body([&throttle_ms.to_be_bytes()[..], &[0; 6]].concat())
}

async fn list(node: &Node, timeout_ms: u64) -> Result<usize> {
    let budget = Budget::new(Duration::from_millis(timeout_ms));
    node.call(&budget, |_| ListGroupsRequest::default()).await.map(|reply| reply.groups.len())
}

async fn fault(scripted: Scripted, timeout_ms: u64) -> Fault {
    match list(&scripted.node, timeout_ms).await {
        Err(Error::Link { fault, .. }) => (*fault).clone(),
        other => panic!("expected a fault, got {other:?}"),
    }
}

#[tokio::test]
async fn negotiates_down_and_reuses_the_connection() {
    let broker = old_broker(|| no_groups(0)).await;
    assert_eq!(list(&broker.node, 5000).await, Ok(0));
    assert_eq!(list(&broker.node, 5000).await, Ok(0));
    assert_eq!(broker.connections.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn tells_other_servers_from_kafka() {
    let http = serve(|_, _| Reply::RawThenClose(b"HTTP/1.1 400 Bad Request\r\n\r\n".to_vec())).await;
    assert_eq!(fault(http, 5000).await, Fault::NotKafka("\"HTTP\"".into()));
    assert_eq!(fault(serve(|_, _| Reply::RawThenClose(vec![])).await, 5000).await, Fault::ClosedInHandshake);
    assert_eq!(fault(serve(|_, _| Reply::Silence).await, 200).await, Fault::SilentHandshake);
}

#[tokio::test]
async fn refuses_broken_frames() {
    let oversized = old_broker(|| Reply::RawThenClose(vec![0x7f, 0xff, 0xff, 0xff])).await;
    assert!(matches!(fault(oversized, 5000).await, Fault::Malformed(cause) if cause.contains("limit")));
    let misaddressed = old_broker(|| Reply::RawThenClose(vec![0, 0, 0, 4, 9, 9, 9, 9])).await;
    assert!(matches!(fault(misaddressed, 5000).await, Fault::Malformed(cause) if cause.contains("another")));
    let cut = old_broker(|| Reply::RawThenClose(vec![0, 0, 0, 40, 0, 0])).await;
    assert_eq!(fault(cut, 5000).await, Fault::Closed);
}

#[tokio::test]
async fn a_cancelled_call_does_not_disturb_the_next() {
    let calls = AtomicUsize::new(0);
    let heard = Arc::new(Notify::new());
    let tell = heard.clone();
    let broker = old_broker(move || {
        tell.notify_one();
        if calls.fetch_add(1, Ordering::SeqCst) == 0 { Reply::Silence } else { no_groups(0) }
    })
    .await;
    tokio::select! {
        answer = list(&broker.node, 60_000) => panic!("the silent broker answered {answer:?}"),
        () = heard.notified() => {}
    }
    assert_eq!(list(&broker.node, 5000).await, Ok(0));
    assert_eq!(broker.connections.load(Ordering::SeqCst), 2);
}

#[tokio::test]
async fn sends_nothing_while_throttled() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let broker = old_broker(move || {
        counter.fetch_add(1, Ordering::SeqCst);
        no_groups(30_000)
    })
    .await;
    assert_eq!(list(&broker.node, 5000).await, Ok(0));
    assert_eq!(fault(broker, 5000).await, Fault::Throttled);
    assert_eq!(calls.load(Ordering::SeqCst), 1);
}
