//! Apicurio's own API, for the global ids that its serializers write. It is beside the Confluent-compatible one.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::{Miss, Registry, compiled, is_new, parsed, type_named};
use crate::schemas::{Codec, References, SchemaId};
use crate::wording::quoted;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    name: String,
    group_id: Option<String>,
    artifact_id: String,
    version: String,
}

#[derive(Deserialize)]
struct Found {
    artifacts: Vec<Artifact>,
}

#[derive(Deserialize)]
struct Artifact {
    r#type: String,
}

impl Registry {
    pub fn is_apicurio(&self) -> bool {
        self.apicurios_api().is_some()
    }

    /// Apicurio 3 still serves the API of 2.
    fn apicurios_api(&self) -> Option<String> {
        self.url.rsplit_once("/apis/ccompat/").map(|(root, _)| format!("{root}/apis/registry/v2"))
    }

    pub(super) async fn read_apicurios(&self, global: i64, id: SchemaId) -> Result<Codec, Miss> {
        let api = self.apicurios_api().ok_or_else(|| {
            Miss::Unusable(format!(
                "it has Apicurio's {id}, and the registry's URL does not have /apis/ccompat/ in it"
            ))
        })?;
        let (what, mut references) = (id.to_string(), References::new());
        let text = self
            .artifact(&api, &format!("ids/globalIds/{global}"), &what, &mut references, &mut Vec::new())
            .await?;
        let found: Found = parsed(
            self.ask(format!("{api}/search/artifacts?globalId={global}"), || what.clone()).await?.body(),
        )?;
        compiled(type_named(found.artifacts.first().map(|artifact| &*artifact.r#type)), &text, &references)
    }

    /// Gives its text, and adds each schema that it refers to after those that that uses.
    async fn artifact(
        &self,
        api: &str,
        path: &str,
        what: &str,
        references: &mut References,
        seen: &mut Vec<String>,
    ) -> Result<String, Miss> {
        let content = self.ask(format!("{api}/{path}"), || what.to_owned()).await?;
        let listed = self.ask(format!("{api}/{path}/references"), || what.to_owned()).await?;
        for Reference { name, group_id, artifact_id, version } in parsed::<Vec<Reference>>(listed.body())? {
            if is_new(&name, seen)? {
                let [group, artifact, version] =
                    [group_id.as_deref().unwrap_or("default"), &artifact_id, &version]
                        .map(|step| utf8_percent_encode(step, NON_ALPHANUMERIC).to_string());
                let (path, what) = (
                    format!("groups/{group}/artifacts/{artifact}/versions/{version}"),
                    format!("artifact {}", quoted(&artifact_id)),
                );
                let text = Box::pin(self.artifact(api, &path, &what, references, seen)).await?;
                references.push((name, text));
            }
        }
        Ok(String::from_utf8_lossy(content.body()).into_owned())
    }
}
