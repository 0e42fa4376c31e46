//! Where Weir is served, for the commands that print a link to it.

use super::DEFAULT_LISTEN;
use super::storage::Storage;
use super::values::{BasePath, Listen, PublicUrl};

#[derive(clap::Args)]
#[command(next_help_heading = "The link's address, as given to `weir serve`")]
pub struct AddressFlags {
    /// The address that Weir serves on [default: 127.0.0.1:8080]
    #[arg(long, env = "WEIR_LISTEN", value_name = "HOST:PORT")]
    listen: Option<Listen>,
    /// The path under which everything is served [default: /]
    #[arg(long, env = "WEIR_BASE_PATH", value_name = "PATH")]
    base_path: Option<BasePath>,
    /// The URL at which browsers reach Weir, including the base path
    #[arg(long, env = "WEIR_PUBLIC_URL", value_name = "URL")]
    public_url: Option<PublicUrl>,
}

impl AddressFlags {
    /// The URL has no slash at the end. What the flags leave open comes from weir.yaml.
    pub fn url(&self, Storage { file, .. }: &Storage) -> String {
        if let Some(PublicUrl(url)) = self.public_url.as_ref().or(file.public_url.as_ref()) {
            return url.clone();
        }
        let base_path = self.base_path.as_ref().or(file.base_path.as_ref()).map_or("", |path| &path.0);
        let listen = self.listen.as_ref().or(file.listen.as_ref()).map_or(DEFAULT_LISTEN, |listen| &listen.0);
        let scheme = if file.tls_certificate.is_some() { "https" } else { "http" };
        format!("{scheme}://{}{base_path}", listen.replace("0.0.0.0", "127.0.0.1"))
    }
}
