//! Works out which field of a form an error is about.

/// Gives the position of the field and the advice for it. Each field is a label, and the API's names for it.
pub fn find_field(error: &str, fields: &[(String, String)]) -> Option<(usize, String)> {
    let by_label = fields.iter().enumerate().find_map(|(index, (label, _))| {
        Some((index, error.strip_prefix(label.as_str())?.strip_prefix(": ")?))
    });
    let by_path = || {
        let (path, advice) = error.split_once(": ").filter(|(path, _)| is_path(path))?;
        let mut item = 0;
        for (name, position) in path.split('.').map(step) {
            let is_named = |(label, api_names): &(String, String)| {
                label.to_lowercase().replace(' ', "_") == name
                    || api_names.split(' ').any(|known| known == name)
            };
            let named = Vec::from_iter((0..fields.len()).filter(|index| is_named(&fields[*index])));
            // A form has one row of fields for each item of a list.
            if let Some(index) = named.get(item).or(named.first().filter(|_| named.len() == 1)) {
                return Some((*index, advice));
            }
            item = position.unwrap_or(item);
        }
        None
    };
    by_label.or_else(by_path).map(|(index, advice)| (index, as_sentence(advice)))
}

/// For an error that stands beside no field: a request's path at its start is put into words.
pub fn in_words(error: &str) -> String {
    let Some((path, advice)) = error.split_once(": ").filter(|(path, _)| is_path(path) && path.contains('['))
    else {
        return error.to_owned();
    };
    let steps = path.split('.').map(step).map(|(name, position)| match position {
        Some(position) => format!("{} (number {})", name.replace('_', " "), position + 1),
        None => name.replace('_', " "),
    });
    as_sentence(&format!("{}: {advice}", Vec::from_iter(steps).join(", ")))
}

fn is_path(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_.[]".contains(&byte))
}

/// `grants[2]` as its name and its position.
fn step(step: &str) -> (&str, Option<usize>) {
    step.trim_end_matches(']')
        .split_once('[')
        .map_or((step, None), |(name, position)| (name, position.parse().ok()))
}

/// A first word that is a name, such as `retention.ms`, keeps its letter case.
fn as_sentence(text: &str) -> String {
    let first_word = text.split(' ').next().unwrap_or_default().trim_end_matches([',', ':']);
    let mut sentence = text.to_owned();
    if first_word.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '\'') {
        sentence.get_mut(..1).map(str::make_ascii_uppercase);
    }
    sentence
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_finds_its_field_by_label_or_by_path() {
        let fields =
            [("Value", ""), ("Headers", ""), ("Replicas", "replication_factor"), ("Role", ""), ("Role", "")]
                .map(|(label, api_names)| (label.to_owned(), api_names.to_owned()));
        let found = |error| find_field(error, &fields);
        assert_eq!(found("Replicas: enter a number."), Some((2, "Enter a number.".into())));
        assert_eq!(
            found("replication_factor: min.insync.replicas is 2."),
            Some((2, "min.insync.replicas is 2.".into()))
        );
        assert_eq!(found("records[0].value: it is not JSON: bad."), Some((0, "It is not JSON: bad.".into())));
        assert_eq!(found("records[0].headers[3].value: no.").map(|(index, _)| index), Some(1));
        assert_eq!(found("grants[1].role: no.").map(|(index, _)| index), Some(4));
        assert_eq!(found("grants[2].role: no."), None);
        assert_eq!(found("Nothing was written: value."), None);
    }

    #[test]
    fn a_path_is_put_into_words_and_a_name_is_left_alone() {
        assert_eq!(in_words("masks[1].topics: it is empty."), "Masks (number 2), topics: it is empty.");
        assert_eq!(in_words("retention.ms: it is too low."), "retention.ms: it is too low.");
    }
}
