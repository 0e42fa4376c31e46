//! Compiles .proto files as leniently as Confluent's Java client does. Options that do not affect the wire
//! format are dropped unread, so their imports may be missing. protox does not support editions, so files
//! that use them are converted to proto2.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use prost_reflect::FileDescriptor;
use prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, FileDescriptorProto, UninterpretedOption,
};
use protox::file::{ChainFileResolver, File, FileResolver, GoogleFileResolver};
use regex::Regex;

use super::super::References;
use super::built_in;

const ROOT_FILE_NAME: &str = "(schema).proto";
const OPTIONS_KEPT: [&str; 4] = ["packed", "allow_alias", "map_entry", "json_name"];

/// Facts that a proto2 or proto3 descriptor cannot hold. Each set has the full names of messages or fields.
#[derive(Default)]
pub(super) struct DescriptorExtras {
    /// The entry messages that the compiler generates for `map<>` fields.
    pub generated: HashSet<String>,
    pub implicit: HashSet<String>,
    pub delimited: HashSet<String>,
    pub packed: HashSet<String>,
    pub required: HashSet<String>,
}

/// The edition features that affect the wire format.
#[derive(Clone, Copy, Default)]
struct Features {
    is_implicit: bool,
    is_required: bool,
    is_delimited: bool,
    is_expanded: bool,
}

struct ProtoSources {
    texts: References,
    extras: Rc<RefCell<DescriptorExtras>>,
}

pub(super) fn compile(
    text: &str,
    references: &References,
) -> Result<(FileDescriptor, DescriptorExtras), String> {
    let extras = Rc::<RefCell<DescriptorExtras>>::default();
    let mut files = ChainFileResolver::new();
    files.add(GoogleFileResolver::new());
    files.add(ProtoSources {
        texts: [&[(ROOT_FILE_NAME.to_owned(), text.to_owned())], &references[..]].concat(),
        extras: extras.clone(),
    });
    let mut compiler = protox::Compiler::with_file_resolver(files);
    compiler.open_file(ROOT_FILE_NAME).map_err(|cause| {
        let cause = format!("{cause:?}")
            .replace(&format!("{ROOT_FILE_NAME}: "), "")
            .replace(&format!("{ROOT_FILE_NAME}:"), "line ");
        format!("the schema is not valid Protobuf ({cause:.300})")
    })?;
    let file = compiler.descriptor_pool().get_file_by_name(ROOT_FILE_NAME).ok_or("the schema is empty")?;
    Ok((file, extras.take()))
}

impl FileResolver for ProtoSources {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        let given = self.texts.iter().find(|(known, _)| known == name).map(|(_, text)| text.clone());
        let text =
            given.or_else(|| built_in::text_of(name)).ok_or_else(|| protox::Error::file_not_found(name))?;
        // Some clients register a base64 file descriptor instead of text, and some registries return it
        // unchanged.
        let compiled = BASE64_STANDARD
            .decode(&text)
            .ok()
            .and_then(|bytes| File::decode_file_descriptor_proto(&bytes[..]).ok());
        let rewritten = compiled.is_none().then(|| edition_as_proto3(&text)).flatten();
        let is_text = compiled.is_none();
        let parsed =
            compiled.map_or_else(|| File::from_source(name, rewritten.as_ref().unwrap_or(&text)), Ok)?;
        let mut file =
            FileDescriptorProto { name: Some(name.to_owned()), ..parsed.file_descriptor_proto().clone() };
        let is_edition = rewritten.is_some() || file.syntax() == "editions";
        Normalizer { extras: &mut self.extras.borrow_mut(), is_text }.file(&mut file, is_edition);
        Ok(File::from_file_descriptor_proto(file))
    }
}

