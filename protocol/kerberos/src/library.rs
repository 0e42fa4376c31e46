//! The C declarations of krb5.h and gssapi.h that Weir uses, and the loading of their library.

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::LazyLock;

/// libkrb5's functions are found through it too, since it depends on that.
const FILE_NAME: &str = "libgssapi_krb5.so.2";

/// A pointer to something that only the library looks into.
pub(crate) type Handle = *mut c_void;

#[repr(C)]
pub(crate) struct Buffer {
    pub length: usize,
    pub value: *mut c_void,
}

#[repr(C)]
pub(crate) struct Oid {
    pub length: u32,
    pub elements: *const u8,
}

#[repr(C)]
pub(crate) struct OidSet {
    pub count: usize,
    pub elements: *const Oid,
}

#[repr(C)]
pub(crate) struct Setting {
    pub key: *const c_char,
    pub value: *const c_char,
}

#[repr(C)]
pub(crate) struct Settings {
    pub count: u32,
    pub elements: *const Setting,
}

/// Room for a `krb5_creds`, which has 120 bytes on 64-bit systems. Only the library reads and writes it.
#[repr(C)]
#[derive(Default)]
pub(crate) struct Ticket([u64; 32]);

macro_rules! functions {
    ($(fn $name:ident($($argument:ty),*) $(-> $answer:ty)?;)*) => {
        pub(crate) struct Library {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $answer)?,)*
            _loaded: libloading::Library,
        }

        fn load() -> Result<Library, libloading::Error> {
            // SAFETY: loading MIT Kerberos has no preconditions, each type is that of its header, and the library stays
            // loaded for as long as the pointers exist.
            unsafe {
                let loaded = libloading::Library::new(FILE_NAME)?;
                Ok(Library { $($name: *loaded.get(stringify!($name))?,)* _loaded: loaded })
            }
        }
    };
}

functions! {
    fn krb5_init_context(*mut Handle) -> i32;
    fn krb5_free_context(Handle);
    fn krb5_get_error_message(Handle, i32) -> *const c_char;
    fn krb5_free_error_message(Handle, *const c_char);
    fn krb5_parse_name(Handle, *const c_char, *mut Handle) -> i32;
    fn krb5_unparse_name(Handle, Handle, *mut *mut c_char) -> i32;
    fn krb5_free_unparsed_name(Handle, *mut c_char);
    fn krb5_free_principal(Handle, Handle);
    fn krb5_kt_resolve(Handle, *const c_char, *mut Handle) -> i32;
    fn krb5_kt_close(Handle, Handle) -> i32;
    fn krb5_cc_default_name(Handle) -> *const c_char;
    fn krb5_cc_resolve(Handle, *const c_char, *mut Handle) -> i32;
    fn krb5_cc_get_principal(Handle, Handle, *mut Handle) -> i32;
    fn krb5_cc_initialize(Handle, Handle, Handle) -> i32;
    fn krb5_cc_store_cred(Handle, Handle, *mut Ticket) -> i32;
    fn krb5_cc_close(Handle, Handle) -> i32;
    fn krb5_cc_destroy(Handle, Handle) -> i32;
    fn krb5_get_init_creds_keytab(Handle, *mut Ticket, Handle, Handle, i32, *const c_char, Handle) -> i32;
    fn krb5_get_renewed_creds(Handle, *mut Ticket, Handle, Handle, *const c_char) -> i32;
    fn krb5_free_cred_contents(Handle, *mut Ticket);

    fn gss_import_name(*mut u32, *const Buffer, *const Oid, *mut Handle) -> u32;
    fn gss_release_name(*mut u32, *mut Handle) -> u32;
    fn gss_acquire_cred_from(
        *mut u32, Handle, u32, *const OidSet, c_int, *const Settings, *mut Handle, Handle, *mut u32
    ) -> u32;
    fn gss_release_cred(*mut u32, *mut Handle) -> u32;
    fn gss_init_sec_context(
        *mut u32, Handle, *mut Handle, Handle, *const Oid, u32, u32, Handle, *const Buffer, Handle, *mut Buffer,
        *mut u32, *mut u32
    ) -> u32;
    fn gss_delete_sec_context(*mut u32, *mut Handle, *mut Buffer) -> u32;
    fn gss_wrap(*mut u32, Handle, c_int, u32, *const Buffer, *mut c_int, *mut Buffer) -> u32;
    fn gss_unwrap(*mut u32, Handle, *const Buffer, *mut Buffer, *mut c_int, *mut u32) -> u32;
    fn gss_display_status(*mut u32, u32, c_int, *const Oid, *mut u32, *mut Buffer) -> u32;
    fn gss_release_buffer(*mut u32, *mut Buffer) -> u32;
}

pub(crate) fn library() -> Result<&'static Library, String> {
    static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| load().ok());
    LIBRARY.as_ref().ok_or_else(|| {
        format!(
            "MIT Kerberos is not installed on Weir's server ({FILE_NAME} can't be loaded); install \
             libgssapi-krb5-2 or krb5-libs, and restart Weir"
        )
    })
}

pub(crate) fn c_text(text: &str) -> Result<CString, String> {
    CString::new(text).map_err(|_| "a Kerberos name can't contain a null character".into())
}
