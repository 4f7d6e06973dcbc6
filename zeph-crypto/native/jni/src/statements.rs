//! Reads a statement from the numbers and labels that the Java class `Statement` keeps.

use jni::JNIEnv;
use jni::objects::{JLongArray, JObjectArray};
use zeph_report::{Constraint, Linear, Statement, Variable};

use crate::boundary::{Failure, Result, arrays, unsigned, words};

const SLOT: i64 = 0;
const HIDDEN_PRODUCT: i64 = 1;
const PRODUCT: i64 = 2;
const RANGE: i64 = 3;
const MALFORMED: Failure = Failure::Argument("the statement is malformed");

pub fn statement(env: &mut JNIEnv, code: &JLongArray, labels: &JObjectArray) -> Result<Statement> {
    let mut labels = arrays(env, labels)?.into_iter();
    let mut code = Code(words(env, code)?.into_iter());
    let (mut variables, mut constraints) = (Vec::new(), Vec::new());
    while let Some(kind) = code.0.next() {
        match kind {
            SLOT => variables.push(Variable::Slot(labels.next().ok_or(MALFORMED)?)),
            HIDDEN_PRODUCT => variables.push(Variable::Product(code.linear()?, code.linear()?)),
            PRODUCT => constraints.push(Constraint::Product(
                code.linear()?,
                code.linear()?,
                code.linear()?,
            )),
            RANGE => constraints.push(Constraint::Range(code.linear()?, code.size()?)),
            _ => return Err(MALFORMED),
        }
    }
    Ok(Statement::new(variables, constraints)?)
}

struct Code(std::vec::IntoIter<i64>);

impl Code {
    fn number(&mut self) -> Result<i64> {
        self.0.next().ok_or(MALFORMED)
    }

    fn size(&mut self) -> Result<usize> {
        unsigned(self.number()?)
    }

    fn linear(&mut self) -> Result<Linear> {
        let constant = self.number()?;
        let terms = (0..self.size()?).map(|_| Ok((self.size()?, self.number()?)));
        Ok(Linear {
            terms: terms.collect::<Result<_>>()?,
            constant,
        })
    }
}
