//! A principal's ticket-granting ticket: getting it with a keytab, and renewing one in a ticket cache.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::library::{Handle, Library, Ticket, c_text, library};
use crate::session::{Credential, PRINCIPAL_NAME, SERVICE_NAME, Session};

const CLIENT_REVOKED: i32 = -1_765_328_366;
const PREAUTH_FAILED: i32 = -1_765_328_360;

#[derive(Clone)]
pub enum TicketSource {
    Keytab {
        principal: String,
        keytab: Vec<u8>,
    },
    /// Without a name it is the system's default cache, and without a principal it is the cache's own.
    Cache {
        principal: Option<String>,
        name: Option<String>,
    },
}

/// Why there is no new ticket.
pub struct Refusal {
    pub cause: String,
    /// The KDC has counted it as a wrong password, or has locked the account.
    pub counts_against_account: bool,
}

impl From<String> for Refusal {
    fn from(cause: String) -> Self {
        Self { cause, counts_against_account: false }
    }
}

pub struct Tickets {
    source: TicketSource,
    /// The cache in memory for the tickets that a keytab gets.
    own_cache: String,
}

impl Tickets {
    pub fn new(source: TicketSource) -> Self {
        static CACHES: AtomicU64 = AtomicU64::new(0);
        Self { source, own_cache: format!("MEMORY:weir-{}", CACHES.fetch_add(1, Ordering::Relaxed)) }
    }

    /// How long the present ticket lasts.
    pub fn time_left(&self) -> Result<Duration, String> {
        Ok(self.credential()?.time_left)
    }

    /// Gets a new ticket with the keytab, or has the cache's ticket renewed as `kinit -R` does.
    pub fn renew(&self) -> Result<(), Refusal> {
        let context = Context::new()?;
        let cache = context.cache(&self.cache_name(&context)?)?;
        let Library { krb5_get_init_creds_keytab, krb5_get_renewed_creds, .. } = *context.library;
        match &self.source {
            TicketSource::Keytab { principal, keytab } => {
                let principal = context.principal(principal)?;
                let (_file, name) = in_memory(keytab).map_err(|error| error.to_string())?;
                let keytab = context.keytab(&c_text(&name)?)?;
                // SAFETY: the handles are alive and of this context, and null asks for the defaults.
                context.store(&cache, &principal, |ticket| unsafe {
                    krb5_get_init_creds_keytab(
                        context.handle,
                        ticket,
                        principal.0,
                        keytab.0,
                        0,
                        null(),
                        null_mut(),
                    )
                })
            }
            TicketSource::Cache { .. } => {
                let principal = context.principal_of(&cache)?;
                // SAFETY: as above.
                context.store(&cache, &principal, |ticket| unsafe {
                    krb5_get_renewed_creds(context.handle, ticket, principal.0, cache.0, null())
                })
            }
        }
    }

    /// The name in full, with its realm if that is known.
    pub fn principal(&self) -> Result<String, String> {
        match &self.source {
            TicketSource::Keytab { principal, .. }
            | TicketSource::Cache { principal: Some(principal), .. } => Ok(principal.clone()),
            TicketSource::Cache { principal: None, .. } => {
                let context = Context::new()?;
                let cache = context.cache(&self.cache_name(&context)?)?;
                context.name_of(&context.principal_of(&cache)?)
            }
        }
    }

    /// Gets a ticket for the service on that host. Gives the session and its first message.
    ///
    /// Kafka's Java clients take the host's name as it stands, and librdkafka takes what DNS and krb5.conf make of it. A
    /// cluster may be set up for either.
    pub fn begin(&self, service: &str, host: &str) -> Result<(Session, Vec<u8>), String> {
        let host = host.to_lowercase();
        Session::begin(self.credential()?, &format!("{service}/{host}@"), PRINCIPAL_NAME).or_else(|cause| {
            Session::begin(self.credential()?, &format!("{service}@{host}"), SERVICE_NAME).map_err(|_| cause)
        })
    }

    fn credential(&self) -> Result<Credential, String> {
        let principal = match &self.source {
            TicketSource::Cache { principal, .. } => principal.as_deref(),
            TicketSource::Keytab { .. } => None,
        };
        Credential::from_cache(&self.cache_name(&Context::new()?)?, principal)
    }

    fn cache_name(&self, context: &Context) -> Result<CString, String> {
        match &self.source {
            TicketSource::Keytab { .. } => c_text(&self.own_cache),
            TicketSource::Cache { name: Some(name), .. } => c_text(name),
            TicketSource::Cache { name: None, .. } => context.default_cache_name(),
        }
    }
}

impl Drop for Tickets {
    /// A cache in memory outlives its handles.
    fn drop(&mut self) {
        if matches!(self.source, TicketSource::Keytab { .. })
            && let Ok(context) = Context::new()
            && let Ok(cache) = c_text(&self.own_cache).and_then(|name| context.cache(&name))
        {
            // SAFETY: the handle is alive, and is forgotten since this frees it.
            unsafe { (context.library.krb5_cc_destroy)(context.handle, cache.0) };
            std::mem::forget(cache);
        }
    }
}

/// The library reads a keytab only from a file, and this one is never on a disk. Gives it with its name.
#[cfg(target_os = "linux")]
fn in_memory(keytab: &[u8]) -> std::io::Result<(File, String)> {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    let mut file = File::from(rustix::fs::memfd_create("keytab", rustix::fs::MemfdFlags::CLOEXEC)?);
    file.write_all(keytab)?;
    let name = format!("FILE:/proc/self/fd/{}", file.as_raw_fd());
    Ok((file, name))
}

