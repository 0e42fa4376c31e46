//! Parses `sasl.jaas.config`: `Module required name="value" …;`. Errors never include a value.

use std::iter::Peekable;
use std::str::Chars;

const SYNTAX_HINT: &str = "write it as Module required username=\"…\" password=\"…\";";

pub(super) struct Jaas {
    /// The login module's class name, without its package.
    pub module: String,
    pub options: Vec<(String, String)>,
}

/// The error is a sentence fragment.
pub(super) fn parse(line: &str) -> Result<Jaas, String> {
    // Shell scripts and YAML often leave quotes around the whole value.
    let line = ['\'', '"']
        .into_iter()
        .find_map(|quote| line.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(line);
    let mut chars = line.chars().peekable();
    let module = next_token(&mut chars)?;
    let flag = next_token(&mut chars)?;
    if !["required", "requisite", "sufficient", "optional"].contains(&flag.to_lowercase().as_str()) {
        return Err(SYNTAX_HINT.into());
    }
    let mut options = Vec::new();
    loop {
        skip_space(&mut chars);
        if chars.peek().is_none() || chars.next_if_eq(&';').is_some() {
            break;
        }
        let name = next_token(&mut chars)?;
        skip_space(&mut chars);
        chars.next_if_eq(&'=').ok_or(SYNTAX_HINT)?;
        options.push((name, next_token(&mut chars)?));
    }
    if chars.any(|character| !character.is_whitespace() && character != ';') {
        return Err("there is text after the semicolon; give only one login module".into());
    }
    Ok(Jaas { module: module.rsplit('.').next().unwrap_or_default().to_owned(), options })
}

fn skip_space(chars: &mut Peekable<Chars>) {
    while chars.next_if(|character| character.is_whitespace()).is_some() {}
}

fn next_token(chars: &mut Peekable<Chars>) -> Result<String, String> {
    skip_space(chars);
    if chars.peek().is_some_and(|character| "“”‘’„".contains(*character)) {
        return Err("it has curly quotes, such as a word processor inserts; use straight quotes".into());
    }
    let Some(quote) = chars.next_if(|character| matches!(character, '"' | '\'')) else {
        let unquoted: String = std::iter::from_fn(|| {
            chars.next_if(|character| !character.is_whitespace() && !matches!(character, '=' | ';'))
        })
        .collect();
        return if unquoted.is_empty() { Err(SYNTAX_HINT.into()) } else { Ok(unquoted) };
    };
    let mut text = String::new();
    loop {
        match chars.next().ok_or("a quote in it is never closed")? {
            character if character == quote => return Ok(text),
            '\\' => text.extend(chars.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })),
            character => text.push(character),
        }
    }
}
