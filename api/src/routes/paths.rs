//! What the segments of a path name.

use serde::Deserialize;
use utoipa::IntoParams;
use weir_engine::{ConnectorAddress, RecordAddress};

use crate::http::extract::name;

/// Every path starts with its cluster.
macro_rules! in_cluster {
    ($($path:ident { $($fields:tt)* })*) => {$(
        #[derive(Deserialize, IntoParams)]
        #[into_params(parameter_in = Path)]
        pub struct $path {
            /// The cluster's name.
            #[param(example = "default")]
            pub cluster: String,
            $($fields)*
        }
    )*};
}

in_cluster! {
    ClusterPath {}

    BrokerPath {
        /// The broker's id.
        #[param(example = 1)]
        pub id: i32,
    }

    ChangePath {
        /// The change's id.
        #[param(example = "019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10")]
        pub id: String,
    }
    ConnectPath {
        /// The Connect cluster's name.
        #[param(example = "pipelines")]
        pub connect: String,
    }
    ConnectorPath {
        /// The Connect cluster's name.
        #[param(example = "pipelines")]
        pub connect: String,
        /// The connector's name.
        #[param(example = "orders-to-warehouse")]
        #[serde(deserialize_with = "name")]
        pub name: String,
    }
    PrincipalPath {
        /// With its type.
        #[param(example = "User:billing")]
        #[serde(deserialize_with = "name")]
        pub principal: String,
    }
    SourcePath {
        /// The source's name.
        #[param(example = "orders")]
        pub name: String,
    }
    SilencePath {
        /// The silence's id.
        #[param(example = "019b5424-4b7a-7c02-9d13-8e2f6a0c5b77")]
        pub id: String,
    }

    AuditPath {
        /// The entry's id.
        #[param(example = "019b5423-02d4-7e91-8a55-6f0b1c7d4e22")]
        pub id: String,
    }
    GroupPath {
        /// The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        #[param(example = "billing")]
        #[serde(deserialize_with = "name")]
        pub group: String,
    }

    TopicPath {
        /// The topic's name.
        #[param(example = "orders")]
        #[serde(deserialize_with = "name")]
        pub topic: String,
    }
}

impl ConnectorPath {
    pub fn address(&self) -> ConnectorAddress {
        ConnectorAddress {
            cluster: self.cluster.clone(),
            connect: self.connect.clone(),
            name: self.name.clone(),
        }
    }
}

/// What follows a [`TopicPath`] to name a record.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct OffsetPath {
    /// The record's partition.
    #[param(minimum = 0, example = 0)]
    pub partition: i32,
    /// The record's offset.
    #[param(minimum = 0, example = 4711)]
    pub offset: i64,
}

impl OffsetPath {
    pub fn on(&self, TopicPath { cluster, topic }: TopicPath) -> RecordAddress {
        RecordAddress { cluster, topic, partition: self.partition, offset: self.offset }
    }
}

/// What follows a [`TopicPath`] to name a restore.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct RestorationPath {
    /// The id that its start has given.
    pub id: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct NamePath {
    /// Its name.
    #[param(example = "payments")]
    #[serde(deserialize_with = "name")]
    pub name: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct IdPath {
    /// Its id.
    #[param(example = "019b5423-02d4-7e91-8a55-6f0b1c7d4e22")]
    pub id: String,
}
