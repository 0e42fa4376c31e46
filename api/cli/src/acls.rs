//! `weir acls`.

use clap::{Args, Subcommand};
use weir_client::acls;
use weir_model::acls::{
    AccessQuestion, AccessVerdict, Acl, AclChange, AclFilter, AclOperation, AclPattern, AclPermission,
    AclResourceType, CLUSTER_RESOURCE, OpenAcl,
};

use crate::api::Api;
use crate::applying::ApplyFlags;
use crate::arguments::{ListFlags, parse_word};
use crate::exit::{Exit, Result};
use crate::output;

#[derive(Subcommand)]
pub enum Command {
    /// List the ACLs
    List {
        /// List only this principal's ACLs
        #[arg(long)]
        principal: Option<String>,
        #[command(flatten)]
        listing: ListFlags,
    },
    /// Add an ACL
    Add(Entry),
    /// Remove the ACL that matches exactly
    Remove(Entry),
    /// Check whether the ACLs allow an operation. Exits with 3 if they do not
    Check(Access),
}

#[derive(Args)]
pub struct Access {
    /// The principal, such as User:billing
    principal: String,
    /// The operation, such as read, write, describe or all
    #[arg(value_parser = parse_word::<AclOperation>)]
    operation: AclOperation,
    /// The resource type, such as topic, group or cluster
    #[arg(value_parser = parse_word::<AclResourceType>)]
    resource_type: AclResourceType,
    /// The resource's name. Leave it out for the cluster
    name: Option<String>,
    /// The client's IP address
    #[arg(long, default_value = "*")]
    host: String,
}

#[derive(Args)]
pub struct Entry {
    #[command(flatten)]
    access: Access,
    /// Treat the name as a prefix
    #[arg(long)]
    prefixed: bool,
    /// Deny the operation instead of allowing it
    #[arg(long)]
    deny: bool,
    #[command(flatten)]
    applying: ApplyFlags,
}

impl Entry {
    fn submit(self, api: &Api, change: fn(Acl) -> AclChange) -> Result {
        let Access { principal, operation, resource_type, name, host } = self.access;
        let name = name.or((resource_type == AclResourceType::Cluster).then(|| CLUSTER_RESOURCE.into()));
        let entry = Acl {
            principal,
            host,
            permission: if self.deny { AclPermission::Deny } else { AclPermission::Allow },
            operation,
            resource_type,
            resource_name: name.ok_or_else(|| {
                Exit::Invalid
                    .because("this resource type needs a name. Add it after the type, as in: topic orders")
            })?,
            pattern: if self.prefixed { AclPattern::Prefixed } else { AclPattern::Literal },
        };
        self.applying.submit(api, acls::preview_acl_change(api.cluster()?, &change(entry)))
    }
}

pub fn run(command: Command, api: &Api) -> Result {
    match command {
        Command::List { principal, listing } => api.show_list::<OpenAcl>(
            acls::list_acls(api.cluster()?, &AclFilter { principal, ..AclFilter::default() })
                .page(&listing.query()),
            &[
                ("Principal", |it| it.principal.clone()),
                ("Permission", |it| it.permission.as_str().into()),
                ("Operation", |it| it.operation.as_str().into()),
                ("Type", |it| it.resource_type.as_str().into()),
                ("Pattern", |it| it.pattern.as_str().into()),
                ("Name", |it| it.resource_name.clone()),
                ("Host", |it| it.host.clone()),
            ],
        ),
        Command::Add(entry) => entry.submit(api, |acl| AclChange { add: Some(vec![acl]), remove: None }),
        Command::Remove(entry) => entry.submit(api, |acl| AclChange { add: None, remove: Some(vec![acl]) }),
        Command::Check(Access { principal, operation, resource_type, name, host }) => {
            let question =
                AccessQuestion { principal, host: Some(host), operation, resource_type, resource_name: name };
            let decision = api.send(acls::check_access(api.cluster()?, &question))?;
            api.format.show(&decision, || api.format.text(&decision.explanation));
            output::notices(&decision.notices);
            if decision.verdict == AccessVerdict::Allowed { Ok(()) } else { Err(Exit::Denied.because("")) }
        }
    }
}