/// Rewrites a file that uses an edition so that it parses as proto3, or returns None for any other file. The
/// syntax that is removed does not affect decoding.
fn edition_as_proto3(text: &str) -> Option<String> {
    const REWRITINGS: [(&str, &str); 5] = [
        (r#"(?m)^((?:.*\*/)?\s*)edition\s*=\s*["']\d+["']"#, "${1}syntax = \"proto3\""),
        (r"([\[,]\s*)default(\s*=)", "${1}(default)${2}"),
        (r"\breserved\s+[A-Za-z_]\w*(\s*,\s*\w+)*\s*;", ""),
        (r"\b(?:export|local)\s+(message|enum)\b", "${1}"),
        (r#"\bimport\s+option\s+["'][^"']*["']\s*;"#, ""),
    ];
    static PATTERNS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| REWRITINGS.iter().filter_map(|(pattern, _)| Regex::new(pattern).ok()).collect());
    (text.contains("edition") && PATTERNS.first()?.is_match(text)).then(|| {
        let steps = PATTERNS.iter().zip(REWRITINGS);
        steps.fold(text.to_owned(), |text, (pattern, (_, replacement))| {
            pattern.replace_all(&text, replacement).into_owned()
        })
    })
}

struct Normalizer<'a> {
    extras: &'a mut DescriptorExtras,
    is_text: bool,
}

impl Normalizer<'_> {
    fn file(&mut self, file: &mut FileDescriptorProto, is_edition: bool) {
        let options = file.options.take().unwrap_or_default().uninterpreted_option;
        let features = is_edition.then(|| Features::default().with_options(&options));
        if is_edition {
            file.syntax = None;
        }
        file.service.clear();
        file.extension.clear();
        let package = file.package().to_owned();
        file.enum_type.iter_mut().for_each(normalize_enum);
        file.message_type.iter_mut().for_each(|message| self.message(message, &package, features));
    }

    fn message(&mut self, message: &mut DescriptorProto, scope: &str, features: Option<Features>) {
        let name = format!("{scope}.{}", message.name()).trim_start_matches('.').to_owned();
        let options = message.options.get_or_insert_default();
        let features = features.map(|features| features.with_options(&options.uninterpreted_option));
        options.uninterpreted_option.retain(is_kept);
        let is_entry = options.map_entry();
        self.extras.generated.extend((is_entry && self.is_text).then(|| name.clone()));
        message.extension.clear();
        message.extension_range.clear();
        message.oneof_decl.iter_mut().for_each(|oneof| oneof.options = None);
        for field in &mut message.field {
            let name = format!("{name}.{}", field.name());
            let options = field.options.get_or_insert_default();
            if let Some(own) = features
                .filter(|_| !is_entry)
                .map(|features| features.with_options(&options.uninterpreted_option))
            {
                let DescriptorExtras { implicit, delimited, packed, required, .. } = self.extras;
                let marks = [
                    (own.is_implicit, implicit),
                    (own.is_delimited, delimited),
                    (!own.is_expanded, packed),
                    (own.is_required, required),
                ];
                marks
                    .into_iter()
                    .filter(|(applies, _)| *applies)
                    .for_each(|(_, fields)| _ = fields.insert(name.clone()));
            }
            options.uninterpreted_option.retain(is_kept);
        }
        message.enum_type.iter_mut().for_each(normalize_enum);
        message.nested_type.iter_mut().for_each(|nested| self.message(nested, &name, features));
    }
}

fn normalize_enum(choices: &mut EnumDescriptorProto) {
    choices.options.iter_mut().for_each(|options| options.uninterpreted_option.retain(is_kept));
    choices.value.iter_mut().for_each(|choice| choice.options = None);
}

fn is_kept(option: &UninterpretedOption) -> bool {
    matches!(&option.name[..], [name] if !name.is_extension && OPTIONS_KEPT.contains(&name.name_part.as_str()))
}

impl Features {
    /// Applies the features in these options. They are written as `features.field_presence = IMPLICIT`, or
    /// several together in braces.
    fn with_options(mut self, options: &[UninterpretedOption]) -> Self {
        let features = options
            .iter()
            .filter(|option| option.name.first().is_some_and(|name| name.name_part == "features"));
        let values = features.flat_map(|option| [option.identifier_value(), option.aggregate_value()]);
        for word in values.flat_map(|value| value.split(|ch: char| !ch.is_ascii_uppercase() && ch != '_')) {
            match word {
                "IMPLICIT" | "EXPLICIT" | "LEGACY_REQUIRED" => {
                    self.is_implicit = word == "IMPLICIT";
                    self.is_required = word == "LEGACY_REQUIRED";
                }
                "DELIMITED" | "LENGTH_PREFIXED" => self.is_delimited = word == "DELIMITED",
                "EXPANDED" | "PACKED" => self.is_expanded = word == "EXPANDED",
                _ => {}
            }
        }
        self
    }
}
