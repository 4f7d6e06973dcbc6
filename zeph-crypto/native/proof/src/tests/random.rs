//! Seeded random programs, which the interpreter and the constraints must agree on.

use super::*;

struct Random {
    state: u64,
    /// The numbers in scope.
    names: Vec<String>,
    prices_missing: bool,
    in_loop: bool,
}

impl Random {
    fn below(&mut self, bound: u64) -> i64 {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        ((self.state >> 33) % bound) as i64
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// Fills in a template: `N` is a number, `C` a condition, and `L` a list of ticks.
    fn fill(&mut self, template: &str, depth: u32) -> String {
        let part = |character| match character {
            'N' => self.number(depth),
            'C' => self.condition(depth),
            'L' => self.list(),
            other => other.to_string(),
        };
        template.chars().map(part).collect()
    }

    fn list(&mut self) -> String {
        let inputs = if self.prices_missing {
            ["x.or_else(p)", "y.or_else(2)"]
        } else {
            ["x", "y"]
        };
        self.pick(&[
            inputs[0], inputs[1], inputs[0], inputs[1], "tick", "weekday",
        ])
        .into()
    }

    fn number(&mut self, depth: u32) -> String {
        if depth == 0 || self.below(8) == 0 {
            // The latest names are the private ones.
            let (count, back) = (self.names.len(), self.below(4) as usize);
            return if back == 3 {
                self.below(5).to_string()
            } else {
                self.names[count - 1 - back.min(count - 1)].clone()
            };
        }
        if !self.in_loop && self.below(2) == 0 {
            return self.over_ticks(depth);
        }
        let template = self.pick(&[
            "(N + N)",
            "(N - N)",
            "(N * N)",
            "(-N)",
            "(N / (abs(N) + 1))",
            "(N % 3)",
            "(N / N)",
            "(let d = N in if d > 0 then 50 % d else d)",
            "sqrt(abs(N))",
            "(let r = N in if r < 0 then 0 else sqrt(r))",
            "min(N, N)",
            "max(N, N)",
            "(if C then N else N)",
            "(if C then t.find(N % 3) else N)",
            "list[N % 4]",
            "(if C then [N, N][N] else 1)",
            "[N, N].sum()",
        ]);
        self.fill(template, depth - 1)
    }

    fn over_ticks(&mut self, depth: u32) -> String {
        let (head, body) = [
            ("zip(L, L).map((a, b) -> ", "N).sum()"),
            ("zip(L, L).map((a, b) -> ", "C).count()"),
            ("L.pairs().map((a, b) -> ", "N).sum()"),
            ("L.fold(p, (a, b) -> ", "max(min(N, 40), -40))"),
        ][self.below(4) as usize];
        let head = self.fill(head, 0);
        self.in_loop = true;
        self.names.extend(["a".into(), "b".into()]);
        let body = self.fill(body, depth - 1);
        self.names.truncate(self.names.len() - 2);
        self.in_loop = false;
        head + &body
    }

    fn condition(&mut self, depth: u32) -> String {
        let simple = ["N < N", "N <= N", "N > N", "N >= N", "N == N", "N != N"];
        let compound = [
            "(C and C)",
            "(C or C)",
            "(not C)",
            "L.map(v -> v > 2).any()",
            "L.map(v -> v != p).all()",
        ];
        let template = if depth > 0 && self.below(3) == 0 {
            self.pick(&compound)
        } else {
            self.pick(&simple)
        };
        self.fill(template, depth.saturating_sub(1))
    }

    fn source(&mut self, depth: u32) -> String {
        let mut source =
            "param p: -3..6  param list: list[4] of -5..9  param t: table[4] of 0..3 -> -2..7\n"
                .to_owned();
        for name in ["u", "w"] {
            source += &format!("let {name} = {}\n", self.over_ticks(depth));
            self.names.push(name.into());
        }
        if self.below(3) == 0 {
            source += &self.fill("check C or C\n", 1);
        }
        let x = if self.prices_missing {
            "x.or_else(0)"
        } else {
            "x"
        };
        source
            + &format!(
                "output o: -1000000..1000000 = {} + {x}.sum()",
                self.number(depth)
            )
    }

    fn case(&mut self, source: &str) -> Case {
        let ticks = 2 + 2 * self.below(2) as usize;
        let [x, y] = [(); 2].map(|()| (0..ticks).map(|_| self.below(12) - 3).collect::<Vec<_>>());
        let mut case = Case::new(source, -3..=8, &[&x, &y])
            .batches(2, 2)
            .with("p", &[self.below(10) - 3]);
        let table: Vec<_> = (0..2 + self.below(3))
            .flat_map(|key| [key, self.below(10) - 2])
            .collect();
        case = case
            .with("t", &table)
            .with("list", &[(); 4].map(|()| self.below(15) - 5));
        case.period
            .local_seconds
            .fill_with(|| self.below(1 << 20) - (1 << 19));
        if self.prices_missing {
            case = case.without(self.below(2) as usize, self.below(ticks as u64) as usize);
        }
        case
    }
}

/// A program for each seed, with four periods. Those that the compiler finds always to fail are
/// left out, once the interpreter has agreed.
fn programs(seeds: u64, depth: u32) -> impl Iterator<Item = [Case; 4]> {
    (0..seeds).filter_map(move |seed| {
        let mut random = Random {
            state: seed,
            names: vec!["p".into()],
            prices_missing: seed % 3 == 0,
            in_loop: false,
        };
        let source = random.source(depth);
        let cases = [(); 4].map(|()| random.case(&source));
        let Err(fault) = Program::compile(cases[0].shape.clone(), 900_000, &[]) else {
            return Some(cases);
        };
        let function = zeph_language::Function::new(cases[0].shape.clone()).unwrap();
        let always_fails = cases
            .iter()
            .all(|case| function.run(&case.period, &case.readings).is_err());
        assert!(
            always_fails || fault.message.contains("2^126"),
            "{source}\n{fault}"
        );
        None
    })
}

#[test]
fn the_constraints_hold_exactly_if_the_interpreter_succeeds() {
    let (mut succeeded, mut failed) = (0, 0);
    for (number, cases) in programs(300, 3).enumerate() {
        for forced in [
            EACH_AND_MIXED[number % 2],
            EACH_AND_MIXED[2 + number / 2 % 2],
        ] {
            let program = cases[0].program(forced);
            for case in &cases {
                let expected = program
                    .circuit()
                    .function()
                    .run(&case.period, &case.readings)
                    .ok();
                assert_eq!(
                    case.provable(&program, |_| {}),
                    expected,
                    "{}\n{:?}",
                    case.shape.source,
                    case.readings
                );
                *if expected.is_some() {
                    &mut succeeded
                } else {
                    &mut failed
                } += 1;
            }
            if let Some((part, sizes)) = program.groth.as_ref().zip(program.sizes().groth) {
                let rows = Rows::new(program.circuit(), part, Groth16).products.len();
                assert_eq!(
                    rows + part.public.len() + part.opened_wires().count(),
                    sizes.constraints
                );
            }
        }
    }
    assert!(succeeded > 1000 && failed > 200, "{succeeded} and {failed}");
}

#[test]
fn proofs_agree_with_the_interpreter_under_each_back_end_and_mixed() {
    let mut proved = 0;
    for cases in programs(8, 2) {
        for forced in EACH_AND_MIXED {
            let prover = cases[0].prover(forced);
            for case in &cases[..2] {
                let expected = prover
                    .verifier
                    .program
                    .circuit()
                    .function()
                    .run(&case.period, &case.readings)
                    .ok();
                proved += usize::from(expected.is_some());
                // The prover verifies its own proof.
                assert_eq!(
                    case.prove(&prover).map(|proof| proof.outputs),
                    expected,
                    "{}",
                    case.shape.source
                );
            }
        }
    }
    assert!(proved > 30, "{proved}");
}

#[test]
fn a_class_of_all_ticks_means_that_their_order_cannot_matter() {
    let mut checked = 0;
    for case in programs(300, 2)
        .flatten()
        .filter(|case| case.period.present.concat().iter().all(|&present| present))
    {
        let program = case.program(&[Sigma]);
        if program.circuit().smallest_class(&case.period).unwrap() == case.period.ticks() {
            let mut rotated = case.readings.clone();
            rotated.iter_mut().for_each(|input| input.rotate_left(1));
            let run = |readings| {
                program
                    .circuit()
                    .function()
                    .run(&case.period, readings)
                    .ok()
            };
            assert_eq!(run(&rotated), run(&case.readings), "{}", case.shape.source);
            checked += 1;
        }
    }
    assert!(checked > 30, "{checked}");
}
