//! How Weir reaches a cluster, and what it may change there.

use std::collections::BTreeMap;

use crate::changes::{ChangeKind, Effect};
pub use crate::services::{ConnectSettings, RegistrySettings, ServiceSettings};
use crate::{Notice, Open, Secret};

words! {
    /// What is checked of a broker's certificate: its issuer and its host name, its issuer alone, or nothing.
    TlsVerification {
        Full = "full",
        Issuer = "issuer",
        None = "none",
    }
}

words! {
    /// How Weir logs in, under Kafka's name for it.
    SaslMechanism {
        Plain = "PLAIN",
        ScramSha256 = "SCRAM-SHA-256",
        ScramSha512 = "SCRAM-SHA-512",
        OAuthBearer = "OAUTHBEARER",
        AwsMskIam = "AWS_MSK_IAM",
        Gssapi = "GSSAPI",
    }
}

words! {
    /// One step on the way to a cluster. Only a login by AWS IAM or Kerberos has the step `credentials`.
    TestStepName {
        Name = "name",
        Connection = "connection",
        Tls = "tls",
        Credentials = "credentials",
        Login = "login",
        AdvertisedAddresses = "advertised_addresses",
    }
}

words! {
    /// A step is skipped if it is not configured, or an earlier one failed.
    TestOutcome {
        Passed = "passed",
        Failed = "failed",
        Skipped = "skipped",
    }
}

words! {
    /// On how many of the topics or groups that it can see Weir's account may do something.
    Allowance {
        All = "all",
        Some = "some",
        None = "none",
        Unknown = "unknown",
    }
}

requests! {
    /// How to reach a cluster. Fields win over properties. An answer has no secrets, and sending it back keeps them.
    #[derive(Default)]
    #[cfg_attr(feature = "openapi", schema(examples(json!({"bootstrap": ["kafka-1:9092"]}))))]
    pub struct Connection {
        pub bootstrap: Option<Vec<String>>,
        /// The text of a client.properties, in the style of Java or of librdkafka.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
        pub properties: Option<Secret>,
        /// The path of one on Weir's server. Its certificates and its login are read again when it changes.
        pub properties_file: Option<String>,
        /// Even an empty object turns TLS on.
        pub tls: Option<TlsSettings>,
        pub sasl: Option<SaslSettings>,
        pub schema_registry: Option<RegistrySettings>,
    }

    /// TLS, and with a keystore mutual TLS.
    #[derive(Default)]
    pub struct TlsSettings {
        /// `full` by default.
        pub verification: Option<TlsVerification>,
        /// Whom to trust. The system's authorities by default.
        pub truststore: Option<KeyFile>,
        /// Weir's own certificate, with its key unless `key` has that.
        pub keystore: Option<KeyFile>,
        /// A PEM key by itself.
        pub key: Option<KeyFile>,
        /// If it differs from the keystore's.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Password))]
        pub key_password: Option<Secret>,
    }

    /// PEM, PKCS12 or JKS, told apart by content, or a keytab. Give one of `text`, `base64` and `file`.
    #[derive(Default)]
    pub struct KeyFile {
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
        pub text: Option<Secret>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
        pub base64: Option<Secret>,
        /// A path on Weir's server. It is read again when it changes.
        pub file: Option<String>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Password))]
        pub password: Option<Secret>,
        /// In an answer, the subjects of the stored certificates. Sent back alone, it keeps them.
        pub stored: Option<String>,
    }

    /// A login. OAUTHBEARER takes the client's id and secret as `username` and `password`, GSSAPI the principal as
    /// `username`, and AWS IAM an access key's id and secret, if it is not to use AWS's credential chain.
    #[derive(Default)]
    pub struct SaslSettings {
        pub mechanism: Option<SaslMechanism>,
        pub username: Option<String>,
        /// Left out, the stored one is kept, unless it would then go somewhere new.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Password))]
        pub password: Option<Secret>,
        /// For OAUTHBEARER: where client credentials are exchanged for a token.
        pub token_url: Option<String>,
        pub scope: Option<String>,
        /// For OAUTHBEARER: what is sent beside the token, such as `logicalCluster`.
        pub extensions: Option<BTreeMap<String, String>>,
        /// For AWS_MSK_IAM. With OAUTHBEARER, even an empty object makes the token an IAM signature.
        pub aws: Option<AwsSettings>,
        /// For GSSAPI.
        pub kerberos: Option<KerberosSettings>,
    }

    /// Who Weir is to Amazon MSK. By default, the credentials come from AWS's standard chain on Weir's server.
    #[derive(Default)]
    pub struct AwsSettings {
        /// By default it is in the broker's host name, or else in AWS's own configuration.
        pub region: Option<String>,
        /// A profile in AWS's configuration files, in place of the chain.
        pub profile: Option<String>,
        /// A role to assume with those credentials.
        pub role_arn: Option<String>,
        /// `weir` by default.
        pub role_session_name: Option<String>,
        pub external_id: Option<String>,
        /// Where the role is assumed, if not in `region`.
        pub sts_region: Option<String>,
    }

    /// Where Kerberos tickets come from. By default it is the default ticket cache on Weir's server.
    #[derive(Default)]
    pub struct KerberosSettings {
        pub keytab: Option<KeyFile>,
        /// A path on Weir's server, or a name such as `KEYRING:persistent:1000`.
        pub ticket_cache: Option<String>,
        /// The first part of the brokers' principals. `kafka` by default.
        pub service_name: Option<String>,
    }

    /// A cluster to register, or to test.
    pub struct ClusterRegistration {
        /// Up to 64 letters, digits, dots, hyphens and underscores. A test takes this cluster's stored secrets.
        #[cfg_attr(feature = "openapi", schema(examples("production")))]
        pub name: String,
        /// For a test, leave it out to try the connection in use.
        pub connection: Option<Connection>,
    }

    /// What is left out stays as it is.
    #[derive(Default)]
    pub struct PolicyUpdate {
        /// Refuses every change.
        pub read_only: Option<bool>,
        /// Another person must approve every change that has one of these effects.
        pub approval_required_for: Option<Vec<Effect>>,
        /// Likewise for these kinds of change, and for whatever else has their effect.
        pub approval_required: Option<Vec<ChangeKind>>,
        /// Accepts the cluster that now answers at the address, by naming its id.
        pub kafka_id: Option<String>,
    }
}

