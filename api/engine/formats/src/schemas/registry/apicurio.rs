//! Resolves the global ids that Apicurio's serializers write. That needs Apicurio's native API, which it
//! serves beside the Confluent-compatible one.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use weir_base::wording::quoted;

use super::super::framing::SchemaId;
use super::super::{Codec, References};
use super::{Registry, SchemaError, compiled, is_new, parsed, type_named};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    name: String,
    group_id: Option<String>,
    artifact_id: String,
    version: String,
}

#[derive(Deserialize)]
struct ArtifactSearch {
    artifacts: Vec<Artifact>,
}

#[derive(Deserialize)]
struct Artifact {
    r#type: String,
}

impl Registry {
    pub fn is_apicurio(&self) -> bool {
        self.apicurio_api().is_some()
    }

    /// Apicurio 3 still serves the v2 API.
    pub fn apicurio_api(&self) -> Option<String> {
        self.url().rsplit_once("/apis/ccompat/").map(|(root, _)| format!("{root}/apis/registry/v2"))
    }

    pub(super) async fn read_apicurio_codec(&self, global: i64, id: SchemaId) -> Result<Codec, SchemaError> {
        let api = self.apicurio_api().ok_or_else(|| {
            SchemaError::Unusable(format!(
                "it has Apicurio's {id}, and the registry's URL does not have /apis/ccompat/ in it"
            ))
        })?;
        let what = id.to_string();
        let mut references = References::new();
        let text = self
            .artifact(&api, &format!("ids/globalIds/{global}"), &what, &mut references, &mut Vec::new())
            .await?;
        let found: ArtifactSearch = parsed(
            self.fetch(format!("{api}/search/artifacts?globalId={global}"), || what.clone()).await?.body(),
        )?;
        compiled(type_named(found.artifacts.first().map(|artifact| &*artifact.r#type)), &text, &references)
    }

    /// Returns the artifact's text, and adds the schemas that it refers to, dependencies first.
    async fn artifact(
        &self,
        api: &str,
        path: &str,
        what: &str,
        references: &mut References,
        seen: &mut Vec<String>,
    ) -> Result<String, SchemaError> {
        let content = self.fetch(format!("{api}/{path}"), || what.to_owned()).await?;
        let listed = self.fetch(format!("{api}/{path}/references"), || what.to_owned()).await?;
        for Reference { name, group_id, artifact_id, version } in parsed::<Vec<Reference>>(listed.body())? {
            if is_new(&name, seen)? {
                let [group, artifact, version] =
                    [group_id.as_deref().unwrap_or("default"), &artifact_id, &version]
                        .map(|step| utf8_percent_encode(step, NON_ALPHANUMERIC).to_string());
                let path = format!("groups/{group}/artifacts/{artifact}/versions/{version}");
                let what = format!("artifact {}", quoted(&artifact_id));
                let text = Box::pin(self.artifact(api, &path, &what, references, seen)).await?;
                references.push((name, text));
            }
        }
        Ok(String::from_utf8_lossy(content.body()).into_owned())
    }
}
