//! The fields of a connection. A secret that is left empty, or a file that is not chosen, stays as it is stored.

use leptos::prelude::*;
use weir_model::Secret;
use weir_model::connections::{Connection, KerberosSettings, SaslSettings, TlsSettings, TlsVerification};

use super::login_fields::LoginFields;
use super::service_fields::ServiceFields;
use super::upload::Upload;
use crate::components::form::{Checked, Field};
use crate::components::{keyed, when};

#[derive(Clone, Copy)]
pub struct Fields {
    mode: Field,
    properties: Field,
    bootstrap: Field,
    /// It starts empty, so that the pasted brokers win over the stored ones.
    other_bootstrap: Field,
    tls: Field,
    truststore: Upload,
    keystore: Upload,
    key: Upload,
    login: LoginFields,
    registry_url: Field,
    registry: ServiceFields,
}

impl Fields {
    pub fn new(Connection { bootstrap, tls, sasl, schema_registry, .. }: Connection) -> Self {
        let registry = schema_registry.unwrap_or_default();
        let tls = tls.unwrap_or_default();
        Self {
            mode: Field::new("Enter the settings", "fields"),
            properties: Field::new("client.properties", "").sent_as("properties"),
            bootstrap: Field::new("Brokers", bootstrap.unwrap_or_default().join(", ")).sent_as("bootstrap"),
            other_bootstrap: Field::new("Brokers", "").sent_as("bootstrap"),
            tls: Field::new("TLS", tls.verification.map_or("", TlsVerification::as_str)),
            truststore: Upload::new("Truststore or CA", "Truststore password", tls.truststore),
            keystore: Upload::new("Keystore or certificate", "Keystore password", tls.keystore),
            key: Upload::new("Private key, if it is in a separate file", "Private key password", None),
            login: LoginFields::new(sasl.unwrap_or_default()),
            registry_url: Field::new("Schema registry", registry.url.clone()).sent_as("schema_registry"),
            registry: ServiceFields::of_registry(registry),
        }
    }

    pub fn view(self) -> AnyView {
        let choice = self
            .mode
            .choice([("fields", "Field by field"), ("properties", "By pasting a client.properties")]);
        let rest = keyed(
            move || Some(self.mode.is("fields")),
            move |by_fields| if by_fields { self.by_fields() } else { self.by_properties() },
        );
        (
            choice,
            rest,
            self.registry_url.input("Optional: the URL of a Confluent-compatible schema registry."),
            when(move || !self.registry_url.is(""), move || self.registry.view()),
        )
            .into_any()
    }

    fn by_properties(self) -> AnyView {
        view! {
            {self.properties.lines_or_file("Choose the file, or paste it below.", "Paste the properties of a Java or librdkafka client.")}
            {self.other_bootstrap.input("Leave it empty to take bootstrap.servers from the properties.")}
            <p class="dim">"If the properties refer to files that are not on Weir's server, upload them here \
                or keep the stored ones."</p>
            {self.uploads()}
            {when(move || self.pastes_keytab(), move || self.login.keytab().file_input(""))}
        }
        .into_any()
    }

    fn pastes_keytab(self) -> bool {
        self.properties.text().to_lowercase().contains("keytab")
    }

    fn by_fields(self) -> AnyView {
        let levels = [
            ("", "Off"),
            ("full", "On"),
            ("issuer", "On, without checking host names"),
            ("none", "On, without checking certificates"),
        ];
        view! {
            {self.bootstrap.input("Bootstrap servers as HOST:PORT, separated by commas.")}
            {self.tls.choice(levels)}
            {when(move || !self.tls.is(""), move || self.uploads())}
            {self.login.view()}
        }
        .into_any()
    }

    fn uploads(self) -> AnyView {
        let hints = [
            "A PEM, PKCS12 or JKS file. Without one, Weir trusts the system's certificate authorities.",
            "Only for mutual TLS.",
            "Needed only if the PEM certificate file does not contain the private key.",
        ];
        [self.truststore, self.keystore, self.key]
            .into_iter()
            .zip(hints)
            .map(|(upload, hint)| upload.view(hint))
            .collect_view()
            .into_any()
    }

    pub fn read(self) -> Checked<Connection> {
        let by_fields = self.mode.is("fields");
        let [truststore, keystore, key] =
            [self.truststore, self.keystore, self.key].map(|upload| upload.read());
        let verification = TlsVerification::parse(&self.tls.text()).filter(|_| by_fields);
        let tls =
            TlsSettings { verification, truststore, keystore, key, key_password: self.key.password.secret() };
        let has_tls = if by_fields { verification.is_some() } else { tls != TlsSettings::default() };
        let sasl = if by_fields {
            self.login.read()
        } else {
            let keytab = self.login.keytab().read().filter(|_| self.pastes_keytab());
            let kerberos =
                keytab.map(|keytab| KerberosSettings { keytab: Some(keytab), ..Default::default() });
            kerberos.map(|kerberos| SaslSettings { kerberos: Some(kerberos), ..Default::default() })
        };
        Ok(Connection {
            bootstrap: if by_fields { self.bootstrap } else { self.other_bootstrap }
                .given()
                .map(|typed| vec![typed]),
            properties: (!by_fields).then(|| Secret(self.properties.value.get())),
            properties_file: None,
            tls: has_tls.then_some(tls),
            sasl,
            schema_registry: self.registry_url.given().map(|url| self.registry.read(url)).transpose()?,
        })
    }
}
