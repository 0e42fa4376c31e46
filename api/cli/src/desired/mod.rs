//! `weir export`, `weir plan` and `weir apply`.

mod applying;
mod connectors;
mod difference;
mod export;
mod file;
mod plan;
mod scope;
mod subjects;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use weir_client::{acls, clusters};
use weir_model::Page;
use weir_model::access::matches_any;
use weir_model::acls::AclFilter;
use weir_model::state::{State, StateQuery};

pub use self::applying::{Applying, apply};
use self::export::Exported;
pub use self::file::Desired;
use self::plan::Plan;
use self::scope::Scope;
use crate::api::Api;
use crate::exit::{Exit, Failure, Result};
use crate::output;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    Subjects,
    Connectors,
}

#[derive(Args)]
pub struct Without {
    /// Skip these sections, without reading them from the cluster
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',', value_name = "SECTIONS")]
    without: Vec<Section>,
}

impl Without {
    fn keeps(&self, section: Section) -> bool {
        !self.without.contains(&section)
    }
}

#[derive(Args)]
pub struct Export {
    /// Export the topics that match this pattern. With any pattern, only what matches is exported, and the
    /// patterns become the file's scope. Can be repeated
    #[arg(long, value_name = "PATTERN")]
    topics: Vec<String>,
    /// Like --topics, for the ACLs and quotas of matching principals
    #[arg(long, value_name = "PATTERN")]
    principals: Vec<String>,
    /// Like --topics, for the subjects of the schema registry
    #[arg(long, value_name = "PATTERN")]
    subjects: Vec<String>,
    /// Like --topics, for connectors
    #[arg(long, value_name = "PATTERN")]
    connectors: Vec<String>,
    /// Like --topics, for the connectors of matching Connect clusters
    #[arg(long, value_name = "PATTERN")]
    connect: Vec<String>,
    #[command(flatten)]
    sections: Without,
}

#[derive(Args)]
pub struct Planning {
    file: PathBuf,
    /// Also delete everything in the file's scope that the file does not list
    #[arg(long)]
    prune: bool,
    /// Save the plan to this file, for weir apply --plan
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    sections: Without,
}

pub fn export(flags: Export, api: &Api) -> Result {
    let Export { topics, principals, subjects, connectors, connect, sections } = flags;
    let scope = Scope { topics, principals, subjects, connectors, connect };
    let scope = scope.checked("--").map_err(|cause| Exit::Invalid.because(cause))?;
    let mut exported = Exported::default();
    if scope.asks_for_topics() || scope.asks_for_principals() {
        exported.kafka = Some(export_kafka(api, &scope)?);
    }
    if scope.asks_for_subjects() && sections.keeps(Section::Subjects) {
        exported.subjects = subjects::export(api, &scope)?;
    }
    if scope.asks_for_connectors() && sections.keeps(Section::Connectors) {
        exported.connectors = connectors::export(api, &scope)?;
    }
    let yaml = export::to_yaml(&scope, &exported).map_err(|cause| Exit::Failed.because(cause.to_string()))?;
    api.format.show(&exported, || yaml);
    Ok(())
}

fn export_kafka(api: &Api, scope: &Scope) -> Result<State> {
    let mut state = find_state(api, scope)?;
    if !scope.asks_for_topics() {
        state.topics.clear();
    }
    if scope.asks_for_principals() {
        keep_principals(&mut state, &scope.principals, api)?;
    } else {
        state.acls = None;
        state.quotas = None;
    }
    output::notices(&state.notices);
    Ok(state)
}

/// An export of everything goes on without a section that is absent or not permitted. Any other export fails.
fn left_out<T>(section: &str, scope: &Scope, failure: Failure) -> Result<Option<T>> {
    if !scope.is_empty() || !matches!(failure.exit, Exit::Denied | Exit::NotFound) {
        return Err(export_failure(section, failure));
    }
    output::remark(&format!("note: {section} are left out: {}", failure.message));
    Ok(None)
}

fn export_failure(section: &str, Failure { exit, message }: Failure) -> Failure {
    exit.because(format!(
        "the {section} can't be read: {message}. To export the rest, add --without {section}"
    ))
}

/// A file has no place for a notice, so a list that lacks something is a failure.
fn whole<T>(page: Page<T>) -> Result<Vec<T>> {
    if let Some(notice) = page.notices.iter().find(|notice| notice.code.ends_with("_incomplete")) {
        return Err(Exit::Failed.because(format!("{} ({})", notice.message, notice.code)));
    }
    output::notices(&page.notices);
    Ok(page.items)
}

fn find_state(api: &Api, scope: &Scope) -> Result<State> {
    api.send(clusters::find_state(api.cluster()?, &StateQuery { topics: Some(scope.topics.join(",")) }))
}

fn keep_principals(state: &mut State, principals: &[String], api: &Api) -> Result {
    // If the file had these principals in its scope and lacked their ACLs, --prune would delete the ACLs.
    let cluster = api.cluster()?;
    let acls_are_withheld = || {
        let listed = api.send(acls::list_acls(cluster, &AclFilter::default()));
        listed.is_err_and(|failure| failure.exit == Exit::Denied || failure.has_code("not_supported"))
    };
    if !principals.is_empty() && (state.quotas.is_none() || state.acls.is_none() && acls_are_withheld()) {
        return Err(Exit::Denied.because(
            "--principals needs permission to read ACLs and quotas, and brokers that support both",
        ));
    }
    let is_kept = |principal: &str| principals.is_empty() || matches_any(principals, principal);
    state.acls.iter_mut().for_each(|acls| acls.retain(|acl| is_kept(&acl.principal)));
    state.quotas.iter_mut().for_each(|quotas| {
        quotas.retain(|quota| file::principal_of(&quota.entity).is_some_and(|name| is_kept(&name)))
    });
    if state.quotas.is_none() {
        output::remark(
            "note: quotas are left out: permission to read them is missing, or the brokers do not support \
             them",
        );
    }
    if state.acls.is_none() {
        output::remark(
            "note: ACLs are left out: the cluster has no authorizer, permission to read them is missing, \
             or the brokers do not support them",
        );
    }
    Ok(())
}

pub fn plan(Planning { file, prune, out, sections }: Planning, api: &Api) -> Result {
    let plan = Plan::of_file(api, &file, prune, &sections)?;
    api.format.show(&plan, || plan.review(api.format));
    if let Some(out) = out {
        std::fs::write(&out, serde_json::to_vec_pretty(&plan).unwrap_or_default())
            .map_err(|cause| Exit::Failed.because(format!("{}: {cause}", out.display())))?;
    }
    plan.require_unblocked()?;
    if plan.changes.is_empty() && plan.not_permitted.is_empty() {
        Ok(())
    } else {
        Err(Exit::Drift.because(""))
    }
}
