//! What is wrong, and where in the source.

use std::fmt;

/// Both count from 1, and are 0 for a fault that has no place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub line: u32,
    pub column: u32,
}

/// Its message never holds a reading, or anything computed from one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub place: Place,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Fault>;

impl Place {
    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault {
            place: self,
            message: message.into(),
        }
    }

    pub fn require(self, holds: bool, message: impl fmt::Display) -> Result<()> {
        if holds {
            Ok(())
        } else {
            Err(self.fault(message.to_string()))
        }
    }
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Place::default().fault(message)
    }

    pub fn unless(holds: bool, message: impl fmt::Display) -> Result<()> {
        Place::default().require(holds, message)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{}:{}: {}",
            self.place.line, self.place.column, self.message
        )
    }
}

impl std::error::Error for Fault {}
