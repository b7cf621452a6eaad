//! Chooses the inputs of a kernel. The evaluator shows where it begins to panic, and both sides of that edge are kept.

use fastrand::Rng;

use super::Dice;
use crate::evaluate::passes;
use crate::model::{Expr, Filling, IntType, Program, Trial, Type};

/// Lengths about those at which a vectorised loop takes another way.
const SHORT: [i64; 6] = [3, 4, 7, 8, 9, 12];
const MIDDLING: [i64; 10] = [15, 16, 17, 24, 25, 32, 33, 63, 64, 65];
const LONG: [i64; 9] = [127, 128, 129, 255, 256, 257, 540, 1000, 1025];
/// A trial of a short length must end within this part of the steps that any may take.
const HASTE: usize = 10;

/// A trial that can be made at any size. Its `n` and lengths are what is added to those.
#[derive(Clone, Copy)]
struct Recipe {
    additions: Trial,
    area: Area,
}

/// The usual length of the lists, for a size.
#[derive(Clone, Copy)]
enum Area {
    Line,
    Double,
    Rectangle,
    Square,
}

struct Search<'a> {
    rng: &'a mut Rng,
    program: &'a Program,
    kernel: &'a Expr,
    /// The size at which recipes are tried.
    size: i64,
    kept: Vec<Trial>,
}

pub(super) fn chosen(rng: &mut Rng, program: &Program, kernel: &Expr) -> Vec<Trial> {
    let size = SHORT[rng.usize(..SHORT.len())];
    let mut search = Search { rng, program, kernel, size, kept: Vec::new() };
    let recipes = Vec::from_iter((0..8).map(|attempt| search.recipe(attempt)));
    let calm = recipes.iter().find(|it| search.passes(it) == Some(true));
    search.keep(recipes[0].at(size));
    if let Some(calm) = calm {
        (0..Recipe::KNOBS).for_each(|knob| search.keep_an_edge(*calm, knob));
    }
    let tiny = [0, search.rng.i64(1..3)];
    let middling = [(); 4].map(|()| search.rng.pick(&MIDDLING));
    let long = [(); 2].map(|()| search.rng.pick(&LONG));
    for (number, size) in tiny.into_iter().chain(middling).chain(long).enumerate() {
        let mut trial = calm.unwrap_or(&recipes[number]).at(size);
        if number != tiny.len() {
            search.disturb(&mut trial);
        }
        search.keep(trial);
    }
    search.kept
}

impl Recipe {
    const KNOBS: usize = 6;

    fn at(&self, size: i64) -> Trial {
        let mut trial = self.additions;
        let (n, length) = match self.area {
            Area::Line => (size, size),
            Area::Double => (size, size * 2),
            Area::Rectangle => (size / trial.k.clamp(1, 4), size / trial.k.clamp(1, 4) * trial.k.clamp(1, 20)),
            Area::Square => (size.isqrt() + 1, (size.isqrt() + 1).pow(2)),
        };
        trial.n = trial.n.saturating_add(n);
        trial.lists.iter_mut().for_each(|list| list.length = (list.length + length).max(0));
        trial
    }

    fn knob(&mut self, number: usize) -> &mut i64 {
        let Trial { lists: [a, b, c], n, k, x, .. } = &mut self.additions;
        [&mut a.length, &mut b.length, &mut c.length, n, k, x].into_iter().nth(number).expect("there is such a knob")
    }
}

