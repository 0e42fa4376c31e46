//! `weir schemas`.

mod checking;
mod schema_file;

use clap::Subcommand;
use weir_client::schemas;
use weir_model::schemas::{
    ComparisonQuery, CompatibilityChange, CompatibilityLevel, SchemaDeletion, Subject, SubjectFilter,
    VersionQuery,
};

use self::schema_file::SchemaFlags;
pub use self::schema_file::{parse_type, read_schema};
use crate::api::Api;
use crate::applying::ApplyFlags;
use crate::arguments::{ListFlags, parse_word};
use crate::exit::{Exit, Result};
use crate::output::{self, Column, known};
use crate::parts::Parts;
use crate::review;

#[derive(Subcommand)]
pub enum Command {
    /// List the subjects
    List {
        /// List only subjects that are named after this topic
        #[arg(long)]
        topic: Option<String>,
        /// List soft-deleted subjects
        #[arg(long)]
        deleted: bool,
        #[command(flatten)]
        listing: ListFlags,
    },
    /// Print a subject's schema
    Show {
        subject: String,
        /// The version to print [default: the latest]
        #[arg(long)]
        version: Option<i32>,
        /// Print the schema of this name that was uploaded to Weir
        #[arg(long, conflicts_with = "version")]
        uploaded: bool,
    },
    /// List what differs between two versions of a subject
    Diff {
        subject: String,
        /// The older version [default: the one before --to]
        #[arg(long, value_name = "VERSION")]
        from: Option<i32>,
        /// The newer version [default: the latest]
        #[arg(long, value_name = "VERSION")]
        to: Option<i32>,
    },
    /// Check a schema against a subject and its topic's records, without registering it. Exits with 6 if the
    /// check fails
    Check {
        #[command(flatten)]
        schema: SchemaFlags,
        /// Pass even if the topic's records can't be read, because a permission is missing or Kafka is down
        #[arg(long)]
        trial_optional: bool,
    },
    /// Register a schema as a subject's next version
    Register {
        #[command(flatten)]
        schema: SchemaFlags,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Show or set the compatibility level of a subject, or of the whole registry
    Compatibility {
        #[arg(required_unless_present = "global")]
        subject: Option<String>,
        /// Use the registry's global level, which applies to every subject without a level of its own
        #[arg(long, conflicts_with_all = ["subject", "inherit"])]
        global: bool,
        /// The new level, such as backward, full_transitive or none
        #[arg(long, value_parser = parse_word::<CompatibilityLevel>)]
        level: Option<CompatibilityLevel>,
        /// Remove the subject's own level, so that the global level applies
        #[arg(long, conflicts_with = "level")]
        inherit: bool,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Delete a subject, or one of its versions
    Delete {
        subject: String,
        /// Delete only this version
        #[arg(long)]
        version: Option<i32>,
        /// Delete permanently. Records that use the schema can then no longer be decoded
        #[arg(long)]
        permanent: bool,
        #[command(flatten)]
        applying: ApplyFlags,
    },
}

const SUBJECT_COLUMNS: &[Column<Subject>] = &[
    ("Subject", |it| if it.uploaded { format!("{} (uploaded)", it.name) } else { it.name.clone() }),
    ("Type", |it| known(it.schema_type.map(|kind| kind.as_str()))),
    ("Versions", |it| known(it.version_count)),
    ("Latest", |it| known(it.latest_version)),
    ("Compatibility", |it| known(it.compatibility.as_ref().map(review::level))),
    ("Topic", |it| known(it.topic.as_ref())),
];

pub fn run(command: Command, api: &Api) -> Result {
    let cluster = api.cluster()?;
    match command {
        Command::List { topic, deleted, listing } => {
            let filter = SubjectFilter { deleted: deleted.then_some(true), topic, details: Some(true) };
            api.show_list(schemas::list_subjects(cluster, &filter).page(&listing.query()), SUBJECT_COLUMNS)
        }
        Command::Show { subject, version, uploaded } => {
            show_schema(api, &subject, &VersionQuery { version, uploaded: uploaded.then_some(true) })
        }
        Command::Diff { subject, from, to } => show_differences(api, &subject, &ComparisonQuery { from, to }),
        Command::Check { schema, trial_optional } => {
            checking::check(api, &schema.subject, &schema.read()?, trial_optional)
        }
        Command::Register { schema, applying } => applying
            .submit(api, schemas::preview_schema_registration(cluster, &schema.subject, &schema.read()?)),
        Command::Compatibility { subject, level: None, inherit: false, .. } => {
            show_level(api, subject.as_deref())
        }
        Command::Compatibility { subject, global, level, inherit, applying } => {
            let change = CompatibilityChange { level, inherit: inherit.then_some(true) };
            let preview = match subject {
                Some(subject) if !global => schemas::preview_compatibility_change(cluster, &subject, &change),
                _ => schemas::preview_global_compatibility_change(cluster, &change),
            };
            applying.submit(api, preview)
        }
        Command::Delete { subject, version, permanent, applying } => {
            let deletion = SchemaDeletion { version, permanent: Some(permanent) };
            applying.submit(api, schemas::preview_schema_deletion(cluster, &subject, &deletion))
        }
    }
}

/// Only the schema goes to standard output, so that it can be saved as a file.
fn show_schema(api: &Api, subject: &str, query: &VersionQuery) -> Result {
    let schema = api.send(schemas::find_schema(api.cluster()?, subject, query))?;
    api.format.show(&schema, || api.format.block(&schema.text));
    let versions = Vec::from_iter(schema.versions.iter().map(i32::to_string)).join(", ");
    let deleted = if schema.deleted_versions.contains(&schema.version) { " (soft-deleted)" } else { "" };
    output::remark(&format!(
        "version: {}{deleted}, of {versions}; id: {}; type: {}; compatibility: {}",
        schema.version,
        known(schema.id),
        schema.schema_type.as_str(),
        known(schema.compatibility.as_ref().map(review::level))
    ));
    for reference in &schema.references {
        output::remark(&format!("reference: {}={}:{}", reference.name, reference.subject, reference.version));
    }
    Ok(())
}

fn show_differences(api: &Api, subject: &str, versions: &ComparisonQuery) -> Result {
    let comparison = api.send(schemas::compare_schemas(api.cluster()?, subject, versions))?;
    api.format.show(&comparison, || {
        let mut parts = Parts::whole(api.format);
        parts.title(&format!("From version {} of {subject} to version {}", comparison.from, comparison.to));
        parts.table(&comparison.differences, review::DIFFERENCE_COLUMNS);
        parts.lines(comparison.differences.is_empty().then(|| "No difference was found.".to_owned()));
        parts.into_text()
    });
    output::notices(&comparison.notices);
    Ok(())
}

fn show_level(api: &Api, subject: Option<&str>) -> Result {
    let Some(subject) = subject else {
        let registry = api.send(schemas::find_registry(api.cluster()?))?;
        api.format.show(&registry, || api.format.text(registry.compatibility.as_str()));
        return Ok(());
    };
    let schema = api.send(schemas::find_schema(api.cluster()?, subject, &VersionQuery::default()))?;
    let level = schema.compatibility.ok_or_else(|| {
        Exit::Failed.because(format!("the registry did not return the compatibility level of {subject}"))
    })?;
    api.format.show(&level, || api.format.text(&review::level(&level)));
    Ok(())
}