shapes! {
    /// What Weir may change in a cluster.
    #[derive(Default)]
    pub struct Policy {
        pub read_only: bool,
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<Effect>))]
        pub approval_required_for: Vec<Open<Effect>>,
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<ChangeKind>))]
        pub approval_required: Vec<Open<ChangeKind>>,
        /// Changes are refused while another cluster answers. Null until one has.
        pub kafka_id: Option<String>,
        /// For `If-Match`.
        pub version: String,
    }

    /// A cluster's connection, without its secrets.
    pub struct RegisteredConnection {
        pub connection: Connection,
        /// It comes from weir.yaml or a flag, and can be changed only there.
        pub from_configuration: bool,
        /// For `If-Match`.
        pub version: String,
        pub notices: Vec<Notice>,
    }

    /// How far Weir gets with a connection.
    pub struct ConnectionTest {
        pub passed: bool,
        pub steps: Vec<TestStep>,
        pub kafka_id: Option<String>,
        /// Who Kafka takes Weir for, unless the brokers map names.
        pub principal: Option<String>,
        /// Empty unless the login passed.
        pub features: Vec<FeatureAccess>,
        pub notices: Vec<Notice>,
    }

    /// One step of a test.
    pub struct TestStep {
        pub name: TestStepName,
        pub outcome: TestOutcome,
        pub detail: String,
    }

    /// Whether Kafka's ACLs let Weir's account use a feature, and the brokers offer it.
    pub struct FeatureAccess {
        #[cfg_attr(feature = "openapi", schema(examples("Browse records")))]
        pub feature: String,
        pub allowed: Allowance,
        #[cfg_attr(feature = "openapi", schema(examples("READ on topics: 3 of 10")))]
        pub detail: String,
    }
}

impl Policy {
    /// Whether it is named, or follows from a kind that is.
    pub fn names(&self, effect: Effect) -> bool {
        self.approval_required_for.contains(&Open::Known(effect))
            || self
                .approval_required
                .iter()
                .any(|kind| kind.known().and_then(ChangeKind::effect) == Some(effect))
    }

    pub fn holds_effect(&self, effect: Effect) -> bool {
        self.names(effect) || self.names(Effect::ChangesAnything)
    }

    /// Whether such a change needs an approval.
    pub fn holds(&self, kind: ChangeKind, effects: &[Effect]) -> bool {
        self.approval_required.contains(&Open::Known(kind))
            || effects.iter().any(|effect| self.holds_effect(*effect))
    }
}
