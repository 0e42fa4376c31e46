//! How a command fails: its exit code and its message.

use std::ffi::OsString;

use weir_model::Problem;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Failed = 1,
    Invalid,
    Denied,
    NotFound,
    Refused,
    GateNotPassed,
    Pending,
    Drift,
}

#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    /// Empty if the command has already printed the cause.
    pub message: String,
}

pub type Result<T = ()> = std::result::Result<T, Failure>;

impl Exit {
    pub fn because(self, message: impl Into<String>) -> Failure {
        Failure { exit: self, message: message.into() }
    }
}

impl Failure {
    /// Whether Weir answered with a problem of this code.
    pub fn has_code(&self, code: &str) -> bool {
        self.message.ends_with(&format!("({code})"))
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        let exit = match problem.status {
            _ if problem.code == "gate_not_passed" => Exit::GateNotPassed,
            400 | 413 | 422 => Exit::Invalid,
            401 | 403 => Exit::Denied,
            404 => Exit::NotFound,
            409 => Exit::Refused,
            _ => Exit::Failed,
        };
        exit.because(format!("{} ({})", problem.detail, problem.code))
    }
}

/// The API begins an error with its field, such as `copy_to: `. Whoever typed `--copy-to` gets that instead.
pub fn naming_the_flag(message: String, arguments: impl IntoIterator<Item = OsString>) -> String {
    let Some((field, advice)) = message.split_once(": ") else { return message };
    let flag = format!("--{}", field.replace('_', "-"));
    let is_flag = |argument: OsString| argument.to_string_lossy().split('=').next() == Some(&flag);
    if arguments.into_iter().any(is_flag) { format!("{flag}: {advice}") } else { message }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_called_by_its_flag_only_if_that_was_typed() {
        let named = |line: &str| naming_the_flag("copy_to: no".into(), line.split(' ').map(OsString::from));
        assert_eq!(named("groups skip --copy-to a"), "--copy-to: no");
        assert_eq!(named("groups skip --copy-to=a"), "--copy-to: no");
        assert_eq!(named("groups skip --copy-topic a"), "copy_to: no");
    }
}
