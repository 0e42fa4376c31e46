//! Parses a CEL filter, and rejects one whose cost of evaluation would be unbounded.

use std::collections::HashMap;

use cel::IdedExpr;
use cel::common::ast::{EntryExpr, Expr, LiteralValue, SourceInfo, operators};
use regex::{Regex, RegexBuilder};
use weir_base::wording::{grouped, quoted};

const MAX_FILTER_BYTES: usize = 2000;
const MAX_DEPTH: usize = 32;
const MAX_LOOPS: usize = 4;
const MAX_REGEX_BYTES: usize = 256 << 10;
const PARSER_STACK_BYTES: usize = 64 << 20;

pub(super) const VARIABLES: [&str; 6] = ["key", "value", "headers", "partition", "offset", "timestamp"];
const TYPES: [&str; 10] =
    ["int", "uint", "double", "string", "bytes", "bool", "list", "map", "null_type", "type"];
const FUNCTIONS: [&str; 25] = [
    "contains",
    "startsWith",
    "endsWith",
    "matches",
    "size",
    "int",
    "uint",
    "double",
    "string",
    "bytes",
    "bool",
    "type",
    "dyn",
    "timestamp",
    "duration",
    "getFullYear",
    "getMonth",
    "getDate",
    "getDayOfMonth",
    "getDayOfWeek",
    "getDayOfYear",
    "getHours",
    "getMinutes",
    "getSeconds",
    "getMilliseconds",
];

pub(super) struct ParsedFilter {
    pub expression: IdedExpr,
    /// Each pattern of `matches`, compiled once.
    pub patterns: HashMap<String, Regex>,
    /// How deep its loops over lists are nested.
    pub loop_depth: u32,
}

/// The error is a sentence that starts with the position in the filter.
pub(super) fn parse(source: &str) -> Result<ParsedFilter, String> {
    if source.len() > MAX_FILTER_BYTES {
        return Err(format!("it can be at most {} bytes long.", grouped(MAX_FILTER_BYTES as i64)));
    }
    // The parser recurses with large stack frames, so it gets a thread with a large stack.
    std::thread::scope(|threads| {
        let parser = std::thread::Builder::new()
            .stack_size(PARSER_STACK_BYTES)
            .spawn_scoped(threads, || parse_here(source));
        parser.ok().and_then(|parser| parser.join().ok()).unwrap_or_else(|| Err("it can't be parsed.".into()))
    })
}

fn parse_here(source: &str) -> Result<ParsedFilter, String> {
    let parser = cel::Env::stdlib().parser().max_recursion_depth(MAX_DEPTH as u16);
    let (expression, source_info) = parser.parse_with_source_info(source).map_err(|failure| {
        let Some(error) = failure.errors.first() else { return "it can't be parsed.".to_owned() };
        let line = if error.pos.0 > 1 { format!("line {}, ", error.pos.0) } else { String::new() };
        let cause =
            error.msg.trim_start_matches("Syntax error: ").split(" expecting {").next().unwrap_or_default();
        let advice = if cause.contains("'=") { " To compare, write ==." } else { "" };
        format!("{line}column {}: {cause:.200}.{advice}", error.pos.1.max(1))
    })?;
    let mut checker = Checker {
        source_info: &source_info,
        patterns: HashMap::new(),
        locals: Vec::new(),
        loops: 0,
        loop_depth: 0,
    };
    checker.check(&expression, 0)?;
    Ok(ParsedFilter { patterns: checker.patterns, loop_depth: checker.loop_depth, expression })
}

struct Checker<'a> {
    source_info: &'a SourceInfo,
    patterns: HashMap<String, Regex>,
    /// The iteration variable and the accumulator of each enclosing loop.
    locals: Vec<[&'a str; 2]>,
    loops: usize,
    loop_depth: u32,
}

