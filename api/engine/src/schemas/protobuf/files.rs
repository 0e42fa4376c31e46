//! Compiles .proto files as leniently as Confluent's Java client does. Options that do not bear on the bytes are
//! dropped unread, so it does not matter whether they are imported. protox knows no editions, so those become proto2.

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

use super::built_in;
use crate::schemas::References;

const OWN_NAME: &str = "(schema).proto";
const OPTIONS_KEPT: [&str; 4] = ["packed", "allow_alias", "map_entry", "json_name"];

/// What a descriptor of proto2 or proto3 does not say, by full names.
#[derive(Default)]
pub(super) struct Notes {
    /// The entries of `map<>` fields, which the text does not declare.
    pub generated: HashSet<String>,
    pub implicit: HashSet<String>,
    pub delimited: HashSet<String>,
    pub packed: HashSet<String>,
    pub required: HashSet<String>,
}

/// An edition's features, as far as they bear on the bytes.
#[derive(Clone, Copy, Default)]
struct Features {
    is_implicit: bool,
    is_required: bool,
    is_delimited: bool,
    is_expanded: bool,
}

struct Sources {
    texts: References,
    notes: Rc<RefCell<Notes>>,
}

pub(super) fn compile(text: &str, references: &References) -> Result<(FileDescriptor, Notes), String> {
    let (notes, mut files) = (Rc::<RefCell<Notes>>::default(), ChainFileResolver::new());
    files.add(GoogleFileResolver::new());
    files.add(Sources {
        texts: [&[(OWN_NAME.to_owned(), text.to_owned())], &references[..]].concat(),
        notes: notes.clone(),
    });
    let mut compiler = protox::Compiler::with_file_resolver(files);
    compiler.open_file(OWN_NAME).map_err(|cause| {
        let cause = format!("{cause:?}")
            .replace(&format!("{OWN_NAME}: "), "")
            .replace(&format!("{OWN_NAME}:"), "line ");
        format!("the schema is not sound Protobuf ({cause:.300})")
    })?;
    let file = compiler.descriptor_pool().get_file_by_name(OWN_NAME).ok_or("the schema is empty")?;
    Ok((file, notes.take()))
}

impl FileResolver for Sources {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        let given = self.texts.iter().find(|(known, _)| known == name).map(|(_, text)| text.clone());
        let text =
            given.or_else(|| built_in::text_of(name)).ok_or_else(|| protox::Error::file_not_found(name))?;
        // Some clients register the compiled form, and some registries give it back as it came.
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
        Tidying { notes: &mut self.notes.borrow_mut(), is_text }.file(&mut file, is_edition);
        Ok(File::from_file_descriptor_proto(file))
    }
}

/// None unless the file is in an edition. What proto3's grammar lacks does not bear on reading.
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

struct Tidying<'a> {
    notes: &'a mut Notes,
    is_text: bool,
}

impl Tidying<'_> {
    fn file(&mut self, file: &mut FileDescriptorProto, is_edition: bool) {
        let options = file.options.take().unwrap_or_default().uninterpreted_option;
        let features = is_edition.then(|| Features::default().under(&options));
        if is_edition {
            file.syntax = None;
        }
        file.service.clear();
        file.extension.clear();
        let package = file.package().to_owned();
        file.enum_type.iter_mut().for_each(tidy_enum);
        file.message_type.iter_mut().for_each(|message| self.message(message, &package, features));
    }

    fn message(&mut self, message: &mut DescriptorProto, scope: &str, features: Option<Features>) {
        let name = format!("{scope}.{}", message.name()).trim_start_matches('.').to_owned();
        let options = message.options.get_or_insert_default();
        let features = features.map(|features| features.under(&options.uninterpreted_option));
        options.uninterpreted_option.retain(is_kept);
        let is_entry = options.map_entry();
        self.notes.generated.extend((is_entry && self.is_text).then(|| name.clone()));
        message.extension.clear();
        message.extension_range.clear();
        message.oneof_decl.iter_mut().for_each(|oneof| oneof.options = None);
        for field in &mut message.field {
            let (name, options) = (format!("{name}.{}", field.name()), field.options.get_or_insert_default());
            if let Some(own) =
                features.filter(|_| !is_entry).map(|features| features.under(&options.uninterpreted_option))
            {
                let Notes { implicit, delimited, packed, required, .. } = self.notes;
                let marks = [
                    (own.is_implicit, implicit),
                    (own.is_delimited, delimited),
                    (!own.is_expanded, packed),
                    (own.is_required, required),
                ];
                marks
                    .into_iter()
                    .filter(|(is_so, _)| *is_so)
                    .for_each(|(_, fields)| _ = fields.insert(name.clone()));
            }
            options.uninterpreted_option.retain(is_kept);
        }
        message.enum_type.iter_mut().for_each(tidy_enum);
        message.nested_type.iter_mut().for_each(|nested| self.message(nested, &name, features));
    }
}

fn tidy_enum(choices: &mut EnumDescriptorProto) {
    choices.options.iter_mut().for_each(|options| options.uninterpreted_option.retain(is_kept));
    choices.value.iter_mut().for_each(|choice| choice.options = None);
}

fn is_kept(option: &UninterpretedOption) -> bool {
    matches!(&option.name[..], [name] if !name.is_extension && OPTIONS_KEPT.contains(&name.name_part.as_str()))
}

impl Features {
    /// They are written `features.field_presence = IMPLICIT`, or several in braces.
    fn under(mut self, options: &[UninterpretedOption]) -> Self {
        let features = options
            .iter()
            .filter(|option| option.name.first().is_some_and(|name| name.name_part == "features"));
        let values = features.flat_map(|option| [option.identifier_value(), option.aggregate_value()]);
        for word in
            values.flat_map(|value| value.split(|letter: char| !letter.is_ascii_uppercase() && letter != '_'))
        {
            match word {
                "IMPLICIT" | "EXPLICIT" | "LEGACY_REQUIRED" => {
                    (self.is_implicit, self.is_required) = (word == "IMPLICIT", word == "LEGACY_REQUIRED")
                }
                "DELIMITED" | "LENGTH_PREFIXED" => self.is_delimited = word == "DELIMITED",
                "EXPANDED" | "PACKED" => self.is_expanded = word == "EXPANDED",
                _ => {}
            }
        }
        self
    }
}