impl Search<'_> {
    /// Later attempts are less likely to panic.
    fn recipe(&mut self, attempt: usize) -> Recipe {
        let lists = [(); 3].map(|()| {
            let (base, spread) = self.rng.pick(&[(0, 8), (1, 3), (0, 2), (1, 1), (0, 1)][attempt.min(2)..]);
            let length = if attempt == 0 { 0 } else { self.rng.pick(&[0, 0, 1, 2, 8, 16]) };
            Filling { length, base, stride: self.stride(), spread, scale: 1, spike_at: -1, spike: 0 }
        });
        let k = if attempt < 6 { self.rng.pick(&[1, 2, 2, 3, 4, 5]) } else { self.rng.pick(&[0, 1]) };
        let additions = Trial { lists, aliases: [false; 2], n: 0, k, x: self.rng.i64(0..4) };
        let area = self.rng.pick(&[Area::Rectangle, Area::Square, Area::Double]);
        Recipe { additions, area: if attempt.is_multiple_of(2) { Area::Line } else { area } }
    }

    fn passes(&self, recipe: &Recipe) -> Option<bool> {
        passes(self.program, self.kernel, &recipe.at(self.size), HASTE)
    }

    /// Turns the knob of a recipe that passes until it no longer does, if it can.
    fn keep_an_edge(&mut self, mut recipe: Recipe, knob: usize) {
        let (mut good, int) = (i128::from(*recipe.knob(knob)), self.integer(0));
        let mut bad = match knob {
            ..3 => -2 * i128::from(self.size),
            3 | 4 => self.rng.pick(&[20, 20, -20, i64::MAX.into(), i64::MIN.into()]),
            _ => self.rng.pick(&[int.least(), int.greatest(), int.greatest()]),
        };
        let mut turned = |to: i128| {
            *recipe.knob(knob) = to as i64;
            recipe
        };
        if self.passes(&turned(bad)) != Some(false) {
            return;
        }
        let farthest = turned(bad).at(self.size);
        self.kept.extend((knob >= 3).then_some(farthest));
        while good.abs_diff(bad) > 1 {
            // An edge is mostly close to one of the ends.
            let reach = (bad - good).signum() * 64;
            let guesses = [good + reach, bad - reach, good.midpoint(bad)];
            let tried = &guesses[if good.abs_diff(bad) > u128::from(u32::MAX) { 0..3 } else { 2..3 }];
            for &guess in tried {
                if (good.min(bad) + 1..good.max(bad)).contains(&guess) {
                    *(if self.passes(&turned(guess)) == Some(true) { &mut good } else { &mut bad }) = guess;
                }
            }
        }
        let sides = [turned(good), turned(bad)];
        let other_size = (knob < 4 && self.rng.bool()).then(|| self.rng.pick(&MIDDLING));
        sides.iter().for_each(|side| self.keep(side.at(other_size.unwrap_or(self.size))));
    }

    /// Aliases the lists, or gives them values at the ends of their types.
    fn disturb(&mut self, trial: &mut Trial) {
        trial.aliases = [(); 2].map(|()| self.rng.u8(..4) == 0);
        let style = self.rng.u8(..8);
        for (index, list) in trial.lists.iter_mut().enumerate() {
            let int = self.integer(index);
            let (least, greatest) = (int.least(), int.greatest());
            let (base, spread, scale) = match style {
                0 => (least, 2, greatest - least),
                1 => (-9 * i128::from(int.is_signed), self.rng.pick(&[19, 128, 256]), 1),
                2 => {
                    // A sum overflows near the end.
                    let share = greatest / i128::from(list.length - self.rng.i64(0..3)).max(1);
                    (share, self.rng.i64(1..3), 1)
                }
                3 | 4 => {
                    // About where a sum or a product of two begins to overflow.
                    let power = 1 << (self.rng.pick(&[int.bits, int.bits / 2 + 2]) - self.rng.u32(1..6));
                    let top = power - self.rng.i128(0..2);
                    (top, self.rng.i64(1..3), if int.is_signed { -top - power } else { -1 })
                }
                _ if self.rng.u8(..3) == 0 => continue,
                _ => {
                    let anywhere = self.rng.i64(0..=list.length);
                    list.spike_at = self.rng.pick(&[0, 1, list.length - 1, list.length - 2, anywhere, anywhere]);
                    list.spike =
                        self.rng.pick(&[greatest, greatest, greatest - 1, greatest / 2 + 1, least, -1, 0]) as i64;
                    continue;
                }
            };
            *list = Filling { base: base as i64, stride: self.stride(), spread, scale: scale as i64, ..*list };
        }
    }

    fn keep(&mut self, trial: Trial) {
        self.kept.extend(passes(self.program, self.kernel, &trial, 1).and(Some(trial)));
    }

    /// The type of the elements of that list, or `int` for reals.
    fn integer(&self, list: usize) -> IntType {
        if let Type::Int(int) = self.kernel.ty.parts()[list].parts()[0] { *int } else { IntType::INT }
    }

    fn stride(&mut self) -> i64 {
        if self.rng.u8(..3) == 0 { Filling::IN_TURN } else { self.rng.i64(1..1 << 24) }
    }
}