#[cfg(not(target_os = "linux"))]
fn in_memory(_: &[u8]) -> std::io::Result<(File, String)> {
    Err(std::io::Error::other("Weir reads keytabs only on Linux"))
}

/// A `krb5_context`. Each call makes its own, so an edit to krb5.conf holds without a restart.
struct Context {
    library: &'static Library,
    handle: Handle,
}

/// A handle, with the context that it belongs to and what frees it.
struct Owned<'a>(Handle, &'a Context, unsafe fn(&Context, Handle));

impl Context {
    fn new() -> Result<Self, String> {
        let library = library()?;
        let mut handle = null_mut();
        // SAFETY: it only writes the handle.
        match unsafe { (library.krb5_init_context)(&mut handle) } {
            0 => Ok(Self { library, handle }),
            _ => Err("krb5.conf can't be read".into()),
        }
    }

    fn check(&self, code: i32) -> Result<(), String> {
        if code == 0 {
            return Ok(());
        }
        // SAFETY: the library always gives a terminated text, which is copied before it is freed.
        unsafe {
            let message = (self.library.krb5_get_error_message)(self.handle, code);
            let cause = CStr::from_ptr(message).to_string_lossy().into_owned();
            (self.library.krb5_free_error_message)(self.handle, message);
            Err(cause)
        }
    }

    fn own(
        &self,
        make: impl FnOnce(*mut Handle) -> i32,
        free: unsafe fn(&Self, Handle),
    ) -> Result<Owned<'_>, String> {
        let mut handle = null_mut();
        self.check(make(&mut handle)).map(|()| Owned(handle, self, free))
    }

    fn cache(&self, name: &CStr) -> Result<Owned<'_>, String> {
        // SAFETY: the name is terminated, and the handle is freed by the function for its kind.
        unsafe {
            self.own(
                |cache| (self.library.krb5_cc_resolve)(self.handle, name.as_ptr(), cache),
                |context, cache| _ = (context.library.krb5_cc_close)(context.handle, cache),
            )
        }
    }

    fn keytab(&self, name: &CStr) -> Result<Owned<'_>, String> {
        // SAFETY: as for a cache.
        unsafe {
            self.own(
                |keytab| (self.library.krb5_kt_resolve)(self.handle, name.as_ptr(), keytab),
                |context, keytab| _ = (context.library.krb5_kt_close)(context.handle, keytab),
            )
        }
    }

    fn principal(&self, name: &str) -> Result<Owned<'_>, String> {
        let name = c_text(name)?;
        // SAFETY: as for a cache.
        let parse =
            |principal| unsafe { (self.library.krb5_parse_name)(self.handle, name.as_ptr(), principal) };
        self.own(parse, Self::free_principal)
    }

    fn principal_of(&self, cache: &Owned) -> Result<Owned<'_>, String> {
        // SAFETY: the cache is alive.
        let read =
            |principal| unsafe { (self.library.krb5_cc_get_principal)(self.handle, cache.0, principal) };
        self.own(read, Self::free_principal)
    }

    unsafe fn free_principal(&self, principal: Handle) {
        // SAFETY: the caller gives up a principal of this context.
        unsafe { (self.library.krb5_free_principal)(self.handle, principal) }
    }

    fn name_of(&self, principal: &Owned) -> Result<String, String> {
        let mut name = null_mut();
        // SAFETY: after a success the name is a terminated text, which is copied before it is freed.
        unsafe {
            self.check((self.library.krb5_unparse_name)(self.handle, principal.0, &mut name))?;
            let text = CStr::from_ptr(name).to_string_lossy().into_owned();
            (self.library.krb5_free_unparsed_name)(self.handle, name);
            Ok(text)
        }
    }

    fn default_cache_name(&self) -> Result<CString, String> {
        // SAFETY: the answer is null, or a terminated text that lives as long as the context.
        unsafe {
            let name = (self.library.krb5_cc_default_name)(self.handle);
            if name.is_null() {
                Err("there is no default ticket cache".into())
            } else {
                Ok(CStr::from_ptr(name).into())
            }
        }
    }

    /// The cache is emptied only once `get` has a new ticket to put in it.
    fn store(
        &self,
        cache: &Owned,
        principal: &Owned,
        get: impl FnOnce(*mut Ticket) -> i32,
    ) -> Result<(), Refusal> {
        let mut ticket = Ticket::default();
        let code = get(&mut ticket);
        let counts_against_account = [PREAUTH_FAILED, CLIENT_REVOKED].contains(&code);
        self.check(code).map_err(|cause| Refusal { cause, counts_against_account })?;
        // SAFETY: the handles are alive, and the ticket has been filled in and is freed once.
        unsafe {
            let stored =
                self.check((self.library.krb5_cc_initialize)(self.handle, cache.0, principal.0)).and_then(
                    |()| self.check((self.library.krb5_cc_store_cred)(self.handle, cache.0, &mut ticket)),
                );
            (self.library.krb5_free_cred_contents)(self.handle, &mut ticket);
            Ok(stored?)
        }
    }
}

impl Drop for Owned<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle was made together with this function, and is not used again.
        unsafe { (self.2)(self.1, self.0) }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: whatever borrowed the context is gone.
        unsafe { (self.library.krb5_free_context)(self.handle) }
    }
}