impl<'a> Checker<'a> {
    fn check(&mut self, node: &'a IdedExpr, depth: usize) -> Result<(), String> {
        let column = self.source_info.offset_for(node.id).map_or(1, |(start, _)| start + 1);
        let error = |cause: String| Err(format!("column {column}: {cause}."));
        match &node.expr {
            _ if depth > MAX_DEPTH => {
                return error(format!("it is nested more than {MAX_DEPTH} levels deep"));
            }
            Expr::Ident(name)
                if !VARIABLES
                    .iter()
                    .chain(&TYPES)
                    .chain(self.locals.iter().flatten())
                    .any(|known| known == name) =>
            {
                let known = VARIABLES.join(", ");
                return error(format!(
                    "{} is not one of {known}. For a field write value.{name:.50}, and put text in quotes",
                    quoted(name)
                ));
            }
            Expr::Call(call)
                if call.func_name.starts_with(char::is_alphabetic)
                    && !FUNCTIONS.contains(&call.func_name.as_str()) =>
            {
                return error(format!(
                    "there is no function {}. The available functions are {}",
                    quoted(&call.func_name),
                    FUNCTIONS.join(", ")
                ));
            }
            Expr::Call(call) if call.func_name == "matches" => {
                let Some(pattern) = call.args.last().and_then(text_of) else {
                    return error("matches takes its pattern as text in quotes".into());
                };
                match RegexBuilder::new(pattern).size_limit(MAX_REGEX_BYTES).build() {
                    Ok(regex) => drop(self.patterns.insert(pattern.to_owned(), regex)),
                    Err(cause) => {
                        return error(format!(
                            "the pattern can't be used ({})",
                            cause.to_string().lines().last().unwrap_or_default()
                        ));
                    }
                }
            }
            Expr::Struct(_) | Expr::Unspecified => return error("a filter can't build a message".into()),
            Expr::Comprehension(each) => {
                self.loops += 1;
                if self.loops > MAX_LOOPS
                    || self.locals.len() >= 2
                    || matches!(each.accu_init.expr, Expr::List(_))
                {
                    return error(format!(
                        "a filter may use exists, exists_one and all, up to {MAX_LOOPS} times and nested \
                         two levels deep, but not map or filter"
                    ));
                }
                self.check(&each.iter_range, depth + 1)?;
                self.locals.push([&each.iter_var, &each.accu_var]);
                self.loop_depth = self.loop_depth.max(self.locals.len() as u32);
                self.check(&each.loop_step, depth + 1)?;
                self.locals.pop();
                return Ok(());
            }
            _ => {}
        }
        children(node).into_iter().try_for_each(|child| self.check(child, depth + 1))
    }
}

pub(super) fn children(node: &IdedExpr) -> Vec<&IdedExpr> {
    match &node.expr {
        Expr::Call(call) => call.target.as_deref().into_iter().chain(&call.args).collect(),
        Expr::Select(select) => vec![&select.operand],
        Expr::List(list) => list.elements.iter().collect(),
        Expr::Comprehension(each) => vec![&each.iter_range, &each.loop_step],
        Expr::Map(map) => {
            let entries = map.entries.iter().filter_map(|entry| {
                if let EntryExpr::MapEntry(entry) = &entry.expr {
                    Some([&entry.key, &entry.value])
                } else {
                    None
                }
            });
            entries.flatten().collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn text_of(node: &IdedExpr) -> Option<&str> {
    if let Expr::Literal(LiteralValue::String(text)) = &node.expr { Some(text.inner()) } else { None }
}

/// Splits an expression such as `value.a["b"]` into its variable and its field names.
pub(super) fn path_of(node: &IdedExpr) -> Option<Vec<&str>> {
    let (of, field) = match &node.expr {
        Expr::Ident(name) => return Some(vec![name]),
        Expr::Select(select) if !select.test => (&*select.operand, select.field.as_str()),
        Expr::Call(call) if call.func_name == operators::INDEX => {
            (call.args.first()?, text_of(call.args.get(1)?)?)
        }
        _ => return None,
    };
    let mut path = path_of(of)?;
    path.push(field);
    Some(path)
}
