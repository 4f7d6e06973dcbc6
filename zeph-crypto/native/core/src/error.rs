use std::fmt;

/// An argument was refused. The text is fixed, so it can hold no secret.
#[derive(Debug, PartialEq, Eq)]
pub struct Error(pub &'static str);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Error {}

pub fn require(condition: bool, otherwise: &'static str) -> Result<(), Error> {
    condition.then_some(()).ok_or(Error(otherwise))
}
