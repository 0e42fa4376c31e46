//! Opens a client's connections, each with the certificates and the login of that moment.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{Address, Connection};
use crate::{Fault, Security, SecuritySource};

pub(crate) struct Dialer {
    source: SecuritySource,
    /// Pooled connections outlast a rotation, and a new login may not know its principal until it has been used.
    last_used: Mutex<Option<Arc<Security>>>,
}

impl Dialer {
    pub fn new(source: SecuritySource) -> Self {
        Self { source, last_used: Mutex::default() }
    }

    pub async fn open(&self, address: &Address, deadline: Instant) -> Result<Connection, Fault> {
        let security = (self.source)();
        let connection = Connection::open(address, &security, deadline).await?;
        *self.last_used.lock() = Some(security);
        Ok(connection)
    }

    pub fn principal(&self) -> String {
        let last_used = self.last_used.lock().clone();
        last_used.unwrap_or_else(&*self.source).principal()
    }
}
