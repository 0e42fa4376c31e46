//! The OpenAPI document: the handlers' annotations, plus what is true of every operation.

use actix_web::http::Method;
use serde_json::json;

use utoipa::openapi::path::{Operation, Parameter, ParameterBuilder, ParameterIn, PathItem};
use utoipa::openapi::security::{
    ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityRequirement, SecurityScheme,
};
use utoipa::openapi::{
    Content, InfoBuilder, ObjectBuilder, OpenApi, Ref, RefOr, Required, ResponseBuilder, Schema, Type,
};

use super::{SESSION_COOKIE, guard, problem};
use crate::routes;

pub const BEARER: &str = "bearer";
const COOKIE: &str = "session";
const INTRODUCTION: &str = "An operations console for Apache Kafka.\n\n- A figure says whether it is exact, \
                            an estimate or unavailable, and a page's notices say what it lacks.\n- Names in \
                            paths are percent-encoded. A name that matches `^~*\\.{0,2}$` gains one leading \
                            `~`.\n- Enumerations in responses are open: expect new values.\n- Requests with \
                            unknown fields or parameters are refused.";

pub fn document() -> OpenApi {
    let mut document = routes::annotated();
    document.info = InfoBuilder::new()
        .title("Weir")
        .version(env!("CARGO_PKG_VERSION"))
        .description(Some(INTRODUCTION))
        .build();
    for (method, operation) in document.paths.paths.values_mut().flat_map(operations) {
        if is_versioned(&method, operation.operation_id.as_deref().unwrap_or_default()) {
            add_precondition(operation);
        }
        complete(operation);
    }
    let components = document.components.get_or_insert_default();
    components.add_security_scheme(BEARER, SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    components.add_security_scheme(
        COOKIE,
        SecurityScheme::ApiKey(ApiKey::Cookie(ApiKeyValue::new(SESSION_COOKIE))),
    );
    components.schemas.values_mut().for_each(open_enumeration);
    document
}

pub(super) fn operations(item: &mut PathItem) -> impl Iterator<Item = (Method, &mut Operation)> {
    let PathItem { get, post, put, patch, delete, .. } = item;
    let slots = [
        (Method::GET, get),
        (Method::POST, post),
        (Method::PUT, put),
        (Method::PATCH, patch),
        (Method::DELETE, delete),
    ];
    slots.into_iter().filter_map(|(method, operation)| Some((method, operation.as_mut()?)))
}

pub(super) fn parameters(operation: &Operation) -> impl Iterator<Item = &Parameter> {
    operation
        .parameters
        .iter()
        .flatten()
        .filter_map(|parameter| if let RefOr::T(parameter) = parameter { Some(parameter) } else { None })
}

/// Whether it replaces, edits or deletes a stored definition. Tokens and silences never change.
pub(super) fn is_versioned(method: &Method, operation_id: &str) -> bool {
    [Method::PUT, Method::PATCH, Method::DELETE].contains(method)
        && !matches!(operation_id, "revoke_token" | "end_silence" | "delete_record")
}

fn add_precondition(operation: &mut Operation) {
    let if_match = ParameterBuilder::new()
        .name("If-Match")
        .parameter_in(ParameterIn::Header)
        .required(Required::False)
        .description(Some("The version that was read. If it has changed since, nothing is saved."))
        .schema(Some(ObjectBuilder::new().schema_type(Type::String)));
    operation.parameters.get_or_insert_default().push(if_match.build().into());
    let stale = "`stale`: it has changed since the version in `If-Match`.";
    let conflict = operation
        .responses
        .responses
        .entry("409".into())
        .or_insert_with(|| ResponseBuilder::new().build().into());
    if let RefOr::T(conflict) = conflict {
        conflict.description = format!("{} {stale}", conflict.description).trim().to_owned();
    }
}

/// Adds the operation's permission in words, and the errors that follow from its shape.
fn complete(operation: &mut Operation) {
    let permission = guard::permission(operation).ok().flatten().map(|permission| permission.as_str());
    if let Some(permission) = permission {
        let described = operation.description.take().map(|text| text + "\n\n").unwrap_or_default();
        operation.description = Some(format!("{described}Needs the permission `{permission}`."));
        operation.security.get_or_insert_default().push(SecurityRequirement::new(COOKIE, [permission]));
    }
    let names_something = parameters(operation).any(|parameter| parameter.parameter_in == ParameterIn::Path);
    let is_guarded = permission.is_some();
    let has_body = operation.request_body.is_some();
    let is_preview = operation.operation_id.as_ref().is_some_and(|id| id.starts_with("preview_"));
    let errors = [
        ("400", true, "The input is invalid. The detail names the field."),
        ("401", is_guarded, "The credentials are missing or wrong."),
        ("403", is_guarded, "The caller lacks the permission, or Kafka's ACLs deny it to Weir."),
        ("404", names_something, "It does not exist, or is hidden from the caller."),
        ("413", has_body, "The body is too large."),
        ("415", has_body, "The body is not `application/json`."),
        ("429", is_preview, "Too many previews are under way."),
        (
            "503",
            is_guarded || has_body,
            "Kafka or the database does not answer, or the cluster has not been sampled yet.",
        ),
    ];
    let responses = &mut operation.responses.responses;
    for (status, _, description) in errors.into_iter().filter(|(_, applies, _)| *applies) {
        responses
            .entry(status.to_owned())
            .or_insert_with(|| ResponseBuilder::new().description(description).build().into());
    }
    for (_, response) in responses.iter_mut().filter(|(status, _)| status.as_str() >= "400") {
        if let RefOr::T(response) = response {
            response.content.insert(
                problem::MEDIA_TYPE.to_owned(),
                Content::new(Some(Ref::from_schema_name("Problem"))).into(),
            );
        }
    }
}

/// A generated client rejects a value that `enum` does not list, so the values are only documented.
fn open_enumeration(schema: &mut RefOr<Schema>) {
    let RefOr::T(Schema::Object(object)) = schema else { return };
    let Some(values) = object.enum_values.take() else { return };
    let listed: Vec<_> = values.iter().filter_map(|value| Some(format!("`{}`", value.as_str()?))).collect();
    object.description = Some(format!(
        "{} Known values: {}.",
        object.description.take().unwrap_or_default(),
        listed.join(", ")
    ));
    object.examples = values.iter().take(1).cloned().collect();
    object.extensions.get_or_insert_default().insert("x-extensible-enum".to_owned(), json!(values));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_document_is_up_to_date() {
        let committed =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../openapi.yaml")).unwrap();
        assert!(committed == document().to_yaml().unwrap(), "run: cargo run -- openapi > openapi.yaml");
    }

    #[test]
    fn every_operation_and_parameter_is_described() {
        for (_, operation) in document().paths.paths.values_mut().flat_map(operations) {
            let id = operation.operation_id.as_deref().unwrap();
            assert!(operation.summary.is_some() && operation.tags.is_some(), "{id}");
            assert!(parameters(operation).all(|parameter| parameter.description.is_some()), "{id}");
        }
    }
}
