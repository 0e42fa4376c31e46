//! The value of `sasl.jaas.config`: `Module required name="value" …;`. Errors never repeat a value.

use std::iter::Peekable;
use std::str::Chars;

const SHAPE: &str = "write it as Module required username=\"…\" password=\"…\";";

pub(super) struct Jaas {
    /// Without its package.
    pub module: String,
    pub options: Vec<(String, String)>,
}

/// The error is a clause.
pub(super) fn parse(line: &str) -> Result<Jaas, String> {
    // Shell scripts and YAML often leave quotes around the whole.
    let line = ['\'', '"']
        .into_iter()
        .find_map(|quote| line.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(line);
    let mut letters = line.chars().peekable();
    let (module, flag) = (word(&mut letters)?, word(&mut letters)?);
    if !["required", "requisite", "sufficient", "optional"].contains(&flag.to_lowercase().as_str()) {
        return Err(SHAPE.into());
    }
    let mut options = Vec::new();
    loop {
        skip_space(&mut letters);
        if letters.peek().is_none() || letters.next_if_eq(&';').is_some() {
            break;
        }
        let name = word(&mut letters)?;
        skip_space(&mut letters);
        letters.next_if_eq(&'=').ok_or(SHAPE)?;
        options.push((name, word(&mut letters)?));
    }
    if letters.any(|letter| !letter.is_whitespace() && letter != ';') {
        return Err("something follows its semicolon; give one login module".into());
    }
    Ok(Jaas { module: module.rsplit('.').next().unwrap_or_default().to_owned(), options })
}

fn skip_space(letters: &mut Peekable<Chars>) {
    while letters.next_if(|letter| letter.is_whitespace()).is_some() {}
}

fn word(letters: &mut Peekable<Chars>) -> Result<String, String> {
    skip_space(letters);
    if letters.peek().is_some_and(|letter| "“”‘’„".contains(*letter)) {
        return Err("it has curly quotes, as a word processor makes them; use straight ones".into());
    }
    let Some(quote) = letters.next_if(|letter| matches!(letter, '"' | '\'')) else {
        let bare: String = std::iter::from_fn(|| {
            letters.next_if(|letter| !letter.is_whitespace() && !matches!(letter, '=' | ';'))
        })
        .collect();
        return if bare.is_empty() { Err(SHAPE.into()) } else { Ok(bare) };
    };
    let mut text = String::new();
    loop {
        match letters.next().ok_or("a quote in it is never closed")? {
            letter if letter == quote => return Ok(text),
            '\\' => text.extend(letters.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })),
            letter => text.push(letter),
        }
    }
}
