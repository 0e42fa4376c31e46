//! `weir export`, `weir plan` and `weir apply`.

mod difference;
mod export;
mod file;
mod plan;

use std::path::PathBuf;

use clap::Args;
use weir_client::{acls, clusters};
use weir_model::access::matches_any;
use weir_model::acls::AclFilter;
use weir_model::state::{State, StateQuery};

pub use self::file::Desired;
use self::file::Scope;
use self::plan::Plan;
use crate::api::Api;
use crate::applying::{ApplyFlags, announce};
use crate::exit::{Exit, Result};
use crate::output;

#[derive(Args)]
pub struct Export {
    /// Only topics that match, and no ACLs or quotas unless --principals asks for them. It may be repeated, and becomes the file's scope
    #[arg(long, value_name = "PATTERN")]
    topics: Vec<String>,
    /// Only the ACLs and quotas of principals that match, and no topics unless --topics asks for them. It may be repeated, and becomes the file's scope
    #[arg(long, value_name = "PATTERN")]
    principals: Vec<String>,
}

#[derive(Args)]
pub struct Planning {
    file: PathBuf,
    /// Also delete what is in the file's scope and not in the file
    #[arg(long)]
    prune: bool,
    /// Save the plan, for weir apply --plan
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Args)]
pub struct Applying {
    #[arg(required_unless_present = "plan")]
    file: Option<PathBuf>,
    /// Also delete what is in the file's scope and not in the file
    #[arg(long)]
    prune: bool,
    /// Apply exactly this saved plan
    #[arg(long, value_name = "FILE", conflicts_with_all = ["file", "prune"])]
    plan: Option<PathBuf>,
    #[command(flatten)]
    applying: ApplyFlags,
}

pub fn export(Export { topics, principals }: Export, api: &Api) -> Result {
    let scope = Scope { topics, principals }.checked("--").map_err(|cause| Exit::Invalid.because(cause))?;
    let mut state = find_state(api, &scope)?;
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
    let yaml = export::to_yaml(&scope, &state).map_err(|cause| Exit::Failed.because(cause.to_string()))?;
    api.format.show(&state, || yaml);
    Ok(())
}

fn find_state(api: &Api, scope: &Scope) -> Result<State> {
    api.send(clusters::find_state(api.cluster()?, &StateQuery { topics: Some(scope.topics.join(",")) }))
}

fn keep_principals(state: &mut State, principals: &[String], api: &Api) -> Result {
    // If the file had these principals in its scope and lacked their ACLs, --prune would delete the ACLs.
    let cluster = api.cluster()?;
    let acls_are_withheld = || {
        let listed = api.send(acls::list_acls(cluster, &AclFilter::default()));
        listed.is_err_and(|failure| failure.exit == Exit::Denied)
    };
    if !principals.is_empty() && (state.quotas.is_none() || state.acls.is_none() && acls_are_withheld()) {
        return Err(Exit::Denied.because("--principals needs the right to read ACLs and quotas"));
    }
    let is_kept = |principal: &str| principals.is_empty() || matches_any(principals, principal);
    state.acls.iter_mut().for_each(|acls| acls.retain(|acl| is_kept(&acl.principal)));
    state.quotas.iter_mut().for_each(|quotas| {
        quotas.retain(|quota| file::principal_of(&quota.entity).is_some_and(|name| is_kept(&name)))
    });
    if state.quotas.is_none() {
        output::remark("note: quotas are left out: they are not permitted");
    }
    if state.acls.is_none() {
        output::remark("note: ACLs are left out: the cluster has no authorizer, or they are not permitted");
    }
    Ok(())
}

pub fn plan(Planning { file, prune, out }: Planning, api: &Api) -> Result {
    let plan = Plan::of_file(api, &file, prune)?;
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

pub fn apply(Applying { file, prune, plan, applying }: Applying, api: &Api) -> Result {
    let mut plan = match plan {
        Some(saved) => Plan::saved_in(api, &saved)?,
        None => Plan::of_file(api, &file.unwrap_or_default(), prune)?,
    };
    announce(api, &plan.review(api.format));
    plan.require_unblocked()?;
    if !plan.not_permitted.is_empty() {
        return Err(Exit::Denied.because("nothing was changed: part of the plan is not permitted"));
    }
    let applied = match plan.changes.len() {
        count if count > 0 && !applying.dry_run => applying
            .ask(&if count == 1 {
                "Apply this change".into()
            } else {
                format!("Apply these {count} changes")
            })
            .and_then(|()| plan.apply_in_order(api, &applying)),
        _ => Ok(()),
    };
    api.format.show(&plan, || plan.report(api.format));
    applied
}
