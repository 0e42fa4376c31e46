//! A GSSAPI security context with one service.

use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::time::Duration;

use crate::library::{Buffer, Handle, Library, Oid, OidSet, Setting, Settings, library};

/// 1.2.840.113554.1.2.2
const KERBEROS: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02";
/// 1.2.840.113554.1.2.2.1, for `name@REALM`. With an empty realm, the KDC finds the right one.
pub(crate) const PRINCIPAL_NAME: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02\x01";
/// 1.2.840.113554.1.2.1.4, for `service@host`.
pub(crate) const SERVICE_NAME: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x01\x04";
const TO_INITIATE: i32 = 1;
const MUTUAL_AUTHENTICATION: u32 = 2;
const INTEGRITY: u32 = 32;
const CONTINUE_NEEDED: u32 = 1;
const ERROR_BITS: u32 = 0xffff_0000;
const GENERAL_STATUS: i32 = 1;
const MECHANISM_STATUS: i32 = 2;

/// The tickets in one cache.
pub(crate) struct Credential {
    library: &'static Library,
    handle: Handle,
    pub time_left: Duration,
}

struct Name(&'static Library, Handle);

pub struct Session {
    credential: Credential,
    service: Name,
    handle: Handle,
    is_established: bool,
}

// SAFETY: the library's handles belong to no thread, and every use of them takes `&mut self`.
unsafe impl Send for Session {}

impl Credential {
    pub fn from_cache(cache: &CStr, principal: Option<&str>) -> Result<Self, String> {
        let library = library()?;
        let name = principal.map(|principal| Name::new(library, principal, PRINCIPAL_NAME)).transpose()?;
        let name = name.as_ref().map_or(null_mut(), |name| name.1);
        let mechanism = oid(KERBEROS);
        let mechanisms = OidSet { count: 1, elements: &mechanism };
        let setting = Setting { key: c"ccache".as_ptr(), value: cache.as_ptr() };
        let settings = Settings { count: 1, elements: &setting };
        let mut credential = Self { library, handle: null_mut(), time_left: Duration::ZERO };
        let mut seconds = 0;
        let handle = &mut credential.handle;
        // SAFETY: every pointer is to something that outlives the call, or is null where that is allowed.
        library.call(|minor| unsafe {
            let acquire = library.gss_acquire_cred_from;
            acquire(minor, name, 0, &mechanisms, TO_INITIATE, &settings, handle, null_mut(), &mut seconds)
        })?;
        credential.time_left = Duration::from_secs(seconds.into());
        Ok(credential)
    }
}

impl Name {
    fn new(library: &'static Library, text: &str, kind: &'static [u8]) -> Result<Self, String> {
        let mut name = Self(library, null_mut());
        // SAFETY: the library copies the text.
        library.call(|minor| unsafe {
            (library.gss_import_name)(minor, &lent(text.as_bytes()), &oid(kind), &mut name.1)
        })?;
        Ok(name)
    }
}

impl Session {
    pub(crate) fn begin(
        credential: Credential,
        service: &str,
        kind: &'static [u8],
    ) -> Result<(Self, Vec<u8>), String> {
        let service = Name::new(credential.library, service, kind)?;
        let mut session = Self { credential, service, handle: null_mut(), is_established: false };
        session.answer(&[]).map(|first| (session, first))
    }

    /// Whether the service has proved who it is.
    pub fn is_established(&self) -> bool {
        self.is_established
    }

    /// The answer may be empty.
    pub fn answer(&mut self, message: &[u8]) -> Result<Vec<u8>, String> {
        let Credential { library, handle: credential, .. } = self.credential;
        let flags = MUTUAL_AUTHENTICATION | INTEGRITY;
        // SAFETY: the handles are alive, the message outlives the call, and the optional pointers are null.
        let (status, answer) = library.call_for_bytes(|minor, answer| unsafe {
            (library.gss_init_sec_context)(
                minor,
                credential,
                &mut self.handle,
                self.service.1,
                &oid(KERBEROS),
                flags,
                0,
                null_mut(),
                &lent(message),
                null_mut(),
                answer,
                null_mut(),
                null_mut(),
            )
        })?;
        self.is_established = status & CONTINUE_NEEDED == 0;
        Ok(answer)
    }

    /// Checks a signed message, and gives what is in it.
    pub fn verify(&mut self, message: &[u8]) -> Result<Vec<u8>, String> {
        let library = self.credential.library;
        // SAFETY: as in `answer`.
        let unwrapped = library.call_for_bytes(|minor, content| unsafe {
            (library.gss_unwrap)(minor, self.handle, &lent(message), content, null_mut(), null_mut())
        });
        Ok(unwrapped?.1)
    }

    pub fn sign(&mut self, content: &[u8]) -> Result<Vec<u8>, String> {
        let library = self.credential.library;
        // SAFETY: as in `answer`.
        let wrapped = library.call_for_bytes(|minor, message| unsafe {
            (library.gss_wrap)(minor, self.handle, 0, 0, &lent(content), null_mut(), message)
        });
        Ok(wrapped?.1)
    }
}

impl Library {
    /// `function` is given the place for the mechanism's own status.
    fn call(&self, function: impl FnOnce(*mut u32) -> u32) -> Result<u32, String> {
        let mut minor = 0;
        match function(&mut minor) {
            major if major & ERROR_BITS == 0 => Ok(major),
            major if minor == 0 => Err(self.describe(major, GENERAL_STATUS)),
            _ => Err(self.describe(minor, MECHANISM_STATUS)),
        }
    }

    fn call_for_bytes(
        &self,
        function: impl FnOnce(*mut u32, *mut Buffer) -> u32,
    ) -> Result<(u32, Vec<u8>), String> {
        let mut buffer = Buffer { length: 0, value: null_mut() };
        let status = self.call(|minor| function(minor, &mut buffer));
        let bytes = self.take(buffer);
        Ok((status?, bytes))
    }

    fn describe(&self, status: u32, kind: i32) -> String {
        let mut buffer = Buffer { length: 0, value: null_mut() };
        // SAFETY: it only writes to the places that it is given.
        unsafe { (self.gss_display_status)(&mut 0, status, kind, null(), &mut 0, &mut buffer) };
        String::from_utf8_lossy(&self.take(buffer)).trim_end_matches('\0').to_owned()
    }

    /// Copies what the library has put into a buffer, and frees that.
    fn take(&self, mut buffer: Buffer) -> Vec<u8> {
        if buffer.value.is_null() {
            return Vec::new();
        }
        // SAFETY: the library has allocated so many bytes there.
        unsafe {
            let bytes = std::slice::from_raw_parts(buffer.value.cast::<u8>(), buffer.length).to_vec();
            (self.gss_release_buffer)(&mut 0, &mut buffer);
            bytes
        }
    }
}

/// The library only reads its inputs, although their type would let it write.
fn lent(bytes: &[u8]) -> Buffer {
    Buffer { length: bytes.len(), value: bytes.as_ptr().cast_mut().cast() }
}

fn oid(encoded: &'static [u8]) -> Oid {
    Oid { length: encoded.len() as u32, elements: encoded.as_ptr() }
}

impl Drop for Credential {
    fn drop(&mut self) {
        // SAFETY: the handle is the library's or null, and is not used again.
        unsafe { (self.library.gss_release_cred)(&mut 0, &mut self.handle) };
    }
}

impl Drop for Name {
    fn drop(&mut self) {
        // SAFETY: as for a credential.
        unsafe { (self.0.gss_release_name)(&mut 0, &mut self.1) };
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: as for a credential.
        unsafe { (self.credential.library.gss_delete_sec_context)(&mut 0, &mut self.handle, null_mut()) };
    }
}
