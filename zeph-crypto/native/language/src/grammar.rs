//! The grammar. No rule reads an expression twice, so parsing takes linear time.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::iter::repeat_n;

use crate::syntax::{
    Bounds, Clock, Expression, Kind, Layout, Operator, Parameter, Pattern, Role, Statement, Symbol,
    Syntax,
};
use crate::{Fault, Input, Place, Result};

const MAX_NESTING: usize = 32;
const MAX_HEIGHT: usize = 100;

peg::parser! {
    grammar zeph(state: &State) for str {
        pub rule function() -> (Vec<Parameter>, Vec<Statement>)
            = _ parameters:parameter()* statements:statement()* end() { (parameters, statements) }

        rule end()
            = quiet!{ ![_] }
            / quiet!{ at:here() word("param") {? state.refuse(at, "parameters come first") } }

        rule parameter() -> Parameter
            = word("param") at:here() name:name() sign(":") kind:parameter_type() {
                Parameter { at, name, layout: kind.0, rows: kind.1, columns: kind.2 }
            }

        rule parameter_type() -> (Layout, usize, Vec<Bounds>)
            = bounds:bounds() { (Layout::Number, 1, vec![bounds]) }
            / word("list") rows:rows() columns:columns() { (Layout::List, rows, columns) }
            / word("table") rows:rows() keys:columns() sign("->") values:columns() {
                (Layout::Table { keys: keys.len() }, rows, [keys, values].concat())
            }

        rule rows() -> usize
            = sign("[") rows:number() sign("]") word("of") { rows.try_into().unwrap_or(usize::MAX) }

        rule columns() -> Vec<Bounds>
            = bounds:bounds() { vec![bounds] }
            / sign("(") columns:bounds() ++ sign(",") sign(")") { columns }

        rule bounds() -> Bounds
            = at:here() min:bound() sign("..") max:bound() {?
                if min <= max { Ok(min..=max) } else { state.refuse(at, "the lower bound comes first") }
            }

        rule bound() -> i64
            = at:here() minus:quiet!{ $("-") }? size:number() {?
                i64::try_from(if minus.is_some() { -size } else { size })
                    .or_else(|_| state.refuse(at, "a bound must fit in 64 bits"))
            }

        rule statement() -> Statement
            = at:here() role:role() value:expression() { Statement { at, role, value } }

        rule role() -> Role
            = word("let") pattern:pattern() sign("=") { Role::Let(pattern) }
            / word("check") { Role::Check }
            / word("output") name:name() bounds:(sign(":") b:bounds() { b })? sign("=") {
                Role::Output(name, bounds)
            }

        rule pattern() -> Pattern
            = quiet!{ word("_") } { Pattern::Ignored }
            / at:here() name:name() { Pattern::Name(at, name) }
            / at:here() sign("(") parts:nested(<pattern() ++ sign(",")>) sign(")") {
                let mut parts = parts;
                if parts.len() == 1 { parts.remove(0) } else { Pattern::Tuple(at, parts) }
            }

        rule expression() -> Expression = nested(<chain(<conjunction()>, <or()>)>)
        rule conjunction() -> Expression = chain(<negation()>, <and()>)

        rule negation() -> Expression
            = at:here() quiet!{ word("not") } operand:nested(<negation()>) {?
                state.apply(at, Operator::Not, vec![operand])
            }
            / chain(<sum()>, <comparison()>)

        rule sum() -> Expression = chain(<product()>, <plus_or_minus()>)
        rule product() -> Expression = chain(<signed()>, <times_or_divided()>)

        rule signed() -> Expression
            = at:here() quiet!{ sign("-") } operand:nested(<signed()>) {?
                state.apply(at, Operator::Negate, vec![operand])
            }
            / first:atom() steps:step()* {? state.chain(first, steps) }

        rule or() -> Operator = word("or") { Operator::Or }
        rule and() -> Operator = word("and") { Operator::And }

        rule comparison() -> Operator
            = sign("<=") { Operator::LessOrEqual }
            / sign("<") { Operator::Less }
            / sign(">=") { Operator::GreaterOrEqual }
            / sign(">") { Operator::Greater }
            / sign("==") { Operator::Equal }
            / sign("!=") { Operator::NotEqual }

        rule plus_or_minus() -> Operator
            = sign("+") { Operator::Add } / !"->" sign("-") { Operator::Subtract }

        rule times_or_divided() -> Operator
            = sign("*") { Operator::Multiply }
            / sign("/") { Operator::Divide }
            / sign("%") { Operator::Remainder }

        // `list.map(f)` is `map(list, f)`.
        rule step() -> Step
            = quiet!{ sign(".") } call:call() { call }
            / at:here() quiet!{ sign("[") } index:expression() sign("]") {
                (at, Operator::Index, vec![index])
            }

        rule atom() -> Expression
            = &start() atom:(
                at:here() leaf:quiet!{ leaf() } { Expression { at, kind: leaf, height: 1 } }
                / at:here() quiet!{ word("if") } condition:expression()
                  word("then") yes:expression() word("else") no:expression() {?
                    state.apply(at, Operator::If, vec![condition, yes, no])
                }
                / at:here() quiet!{ word("let") } pattern:pattern() sign("=") value:expression()
                  word("in") body:expression() {?
                    state.node(at, value.height.max(body.height), Kind::Let(pattern, [value, body].into()))
                }
                / at:here() quiet!{ sign("(") } parts:expression() ++ sign(",") sign(")") {?
                    let mut parts = parts;
                    if parts.len() == 1 { Ok(parts.remove(0)) } else { state.apply(at, Operator::Tuple, parts) }
                }
                / at:here() quiet!{ sign("[") } items:expression() ++ sign(",") sign("]") {?
                    state.apply(at, Operator::List, items)
                }
                / call:call() {? state.apply(call.0, call.1, call.2) }
            ) { atom }
            / !start() atom:no_value() { atom }

        rule start() = ['0'..='9' | '(' | '[' | '`'] / word("if") / word("let") / word("true")
            / word("false") / plain_name()
        rule no_value() -> Expression = expected!("a value")

        rule leaf() -> Kind
            = number:number() { Kind::Number(number) }
            / word("true") { Kind::Truth(true) }
            / word("false") { Kind::Truth(false) }
            / name:name() !"(" { Kind::Name(name) }

        rule call() -> Step
            = at:here() operator:operator_name() sign("(") operands:operand() ** sign(",") sign(")") {
                (at, operator, operands)
            }

        rule operator_name() -> Operator
            = quiet!{ at:here() name:plain_name() {? state.operator(at, name) } } / expected!("a name")

        rule operand() -> Expression
            = at:here() pattern:quiet!{ p:pattern() sign("->") { p } } body:expression() {?
                state.node(at, body.height, Kind::Lambda(pattern, body.into()))
            }
            / expression()

        rule chain(operand: rule<Expression>, operator: rule<Operator>) -> Expression
            = first:operand()
              rest:(at:here() op:quiet!{ operator() } next:operand() { (at, op, vec![next]) })* {?
                state.chain(first, rest)
            }

        rule nested<T>(inner: rule<T>) -> T
            = deeper() found:inner() { state.leave(); found }
            / ({? state.leave(); Err::<(), _>("") }) never:inner() { never }
        rule deeper() = at:here() {? state.enter(at) }

        rule number() -> i128
            = quiet!{
                at:here() hour:$(digit()*<1,2>) ":" minute:$(digit()*<2>) !letter() _ {?
                    state.time_of_day(at, hour, minute)
                }
                / at:here() digit()+ "." digit() {?
                    state.refuse(at, "numbers are whole; count in a smaller unit")
                }
                / at:here() digits:$(digit() (digit() / "_")*) !letter() _ {?
                    digits.replace('_', "").parse().or_else(|_| state.refuse(at, "this number is too large"))
                }
            }
            / expected!("a number")

        rule name() -> Symbol
            = quiet!{
                name:plain_name() { state.symbol(name) }
                / "`" name:$([^ '`' | '\n']+) "`" _ { state.symbol(name) }
            }
            / expected!("a name")

        rule plain_name() -> &'input str = !keyword() !digit() name:$(letter()+) _ { name }

        rule keyword()
            = ("and" / "check" / "else" / "false" / "if" / "in" / "let" / "not" / "or" / "output"
               / "param" / "then" / "true") !letter()

        rule word(text: &'static str) = quiet!{ (found:$(letter()+) {? same(found, text) }) _ }
            / missing(text)
        rule sign(text: &'static str) = quiet!{ (found:$([_] [_]*<{text.len() - 1}>) {? same(found, text) }) _ }
            / missing(text)
        rule missing(text: &'static str) = ({? Err::<(), _>(text) }) [_]

        rule here() -> Place = offset:position!() { state.places[offset] }
        rule digit() = ['0'..='9']
        rule letter() = ['a'..='z' | 'A'..='Z' | '0'..='9' | '_']
        rule _ = quiet!{ ([c if c.is_whitespace()] / "#" [^ '\n']*)* }
    }
}

/// An operator, and its operands after the first.
type Step = (Place, Operator, Vec<Expression>);

/// What a rule's action returns. Its error is what the parser would have expected.
type Parsed<T> = std::result::Result<T, &'static str>;

pub(crate) fn parse(source: &str, inputs: &[Input]) -> Result<Syntax> {
    let state = State {
        places: places(source),
        ..State::default()
    };
    for input in inputs {
        state.symbol(&input.name);
    }
    let parsed = zeph::function(source, &state);
    if let Some(fault) = state.fault.into_inner() {
        return Err(fault);
    }
    let (parameters, statements) = parsed.map_err(|error| {
        let offset = error.location.offset;
        state.places[offset].fault(unexpected(&source[offset..], error.expected.tokens()))
    })?;
    let symbols = state.symbols.into_inner();
    let clocks = Clock::NAMED
        .iter()
        .filter_map(|(name, clock)| Some((*symbols.get(*name)?, *clock)));
    let clocks = clocks
        .filter(|(symbol, _)| *symbol >= inputs.len())
        .collect();
    let mut names = vec![String::new(); symbols.len()];
    for (name, symbol) in symbols {
        names[symbol] = name;
    }
    Ok(Syntax {
        names,
        parameters,
        statements,
        clocks,
    })
}

fn same(found: &str, text: &str) -> Parsed<()> {
    if found == text { Ok(()) } else { Err("") }
}

fn unexpected(rest: &str, expected: impl Iterator<Item = &'static str>) -> String {
    let quote = |text: &str| {
        if text.contains(' ') {
            text.to_owned()
        } else {
            format!("'{text}'")
        }
    };
    let mut expected: Vec<_> = expected
        .filter(|text| !text.is_empty())
        .map(quote)
        .collect();
    expected.sort();
    let word: String = rest
        .chars()
        .take_while(|c| c.is_alphanumeric() || *c == '_')
        .take(40)
        .collect();
    let found = match rest.chars().next() {
        None => "the end".to_owned(),
        Some(first) if word.is_empty() => format!("{first:?}"),
        Some(_) => format!("'{word}'"),
    };
    format!("expected {}, but found {found}", expected.join(" or "))
}

/// The place of each byte, and of the end.
fn places(source: &str) -> Vec<Place> {
    let (mut places, mut next) = (Vec::new(), Place { line: 1, column: 1 });
    for character in source.chars() {
        places.extend(repeat_n(next, character.len_utf8()));
        next = match character {
            '\n' => Place {
                line: next.line + 1,
                column: 1,
            },
            _ => Place {
                column: next.column + 1,
                ..next
            },
        };
    }
    places.push(next);
    places
}

#[derive(Default)]
struct State {
    places: Vec<Place>,
    symbols: RefCell<HashMap<String, Symbol>>,
    nesting: Cell<usize>,
    /// The first fault that says more than a list of expected words would.
    fault: OnceCell<Fault>,
}

impl State {
    fn refuse<T>(&self, at: Place, message: impl Into<String>) -> Parsed<T> {
        self.fault.get_or_init(|| at.fault(message));
        Err("")
    }

    /// Counts even if it refuses, since `leave` always follows.
    fn enter(&self, at: Place) -> Parsed<()> {
        self.nesting.update(|depth| depth + 1);
        if self.nesting.get() > MAX_NESTING || self.fault.get().is_some() {
            return self.refuse(at, format!("this is nested more than {MAX_NESTING} deep"));
        }
        Ok(())
    }

    fn leave(&self) {
        self.nesting.update(|depth| depth - 1);
    }

    fn symbol(&self, name: &str) -> Symbol {
        let mut symbols = self.symbols.borrow_mut();
        let next = symbols.len();
        *symbols.entry(name.to_owned()).or_insert(next)
    }

    fn operator(&self, at: Place, name: &str) -> Parsed<Operator> {
        match Operator::NAMED.iter().find(|named| named.0 == name) {
            Some(named) => Ok(named.1),
            None => {
                let known = Operator::NAMED.map(|named| named.0).join(", ");
                self.refuse(
                    at,
                    format!("there is no function {name}; there are {known}"),
                )
            }
        }
    }

    fn time_of_day(&self, at: Place, hour: &str, minute: &str) -> Parsed<i128> {
        match (hour.parse::<i128>(), minute.parse::<i128>()) {
            (Ok(hour), Ok(minute @ 0..60)) if hour * 60 + minute <= 24 * 60 => {
                Ok((hour * 60 + minute) * 60)
            }
            _ => self.refuse(at, "a time of day lies between 00:00 and 24:00"),
        }
    }

    fn node(&self, at: Place, below: usize, kind: Kind) -> Parsed<Expression> {
        if below >= MAX_HEIGHT {
            return self.refuse(
                at,
                "this expression is too long; name a part of it with let",
            );
        }
        Ok(Expression {
            at,
            kind,
            height: below + 1,
        })
    }

    fn apply(
        &self,
        at: Place,
        operator: Operator,
        operands: Vec<Expression>,
    ) -> Parsed<Expression> {
        let below = operands.iter().map(|operand| operand.height).max();
        self.node(at, below.unwrap_or(0), Kind::Apply(operator, operands))
    }

    fn chain(&self, first: Expression, steps: Vec<Step>) -> Parsed<Expression> {
        steps
            .into_iter()
            .try_fold(first, |left, (at, operator, mut operands)| {
                operands.insert(0, left);
                self.apply(at, operator, operands)
            })
    }
}
