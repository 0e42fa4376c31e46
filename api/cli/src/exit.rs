//! How a command fails: its exit code and its message.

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
